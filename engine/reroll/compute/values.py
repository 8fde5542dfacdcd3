"""Everything that a job's code produces."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from numbers import Real
from typing import Any

import numpy as np

from reroll.cache import Step
from reroll.compute.copies import snapshot
from reroll.compute.drawing import Drawing, drawn_by
from reroll.compute.failures import place_of
from reroll.compute.outputs import ChunkResult
from reroll.compute.provenance import Provenance, note_import, watching
from reroll.compute.python import stored
from reroll.compute.serialise import RECORDED_ITEMS
from reroll.compute.simulation import Simulation, cover_fields
from reroll.compute.workspace import Workspace, workspace
from reroll.document.image import Image
from reroll.errors import Fault, Place, ReportError, collecting_warnings, warn
from reroll.source.document import body_length
from reroll.source.formats.chunks import ignored_options
from reroll.source.job import Job
from reroll.stats.cautions import Caution, collecting
from reroll.stats.decisions.requirements import Requirement
from reroll.stats.decisions.selection import Best
from reroll.stats.estimates import Estimate
from reroll.system import progress
from reroll.system.recording import note_unknown

# Blocks that Quarto would draw or hand to another engine; here they are shown as code.
_SHOWN_ONLY = ("mermaid", "dot", "verbatim", "text")
# Other kinds of chunk in R Markdown that knitr sees to itself.
_KNITR_ENGINES = ("asis", "comment", "cat", "css", "js", "bash", "sh")
_DEEPEST = 4  # dicts and lists inside one another, in which a document's estimates are found


@dataclass
class Values:
    workspace: Workspace  # where the code ran, and the files that it opened
    simulation: Simulation
    draws: bool
    provenance: Provenance  # of the Python code
    results: dict[str, Any] = field(default_factory=dict)
    chunk_results: dict[int, ChunkResult] = field(default_factory=dict)  # by chunk number
    variables: dict[str, Any] = field(default_factory=dict)  # that just one chunk set
    r_results: dict[str, Any] = field(default_factory=dict)  # Python's win over them
    rebound: set[str] = field(default_factory=set)  # names that several chunks set
    own_seeds: list[Place] = field(default_factory=list)  # where the code seeds for itself
    timings: list[Place] = field(default_factory=list)  # where it prints how long it took
    libraries: dict[str, str] = field(default_factory=dict)  # that the code imported, by name
    cautions: list[Caution] = field(default_factory=list)  # from methods, of their samples
    # The variables that Jinja's tags name, as they stood before each chunk that follows a tag.
    snapshots: dict[int, dict[str, Any]] = field(default_factory=dict)


# Called once the simulation is loaded, before any result or chunk runs.
Check = Callable[[Job, Simulation], None]


@contextmanager
def computed(job: Job, draws: bool = True, check: Check | None = None) -> Iterator[Values]:
    """Run the job's code. Its workspace stays open for the block, since templates call the code."""
    with (
        collecting_warnings(job.root, job.warnings),
        progress.step(f"running {job.source}"),
        workspace(job) as space,
    ):
        warn(*ignored_options(job.document.chunks))
        yield compute(job, space, draws, check)


@contextmanager
def warning_of_cautions(job: Job) -> Iterator[list[Caution]]:
    """Each caution is a warning at the innermost line of the user's own code that led to it."""
    with collecting() as cautions:
        try:
            yield cautions
        finally:
            for caution in cautions:
                frames = reversed(caution.stack)
                places = (place_of(job, frame.filename, frame.lineno) for frame in frames)
                place = next(filter(None, places), Place(job.source))
                warn(Fault(caution.message, place, caution.hint))


def warn_of_unlisted_files(job: Job, names: Iterable[str]) -> None:
    if unlisted := [name for name in names if name not in job.large_files]:
        hint = "list such files under `data:`, so that the report's record has their hashes"
        warn(Fault(f"the code reads {', '.join(unlisted)}", Place(job.source), hint))


