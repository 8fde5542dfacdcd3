"""The two appendices: the code that ran, and how to build the report again."""

from collections.abc import Collection

from reroll.compute.values import Values
from reroll.document import nodes as n
from reroll.errors import Place
from reroll.source.job import Job
from reroll.weave.listings import listings
from reroll.weave.reproduction import reproduction


def appendices(job: Job, values: Values, hidden: Collection[int]) -> n.Nodes:
    if job.request.edition == "handout":
        return ()
    place = Place(job.source)
    if not job.config.appendices:
        return _attachment_note(job, place)
    blocks: list[n.Node] = []
    if code := listings(job, values, place, hidden):
        blocks += [_heading(place, job.words["code"], "sec-code").with_class("new-page"), *code]
    ran_a_chunk = any(
        result.evaluated and result.code and not job.document.chunks[number].inline
        for number, result in values.chunk_results.items()
    )
    if job.modules or job.params or ran_a_chunk:
        heading = _heading(place, job.words["reproducibility"], "sec-reproducibility")
        content = (heading, *reproduction(job, values, place))
        blocks.append(n.Div(place, content, n.styled_as("whole")))
    else:
        blocks += _attachment_note(job, place)
    return tuple(blocks)


def _attachment_note(job: Job, place: Place) -> n.Nodes:
    """Whoever hands the PDF on should know what goes with it."""
    if not job.config.attach or job.request.for_word:
        return ()
    words = n.Text(place, job.words["sources_attached"])
    return (n.Paragraph(place, (words,), n.styled_as("attachment-note")),)


def _heading(place: Place, title: str, label: str) -> n.Heading:
    return n.Heading(place, (n.Text(place, title),), n.Attributes(label, ("appendix",)), level=1)
