"""The two appendices: the code that ran, and how to build the report again."""

from collections.abc import Mapping
from typing import Any

from reroll.compute.values import Values
from reroll.document import nodes as n
from reroll.errors import Place
from reroll.source.job import Job
from reroll.source.scalars import as_yaml
from reroll.text.decoding import decode

ROW_CHARACTERS = 60


def appendices(job: Job, values: Values, versions: Mapping[str, str]) -> n.Nodes:
    if not job.config.appendices or job.request.edition == "handout":
        return ()
    place = Place(job.source)
    blocks: list[n.Node] = []
    if listings := _listings(job, values, place):
        blocks += [_heading(place, "Code", "sec-code").with_class("new-page"), *listings]
    ran_a_chunk = any(
        result.evaluated and result.code and not job.document.chunks[number].inline
        for number, result in values.chunk_results.items()
    )
    if job.modules or job.params or ran_a_chunk:
        blocks.append(_reproduction(job, versions, place))
    return tuple(blocks)


def _heading(place: Place, title: str, label: str) -> n.Heading:
    return n.Heading(place, (n.Text(place, title),), n.Attributes(label, ("appendix",)), level=1)


def _paragraph(place: Place, text: str) -> n.Node:
    return n.Paragraph(place, (n.Text(place, text),))


def _listings(job: Job, values: Values, place: Place) -> list[n.Node]:
    listings = [
        _listing(place, name, "python", decode(job.files[name], name)) for name in job.modules
    ]
    for language, code in _hidden_code(job, values).items():
        caption = f"The {language.capitalize()} code that the text does not show, in order."
        listings.append(_listing(place, caption, language, code))
    return listings


def _listing(place: Place, caption: str, language: str, code: str) -> n.Node:
    block = n.CodeBlock(place, (), n.styled_as(language, "listing"), text=code.strip("\n"))
    return n.Float(place, (block,), kind="lst", caption=(n.Text(place, caption),))


def _hidden_code(job: Job, values: Values) -> dict[str, str]:
    """The hidden chunks by language, less those that the document prints for itself."""
    printed = {
        number: "\n".join(o.content for o in ran.outputs if o.kind in ("text", "markdown"))
        for number, ran in values.chunk_results.items()
    }
    everything = "\n".join(printed.values())
    gathered: dict[str, list[str]] = {}
    codes = [
        ran.code.strip() for ran in values.chunk_results.values() if len(ran.code.strip()) > 40
    ]
    for number, chunk in enumerate(job.document.chunks):
        ran, options = values.chunk_results[number], chunk.options
        is_shown = options.echo and options.include and not ran.typeset
        is_idle = not options.eval or (job.request.evaluate and not ran.evaluated)
        code = ran.code.strip("\n")
        if chunk.inline or chunk.is_setup or is_shown or is_idle or not code.strip():
            continue
        is_a_listing = options.asis and any(other in printed[number] for other in codes)
        is_printed = "```" in everything and all(line in everything for line in code.split("\n"))
        if not (is_a_listing or is_printed):
            heading = f"# {options.label}\n" if options.label else ""
            gathered.setdefault(chunk.language, []).append(heading + code)
    return {language: "\n\n".join(parts) for language, parts in gathered.items()}


def _rows(name: str, value: Any) -> list[tuple[str, str]]:
    """A param on one row, or on a row for each of its parts if that row would be long."""
    text = as_yaml(value)
    if len(text) <= ROW_CHARACTERS:
        return [(name, text)]
    if isinstance(value, dict):
        return [row for key, item in value.items() for row in _rows(f"{name}.{key}", item)]
    if isinstance(value, list) and any(isinstance(item, dict) for item in value):
        return [row for index, item in enumerate(value) for row in _rows(f"{name}[{index}]", item)]
    return [(name, text)]


def _reproduction(job: Job, versions: Mapping[str, str], place: Place) -> n.Node:
    libraries = ", ".join(f"{name}\xa0{version}" for name, version in versions.items())
    attached = "The sources and a record of the results are"
    if not job.config.attach:
        attached = "A record of the results is"
    origin = (
        f"Every random number in this report comes from the seed {job.seed}. "
        "This command builds the report again from its sources:"
    )
    closing = (
        n.Text(place, f"The report was built with {libraries}. "),
        n.Text(place, "Other versions may draw other random numbers. "),
        n.Text(place, f"{attached} attached to the PDF, for "),
        n.Code(place, "reroll verify"),
        n.Text(place, " to check."),
    )
    blocks = (
        _heading(place, "Reproducibility", "sec-reproducibility"),
        _paragraph(place, origin),
        n.CodeBlock(place, (), n.styled_as("output", "command"), text=job.command),
        _inputs(job, place),
        n.Paragraph(place, closing),
    )
    return n.Div(place, blocks, n.styled_as("whole"))


def _inputs(job: Job, place: Place) -> n.Node:
    texts = [("Input", "Value"), ("seed", str(job.seed))]
    for name, value in job.params.items():
        texts += _rows(name, value)
    rows = tuple(
        n.Row(place, tuple(n.Cell(place, (n.Value(place, text),)) for text in row)) for row in texts
    )
    caption = (n.Text(place, "The seed and the parameters."),)
    label = n.Attributes("tbl-reroll-inputs")
    return n.Float(place, (n.Table(place, rows),), label, kind="tbl", caption=caption)
