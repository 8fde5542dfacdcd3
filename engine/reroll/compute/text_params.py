"""Params that look like numbers and were read as text, such as `023`, `0,15` and `1/6`."""

import re
import traceback
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from types import FrameType
from typing import Any

import numpy as np

from reroll.errors import Place
from reroll.source.job import Job
from reroll.source.scalars import Typed, meaning

# How Python, NumPy and our filters speak of text where they need a number.
_ABOUT_TEXT = re.compile(r"\bstr(ing)?s?\b|\bstr_|StrDType|[<>]U\d|flexible type|sequence|isfinite")
SEARCHED_DEPTH, SEARCHED_ITEMS = 4, 1_000  # of the values that failing code holds


@dataclass(frozen=True)
class TextParam:
    param: str
    name: str  # with the steps to it, as in `rates[1]`
    text: str
    advice: str
    place: Place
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
    elif isinstance(typed, str) and len(typed) < 100:
        is_quoted = not isinstance(typed, Typed)
        advice = _advice(typed)
        if is_quoted and _is_number(typed):
            advice = f"type {typed} without quotes"
        if advice:
            place = job.place("params", param, *path)
            yield TextParam(param, name, str(typed), advice, place, is_quoted)


def _is_number(text: str) -> bool:
    return type(meaning(text)) in (int, float)


def _advice(text: str) -> str:
    """What to type for the number that some text stands for. Empty if it stands for none."""
    text = text.replace("−", "-")
    if _is_number(text):
        return ""
    if padded := re.fullmatch(r"([-+]?)0+([0-9]+(\.[0-9]+)?)", text):
        return f"type {padded[1]}{padded[2]}"
    if re.fullmatch(r"[-+]?([0-9]+|[0-9]{1,3}(\.[0-9]{3})+),[0-9]+", text):
        return f"type {text.replace('.', '').replace(',', '.')}"
    if ratio := re.fullmatch(r"([-+]?[0-9]+) ?/ ?(0*[1-9][0-9]*)", text):
        share = float(Fraction(int(ratio[1]), int(ratio[2])))
        return f"type {share!r}, or annotate a simulation's argument as `Fraction`"
    if power := re.fullmatch(r"10 ?(?:\^|\*\*) ?(-?[0-9]{1,2})", text):
        return f"type 1e{power[1]}"
    if text.endswith("%") and _is_number(size := text[:-1].strip().replace(",", ".")):
        return f"type {meaning(size) / 100:.12g}"
    if text.startswith(("$", "€", "£")) and _is_number(text[1:].strip()):
        return f"type {text[1:].strip()}"
    return ""


def blame(job: Job, error: BaseException, frames: list[tuple[FrameType, Place]]) -> str:
    """A hint, if code that held such a param failed on text. `frames` are the user's."""
    message = "".join(traceback.format_exception_only(error))
    suspects = [
        suspect
        for suspect in text_params(job)
        if _ABOUT_TEXT.search(message) or repr(suspect.text) in message
    ]
    if not suspects:
        return ""
    for values in _held(job, frames):
        held = [suspect for suspect in suspects if _holds(values, suspect.text, SEARCHED_DEPTH)]
        if held:
            words = {word for _, place in frames for word in re.findall(r"\w+", place.text)}
            named = [suspect for suspect in held if suspect.param in words]
            return "; ".join(map(_hint, named or held))
    return ""


def _hint(suspect: TextParam) -> str:
    where = f"line {suspect.place.line} of " if suspect.place.file and suspect.place.line else ""
    where += suspect.place.file or suspect.place.text
    found = f"the param `{suspect.name}` ({where}) was read as the text {suspect.text!r}"
    return f"{found}; for a number, {suspect.advice}"


def _held(job: Job, frames: list[tuple[FrameType, Place]]) -> Iterator[list[Any]]:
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
