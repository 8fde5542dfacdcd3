"""What weaving gives: Markdown with a slot for each value, and the values.

A value stays out of the text until the Markdown has been parsed, so no character of it can be
taken for markup, and it can be typeset for wherever its slot turns out to be.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from reroll.document.image import Image
from reroll.text.passage import VALUE_SLOT, Passage


@dataclass(frozen=True)
class Placed:
    text: str
    tex: str | None = None  # None: text in math too
    image: Image | None = None
    is_figure: bool = False  # true even where the image was left undrawn


@dataclass(frozen=True)
class Woven:
    parts: Mapping[str, Passage]  # the body, the appendices, and the abstract and title if any
    placed: Sequence[Placed]


def plain(text: str, placed: Sequence[Placed]) -> str:
    """Text with its slots filled, for a path, a bookmark or a message."""
    return VALUE_SLOT.sub(lambda slot: placed[int(slot[1])].text, text)


def tex_text(text: str) -> str:
    """Text as it has to be spelled inside `\\text{}`."""
    named = {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}"}
    return re.sub(r"[\\^~{}$%&#_]", lambda m: named.get(m[0], f"\\{m[0]}"), text)
