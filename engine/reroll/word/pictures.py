"""Pictures as PNG or JPEG, which every Word and LibreOffice shows."""

import io
import math
from collections.abc import Mapping
from dataclasses import dataclass
from xml.etree import ElementTree

from PIL import ExifTags, ImageOps
from PIL import Image as Pillow

from reroll.document import nodes as n
from reroll.document.image import SVG, Image
from reroll.resolve.images.pdf_pages import MOST_PIXELS, PRINT_DPI
from reroll.resolve.images.svg_files import for_print
from reroll.text.lengths import css_length
from reroll.word.css import declared, points

_PIXEL = 0.75  # points, as in CSS


@dataclass(frozen=True)
class SizedImage:
    image: Image
    width: float  # in points
    height: float

    @property
    def suffix(self) -> str:
        return "jpeg" if self.image.data.startswith(b"\xff\xd8") else "png"


def sized(picture: n.Picture, widest: float, tallest: float) -> SizedImage:
    assert picture.image
    given = {**picture.attributes.values, **declared(picture)}
    ratio = picture.ratio or 1
    width = points(css_length(given.get("width", "")), widest)
    width = width or ratio * points(css_length(given.get("height", "")), 0)
    width = width or _natural_width(picture.image) or widest
    width = max(min(width, widest, ratio * tallest), 1)
    return SizedImage(picture.image, width, max(width / ratio, 1))


def _natural_width(image: Image) -> float:
    if image.kind != SVG:
        return _PIXEL * ImageOps.exif_transpose(Pillow.open(io.BytesIO(image.data))).width
    _, root = next(ElementTree.iterparse(io.BytesIO(image.data), ["start"]))
    return points(css_length(root.get("width", "")), 0)


def as_files(names: Mapping[SizedImage, str]) -> tuple[dict[str, bytes], list[str]]:
    """Each image's file by its name, and the characters in them that no font has."""
    files = {name: _upright(each) for each, name in names.items() if each.image.kind != SVG}
    drawings = [each for each in names if each.image.kind == SVG]
    if not drawings:
        return files, []
    pixels, missing = _rasterised(drawings)
    return files | dict(zip(map(names.__getitem__, drawings), pixels, strict=True)), missing


def _upright(sized: SizedImage) -> bytes:
    """Word turns no photograph by its EXIF tag, and not every Word reads WebP."""
    opened = Pillow.open(io.BytesIO(sized.image.data))
    is_turned = opened.getexif().get(ExifTags.Base.Orientation, 1) != 1
    if opened.format in ("PNG", "JPEG") and not is_turned:
        return sized.image.data
    mode = "RGB" if sized.suffix == "jpeg" else "RGBA"
    file = io.BytesIO()
    ImageOps.exif_transpose(opened).convert(mode).save(file, sized.suffix, quality=95)
    return file.getvalue()


def _rasterised(drawings: list[SizedImage]) -> tuple[list[bytes], list[str]]:
    """Drawn as in the PDF, each on a page of its own size."""
    import pypdfium2

    from reroll.publish.pdf.writer import write_loose_page

    html = ""
    for number, drawing in enumerate(drawings):
        width, height = f"{drawing.width:.2f}pt", f"{drawing.height:.2f}pt"
        html += f"<style>@page p{number} {{ size: {width} {height} !important;"
        html += " margin: 0 !important; @bottom-center { content: none !important } }</style>"
        html += f'<div style="page:p{number}"><img src="image:{number}"'
        html += f' style="display:block;width:{width};height:{height}"></div>'
    pdf, missing = write_loose_page(html, [for_print(drawing.image) for drawing in drawings])
    files = []
    for page in pypdfium2.PdfDocument(pdf):
        scale = min(PRINT_DPI / 72, MOST_PIXELS / math.ceil(max(page.get_size())))
        png = io.BytesIO()
        page.render(scale=scale).to_pil().save(png, "PNG")
        files.append(png.getvalue())
    return files, missing
