"""Run a document's R chunks through knitr, and take back what each one shows."""

import json
import os
import re
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from reroll.compute.outputs import ChunkResult, Output
from reroll.compute.r import places, settings
from reroll.compute.r.outputs import Event, read_outputs
from reroll.compute.workspace import Workspace
from reroll.errors import Place, ReportError
from reroll.source.config import dates
from reroll.source.config.scalars import meaning
from reroll.source.document import body_length
from reroll.source.formats.chunks import Chunk
from reroll.source.job import Job
from reroll.system import progress
from reroll.system.installed import find_rscript, r_hint, r_locale, this_system
from reroll.system.recording import note_file, paused
from reroll.text.decoding import printable

_MARK = re.compile(r"<!-- reroll chunk (-?\d+) -->\n{,2}")
_POLL_SECONDS = 0.5
_END = -1  # in place of a chunk's number, after the last chunk of the body


@dataclass
class Knitted:
    """What each chunk shows, the numbers that the chunks leave behind, and what they used."""

    chunk_results: dict[int, ChunkResult]
    results: dict[str, Any] = field(default_factory=dict)
    own_seeds: list[Place] = field(default_factory=list)
    libraries: dict[str, str] = field(default_factory=dict)


def run_r(
    job: Job, chunks: Mapping[int, Chunk], params: Mapping[str, Any], space: Workspace
) -> Knitted:
    knitted = Knitted({})
    for_knitr = {}
    for number, chunk in chunks.items():
        if chunk.inline and (today := dates.R_TODAY.fullmatch(chunk.code.text)):
            result = ChunkResult(chunk.code.text, (Output("value", _today(job, today[2])),))
        else:
            result = ChunkResult(chunk.code.text, evaluated=False)
            for_knitr[number] = chunk
        knitted.chunk_results[number] = result
    needed = [chunk for chunk in for_knitr.values() if not chunk.is_setup]
    rscript = find_rscript(this_system())
    if not rscript:
        needed = [c for c in needed if c.inline or (c.options.include and c.options.eval)]
        if needed:
            message = "this R code needs R, which is not installed"
            raise ReportError(message, needed[0].place, _install_hint())
    if not (rscript and needed):
        return knitted
    with tempfile.TemporaryDirectory(prefix="reroll-", ignore_cleanup_errors=True) as folder:
        scratch = Path(folder)
        _write_inputs(scratch, job, for_knitr, params)
        events = _knit(rscript, scratch, job, for_knitr, space)
        _take_outputs(knitted, scratch, job, events)
    _take_events(knitted, for_knitr, events, space)
    return knitted


def _install_hint() -> str:
    return f"{r_hint(this_system())}, or show the code without running it with --no-eval"


def _today(job: Job, pattern: str | None) -> str:
    assert job.config.today
    return dates.spell(job.config.today, pattern or "%Y-%m-%d", job.words)


def _read(path: Path) -> str:
    return printable(path.read_text(encoding="utf-8", errors="replace"))


def _write_inputs(
    scratch: Path, job: Job, chunks: Mapping[int, Chunk], params: Mapping[str, Any]
) -> None:
    length = body_length(job.document)
    body = [_block(number, chunk) for number, chunk in chunks.items() if number < length]
    cover = [_block(number, chunk) for number, chunk in chunks.items() if number >= length]
    files = {
        "body.Rmd": "".join(body) + _mark(_END),
        "cover.Rmd": "".join(cover) + "\n",
        "settings.R": settings.settings(job),
        "params.R": settings.params(job, params),
        "events": "",
    }
    for name, text in files.items():
        (scratch / name).write_text(text + "\n", encoding="utf-8", newline="\n")


def _mark(number: int) -> str:
    return f"`r .reroll_mark({number})`\n\n"


def _block(number: int, chunk: Chunk) -> str:
    """Only the code goes to knitr, each piece behind a mark by which its output is found again."""
    if chunk.inline:
        return f"{_mark(number)}`r {chunk.code.text}`\n\n"
    fence = "```"
    while fence in chunk.code.text:
        fence += "`"
    opening = f"{fence}{{{chunk.language} {chunk.header}}}"
    lines = [opening, chunk.option_lines, chunk.code.text, fence]
    return _mark(number) + "\n".join(filter(None, lines)) + "\n\n"


