"""Read one passage of Markdown or HTML."""

import re

from reroll import limits
from reroll.document import nodes as n
from reroll.markup import rules, sizes
from reroll.markup.html import raw as raw_html
from reroll.markup.lifting import lift
from reroll.markup.reader import Reader
from reroll.text.passage import Passage

_TOO_DEEP = re.compile(rf"(?m)^(?: *+(?:>|[-+*] |\w[.)] )){{{limits.NESTING + 1}}}(?![-* ]*$)")


def read_unread(reader: Reader, unread: n.Unread) -> n.Nodes:
    try:
        nodes = _read(reader, unread)
    except RecursionError:  # markdown-it and the rules recurse before there is a tree to measure
        raise rules.too_deep(unread.place) from None
    sizes.check(nodes)
    return nodes


def _read(reader: Reader, unread: n.Unread) -> n.Nodes:
    if unread.syntax == "html":
        return reader.arranged(raw_html.read_html(reader, unread.text, unread.place))
    passage = Passage(unread.text, unread.places)
    if not unread.places:
        passage = Passage.at(unread.place, unread.text)
    passage = lift(reader, passage)
    _check_limits(passage)
    return reader.read_all(reader.parse(passage, is_inline=unread.syntax == "inline"))


def _check_limits(passage: Passage) -> None:
    """Refuse what is too large before any time goes into parsing it."""
    if deep := _TOO_DEEP.search(passage.text):
        raise rules.too_deep(passage.place_at(deep.start()))
    rows = 0
    for number, line in enumerate(passage.text.split("\n")):
        rows = rows + 1 if "|" in line else 0
        if rows > limits.TABLE_ROWS + 2:  # with the header and the rule under it
            limits.check(rows, limits.TABLE_ROWS, "rows in a table", passage.place_of(number))
