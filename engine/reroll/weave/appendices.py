"""The appendix that says how to build the report again. A later pass puts the code before it."""

from reroll.compute.values import Values
from reroll.document import nodes as n
from reroll.errors import Place
from reroll.source.job import Job
from reroll.weave.reproduction import reproduction


def appendices(job: Job, values: Values) -> n.Nodes:
    if job.request.edition == "handout":
        return ()
    place = Place(job.source)
    ran_a_chunk = any(
        result.evaluated and result.code and not job.document.chunks[number].inline
        for number, result in values.chunk_results.items()
    )
    has_inputs = job.modules or job.params or ran_a_chunk
    if "reproducibility" not in job.config.appendices or not has_inputs:
        return _attachment_note(job, place)
    title = (n.Text(place, job.words["reproducibility"]),)
    heading = n.Heading(place, title, n.Attributes("sec-reproducibility", ("appendix",)), level=1)
    return (n.Div(place, (heading, *reproduction(job, values, place)), n.styled_as("whole")),)


def _attachment_note(job: Job, place: Place) -> n.Nodes:
    """Whoever hands the PDF on should know what goes with it."""
    if not job.config.attach or job.request.to == "docx":
        return ()
    words = n.Text(place, job.words["sources_attached"])
    return (n.Paragraph(place, (words,), n.styled_as("attachment-note")),)