def compute(job: Job, space: Workspace, draws: bool = True, check: Check | None = None) -> Values:
    """Run the simulation and the chunks. Without `draws`, figures are left undrawn."""
    provenance = Provenance(job)
    if job.request.stored_outputs:
        stored.check_request(job)
        values = Values(space, Simulation(job, space.root), draws, provenance)
        values.chunk_results = stored.stored_results(job)
        return values
    with stored.offered_on_failure(job), watching(provenance), warning_of_cautions(job) as early:
        simulation = Simulation(job, space.root)
    if check:
        check(job, simulation)
    with stored.offered_on_failure(job), watching(provenance), warning_of_cautions(job) as later:
        values = Values(space, simulation, draws, provenance, simulation.results())
        _run_chunks(job, values)
    values.cautions = early + later
    return values


def _run_chunks(job: Job, values: Values) -> None:
    by_language: dict[str, dict[int, Any]] = {"python": {}, "r": {}}
    for number, chunk in enumerate(job.document.chunks):
        values.chunk_results[number] = ChunkResult(chunk.code.text, evaluated=False)
        is_r_block = chunk.language == "r" and not chunk.inline  # knitr handles its `eval` itself
        if not job.request.evaluate or chunk.language in _SHOWN_ONLY:
            continue
        if chunk.language in _KNITR_ENGINES and job.dialect.has_knitr_engines:
            by_language["r"][number] = chunk
        elif chunk.options.eval or is_r_block:
            if chunk.language not in by_language:
                hint = "add `#| eval: false` to show it without running it, or build with --no-eval"
                raise ReportError(f"reroll cannot run {chunk.language}", chunk.place, hint)
            by_language[chunk.language][number] = chunk
    python, r = by_language["python"], by_language["r"]
    if python:
        _run_python(job, python, r, values)
    if r and _possible_exit(python, r) is None:
        _run_r(job, r, values)
    values.results = values.r_results | values.results


def _possible_exit(python: dict[int, Any], r: dict[int, Any]) -> int | None:
    """The first R chunk that may end the document above some Python. Only R can tell if it does."""
    last = max(python, default=-1)
    exits = [number for number, chunk in r.items() if "knit_exit" in chunk.code.text]
    return exits[0] if exits and exits[0] < last else None


def _run_r(job: Job, chunks: dict[int, Any], values: Values) -> None:
    from reroll.compute.r.knitr import run_r

    knitted = run_r(job, chunks, values.simulation.params, values.workspace)
    values.chunk_results |= knitted.chunk_results
    values.r_results = knitted.results
    values.own_seeds += knitted.own_seeds
    values.libraries |= knitted.libraries


@dataclass
class _PythonRun:
    """What a document's Python chunks leave for the report."""

    chunk_results: dict[int, ChunkResult] = field(default_factory=dict)
    snapshots: dict[int, dict[str, Any]] = field(default_factory=dict)
    variables: dict[str, Any] = field(default_factory=dict)  # those that Jinja's tags name
    rebound: list[str] = field(default_factory=list)
    numbers: dict[str, Any] = field(default_factory=dict)


def _run_python(job: Job, chunks: dict[int, Any], r: dict[int, Any], values: Values) -> None:
    """The chunks are cached together, as one can change what a later one does."""
    simulation, document = values.simulation, job.document
    code = "\n".join(chunk.code.text for chunk in chunks.values())
    words = set(re.findall(r"\w+", code))
    options = (
        _as_keyed(chunks),
        sorted(_tag_names(job, words)),
        sorted(document.tag_positions) if _tag_names(job, words) else None,
        values.draws,
        repr(job.words) if "claim" in words else None,
        _possible_exit(chunks, r),
    )
    arguments = simulation.results() | {"params": simulation.params}
    if "report" in words or job.simulation:
        arguments["report"] = cover_fields(job)
    # Their text counts with its comments, which the page shows.
    step = Step("chunks", "the Python chunks", (), arguments, options)
    run = simulation.cache.get_or_run(step, lambda: _run_kernel(job, chunks, r, values))
    values.chunk_results |= run.chunk_results
    values.snapshots = run.snapshots
    values.variables = run.variables
    values.rebound = set(run.rebound)
    values.results = values.results | {
        name: value for name, value in run.numbers.items() if name not in values.results
    }


