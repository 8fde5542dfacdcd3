"""Match HTML's opening and closing tags, which markdown-it gives one by one."""

from collections import Counter
from dataclasses import dataclass, replace

from markdown_it.common.html_blocks import block_names

from reroll import limits
from reroll.document import nodes as n
from reroll.document.plain import is_blank
from reroll.markup import rules

_CELLS = ("td", "th")
_ROW_GROUPS = ("thead", "tbody", "tfoot")
# HTML lets these end tags be left out: the key ends any of its values that is still open.
_ENDS = {
    "li": ("p", "li"),
    "dt": ("p", "dt", "dd"),
    "dd": ("p", "dt", "dd"),
    "p": ("p",),
    "tr": ("p", *_CELLS, "tr"),
    **dict.fromkeys(_CELLS, ("p", *_CELLS)),
    **dict.fromkeys(_ROW_GROUPS, ("p", *_CELLS, "tr", *_ROW_GROUPS)),
}


@dataclass(frozen=True)
class Opening(n.Node):
    """The start of a parent, which takes what follows as its children."""

    parent: n.Parent

    @property
    def tag(self) -> str:
        return self.parent.tag if isinstance(self.parent, n.Element) else ""


@dataclass(frozen=True)
class Closing(n.Node):
    tag: str


def match_tags(siblings: n.Nodes) -> n.Nodes:
    if not any(map(_has_tags, siblings)):
        return siblings
    return _matched(_across_paragraphs(siblings))


def _has_tags(node: n.Node) -> bool:
    nodes = node.children if isinstance(node, n.Paragraph) else (node,)
    return any(isinstance(part, Opening | Closing) for part in nodes)


def _matched(nodes: list[n.Node]) -> n.Nodes:
    """An unclosed element lasts to the end, and a stray closing tag is dropped."""
    opened: list[Opening] = []
    children: list[list[n.Node]] = [[]]

    def close() -> None:
        parent = replace(opened.pop().parent, children=tuple(children.pop()))
        children[-1].append(parent)

    for node in nodes:
        if isinstance(node, Opening):
            while opened and opened[-1].tag in _ENDS.get(node.tag, ()):
                close()
            if len(opened) >= limits.NESTING:
                raise rules.too_deep(node.place)
            opened.append(node)
            children.append([])
        elif isinstance(node, Closing):
            if any(opening.tag == node.tag for opening in opened):
                while opened[-1].tag != node.tag:
                    close()
                close()
        else:
            children[-1].append(node)
    while opened:
        close()
    return tuple(children[0])


def _across_paragraphs(siblings: n.Nodes) -> list[n.Node]:
    """Match the tags inside each paragraph, and bring out those whose partners are outside it."""
    closed_later: Counter[str] = Counter()
    for node in siblings:
        closed_later.update(
            closing.tag for closing in _unmatched(node) if isinstance(closing, Closing)
        )
    nodes: list[n.Node] = []
    carried: dict[str, Opening] = {}  # opened in an earlier paragraph
    for node in siblings:
        unmatched = _unmatched(node)
        closed_later.subtract(tag.tag for tag in unmatched if isinstance(tag, Closing))
        if not isinstance(node, n.Paragraph):
            nodes.append(node)
            continue
        line: list[n.Node] = []
        after: list[n.Node] = []
        unmatched_ids = set(map(id, unmatched))
        for child in node.children:
            if not isinstance(child, Opening | Closing) or id(child) not in unmatched_ids:
                line.append(child)
            elif child.tag in block_names:  # it ends the paragraph
                nodes += [*_paragraph(node, line), child]
                line = []
            elif isinstance(child, Closing) and child.tag in carried:
                nodes.append(child)
                line = [carried.pop(child.tag), *line, child]
            else:
                line.append(child)
                if isinstance(child, Opening) and closed_later[child.tag] > 0:
                    carried[child.tag] = child
                    after.append(child)
        nodes += [*_paragraph(node, line), *after]
    return nodes


def _paragraph(original: n.Paragraph, line: list[n.Node]) -> n.Nodes:
    return () if is_blank(*line) else (replace(original, children=_matched(line)),)


def _unmatched(node: n.Node) -> list[Opening | Closing]:
    """The tags that have no partner in this paragraph, or the node itself if it is a tag."""
    closings: list[Opening | Closing] = []
    openings: dict[str, list[Opening]] = {}
    for part in node.children if isinstance(node, n.Paragraph) else (node,):
        if isinstance(part, Opening):
            openings.setdefault(part.tag, []).append(part)
        elif isinstance(part, Closing) and openings.get(part.tag):
            openings[part.tag].pop()
        elif isinstance(part, Closing):
            closings.append(part)
    return closings + [opening for same_tag in openings.values() for opening in same_tag]
