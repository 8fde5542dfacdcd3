"""Bytes become text, and a path becomes bytes."""

import logging
import re
from functools import lru_cache
from pathlib import Path

from reroll import limits
from reroll.errors import Place, ReportError
from reroll.text.passage import RESERVED

# A byte-order mark is tried first, then these in order. Latin-1 fits any bytes, so the library
# never goes on to guess, and a file that needs it is refused.
_ENCODINGS = ["utf-8", "cp1252", "latin-1"]
_UNPRINTABLE = re.compile("[\x00-\x08\x0b\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufeff\ufffe\uffff]")

# The library logs a false complaint about an empty file.
logging.getLogger("bs4.dammit").addHandler(logging.NullHandler())


@lru_cache(maxsize=16)  # several stages ask for the same file, and so does each save in a preview
def decode(data: bytes, name: str) -> str:
    """Text as editors and spreadsheets save it, with plain newlines."""
    from bs4.dammit import UnicodeDammit  # slow to import, and a document's worker decodes nothing

    decoded = UnicodeDammit(data, user_encodings=_ENCODINGS)
    text = decoded.unicode_markup or ""
    if decoded.original_encoding == "latin-1" or "\0" in text:
        raise ReportError("this is not a text file", Place(name), "save it as UTF-8 text")
    return printable(text)


def is_unicode(data: bytes) -> bool:
    """False if `decode` reads it as Windows-1252, which garbles any other old encoding."""
    from bs4.dammit import UnicodeDammit

    return str(UnicodeDammit(data, user_encodings=_ENCODINGS).original_encoding).startswith("utf")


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
