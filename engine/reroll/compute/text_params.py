"""Name the param when code fails on text that looks like a number, such as `023` or `1/6`."""

import re
import traceback
from collections.abc import Iterator
from dataclasses import dataclass
from types import FrameType
from typing import Any

import numpy as np

from reroll.errors import Place
from reroll.source.config.number_texts import advice
from reroll.source.config.scalars import Typed
from reroll.source.job import Job

# How Python, NumPy and our filters speak of text where they need a number.
_ABOUT_TEXT = re.compile(
    r"\bstr(ing)?s?\b|\bstr_|NumberText|StrDType|[<>]U\d|flexible type|sequence|isfinite"
)
SEARCHED_DEPTH, SEARCHED_ITEMS = 4, 1_000  # of the values that failing code holds


@dataclass(frozen=True)
class TextParam:
    param: str
    text: str
    advice: str
    is_quoted: bool


def text_params(job: Job) -> Iterator[TextParam]:
    for param, typed in job.params.items():
        yield from _within(job, param, param, (), typed)


def _within(
    job: Job, param: str, name: str, path: tuple[str | int, ...], typed: Any
) -> Iterator[TextParam]:
    if isinstance(typed, dict):
        for key, item in typed.items():
            yield from _within(job, param, f"{name}.{key}", (*path, key), item)
    elif isinstance(typed, list):
        for index, item in enumerate(typed):
            yield from _within(job, param, f"{name}[{index}]", (*path, index), item)
    elif isinstance(typed, str):
        place = job.place("params", param, *path)
        if hint := advice(name, typed, place):
            yield TextParam(param, str(typed), hint, not isinstance(typed, Typed))


def hint_for_text_param(
    job: Job, error: BaseException, frames: list[tuple[FrameType, Place]]
) -> str:
    """A hint, if code that held such a param failed on text. `frames` are the user's."""
    message = "".join(traceback.format_exception_only(error))
    suspects = [
        suspect
        for suspect in text_params(job)
        if _ABOUT_TEXT.search(message) or repr(suspect.text) in message
    ]
    if not suspects:
        return ""
    for values in _values_in_frames(job, frames):
        held = [suspect for suspect in suspects if _holds(values, suspect.text, SEARCHED_DEPTH)]
        if held:
            words = {word for _, place in frames for word in re.findall(r"\w+", place.text)}
            named = [suspect for suspect in held if suspect.param in words]
            return "; ".join(suspect.advice for suspect in named or held)
    return ""


def _values_in_frames(job: Job, frames: list[tuple[FrameType, Place]]) -> Iterator[list[Any]]:
    """Values, nearest first: those that the failing line names, then those of its callers."""
    for frame, place in reversed(frames):
        variables = frame.f_globals | dict(frame.f_locals)
        words = re.findall(r"\w+", place.text)
        if frame.f_code.co_filename not in job.document.templates:  # inline code shares its line
            words = [word for word in words if word in _names(frame)]
        yield [variables[word] for word in words if word in variables]
    for frame, _ in reversed(frames):
        variables = frame.f_globals | dict(frame.f_locals)
        yield [variables[name] for name in _names(frame) if name in variables]


def _names(frame: FrameType) -> tuple[str, ...]:
    code = frame.f_code
    return code.co_varnames + code.co_names + code.co_cellvars + code.co_freevars


def _holds(value: Any, text: str, depth: int) -> bool:
    """Whether the text is in a value, perhaps repeated by a multiplication."""
    if isinstance(value, str):
        return bool(value) and not value.replace(text, "")
    if isinstance(value, np.ndarray) and value.dtype.kind in "UO":
        value = value.ravel()[:SEARCHED_ITEMS].tolist()
    elif isinstance(value, dict):
        value = list(value.values())
    if not depth or not isinstance(value, list | tuple):
        return False
    return any(_holds(item, text, depth - 1) for item in value[:SEARCHED_ITEMS])
