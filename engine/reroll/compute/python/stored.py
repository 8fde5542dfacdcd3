"""The outputs that were saved in a notebook, in place of running it."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any

from reroll.compute.outputs import (
    ChunkResult,
    Output,
    OutputLimitReached,
    Transcript,
    as_on_a_terminal,
)
from reroll.compute.python.bundles import best_output
from reroll.errors import Place, ReportError, UsageError
from reroll.source.formats.chunks import Chunk, default_of, parameters
from reroll.source.formats.notebook import read_notebook
from reroll.source.job import Job
from reroll.text.decoding import decode

_FORMAT_3 = {
    "text": "text/plain",
    "html": "text/html",
    "latex": "text/latex",
    "markdown": "text/markdown",
    "png": "image/png",
    "jpeg": "image/jpeg",
    "svg": "image/svg+xml",
}


def check_request(job: Job) -> None:
    if not job.dialect.has_cells:
        raise UsageError("only a notebook has stored outputs", Place(job.source))
    in_cells = [parameters(chunk).get("seed") for chunk in job.document.chunks]
    own_seeds = [job.config.seed, *(default_of(node) for node in in_cells if node)]
    changes_inputs = job.request.params or job.seed not in own_seeds
    if changes_inputs or job.simulation or not job.request.evaluate:
        hint = "leave out -P, --seed, --no-eval and `simulation`"
        raise UsageError("--stored-outputs shows a notebook as it was saved", hint=hint)


def stored_results(job: Job) -> dict[int, ChunkResult]:
    saved = _saved_outputs(job)
    if not any(saved.values()):
        hint = "run it and save it, or build without --stored-outputs"
        raise ReportError("this notebook has no stored outputs", Place(job.source), hint)
    results = {}
    for number, chunk in enumerate(job.document.chunks):
        if chunk.inline or chunk.place.cell is None:
            notice = Output("notice", "this code has no stored output")
            results[number] = ChunkResult(chunk.code.text, (notice,), evaluated=False)
            continue
        try:
            outputs = _outputs(saved[chunk.place.cell] or [], chunk)
        except (AttributeError, KeyError, TypeError, ValueError):
            hint = "run the cell again, and save the notebook"
            raise ReportError("this cell's stored output is damaged", chunk.place, hint) from None
        results[number] = ChunkResult(chunk.code.text, outputs)
    return results


@contextmanager
def offered_on_failure(job: Job) -> Iterator[None]:
    """If a notebook with outputs fails to run, say that they can be used."""
    try:
        yield
    except ReportError as error:
        if job.dialect.has_cells and any(_saved_outputs(job).values()):
            first, *others = error.faults
            offer = "build with --stored-outputs to typeset the notebook as it was saved"
            hint = f"{first.hint}; or {offer}" if first.hint else offer
            error.faults = (replace(first, hint=hint), *others)
        raise


def _saved_outputs(job: Job) -> dict[int, Any]:
    cells = read_notebook(job.source, decode(job.files[job.source], job.source))
    return {cell.number: cell.outputs for cell in cells}


def _outputs(entries: list[dict[str, Any]], chunk: Chunk) -> tuple[Output, ...]:
    transcript = Transcript(draws=True)
    with suppress(OutputLimitReached):  # the cut is marked already, and no code is stopped
        for entry in entries:
            if entry["output_type"] in ("error", "pyerr"):
                transcript.add("error", as_on_a_terminal(f"{entry['ename']}: {entry['evalue']}"))
            elif entry["output_type"] != "stream":
                transcript.publish(best_output(_bundle(entry), entry.get("metadata")))
            elif chunk.options.warning if entry.get("name") == "stderr" else chunk.options.stdout:
                transcript.add_text("".join(entry["text"]))
    return transcript.finish()


def _bundle(entry: dict[str, Any]) -> dict[str, Any]:
    forms = entry.get("data")
    if forms is None:
        forms = {kind: entry[key] for key, kind in _FORMAT_3.items() if key in entry}
    # Text is saved as a list of lines, and JSON as it is.
    return {kind: form if "json" in kind else "".join(form) for kind, form in forms.items()}
