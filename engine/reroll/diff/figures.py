"""Compare figures by how they look. Each is drawn at one size, wherever it stands on its page."""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import product, zip_longest
from typing import Any, Literal

import numpy as np
import pypdfium2
from PIL import Image

from reroll.diff.reading import Picture
from reroll.diff.sentences import wording

SIDE = 900  # dots along the longer side: enough to tell the digits of a label apart
VISIBLE = 48  # of 255 levels of a colour
FIGURES_KEPT = 12  # as pictures, for the reviewer's report


@dataclass(frozen=True)
class FigureChange:
    change: Literal["redrawn", "added", "removed"]
    name: str
    old_page: int | None
    new_page: int | None
    old_png: bytes = b""
    new_png: bytes = b""


def changed_figures(
    old_pdf: bytes, old: Sequence[Picture], new_pdf: bytes, new: Sequence[Picture]
) -> list[FigureChange]:
    old_pages, new_pages = pypdfium2.PdfDocument(old_pdf), pypdfium2.PdfDocument(new_pdf)
    changes: list[FigureChange] = []
    for before, after in _pairs(old, new):
        first = _drawn(old_pages, before) if before else None
        second = _drawn(new_pages, after) if after else None
        if first and second and _look_alike(first, second):
            continue
        is_kept = len(changes) < FIGURES_KEPT
        changes.append(
            FigureChange(
                "redrawn" if before and after else "added" if after else "removed",
                (after or before).name,
                before.page if before else None,
                after.page if after else None,
                _png(first) if first and is_kept else b"",
                _png(second) if second and is_kept else b"",
            )
        )
    return changes


def _pairs(old: Sequence[Picture], new: Sequence[Picture]) -> list[tuple[Any, Any]]:
    """By their captions, and those between by their order."""
    before, after = ([wording(each.name) for each in side] for side in (old, new))
    pairs: list[tuple[Any, Any]] = []
    steps = SequenceMatcher(None, before, after, autojunk=False).get_opcodes()
    for _, old_start, old_end, new_start, new_end in steps:
        pairs += zip_longest(old[old_start:old_end], new[new_start:new_end])
    return pairs


def _drawn(document: Any, picture: Picture) -> Image.Image:
    """The library's own `render` rounds a crop to whole dots, which would shift the figure."""
    raw = pypdfium2.raw
    page = document[picture.page - 1]
    left, top, right, bottom = picture.box
    scale = SIDE / max(right - left, bottom - top, 1)
    width, height = (max(round(scale * length), 1) for length in (right - left, bottom - top))
    bitmap = pypdfium2.PdfBitmap.new_native(width, height, raw.FPDFBitmap_BGR)
    bitmap.fill_rect((255, 255, 255, 255), 0, 0, width, height)
    matrix = raw.FS_MATRIX(scale, 0, 0, scale, -scale * left, -scale * top)
    raw.FPDF_RenderPageBitmapWithMatrix(bitmap, page, matrix, raw.FS_RECTF(0, 0, width, height), 0)
    image: Image.Image = bitmap.to_pil().convert("RGB")
    return image


def _look_alike(one: Image.Image, other: Image.Image) -> bool:
    if abs(one.width - other.width) + abs(one.height - other.height) > 2:
        return False
    other = other.resize(one.size)
    return one.tobytes() == other.tobytes() or not (_strays(one, other) or _strays(other, one))


def _strays(one: Image.Image, other: Image.Image) -> bool:
    """Whether a dot has a colour that none near it has in the other. Edges may shift by a dot."""
    dots = np.asarray(one, dtype=np.int16)
    others = np.asarray(other, dtype=np.int16)
    near = [np.roll(others, shift, axis=(0, 1)) for shift in product((-1, 0, 1), repeat=2)]
    is_stray = (dots < np.min(near, axis=0) - VISIBLE) | (dots > np.max(near, axis=0) + VISIBLE)
    return bool(is_stray[2:-2, 2:-2].any())


def _png(image: Image.Image) -> bytes:
    file = io.BytesIO()
    image.save(file, "PNG")
    return file.getvalue()
