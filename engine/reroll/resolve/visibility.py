"""Drop what the author hid, before anything counts it or refers to it."""

from reroll.document import nodes as n
from reroll.document.tree import rewrite
from reroll.source.job import Job

_OUR_FORMATS = ("pdf", "latex", "typst")  # a web page stands for the PDF too


def drop_hidden(document: n.Document, job: Job) -> n.Document:
    return rewrite(document, n.Parent, lambda node: () if _is_hidden(node.attributes) else node)


def _is_hidden(attributes: n.Attributes) -> bool:
    """Quarto's conditional content."""
    if "content-hidden" in attributes.classes:
        return _conditions_hold(attributes)
    if "content-visible" in attributes.classes:
        return not _conditions_hold(attributes)
    return False


def _conditions_hold(attributes: n.Attributes) -> bool:
    when = attributes.values.get("when-format")
    unless = attributes.values.get("unless-format")
    return (when is None or when in _OUR_FORMATS) and unless not in _OUR_FORMATS
