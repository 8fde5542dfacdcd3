"""Close the gap that a figure would leave when it does not fit at the foot of a page.

A plot shrinks a little if that is enough. Otherwise what follows it moves up, one block
at a time, and never a heading. Neither needs a second layout of the report.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import Any

from reroll.publish.pdf.weasy import weasyprint

_block = weasyprint.layout.block
_lay_out_child = _block._in_flow_layout

SCALES = (0.95, 0.9, 0.85)  # Below these, a plot's labels are smaller than a footnote.
LAST_SCALES = (0.8, 0.75)  # These are only for a figure that cannot float.
MOST_PASSED = 3  # figures and tables in a row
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
    figure = parent.children[index]
    # WeasyPrint makes some pages again once it knows their numbers, and keeps those after them.
    is_new_page = len(context.page_maker) == context.current_page
    if not (is_put_off(outcome) and is_new_page and figure.element_tag == "figure"):
        return outcome
    if shrunk := _shrunk(figure, parent.width, SCALES, try_again):
        return shrunk
    children = parent.children
    for at in _fillers(placed[-1], children, index):
        parent.children = [
            *children[:index],
            children[at],
            *children[index:at],
            *children[at + 1 :],
        ]
        if floated := try_again():
            return floated
        parent.children = children
    return _shrunk(figure, parent.width, LAST_SCALES, try_again) or outcome


def _shrunk(figure: Any, room: float, scales: Sequence[float], try_again: Callable[[], Any]) -> Any:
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
    for scale in scales:
        plot.style["width"] = width._replace(value=scale * whole)
        if outcome := try_again():
            return outcome
    plot.style = style
    return None


def _fillers(before: Any, children: Sequence[Any], index: int) -> Iterator[int]:
    """Where the blocks are that may move up. Text may pass several figures and tables at once."""
    for at in range(index + 1, min(index + MOST_PASSED + 1, len(children))):
        passed, block = children[index:at], children[at]
        if not _floats(passed[-1]):
            return
        keeps_order = "table" not in _classes(block) or all(
            box.element_tag == "figure" for box in passed
        )
        if keeps_order and _may_pass(before, passed, *children[at : at + 2]):
            yield at


def _floats(box: Any) -> bool:
    """Without a caption, the text has no number to call it by."""
    if box.element_tag == "figure":
        return asks_for(box, "floats") and box.element.find("figcaption") is not None
    return "table" in _classes(box) and box.element.find("p[@class='caption']") is not None


def _may_pass(before: Any, passed: Sequence[Any], block: Any, after: Any = None) -> bool:
    if not block.is_in_normal_flow():
        return False
    if block.element_tag != "p" and not _classes(block) & _FRESH_CLASSES:
        return False
    pairs = [(before, block), *pairwise([block, *passed, block])]
    if after is not None and block.element_tag == "p":
        if after.element_tag not in _FRESH_TAGS and not _classes(after) & _FRESH_CLASSES:
            return False
        if after.element_tag == "p":  # it may be an equation
            pairs.append((block, after))
    is_free = all(_block.block_level_page_break(*pair) == "auto" for pair in pairs)
    return is_free and all(box.page_values() == block.page_values() for box in passed)