def _as_keyed(chunks: dict[int, Any]) -> list[object]:
    """What the cache compares. A caption is prose."""
    return [
        (number, chunk.code.text, chunk.options.with_captions(lambda _: ""), chunk.inline)
        for number, chunk in chunks.items()
    ]


def _tag_names(job: Job, words_in_code: set[str]) -> set[str]:
    """The names in Jinja's tags that a chunk could set. With `import *` or `exec`, that is any."""
    chunks = job.document.chunks
    can_set_any = words_in_code & {"globals", "exec", "run"} or any(
        "import *" in chunk.code.text for chunk in chunks
    )
    return job.document.tag_words if can_set_any else job.document.tag_words & words_in_code


def _run_kernel(job: Job, chunks: dict[int, Any], r: dict[int, Any], values: Values) -> _PythonRun:
    from reroll.compute.python.kernel import Kernel

    kernel, run = Kernel(job, values.simulation, values.draws), _PythonRun()
    generator = kernel.namespace["rng"].bit_generator
    unused = generator.state
    possible_exit = _possible_exit(chunks, r)
    cut_off = range(0)

    def draw(drawing: Drawing) -> Image:
        if kernel.timings:
            return drawing.draw()
        so_far = _as_keyed({n: chunk for n, chunk in chunks.items() if n <= number})
        return values.simulation.cache.get_or_draw(number, (so_far, cut_off), drawing)

    with kernel.session(), drawn_by(draw):
        for number, chunk in enumerate(job.document.chunks):
            if number in job.document.tag_positions:
                names = job.document.tag_words & kernel.bindings.keys() & kernel.namespace.keys()
                run.snapshots[number] = {
                    name: snapshot(kernel.namespace[name]) for name in sorted(names)
                }
            if number == possible_exit:
                note_unknown("R decides where it ends")
                _run_r(job, r, values)
            if values.chunk_results[number].ends_document:
                cut_off = range(number, body_length(job.document))
            if number in chunks and number not in cut_off:
                with progress.step(f"running {chunk.description}"):
                    run.chunk_results[number] = kernel.run(number, chunk)
    values.timings = kernel.timings
    if kernel.timings:
        note_unknown("it measures times")
    if generator.state != unused:
        note_import("numpy")
    for name, count in kernel.bindings.items():
        if name in kernel.namespace and not name.startswith("_") and name not in kernel.params:
            value = kernel.namespace[name]
            if count > 1:
                run.rebound.append(name)
            elif name in job.document.tag_words:
                run.variables[name] = value
            if (numbers := _numbers_in(value)) is not None:
                run.numbers[name] = numbers
    return run


def _numbers_in(value: Any, depth: int = 0) -> Any:
    """What the record may keep of a variable, or None. Text might hold a path of this machine."""
    if _is_numeric(value):
        return value
    if not isinstance(value, dict | list | tuple) or not 0 < len(value) <= RECORDED_ITEMS:
        return None
    if depth == _DEEPEST:
        return None
    if not isinstance(value, dict):
        items = [_numbers_in(item, depth + 1) for item in value]
        return items if any(map(_holds_estimate, items)) else None
    parts = {key: _numbers_in(item, depth + 1) for key, item in value.items() if _is_label(key)}
    kept = {key: part for key, part in parts.items() if part is not None}
    return kept if len(kept) == len(value) or _holds_estimate(kept) else None


def _holds_estimate(value: Any) -> bool:
    if isinstance(value, dict | list | tuple):
        return any(map(_holds_estimate, value.values() if isinstance(value, dict) else value))
    return isinstance(value, Estimate | Requirement | Best)


def _is_label(key: Any) -> bool:
    if isinstance(key, tuple):
        return all(map(_is_label, key))
    return isinstance(key, Real) or (isinstance(key, str) and not os.path.isabs(key))


def _is_numeric(value: Any) -> bool:
    if isinstance(value, list | tuple):
        return bool(value) and all(isinstance(item, Real | Estimate) for item in value)
    if isinstance(value, np.ndarray | np.generic):
        return value.dtype.kind in "biuf"
    if isinstance(value, Best):
        return all(map(_is_label, value.means))
    return isinstance(value, Real | Estimate | Requirement)
