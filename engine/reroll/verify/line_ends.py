"""Git and editors change the line ends of a text file, and it is still the same file."""

import re

_CONTROL = re.compile(rb"[\x00-\x08\x0b\x0e-\x1a\x1c-\x1f\x7f]")


def is_text(data: bytes) -> bool:
    """A PDF may look like text, but it counts its own bytes."""
    return not _CONTROL.search(data) and not data.startswith(b"%PDF-")


def with_each_line_end(data: bytes) -> list[bytes]:
    """A text with LF and with CRLF. Any other file has only the one form."""
    if not is_text(data):
        return [data]
    with_lf = data.replace(b"\r\n", b"\n")
    return [with_lf, with_lf.replace(b"\n", b"\r\n")]


def is_same_but_for_line_ends(one: bytes, other: bytes) -> bool:
    return with_each_line_end(one) == with_each_line_end(other)
