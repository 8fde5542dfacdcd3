"""Get drawings past WeasyPrint: it lays out and tags a stand-in, which a finisher then fills.

A stand-in is only the header of a JPEG, with the drawing's proportions and its number. WeasyPrint
copies a JPEG into the PDF unread, as an object that is drawn into a unit square.
"""

import io
import re
import struct
import zlib
from collections.abc import Mapping

import pydyf
from PIL import Image

from reroll.publish.pdf.drawings import Box, Drawing
from reroll.publish.pdf.lettering import Fonts, Run

_SIGNATURE = b"reroll drawing "
_LONGER_SIDE = 8_000  # fine enough for the proportions, and under Pillow's limit on pixels


def stand_in(number: int, drawing: Drawing) -> bytes:
    _, _, width, height = drawing.box
    size = (max(round(side * _LONGER_SIDE / max(width, height)), 1) for side in (height, width))
    comment = b"%b%d;" % (_SIGNATURE, number)
    return b"".join([
        b"\xff\xd8\xff\xfe", struct.pack(">H", len(comment) + 2), comment,
        b"\xff\xc0", struct.pack(">HBHHB3B", 11, 8, *size, 1, 1, 0x11, 0),
        b"\xff\xda", struct.pack(">HB2B3B", 8, 1, 1, 0, 0, 63, 0),
    ])  # fmt: skip


def fill(pdf: pydyf.PDF, drawings: Mapping[int, Drawing]) -> None:
    operators = (operator for drawing in drawings.values() for operator in drawing.operators)
    fonts = Fonts(pdf, (run for run in operators if isinstance(run, Run)))
    shapes: dict[str, bytes] = {}
    for stream in list(pdf.objects):
        if not (isinstance(stream, pydyf.Stream) and stream.extra.get("Filter") == "/DCTDecode"):
            continue
        if not (signed := re.search(_SIGNATURE + rb"(\d+);", stream.data[:500])):
            continue
        drawing = drawings[int(signed[1])]
        for name in (name for name in drawing.shapes if name not in shapes):
            shape = pydyf.Stream(
                [drawing.shapes[name]], _form([-32_000, -32_000, 32_000, 32_000]), compress=True
            )
            pdf.add_object(shape)
            shapes[name] = shape.reference
        parts = {name: shapes[name] for name in drawing.shapes}
        parts |= {name: _add_raster(pdf, png) for name, png in drawing.rasters.items()}
        resources = pydyf.Dictionary({
            "Font": fonts.resources,
            "XObject": pydyf.Dictionary(parts),
            "ExtGState": pydyf.Dictionary({
                name: pydyf.Dictionary({"ca": fill, "CA": stroke})
                for name, (fill, stroke) in drawing.alphas.items()
            }),
        })  # fmt: skip
        content = [fonts.show(op) if isinstance(op, Run) else op for op in drawing.operators]
        content.insert(0, f"{drawing.scale:f} 0 0 {drawing.scale:f} 0 0 cm")
        left, top, width, height = (drawing.scale * length for length in drawing.box)
        # Type may overhang the box that MathJax measures.
        room = [left - width, top - height, left + 2 * width, top + 2 * height]
        whole = pydyf.Stream([" ".join(content)], _form(room, resources), compress=True)
        pdf.add_object(whole)
        _draw_in_unit_square(stream, whole, (left, top, width, height))


def _draw_in_unit_square(stream: pydyf.Stream, whole: pydyf.Stream, box: Box) -> None:
    """Draw through a second object, as Chrome ignores letters that are tiny in their units."""
    left, top, width, height = box
    matrix = 1 / width, 0, 0, -1 / height, -left / width, 1 + top / height
    stream.stream = [" ".join(f"{number:.10f}" for number in matrix) + " cm /Whole Do"]
    parts = pydyf.Dictionary({"Whole": whole.reference})
    stream.extra = _form([-1, -1, 2, 2], pydyf.Dictionary({"XObject": parts}))


def _add_raster(pdf: pydyf.PDF, png: bytes) -> bytes:
    """Its transparency goes in first, as the mask of its colours."""
    picture, mask = Image.open(io.BytesIO(png)).convert("RGBA"), dict[str, bytes]()
    entries = {"Type": "/XObject", "Subtype": "/Image", "BitsPerComponent": 8}
    entries |= {"Width": picture.width, "Height": picture.height}
    for space, layer in (("Gray", picture.getchannel("A")), ("RGB", picture.convert("RGB"))):
        extra = entries | mask | {"ColorSpace": f"/Device{space}", "Filter": "/FlateDecode"}
        pdf.add_object(stream := pydyf.Stream([zlib.compress(layer.tobytes())], extra))
        mask = {"SMask": stream.reference}
    return bytes(stream.reference)


def _form(box: list[float], resources: pydyf.Dictionary | None = None) -> pydyf.Dictionary:
    entries = {"Type": "/XObject", "Subtype": "/Form", "BBox": pydyf.Array(box)}
    return pydyf.Dictionary(entries | {"Resources": resources or pydyf.Dictionary()})
