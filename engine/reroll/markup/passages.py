"""Read one passage of Markdown or HTML, and refuse one that is over the limits."""

import re

from reroll import limits
from reroll.document import nodes as n
from reroll.document.tree import child_lists, find
from reroll.markup import rules
from reroll.markup.blocks import tables
from reroll.markup.html import raw
from reroll.markup.latex import shorthands
from reroll.markup.lifting import lift
from reroll.markup.nesting import DEEPEST
from reroll.markup.reader import Reader
from reroll.text.passage import Passage

_TOO_DEEP = re.compile(rf"(?m)^(?: *+(?:>|[-+*] |\w[.)] )){{{limits.NESTING + 1}}}(?![-* ]*$)")


def read_unread(reader: Reader, unread: n.Unread) -> n.Nodes:
    try:
        nodes = _read(reader, unread)
        _check_tree(nodes)
    except RecursionError:  # The parser can run out of stack before we measure the depth.
        raise rules.too_deep(unread.place) from None
    return nodes


def _read(reader: Reader, unread: n.Unread) -> n.Nodes:
    if unread.syntax == "html":
        return reader.arranged(raw.read_html(reader, unread.text, unread.place))
    passage = Passage(unread.text, unread.places)
    if not unread.places:
        passage = Passage.at(unread.place, unread.text)
    passage = lift(reader, shorthands.write_out(reader, passage))
    _check_text(passage)
    return reader.read_all(reader.parse(passage, is_inline=unread.syntax == "inline"))


def _check_text(passage: Passage) -> None:
    """Refuse what is too large before any time goes into parsing it."""
    if deep := _TOO_DEEP.search(passage.text):
        raise rules.too_deep(passage.place_at(deep.start()))
    rows = 0
    for number, line in enumerate(passage.text.split("\n")):
        rows = rows + 1 if "|" in line else 0
        if rows > limits.TABLE_ROWS + 2:  # with the header and the rule under it
            limits.check(rows, limits.TABLE_ROWS, "rows in a table", passage.place_of(number))


def _check_tree(nodes: n.Nodes) -> None:
    """Check the depth and the tables, whichever mix of Markdown, HTML and LaTeX made them."""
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
    tables.check_size(rows - 1, cells, table.place)  # The header is not counted.


def _span(cell: n.Element, name: str) -> int:
    count = re.match(r"[1-9]\d{,8}", cell.attributes.values.get(name, ""))
    return int(count[0]) if count else 1
