"""Find the first place where two PDFs show something different."""

from itertools import zip_longest
from typing import Any

import numpy as np
import pypdfium2

from reroll.errors import shorten

SCALE = 2  # dots to a point: enough to tell one digit of a subscript from another
VISIBLE = 40  # of 255 levels of a colour
WORDS_AROUND = 4  # quoted on each side of a difference


def page_difference(submitted: bytes, rebuilt: bytes) -> str | None:
    try:
        theirs = pypdfium2.PdfDocument(submitted)
        ours = pypdfium2.PdfDocument(rebuilt)
        theirs.init_forms()  # so that a form field laid over a number is drawn
        for number, (their_page, our_page) in enumerate(zip(theirs, ours, strict=False), start=1):
            found = _in_text(their_page, our_page) or _in_picture(their_page, our_page)
            if found:
                return f"page {number} {found}"
    except pypdfium2.PdfiumError:
        return "the pages are damaged and cannot be shown"
    if len(theirs) != len(ours):
        return f"the PDF has {len(theirs)} pages, and the rebuild {len(ours)}"
    return None


def _in_text(their_page: Any, our_page: Any) -> str | None:
    theirs = their_page.get_textpage().get_text_range().split()
    ours = our_page.get_textpage().get_text_range().split()
    for index, (their_word, our_word) in enumerate(zip_longest(theirs, ours)):
        if their_word != our_word:
            return f"says “{_quote(theirs, index)}”, and the rebuild “{_quote(ours, index)}”"
    return None


def _quote(words: list[str], index: int) -> str:
    start = max(index - WORDS_AROUND, 0)
    return shorten(" ".join(words[start : index + WORDS_AROUND]))


def _in_picture(their_page: Any, our_page: Any) -> str | None:
    """Formulas and figures have no text, so look at the page."""
    if not np.allclose(their_page.get_size(), our_page.get_size(), atol=0.01):
        return "has another size"
    theirs = _pixels(their_page)
    ours = _pixels(our_page)
    if theirs.shape != ours.shape:
        return "has another size"
    is_changed = np.abs(theirs - ours) > VISIBLE
    changed_rows = np.flatnonzero(is_changed.any(axis=(1, 2)))
    if not changed_rows.size:
        return None
    row = changed_rows[0]
    message = f"shows a different formula, figure or mark {row / len(theirs):.0%} of the way down"
    height = our_page.get_height() - row / SCALE
    above = our_page.get_textpage().get_text_bounded(bottom=height - 8, top=height + 40).split()
    if above:
        message += f", near “{shorten(' '.join(above[-8:]))}”"
    return message


def _pixels(page: Any) -> Any:
    """Red, green and blue, as numbers that can be subtracted."""
    picture = page.render(scale=SCALE).to_numpy()
    return picture[..., :3].astype(np.int16)
