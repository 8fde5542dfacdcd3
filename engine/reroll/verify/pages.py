"""Find the first place where two PDFs show something different."""

from itertools import zip_longest
from typing import Any

import numpy as np
import pypdfium2

from reroll.errors import shorten

SCALE = 2  # dots to a point: enough to tell one digit of a subscript from another
VISIBLE = 40  # of 255 levels of a colour
REACH = 3  # points by which another run's letters may stand higher or lower
WORDS_AROUND = 4  # quoted on each side of a difference


def page_difference(submitted: bytes, rebuilt: bytes, earlier: bytes = b"") -> str | None:
    """Ignore whatever also differs between the rebuild and an `earlier` rebuild."""
    try:
        theirs = pypdfium2.PdfDocument(submitted)
        ours = pypdfium2.PdfDocument(rebuilt)
        again = pypdfium2.PdfDocument(earlier) if earlier else ()
        theirs.init_forms()  # so that a form field laid over a number is drawn
        for number, (their_page, our_page) in enumerate(zip(theirs, ours, strict=False), start=1):
            earlier_page = again[number - 1] if len(again) == len(ours) else None
            found = (
                _in_text(their_page, our_page, earlier_page)
                or _in_picture(their_page, our_page, earlier_page)
                or _on_paper(their_page, our_page, earlier_page)
            )
            if found:
                return f"page {number} {found}"
    except pypdfium2.PdfiumError:
        return "the pages are damaged and cannot be shown"
    if len(theirs) != len(ours):
        return f"the PDF has {len(theirs)} pages, and the rebuild {len(ours)}"
    return None


def _words(page: Any) -> list[str]:
    words: list[str] = page.get_textpage().get_text_range().split()
    return words


def _in_text(their_page: Any, our_page: Any, earlier_page: Any) -> str | None:
    theirs = _words(their_page)
    ours = _words(our_page)
    earlier = ours if earlier_page is None else _words(earlier_page)
    unsteady = set()
    if len(earlier) == len(ours):
        unsteady = {index for index, word in enumerate(ours) if word != earlier[index]}
    for index, (their_word, our_word) in enumerate(zip_longest(theirs, ours)):
        if their_word != our_word and index not in unsteady:
            return f"says “{_quote(theirs, index)}”, and the rebuild “{_quote(ours, index)}”"
    return None


def _quote(words: list[str], index: int) -> str:
    start = max(index - WORDS_AROUND, 0)
    return shorten(" ".join(words[start : index + WORDS_AROUND]))


def _on_paper(their_page: Any, our_page: Any, earlier_page: Any) -> str | None:
    """An annotation or a layer may show on paper alone."""
    found = _in_picture(their_page, our_page, earlier_page, mode="print")
    return f"in print {found}" if found else None


def _in_picture(
    their_page: Any, our_page: Any, earlier_page: Any, mode: str | None = None
) -> str | None:
    """Lines, bars and images have no text, so look at the page."""
    if not np.allclose(their_page.get_size(), our_page.get_size(), atol=0.01):
        return "has another size"
    theirs = _pixels(their_page, mode)
    ours = _pixels(our_page, mode)
    if theirs.shape != ours.shape:
        return "has another size"
    changed_rows = _changed_rows(theirs, ours)
    if changed_rows.size and earlier_page is not None:
        unsteady_rows = _changed_rows(_pixels(earlier_page, mode), ours)
        nearby = np.add.outer(unsteady_rows, np.arange(-REACH * SCALE, REACH * SCALE + 1))
        changed_rows = np.setdiff1d(changed_rows, nearby)
    if not changed_rows.size:
        return None
    row = changed_rows[0]
    message = f"shows a different formula, figure or mark {row / len(theirs):.0%} of the way down"
    height = our_page.get_height() - row / SCALE
    above = our_page.get_textpage().get_text_bounded(bottom=height - 8, top=height + 40).split()
    if above:
        message += f", near “{shorten(' '.join(above[-8:]))}”"
    return message


def _changed_rows(one: Any, other: Any) -> Any:
    is_changed = np.abs(one - other) > VISIBLE
    return np.flatnonzero(is_changed.any(axis=(1, 2)))


def _pixels(page: Any, mode: str | None) -> Any:
    """Red, green and blue, as numbers that can be subtracted."""
    picture = page.render(scale=SCALE, optimize_mode=mode).to_numpy()
    return picture[..., :3].astype(np.int16)
