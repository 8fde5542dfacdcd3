"""A raised citation follows its word with no space, and a note's mark follows the full stop."""

import re
from dataclasses import replace

from reroll.document import nodes as n
from reroll.document.tree import rewrite


def close_up(document: n.Document) -> n.Document:
    def closed(parent: n.Parent) -> n.Node:
        if isinstance(parent, n.Float):
            parent = replace(parent, caption=_closed_up(parent.caption))
        return replace(parent, children=_closed_up(parent.children))

    return rewrite(document, n.Parent, closed)


def _closed_up(siblings: n.Nodes) -> n.Nodes:
    nodes = list(siblings)
    for index, node in enumerate(siblings):
        if not isinstance(node, n.Span) or "citation" not in node.attributes.classes:
            continue
        mark = node.children[0] if node.children else None
        is_note = isinstance(mark, n.Footnote)
        is_raised = is_note or (isinstance(mark, n.Styled) and mark.style == "superscript")
        if not is_raised or not index or not isinstance(before := nodes[index - 1], n.Text):
            continue
        text = before.text.rstrip()
        after = nodes[index + 1] if index + 1 < len(nodes) else None
        if is_note and isinstance(after, n.Text) and (stop := re.match(r"[.,;:!?]+", after.text)):
            text += stop[0]
            nodes[index + 1] = replace(after, text=after.text[stop.end() :])
        nodes[index - 1] = replace(before, text=text)
    return tuple(nodes)
