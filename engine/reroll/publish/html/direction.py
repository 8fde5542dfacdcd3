"""Text that runs from right to left."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import groupby, pairwise

from reroll.document import nodes as n
from reroll.document.plain import plain_text
from reroll.document.tree import find, walk
from reroll.errors import Fault

_MAY_BE_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdcf\ufdf0-\ufefc]")


def is_right_to_left(block: n.Parent) -> bool:
    """Unicode's rule: a block runs as its first letter does."""
    return _directions(plain_text(block, with_math=False)).startswith("R")


def has_both(document: n.Document) -> bool:
    """Whether anything runs from right to left, beside the theme's own words."""
    return any(
        _MAY_BE_RIGHT_TO_LEFT.search(node.text)
        for node in walk(document)
        if isinstance(node, n.Text | n.Value)
    )


def out_of_order(document: n.Document) -> Iterator[Fault]:
    """WeasyPrint puts the words of each run of text in order, but never reorders the runs."""
    if not has_both(document):
        return
    for block in find(n.Parent, document):
        if isinstance(block, n.Paragraph | n.Heading | n.Cell):
            against = "L" if is_right_to_left(block) else "R"
            runs = [found for found in map(_directions, _runs(block.children)) if found]
            if any(first[-1] == second[0] == against for first, second in pairwise(runs)):
                message = "these words may be out of order, as they run against their paragraph"
                yield Fault(message, block.place, "keep emphasis, links and math out of the phrase")


def _runs(nodes: n.Nodes) -> Iterator[str]:
    for is_text, group in groupby(nodes, lambda node: isinstance(node, n.Text | n.Value)):
        if is_text:
            yield plain_text(*group)
        else:
            yield from (plain_text(node, with_math=False) for node in group)


def _directions(text: str) -> str:
    """L or R for each letter."""
    names = {"L": "L", "R": "R", "AL": "R"}
    return "".join(names.get(unicodedata.bidirectional(letter), "") for letter in text)
