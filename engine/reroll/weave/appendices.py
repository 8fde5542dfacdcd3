"""The two appendices: the code that ran, and how to build the report again."""

from collections.abc import Collection, Mapping

from reroll.compute.values import Values
from reroll.document import nodes as n
from reroll.errors import Place
from reroll.source.job import Job
from reroll.weave.listings import listings
from reroll.weave.reproduction import reproduction


def appendices(
    job: Job, values: Values, versions: Mapping[str, str], hidden: Collection[int]
) -> n.Nodes:
    if not job.config.appendices or job.request.edition == "handout":
        return ()
    place = Place(job.source)
    blocks: list[n.Node] = []
    if code := listings(job, values, place, hidden):
        blocks += [_heading(place, "Code", "sec-code").with_class("new-page"), *code]
    ran_a_chunk = any(
        result.evaluated and result.code and not job.document.chunks[number].inline
        for number, result in values.chunk_results.items()
    )
    if job.modules or job.params or ran_a_chunk:
        heading = _heading(place, "Reproducibility", "sec-reproducibility")
        content = (heading, *reproduction(job, versions, place))
        blocks.append(n.Div(place, content, n.styled_as("whole")))
    return tuple(blocks)


def _heading(place: Place, title: str, label: str) -> n.Heading:
    return n.Heading(place, (n.Text(place, title),), n.Attributes(label, ("appendix",)), level=1)
