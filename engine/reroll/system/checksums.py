"""A file that reroll writes holds a checksum of itself, in a comment that no reader shows.

It shows that a file was changed by accident. It is no signature: anyone can compute it.
"""

import hashlib
import io
import re
import zipfile
import zlib
from typing import Literal

State = Literal["intact", "changed", "missing"]

_LABEL = b"reroll-checksum-1 "
_MARK = re.compile(re.escape(_LABEL) + rb"(?P<origin>[0-9a-f]{16}) (?P<checksum>[0-9a-f]{64})")
_PNG = b"\x89PNG"
_PNG_END = 12  # the bytes of the chunk that ends every PNG


def with_checksum(data: bytes, *origin: str) -> bytes:
    """A PDF, a zip (as a Word file is), a PNG, or a page of HTML or SVG.

    `origin` tells this report from others, such as by its title. Only a hash of it is stored.
    """
    tag = hashlib.sha256(ascii(origin).encode()).hexdigest()[:16]
    start = _LABEL + tag.encode() + b" "
    blank = _with_comment(data, start + b"0" * 64)
    mark = _last_mark(blank)
    assert mark
    return _with_comment(data, start + _checksum(blank, mark))


def checksum_state(data: bytes) -> State:
    """It is "missing" from an older release's file, and from one that a program wrote anew."""
    mark = _last_mark(data)
    if not mark:
        return "missing"
    return "intact" if mark["checksum"] == _checksum(data, mark) else "changed"


def have_one_origin(one: bytes, other: bytes) -> bool:
    first, second = _last_mark(one), _last_mark(other)
    return bool(first and second and first["origin"] == second["origin"])


def _last_mark(data: bytes) -> re.Match[bytes] | None:
    """An earlier one belongs to something that the file holds, such as an attachment."""
    position = data.rfind(_LABEL)
    return _MARK.match(data, position) if position >= 0 else None


def _checksum(data: bytes, mark: re.Match[bytes]) -> bytes:
    """Hash every byte of the file except the checksum itself."""
    start, end = mark.span("checksum")
    if data.startswith(_PNG):
        end += 4  # The chunk's CRC comes next, and depends on the checksum.
    return hashlib.sha256(data[:start] + data[end:]).hexdigest().encode()


def _with_comment(data: bytes, comment: bytes) -> bytes:
    if data.startswith(b"%PDF"):
        # Here it moves no object, and PDF/A allows nothing after the end.
        body, keyword, end = data.rpartition(b"startxref")
        return body + b"%" + comment + b"\n" + keyword + end
    if data.startswith(b"PK"):
        packed = io.BytesIO(data)
        with zipfile.ZipFile(packed, "a") as archive:
            archive.comment = comment
        return packed.getvalue()
    if data.startswith(_PNG):
        text = b"Comment\0" + comment
        chunk = len(text).to_bytes(4) + b"tEXt" + text + zlib.crc32(b"tEXt" + text).to_bytes(4)
        return data[:-_PNG_END] + chunk + data[-_PNG_END:]
    return data + b"<!-- " + comment + b" -->\n"
