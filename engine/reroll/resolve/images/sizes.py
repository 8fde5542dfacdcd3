"""The size and the side of the page that a picture asks for, in the form that the writers read."""

import io
import re
from dataclasses import replace

from reroll.document import nodes as n
from reroll.document.image import SVG, Image
from reroll.text.lengths import CSS_LENGTH, css_length

TEXT_WIDTH, TEXT_HEIGHT = 5.4 * 72, 8.8 * 72  # points; what a percentage is a share of
_POINTS = {"in": 72, "cm": 72 / 2.54, "mm": 72 / 25.4, "pt": 1, "px": 0.75, "em": 11, "ex": 5}


def with_size(picture: n.Picture, own_width: float | None) -> n.Picture:
    """Its own width in points, unless it is given a size. Given two sides, it fits within both."""
    values = dict(picture.attributes.values)
    width = _points(values.get("width", ""), TEXT_WIDTH)
    height = _points(values.get("height", ""), TEXT_HEIGHT)
    is_styled = any(side in values.get("style", "") for side in ("width", "height"))
    if height and width > height * picture.ratio + 1:
        del values["width"]
    if height and re.search("%|textheight", values["height"]):
        values["height"] = f"{height:.1f}pt"
    if scale := re.fullmatch(r"\d*\.?\d+", values.get("scale", "").strip()):
        own_width = float(scale[0]) * (own_width or _pixels_across(picture))
    if own_width and not (width or height or is_styled):
        values["width"] = f"{own_width:.1f}pt"
    return replace(picture, attributes=replace(picture.attributes, values=values))


def _pixels_across(picture: n.Picture) -> int:
    """LaTeX's `scale` takes a pixel to be a point, where the file does not say."""
    from PIL import Image as Pillow

    assert picture.image
    return 0 if picture.image.kind == SVG else Pillow.open(io.BytesIO(picture.image.data)).width


def _points(typed: str, whole: float) -> float:
    length = CSS_LENGTH.fullmatch(css_length(typed.replace("textheight", "textwidth")) or "")
    return float(length[1]) * _POINTS.get(length[2], whole / 100) if length else 0


def width_on_paper(image: Image) -> float | None:
    """In points, if the file states its dots per inch."""
    from PIL import ExifTags
    from PIL import Image as Pillow

    if image.kind == SVG:
        return None
    opened = Pillow.open(io.BytesIO(image.data))
    if opened.info.get("jfif_unit", 0) == 0 and opened.format == "JPEG":
        return None  # Pillow would make up 72.
    turn = opened.getexif().get(ExifTags.Base.Orientation, 1) if "exif" in opened.info else 1
    side = 1 if turn > 4 else 0  # from 5 on, the photo lies on its side
    dpi = round(opened.info.get("dpi", (0, 0))[side])
    return 72 * opened.size[side] / dpi if dpi else None


def aligned(figure: n.Float) -> n.Float:
    """`fig-align`, on a figure or on its image, moves the whole figure."""
    pictures = [child for child in figure.children if isinstance(child, n.Picture)]
    for node in (*pictures, figure):
        if (side := node.attributes.values.get("fig-align")) in ("left", "right"):
            values = dict(figure.attributes.values)
            values["style"] = f"text-align:{side};{values.get('style', '')}"
            return replace(figure, attributes=replace(figure.attributes, values=values))
    return figure
