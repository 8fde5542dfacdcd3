"""The appendix that says how to build the report again."""

from collections.abc import Mapping
from typing import Any

from reroll.document import nodes as n
from reroll.errors import Place
from reroll.source.job import Job
from reroll.source.scalars import as_yaml

ROW_CHARACTERS = 60


def reproduction(job: Job, versions: Mapping[str, str], place: Place) -> n.Nodes:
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
    return (
        n.Paragraph(place, (n.Text(place, origin),)),
        n.CodeBlock(place, (), n.styled_as("output", "command"), text=job.command),
        _inputs(job, place),
        n.Paragraph(place, closing),
    )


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
