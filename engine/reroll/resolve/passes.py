"""The passes, in order, that turn a parsed document into one that is ready to write."""

from collections.abc import Callable

from reroll.document import nodes as n
from reroll.document.tree import find, rewrite
from reroll.errors import Fault, raise_all, warn
from reroll.resolve.answers import check_answers
from reroll.resolve.cautions import mark_cautions
from reroll.resolve.code_appendix import add_code_appendix
from reroll.resolve.code_blocks import label_code_blocks
from reroll.resolve.formal.appendix_marks import start_appendices
from reroll.resolve.formal.control import add_control
from reroll.resolve.formal.float_lists import list_floats
from reroll.resolve.formal.landscape import turn_pages
from reroll.resolve.formal.nomenclature import set_nomenclature
from reroll.resolve.hfill import push_right
from reroll.resolve.hiding.inputs import drop_hidden_inputs
from reroll.resolve.hiding.visibility import drop_hidden
from reroll.resolve.images.pictures import load_pictures
from reroll.resolve.labels import give_labels
from reroll.resolve.leads import add_leads
from reroll.resolve.leftovers import warn_of_leftovers
from reroll.resolve.numbers import give_numbers
from reroll.resolve.references import link_references
from reroll.resolve.titles import flatten_titles
from reroll.source.job import Job

Pass = Callable[[n.Document, Job], n.Document]


def gather_notices(document: n.Document, job: Job) -> n.Document:
    """Report the faults found in reading. Those in hidden parts have gone with them."""
    errors: list[Fault] = []

    def take(notice: n.Notice) -> n.Nodes:
        if notice.is_error:
            errors.append(notice.fault)
        else:
            warn(notice.fault)
        return ()

    return rewrite(document, n.Notice, take).with_errors(errors)


def tell_citations_from_references(document: n.Document, job: Job) -> n.Document:
    """`@alg-x` may be a label or a work's key. Without a bibliography, it is a label."""
    if not any(find(n.ReferenceOrCitation, document)):
        return document
    if not job.config.bibliography:
        return rewrite(document, n.ReferenceOrCitation, lambda either: either.children)
    from reroll import citations

    return citations.tell_from_references(document, job)


def cite_works(document: n.Document, job: Job) -> n.Document:
    if not job.metadata.get("nocite") and not any(find(n.Citation, document)):
        return document
    from reroll import citations

    return citations.cite_works(document, job)


PASSES: tuple[Pass, ...] = (
    drop_hidden,
    drop_hidden_inputs,
    add_code_appendix,
    tell_citations_from_references,
    gather_notices,
    flatten_titles,
    label_code_blocks,
    warn_of_leftovers,
    load_pictures,
    start_appendices,
    cite_works,
    give_labels,
    give_numbers,
    check_answers,
    add_leads,
    link_references,
    mark_cautions,
    push_right,
    set_nomenclature,
    turn_pages,
    list_floats,
    add_control,
)


def resolve(document: n.Document, job: Job, set_formulas: Pass) -> n.Document:
    """A pass notes its errors on the document, so that all of them are raised at once."""
    for apply in (*PASSES, set_formulas):
        document = apply(document, job)
    raise_all(document.errors)
    return document
