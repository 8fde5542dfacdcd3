"""A notebook's cells are read one by one. Only Quarto's `:::` div may hold several of them."""

import re

from reroll.document import nodes as n

_DIV_FENCE = re.compile(r"(?m)^:{3,}+[ \t]*+(\S?)")


def with_divs_whole(cells: list[n.Node]) -> n.Nodes:
    """Join the cells from one that opens a div to the one that closes it."""
    joined: list[n.Node] = []
    waiting: list[n.Unread] = []
    depth = 0
    for cell in cells:
        assert isinstance(cell, n.Unread)
        waiting.append(cell)
        for attributes in _DIV_FENCE.findall(cell.text):
            depth = depth + 1 if attributes else max(depth - 1, 0)
        if depth == 0:
            joined.append(_as_one(waiting))
            waiting = []
    return (*joined, *waiting)


def _as_one(cells: list[n.Unread]) -> n.Unread:
    places = list(cells[0].places)
    for cell in cells[1:]:
        places += [cell.place, *cell.places]  # the first is for the blank line above it
    text = "\n\n".join(cell.text for cell in cells)
    return n.Unread(cells[0].place, text, "markdown", tuple(places))
