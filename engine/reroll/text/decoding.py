"""Bytes become text, and a path becomes bytes."""

import math
import re
from functools import lru_cache
from pathlib import Path

import charset_normalizer

from reroll import limits
from reroll.errors import Fault, Place, ReportError
from reroll.text.passage import RESERVED

_ENCODINGS = ["utf_8", "cp1252", "utf_16"]
_UNPRINTABLE = re.compile("[\x00-\x08\x0b\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufeff\ufffe\uffff]")


@lru_cache(maxsize=16)  # several stages ask for the same file, and so does each save in a preview
def decode(data: bytes, name: str) -> str:
    """Text as editors and spreadsheets save it, with plain newlines."""
    # No threshold: a short list of accented names looks like noise, and would be ruled out.
    guesses = charset_normalizer.from_bytes(
        data, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False
    )
    # The first that fits, not the likeliest: nearly any bytes can be read as the later ones.
    fits = {encoding: guess for guess in guesses for encoding in guess.could_be_from_charset}
    guess = next((fits[e] for e in _ENCODINGS if e in fits), None)
    if guess is None or "\0" in str(guess):
        raise ReportError("this is not a text file", Place(name), "save it as UTF-8 text")
    return printable(str(guess))


def encoding_warnings(path: Path) -> list[Fault]:
    """Lines of UTF-8 among lines that are not: all are then read as Windows-1252."""
    data = read_bytes(path) if path.is_file() else b""  # a pipe cannot be read again
    if b"\0" in data:  # UTF-16, or a workbook
        return []
    first_lines: dict[bool, int] = {}
    for number, line in enumerate(data.splitlines(), start=1):
        if not line.isascii():
            is_utf8 = line.decode(errors="ignore").encode() == line
            first_lines.setdefault(is_utf8, number)
    if len(first_lines) < 2:
        return []
    message = f"this line is UTF-8 and line {first_lines[False]} is not, so accents are garbled"
    hint = "correct the accents in an editor, and save the file as UTF-8"
    return [Fault(message, Place(str(path), first_lines[True]), hint)]


def printable(text: str) -> str:
    """Text without the control characters that no page can show."""
    text = re.sub("\r\n?|\f", "\n", text)
    return RESERVED.sub("\ufffd", _UNPRINTABLE.sub("", text))


def read_bytes(path: Path, limit: int = limits.DOCUMENT_BYTES) -> bytes:
    place = Place(str(path))
    try:
        limits.check(path.stat().st_size, limit, "bytes for such a file", place)
        with path.open("rb") as file:
            data = file.read(limit + 1)  # a pipe or a device has no size to ask for
    except OSError as error:
        raise ReportError(f"cannot be read: {error.strerror}", place) from error
    limits.check(len(data), limit, "bytes for such a file", place)
    return data
