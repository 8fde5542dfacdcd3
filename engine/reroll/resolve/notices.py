"""Take the faults that reading met out of the tree."""

from reroll.document import nodes as n
from reroll.document.tree import rewrite
from reroll.errors import Fault, warn
from reroll.source.job import Job


def gather_notices(document: n.Document, job: Job) -> n.Document:
    errors: list[Fault] = []

    def take(notice: n.Notice) -> n.Nodes:
        if notice.is_error:
            errors.append(notice.fault)
        else:
            warn(notice.fault)
        return ()

    return rewrite(document, n.Notice, take).with_errors(errors)
