"""All that stands between a document as it was read and one that a writer can take."""

from collections.abc import Callable

from reroll.citations.citing import cite_works, tell_citations_from_references
from reroll.document.nodes import Document
from reroll.errors import raise_all
from reroll.resolve.answers import check_answers
from reroll.resolve.cautions import mark_cautions
from reroll.resolve.code_appendix import add_code_appendix
from reroll.resolve.code_blocks import dress_code_blocks
from reroll.resolve.fills import push_right
from reroll.resolve.formal.appendix_marks import start_appendices
from reroll.resolve.formal.control import add_control
from reroll.resolve.formal.float_lists import list_floats
from reroll.resolve.formal.landscape import turn_pages
from reroll.resolve.formal.nomenclature import set_nomenclature
from reroll.resolve.hiding.inputs import drop_hidden_inputs
from reroll.resolve.hiding.styles import empty_what_styles_hide
from reroll.resolve.hiding.visibility import drop_hidden
from reroll.resolve.images.pictures import load_pictures
from reroll.resolve.labels import give_labels
from reroll.resolve.leads import add_leads
from reroll.resolve.leftovers import warn_of_leftovers
from reroll.resolve.notices import gather_notices
from reroll.resolve.numbers import give_numbers
from reroll.resolve.references import link_references
from reroll.source.job import Job

Pass = Callable[[Document, Job], Document]

PASSES: tuple[Pass, ...] = (
    drop_hidden,
    empty_what_styles_hide,
    drop_hidden_inputs,
    add_code_appendix,
    tell_citations_from_references,
    gather_notices,
    dress_code_blocks,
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


def resolve(document: Document, job: Job, set_formulas: Pass) -> Document:
    """A pass notes its errors on the document, so that all of them are raised at once."""
    for apply in (*PASSES, set_formulas):
        document = apply(document, job)
    raise_all(document.errors)
    return document
