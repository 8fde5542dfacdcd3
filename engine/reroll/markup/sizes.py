"""Hold what was read to the limits, whichever mix of Markdown, HTML and LaTeX made it."""

import re

from reroll.document import nodes as n
from reroll.document.tree import child_lists, find
from reroll.markup import rules
from reroll.markup.blocks import tables
from reroll.markup.nesting import DEEPEST


def check(nodes: n.Nodes) -> None:
    level = list(nodes)
    for _ in range(DEEPEST):
        for node in level:
            if isinstance(node, n.Element) and node.tag == "table":
                _check_table(node)
        level = [child for node in level for children in child_lists(node) for child in children]
    if level:
        raise rules.too_deep(level[0].place)


def _check_table(table: n.Element) -> None:
    rows = cells = 0
    for element in find(n.Element, table):
        if element.tag == "tr":
            rows += 1
        elif element.tag in ("td", "th"):
            cells += _span(element, "colspan") * _span(element, "rowspan")
    tables.check_size(rows - 1, cells, table.place)  # less its header


def _span(cell: n.Element, name: str) -> int:
    count = re.match(r"[1-9]\d{,8}", cell.attributes.values.get(name, ""))
    return int(count[0]) if count else 1