def _knit(
    rscript: str, scratch: Path, job: Job, chunks: Mapping[int, Chunk], space: Workspace
) -> list[Event]:
    """The events of a run that came to its end."""
    scripts = Path(__file__).parent
    with subprocess.Popen(
        [rscript, "--vanilla", str(scripts / "knit.R"), scratch.as_posix(), scripts.as_posix()],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        env=os.environ | {"LC_ALL": r_locale(this_system()), "TZ": "UTC", "TMPDIR": str(scratch)},
    ) as process:
        try:
            complaints = _follow(process, scratch, chunks)
        finally:
            process.kill()
    events = _events(scratch)
    ending = events[-1]["event"] if events else ""
    if ending == "finished" and not process.returncode:
        return events
    said = complaints.decode(errors="replace")[-1000:]
    chunk = _last_reached(events, chunks)
    if ending == "failed" and chunk:
        raise places.error_in_chunk(job, space.root, chunk, events[-1])
    if ending == "failed":
        raise places.error_before_running(job, chunks, events[-1], said)
    if chunk:
        hint = "to end the report early, call knitr::knit_exit() rather than quit()"
        raise ReportError("R stopped before the end of the document", chunk.place, hint, said)
    first = next(iter(chunks.values())).place
    raise ReportError("R stopped", first, _install_hint() if "knitr" in said else "", said)


def _follow(
    process: "subprocess.Popen[bytes]", scratch: Path, chunks: Mapping[int, Chunk]
) -> bytes:
    """Say which chunk is running until R ends, and give its standard error."""
    with progress.step("starting R"):
        while True:
            with suppress(subprocess.TimeoutExpired):
                return process.communicate(timeout=_POLL_SECONDS)[1]
            with paused():
                chunk = _last_reached(_events(scratch), chunks)
            if chunk:
                progress.tell(progress.Step(f"running {chunk.description}"))


def _events(scratch: Path) -> list[Event]:
    events: list[Event] = []
    for line in (scratch / "events").read_bytes().split(b"\n")[1:-1]:
        fields = json.loads(line.decode(errors="replace"), strict=False)
        events.append({name: printable(text) for name, text in fields.items()})
    return events


def _last_reached(events: Sequence[Event], chunks: Mapping[int, Chunk]) -> Chunk | None:
    reached = [int(event["chunk"]) for event in events if event["event"] == "reached"]
    return chunks.get(reached[-1]) if reached else None


def _take_outputs(knitted: Knitted, scratch: Path, job: Job, events: Sequence[Event]) -> None:
    body = _by_chunk(_read(scratch / "body.md"))
    for number, text in (body | _by_chunk(_read(scratch / "cover.md"))).items():
        if number == _END:
            continue
        chunk = job.document.chunks[number]
        knitted.chunk_results[number] = ChunkResult(
            chunk.code.text,
            read_outputs(text, events),
            typeset=True,
            evaluated=chunk.inline,  # or else an event says so
            ends_document=_END not in body and number == max(body),
        )


def _by_chunk(markdown: str) -> dict[int, str]:
    parts = _MARK.split(markdown)
    return dict(zip(map(int, parts[1::2]), parts[2::2], strict=True))


def _take_events(
    knitted: Knitted, chunks: Mapping[int, Chunk], events: Sequence[Event], space: Workspace
) -> None:
    number = _END
    for event in events:
        match event["event"]:
            case "reached":
                number = int(event["chunk"])
            case "evaluated" if event["in_child"] == "FALSE":
                knitted.chunk_results[number] = replace(
                    knitted.chunk_results[number],
                    code=event["code"],
                    evaluated=True,
                    is_included=event["included"] == "TRUE",
                )
            case "read" | "written":
                note_file(event["path"], os.O_RDONLY if event["event"] == "read" else os.O_WRONLY)
            case "seeded" if number in chunks and _is_authors_seed(event, chunks[number]):
                place = places.seed_place(event, chunks, number)
                if place not in knitted.own_seeds:
                    knitted.own_seeds.append(place)
            case "result":
                values = [meaning(v) if v != "NA" else None for v in event["values"].split("\n")]
                knitted.results[event["name"]] = values[0] if len(values) == 1 else values
            case "library":
                knitted.libraries[event["name"]] = event["version"]


def _is_authors_seed(event: Event, chunk: Chunk) -> bool:
    """A package may seed from our stream, as jitter does. That counts if the seed is typed."""
    if event["by_package"] == "FALSE":
        return True
    typed = re.findall(r"\b\d+(?:e\d+)?", chunk.code.text)
    return any(meaning(number) == meaning(event["seed"]) for number in typed)
