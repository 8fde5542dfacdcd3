"""A PDF that is used as an image: a saved figure, or a scan of several pages."""

import io
from typing import Any

from reroll import limits
from reroll.document.image import Image
from reroll.errors import Place, ReportError, shorten

PRINT_DPI = 300
MOST_PIXELS = 3_000  # along a side
MOST_SCANNED_PIXELS = 2_200  # which is 300 dpi once a whole sheet has shrunk to fit the page


def pages(pdf: Image, asked: str | None, name: str, place: Place) -> list[tuple[Image, float]]:
    """Each page, or the one asked for, as pixels fine enough to print and its width in points."""
    import pypdfium2

    try:
        document = pypdfium2.PdfDocument(pdf.data)
        return [_as_pixels(document[index]) for index in _chosen(len(document), asked, name, place)]
    except pypdfium2.PdfiumError:
        message = f"the image `{name}` is damaged, or needs a password"
        raise ReportError(message, place, "save it again") from None


def _chosen(count: int, asked: str | None, name: str, place: Place) -> list[int]:
    if asked is None:
        hint = "show one with `{page=2}`, or split the file"
        limits.check(count, limits.IMAGE_PAGES, f"pages in the image `{name}`", place, hint)
        return list(range(count))
    if asked.strip().lstrip("0") not in map(str, range(1, count + 1)):
        message = f"the image `{name}` has no page `{shorten(asked)}`"
        raise ReportError(message, place, f"give a number from 1 to {count}")
    return [int(asked) - 1]


def _as_pixels(page: Any) -> tuple[Image, float]:
    """A photograph of paper would be ten times larger as a PNG."""
    is_scan = _is_scan(page)
    most = MOST_SCANNED_PIXELS if is_scan else MOST_PIXELS
    pixels = page.render(scale=min(PRINT_DPI / 72, most / max(page.get_size()))).to_pil()
    kind, file = "jpeg" if is_scan else "png", io.BytesIO()
    pixels.save(file, kind, quality=85)
    return Image(file.getvalue(), f"image/{kind}"), page.get_width()


def _is_scan(page: Any) -> bool:
    """Whether it holds a JPEG, and no text or lines, which another JPEG would blur."""
    import pypdfium2

    parts = list(page.get_objects())
    return bool(parts) and all(
        isinstance(part, pypdfium2.PdfImage) and "DCTDecode" in part.get_filters() for part in parts
    )
