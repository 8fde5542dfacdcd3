"""Close the gap that a figure would leave when it does not fit at the foot of a page.

A drawn figure shrinks a little if that is enough. Otherwise what follows it moves up, one block
at a time, and never a heading. Neither needs a second layout of the report.
"""

from collections.abc import Callable
from typing import Any

from reroll.publish.pdf.weasy import weasyprint

_block = weasyprint.layout.block
_lay_out_child = _block._in_flow_layout

SCALES = (0.95, 0.9, 0.85)  # Below these, a plot's labels would be smaller than a footnote.
# A figure may come before these. Anything else, such as a list, may go on from the paragraph above.
_FRESH_TAGS = ("p", "figure", "h1", "h2", "h3", "h4", "h5", "h6")
_FRESH_CLASSES = {"answer", "table"}


def asks_for(box: Any, variable: str) -> bool:
    """Whether the box has `--variable: yes`."""
    return any(getattr(token, "value", "") == "yes" for token in box.style[f"__{variable}"])


def _classes(box: Any) -> set[str]:
    return set(box.element.get("class", "").split()) if box.element is not None else set()


def with_floating_figures(
    context: Any, parent: Any, index: int, given: Any, *arguments: Any
) -> Any:
    if parent.element_tag != "main":
        return _lay_out_child(context, parent, index, given, *arguments)
    placed, is_empty, absolute, fixed, margins, *more = arguments
    position = given.position_x, given.position_y
    margins_before = list(margins)

    def lay_out(adjoining_margins: list[float]) -> Any:
        child = parent.children[index]  # the caller's list is from before any change of places
        child.position_x, child.position_y = position
        rest = placed, is_empty, absolute, fixed, adjoining_margins, *more
        return _lay_out_child(context, parent, index, child, *rest)

    def is_put_off(outcome: Any) -> bool:
        return bool(outcome[2] == {index: None})  # where the next page starts

    def try_again() -> Any:
        outcome = lay_out(list(margins_before))
        return None if is_put_off(outcome) else outcome

    outcome = lay_out(margins)
    figure, *following = parent.children[index : index + 3]
    # WeasyPrint makes some pages again once it knows their numbers, and keeps those after them.
    is_new_page = len(context.page_maker) == context.current_page
    if not (is_put_off(outcome) and is_new_page and figure.element_tag == "figure"):
        return outcome
    if shrunk := _shrunk(figure, parent.width, try_again):
        return shrunk
    if _may_float(placed[-1], figure, *following):
        _change_places(parent, index)
        if floated := try_again():
            return floated
        _change_places(parent, index)
    return outcome


def _shrunk(figure: Any, room: float, try_again: Callable[[], Any]) -> Any:
    """The layout at the largest scale that fits. If none does, the figure keeps its size."""
    images = [box for box in figure.descendants() if box.element_tag == "img"]
    plots = [box for box in images if "unsized" in _classes(box)]
    if len(plots) != 1 or not asks_for(figure, "shrinks"):
        return None
    [plot] = plots
    style = plot.style
    width, limit = style["width"], style["max_width"]
    if getattr(width, "unit", "") != "px":
        return None
    whole = min(width.value, room, limit.value if limit.unit == "px" else room)
    plot.style = style.copy()
    for scale in SCALES:
        plot.style["width"] = width._replace(value=scale * whole)
        if outcome := try_again():
            return outcome
    plot.style = style
    return None


def _may_float(before: Any, figure: Any, block: Any = None, after: Any = None) -> bool:
    if not asks_for(figure, "floats"):
        return False
    if figure.element.find("figcaption") is None:  # the text has no number to call it by
        return False
    if block is None or not block.is_in_normal_flow():
        return False
    if block.element_tag != "p" and not _classes(block) & _FRESH_CLASSES:
        return False
    pairs = [(before, block), (figure, block), (block, figure)]
    if after is not None and block.element_tag == "p":
        if after.element_tag not in _FRESH_TAGS and not _classes(after) & _FRESH_CLASSES:
            return False
        if after.element_tag == "p":  # it may be an equation
            pairs.append((block, after))
    is_free = all(_block.block_level_page_break(*pair) == "auto" for pair in pairs)
    return is_free and figure.page_values() == block.page_values()


def _change_places(parent: Any, index: int) -> None:
    children = list(parent.children)
    children[index], children[index + 1] = children[index + 1], children[index]
    parent.children = children
