"""The two appendices: the code that ran, and how to build the report again."""

from collections.abc import Mapping
from typing import Any

from reroll.compute.values import Values
from reroll.source.job import Job
from reroll.source.scalars import as_yaml
from reroll.text.decoding import decode
from reroll.weave.chunk_outputs import fenced
from reroll.weave.placing import Placer
from reroll.weave.tables import table

ROW_CHARACTERS = 60


def appendices(job: Job, values: Values, placer: Placer, versions: Mapping[str, str]) -> str:
    if not job.config.appendices or job.request.edition == "handout":
        return ""
    listings = _listings(job, values, placer)
    blocks = ["# Code {#sec-code .appendix}", *listings] if listings else []
    chunks = (
        ran
        for number, ran in values.chunk_results.items()
        if not job.document.chunks[number].inline
    )
    if job.modules or job.params or any(ran.evaluated and ran.code for ran in chunks):
        blocks += _reproduction(job, placer, versions)
    return "\n\n".join(blocks)


def _listings(job: Job, values: Values, placer: Placer) -> list[str]:
    listings = [
        fenced(
            decode(job.files[name], name), f'{{.python .listing lst-cap="{placer.place(name)}"}}'
        )
        for name in job.modules
    ]
    for language, code in _hidden_code(job, values).items():
        caption = f"The {language.capitalize()} code that the text does not show, in order."
        listings.append(fenced(code, f'{{.{language} .listing lst-cap="{caption}"}}'))
    return listings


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
        return [row for n, item in enumerate(value) for row in _rows(f"{name}[{n}]", item)]
    return [(name, text)]


def _reproduction(job: Job, placer: Placer, versions: Mapping[str, str]) -> list[str]:
    place = placer.place
    inputs = [("seed", str(job.seed)), *(row for p in job.params.items() for row in _rows(*p))]
    libraries = ", ".join(f"{name}\xa0{version}" for name, version in versions.items())
    attached = "The sources and a record" if job.config.attach else "A record"
    return [
        "::: whole",
        "# Reproducibility {#sec-reproducibility .appendix}",
        f"Every random number in this report comes from the seed {place(str(job.seed))}. "
        "This command builds the report again from its sources:",
        fenced(job.command, "{.output .command}"),
        table(placer, inputs, ["Input", "Value"])
        + "\n\n: The seed and the parameters. {#tbl-reroll-inputs}",
        f"The report was built with {place(libraries)}. Other versions may draw other random "
        f"numbers. {attached} of the results {'are' if job.config.attach else 'is'} attached to "
        "the PDF, for `reroll verify` to check.",
        ":::",
    ]
