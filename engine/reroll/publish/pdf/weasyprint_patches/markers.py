"""Put a list's bullet on the baseline of its item, where WeasyPrint puts it at the top.

The two differ when the first line holds something tall, such as a matrix.
"""

from collections.abc import Iterator
from typing import Any

from reroll.publish.pdf.weasy import weasyprint

boxes = weasyprint.formatting_structure.boxes


def lower_marker(item: Any) -> None:
    """`item` is a list's item that has been laid out."""
    marker, line = None, None
    for box in _parts(item):
        if box.element_tag == "li::marker":
            marker = marker or box
        elif isinstance(box, boxes.LineBox) and box.height:
            line = line or box
        elif line or (box.element_tag == "li" and box.element is not item.element):
            break
    if not marker or not line or marker.element is not item.element:
        return
    own = next((box for box in marker.children if isinstance(box, boxes.LineBox)), None)
    if own and (drop := line.position_y + line.baseline - own.position_y - own.baseline) > 1:
        marker.translate(0, drop)


def _parts(parent: Any) -> Iterator[Any]:
    for box in getattr(parent, "children", ()):
        yield box
        if box.element_tag != "li::marker":
            yield from _parts(box)
