"""An error in the user's Python shows their frames and none of ours."""

import re
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType

from reroll.compute.text_params import hint_for_text_param
from reroll.errors import Place, ReportError, shorten
from reroll.source.job import Job
from reroll.text.decoding import decode

FRAMES_SHOWN = 8
CHUNK_FILE = re.compile(r"<chunk (\d+)>")


def place_of(job: Job, filename: str | None, line: int | None) -> Place | None:
    """Where a line of compiled code was typed, if it is the user's."""
    if chunk := CHUNK_FILE.fullmatch(filename or ""):
        return job.document.chunks[int(chunk[1])].code.place_of((line or 1) - 1)
    if template := job.document.templates.get(filename or ""):
        return template.places[min(line or 1, len(template.places)) - 1]
    if filename and filename in job.modules:
        lines = decode(job.files[filename], filename).split("\n")
        return Place(filename, line, lines[min(line or 1, len(lines)) - 1])
    return None


def frames_of(job: Job, error: BaseException) -> list[tuple[Place, str]]:
    return [(place, frame.f_code.co_name) for frame, place in _users_frames(job, error)]


def _users_frames(job: Job, error: BaseException) -> list[tuple[FrameType, Place]]:
    frames = list(traceback.walk_tb(error.__traceback__))
    # SimPy raises a copy of a process's error, whose cause has the frames of the process.
    while (cause := error.__cause__) and cause is not error and repr(cause) == repr(error):
        frames += traceback.walk_tb(cause.__traceback__)
        error = cause
    return [
        (frame, place)
        for frame, line in frames
        if (place := place_of(job, frame.f_code.co_filename, line))
    ]


@contextmanager
def users_code(job: Job, fallback: Callable[[], Place]) -> Iterator[None]:
    """Turn whatever the code inside raises into a ReportError."""
    try:
        yield
    except KeyboardInterrupt:
        raise
    except BaseException as error:
        if isinstance(error, ReportError) and error.faults[0].place:
            raise
        raise _explain(job, error, fallback) from error


def _explain(job: Job, error: BaseException, fallback: Callable[[], Place]) -> ReportError:
    frames = frames_of(job, error)
    place = frames[-1][0] if frames else fallback()
    message = f"{type(error).__name__}: {shorten(str(error), 2000)}".removesuffix(": ")
    hint = hint_for_text_param(job, error, _users_frames(job, error))
    notes = list(map(str, getattr(error, "__notes__", ())))  # such as which run of a model failed
    match error:
        case ReportError(faults=[fault, *_]):
            return ReportError(fault.message, place, hint or fault.hint, fault.detail)
        case SyntaxError():
            place = place_of(job, error.filename, error.lineno) or place
            message = f"{type(error).__name__}: {error.msg}"
        case ValueError() if str(error) and re.search(r"(^|:)\s*raise ", place.text):
            line = Place(place.file, place.line, cell=place.cell)
            return ReportError(str(error), line, hint, detail="\n".join(notes))
        case SystemExit():
            message, hint = f"the code called exit({error.code!r})", "return a value instead"
        case EOFError():
            hint = "a report cannot ask for input; make the value a param"
        case ModuleNotFoundError():
            hint = "install it in the Python that runs reroll, or put it beside this file"
        case FileNotFoundError():
            hint = "paths are relative to the config or document; list data files under `data:`"
    callers = [
        f"called from {caller.file}:{caller.line}: {shorten(caller.text.strip())}"
        for caller, _ in reversed(frames[-FRAMES_SHOWN:-1])
    ]
    return ReportError(message, place, hint, "\n".join([*callers, *notes]))
