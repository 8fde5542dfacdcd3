"""Bytes become text, and a path becomes bytes."""

import math
import re
from pathlib import Path

import charset_normalizer

from reroll import limits
from reroll.errors import Place, ReportError
from reroll.text.passage import RESERVED

_ENCODINGS = ["utf_8", "cp1252", "utf_16"]
_UNPRINTABLE = re.compile("[\x00-\x08\x0b\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufeff\ufffe\uffff]")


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
