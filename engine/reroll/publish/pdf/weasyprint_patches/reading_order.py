"""Have each equation drawn where it is read, as some viewers copy text in the order of drawing.

An equation is a positioned box, for the sake of its number, and CSS draws those after the whole
page. Once all is laid out, it need not be one.
"""

from typing import Any

from reroll.publish.pdf.weasy import weasyprint
from reroll.publish.pdf.weasyprint_patches.markers import lower_marker

boxes = weasyprint.formatting_structure.boxes


def put_equations_in_order(laid_out: Any) -> None:
    """`laid_out` is WeasyPrint's document."""
    for page in laid_out.pages:
        _search(page._page_box)


def _search(parent: Any, is_in_equation: bool = False) -> None:
    """The rows of a tall alignment are blocks within the equation, each with its own number."""
    children = []
    for box in parent.children:
        children.append(box)
        if box.element_tag == "li":  # on this walk, to spare another
            lower_marker(box)
        if isinstance(box, boxes.BlockBox) and (is_in_equation or _has_class(box, "equation")):
            box.style["position"] = "static"
            _search(box, is_in_equation=True)
            children += _take_numbers(box)
        elif isinstance(box, boxes.ParentBox) and not isinstance(box, boxes.LineBox):
            _search(box)
    parent.children = children


def _take_numbers(equation: Any) -> list[Any]:
    """They are blocks, which a line can hold only while they are positioned."""
    numbers = []
    for line in equation.children:
        if isinstance(line, boxes.LineBox):
            numbers += [part._box for part in line.children if _is_number(part)]
            line.children = [part for part in line.children if not _is_number(part)]
    for number in numbers:
        number.style["position"] = "static"
    return numbers


def _is_number(box: Any) -> bool:
    is_positioned = isinstance(box, weasyprint.layout.absolute.AbsolutePlaceholder)
    return is_positioned and _has_class(box, "equation-number")


def _has_class(box: Any, name: str) -> bool:
    return box.element is not None and name in box.element.get("class", "").split()
