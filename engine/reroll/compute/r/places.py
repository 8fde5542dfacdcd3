"""R keeps no line numbers in a chunk, so find the line of a call or an error by its text."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from reroll.compute.r.outputs import Event
from reroll.compute.text_params import text_params
from reroll.errors import Place, ReportError
from reroll.source.formats.chunks import Chunk
from reroll.source.job import Job
from reroll.text.decoding import decode
from reroll.text.passage import Passage


def line_of(code: Passage, calls: list[str], message: str = "") -> Place:
    """The first line that has the innermost call, or else a name that the message quotes."""
    quoted = re.findall(r"['‘]([^'’]+)['’]", message)
    found = (place for clue in (*calls, *quoted) for place in _places_of(clue, code))
    return next(found, code.place_of(0))


def seed_place(event: Event, chunks: Mapping[int, Chunk], running: int) -> Place:
    """The call may be in a function from an earlier chunk. If no line has it, none is named."""
    code = chunks[running].code
    so_far = [chunks[number].code for number in sorted(chunks, reverse=True) if number <= running]
    found = [place for each in so_far for place in _places_of(event["call"], each)]
    if event["by_package"] == "TRUE":
        found = list(_places_of(event["seed"], code))
    return found[0] if found else Place(code.place_of(0).file)


def _places_of(clue: str, code: Passage) -> Iterator[Place]:
    respelt = str.maketrans("'", '"', " ")  # R prints a call with its own quotes and spaces
    wanted = clue.translate(respelt)
    for number, line in enumerate(code.text.split("\n")):
        if wanted and wanted in line.partition("#")[0].translate(respelt):
            yield code.place_of(number)


def error_in_chunk(job: Job, root: Path, chunk: Chunk, failure: Event) -> ReportError:
    message = failure["message"].strip()
    child = _child(job, root, failure["child"])
    syntax = re.search(r"<text>:(\d+):", message)
    if syntax and not child:
        place = chunk.code.place_of(int(syntax[1]) - 1)
    else:
        place = line_of(child or chunk.code, failure["calls"].split("\n"), message)
    hint = _blame(job, message, place, child or chunk.code)
    if missing := re.search(r"no package called ['‘]([\w.]+)", message):
        hint = f'in R, run install.packages("{missing[1]}")'
    return ReportError(f"R: {message}", place, hint)


def _blame(job: Job, message: str, place: Place, code: Passage) -> str:
    """A hint, if R failed on text and a param that looks like a number may be that text."""
    if not re.search("numeric|character|invalid argument|NA/NaN|used as a number", message):
        return ""
    suspects = list(text_params(job))
    named = [suspect for suspect in suspects if f"'{suspect.text}'" in message]
    everywhere = "\n".join(chunk.code.text for chunk in job.document.chunks)
    for text in (place.text, code.text, everywhere):  # it may have been copied to a variable
        words = re.findall(r"\w+", text)
        named = named or [suspect for suspect in suspects if suspect.param in words]
    return "; ".join(suspect.advice for suspect in named)


def error_before_running(
    job: Job, chunks: Mapping[int, Chunk], failure: Event, said: str
) -> ReportError:
    """knitr reads every chunk's options, and R the params, before any chunk runs."""
    message = failure["message"].strip()
    if repeated := re.match(r"Duplicate chunk label '(.*?)', ", message):
        namesakes = [chunk for chunk in chunks.values() if chunk.options.label == repeated[1]]
        if len(namesakes) > 1:
            hint = f"it is also the label at {namesakes[0].start}; rename one of them"
            return ReportError(f"repeated chunk label `{repeated[1]}`", namesakes[1].start, hint)
    for chunk in chunks.values():
        if chunk.header and f'saw chunk options "{chunk.header}' in said:
            return ReportError(f"R cannot read these options: {message}", chunk.start)
    if "params.R" in failure["calls"]:
        return ReportError(f"R: {message}", job.place("params"))
    return ReportError(f"R: {message}", Place(job.source))


def _child(job: Job, root: Path, path: str) -> Passage | None:
    for name, data in job.files.items():
        if path and (root / name).resolve() == Path(path).resolve():
            return Passage.of_file(name, decode(data, name))
    return None
