"""The appendix that says how to build the report again."""

from typing import Any

from reroll.compute.values import Values
from reroll.document import nodes as n
from reroll.document.labels import INPUTS_LABEL
from reroll.errors import Place
from reroll.source.config.scalars import as_yaml
from reroll.source.job import Job
from reroll.source.versions import as_recorded, imported_versions, library_versions
from reroll.text.words import Words

ROW_CHARACTERS = 60
# Their random numbers come from generators that reroll neither seeds nor watches.
OWN_GENERATORS = (
    *("jax", "keras", "numba", "polars", "secrets", "tensorflow", "torch"),
    *("concurrent", "joblib", "multiprocessing"),  # in the processes that they start
)
PLACES_NAMED = 3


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
    return (n.Div(place, (heading, *_instructions(job, values, place)), n.styled_as("whole")),)


def _attachment_note(job: Job, place: Place) -> n.Nodes:
    """Say that the sources are attached, so that nobody shares them by accident."""
    if not job.config.attach or job.request.to == "docx":
        return ()
    words = n.Text(place, job.words["sources_attached"])
    return (n.Paragraph(place, (words,), n.styled_as("attachment-note")),)


def _instructions(job: Job, values: Values, place: Place) -> n.Nodes:
    is_stored = job.request.stored_outputs
    origin = f"{_origin(job, values)} {job.words['build_again']}"
    versions = as_recorded(job, _versions(job, values))
    libraries = ", ".join(f"{name}\xa0{version}" for name, version in versions.items())
    sentences = [job.words.fill("built_with", libraries=libraries)]
    if _runs_code(job):
        sentences.append(job.words["other_versions"])
    closing = (n.Text(place, " ".join(sentences) + " "), *_what_is_attached(job, place))
    inputs = () if is_stored else (_inputs(job, place),)
    return (
        n.Paragraph(place, (n.Text(place, origin),)),
        n.CodeBlock(place, (), n.styled_as("output", "command"), text=job.command),
        *inputs,
        *_data_files(job, values, place),
        n.Paragraph(place, closing),
    )


def _data_files(job: Job, values: Values, place: Place) -> n.Nodes:
    """Those listed under `data`, and any other in the project that the code was seen to read."""
    space = values.workspace
    hashes = job.published_hashes | space.unlisted(job)
    read = space.read - space.written - {job.source, *job.modules}
    names = sorted(hashes.keys() & {*job.data, *read})
    if not names:
        return ()
    text = "\n".join(f"{name}\n  {hashes[name]}" for name in names)
    return (
        n.Paragraph(place, (n.Text(place, job.words["data_files"]),)),
        n.CodeBlock(place, (), n.styled_as("output"), text=text),
    )


def _what_is_attached(job: Job, place: Place) -> n.Nodes:
    if job.request.to == "docx":
        return ()
    word = "build_attached" if job.request.stored_outputs else "results_attached"
    if job.attaches_sources:
        word = "sources_but_large_data_attached" if job.large_files else f"sources_and_{word}"
    return tuple(
        n.Code(place, "reroll verify") if index % 2 else n.Text(place, part)
        for index, part in enumerate(job.words.parts(word))
    )


def libraries_used(job: Job, values: Values) -> dict[str, str]:
    """What the code imported, and what a simulation's `rng` and `ax` come from."""
    modules = set(values.provenance.imported)
    if job.simulation:
        modules.add("numpy")
    if any(role.is_figure for role in values.simulation.roles.values()):
        modules.add("matplotlib")
    return imported_versions(job, modules) | values.libraries


def _versions(job: Job, values: Values) -> dict[str, str]:
    ours = library_versions()
    versions = {}
    ran_python = any(
        result.evaluated and job.document.chunks[number].language == "python"
        for number, result in values.chunk_results.items()
    )
    if job.simulation or (ran_python and _runs_code(job)):
        versions["Python"] = ours["Python"]
    versions["reroll"] = ours["reroll"]
    versions |= libraries_used(job, values)
    return versions if job.request.to == "docx" else versions | {"WeasyPrint": ours["WeasyPrint"]}


def _runs_code(job: Job) -> bool:
    return bool(job.simulation) or (job.request.evaluate and not job.request.stored_outputs)


def _origin(job: Job, values: Values) -> str:
    """Say which seeds and generators the code was seen to use."""
    words = job.words
    if job.request.stored_outputs:
        return words["stored_outputs"]
    seen = values.provenance
    sentences = []
    if seeded := [*seen.seeded.values(), *values.own_seeds]:
        sentences.append(words.fill("own_seed", places=_named(seeded, words)))
    if unseeded := list(seen.unseeded.values()):
        sentences.append(words.fill("no_seed", places=_named(unseeded, words)))
    if others := sorted(seen.imported.intersection(OWN_GENERATORS)):
        sentences.append(words.fill("other_generators", libraries=", ".join(others)))
    sentences.append(
        words.fill("others_from_seed" if sentences else "all_from_seed", seed=job.seed)
    )
    if values.timings:
        sentences.append(words["times_change"])
    return " ".join(sentences)


def _named(places: list[Place], words: Words) -> str:
    names = list(dict.fromkeys(_name(place, words) for place in places))
    named = "; ".join(names[:PLACES_NAMED])
    return f"{named}; {words['elsewhere']}" if len(names) > PLACES_NAMED else named


def _name(place: Place, words: Words) -> str:
    holder = words.fill("cell", number=place.cell) if place.cell else place.file
    return f"{holder}, {words.fill('line', number=place.line)}" if place.line else holder


def _inputs(job: Job, place: Place) -> n.Node:
    texts = [(job.words["input"], job.words["value"]), ("seed", str(job.seed))]
    for name, value in job.params.items():  # resolve/ drops the rows of hidden params
        texts += _rows(name, value)
    rows = tuple(
        n.Row(place, tuple(n.Cell(place, (n.Value(place, text),)) for text in row)) for row in texts
    )
    caption = (n.Text(place, job.words["inputs_caption"]),)
    label = n.Attributes(INPUTS_LABEL)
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
