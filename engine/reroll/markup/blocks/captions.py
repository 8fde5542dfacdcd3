"""The caption above or below a table, and giving a caption to the table that it is for."""

import re
from dataclasses import dataclass, replace

from markdown_it import MarkdownIt, rules_block
from markdown_it.rules_block import StateBlock
from markdown_it.token import Token

from reroll.document import nodes as n
from reroll.document.tree import rewrite_all, walk
from reroll.errors import Place
from reroll.markup import attributes, rules
from reroll.markup.blocks import drawn_tables, tables
from reroll.markup.reader import Reader
from reroll.text.passage import VALUE_SLOT
from reroll.weave.tables.grid import with_widths

_LEAD = re.compile(r"(?:[Tt]able)?:[ \t]+(?=\S)")
_ITEM = re.compile(r"(?:[-+*]|\(?(?:\d+|[a-z#]|[ivx]+)[.)])\s")


@dataclass(frozen=True)
class _Caption(n.Parent):
    """A caption that is not yet attached to a table."""


def plugin(md: MarkdownIt) -> None:
    # A table ends at any rule in the "blockquote" chain, so this lets a caption end it.
    md.block.ruler.before("table", "caption", _caption, {"alt": ["blockquote"]})
    md.block.ruler.before("deflist", "above_caption", _paragraph_above_caption)
    rules.reads(md, "caption_open", _read)
    rules.arranges(md, _attach)


def split_label(caption: n.Nodes, label: str) -> tuple[n.Nodes, str]:
    """A caption without its `\\label{…}`, and its label."""
    for node in caption:
        if isinstance(node, n.Anchor):
            label = node.attributes.id
    return tuple(node for node in caption if not isinstance(node, n.Anchor)), label


def is_table(node: n.Node) -> bool:
    match node:
        case n.Table() | n.Element(tag="table") | n.Float(kind="tbl"):
            return True
    return False


def first_table(nodes: n.Nodes) -> n.Node | None:
    return next(filter(is_table, walk(*nodes)), None)


def as_table(place: Place, nodes: n.Nodes, caption: n.Nodes, label: str) -> n.Nodes:
    """Caption the first table among some nodes, or all of them if none is a table."""
    caption, label = split_label(caption, label)
    table = first_table(nodes)
    if table is None:
        return (n.Float(place, nodes, n.Attributes(label), kind="tbl", caption=caption),)
    if isinstance(table, n.Float):
        captioned = replace(table, caption=caption or table.caption)
        captioned = captioned.with_id(label or table.attributes.id)
    else:  # Copy the table, so that the rewrite below does not match it again.
        content = (replace(table),)
        captioned = n.Float(place, content, n.Attributes(label), kind="tbl", caption=caption)
    return rewrite_all(nodes, n.Parent, lambda node: captioned if node is table else node)


def block_end(state: StateBlock, start: int, end: int) -> int:
    for line in range(start + 1, end):
        text = rules.line_text(state, line)
        starts_item = state.listIndent >= 0 and _ITEM.match(text)
        if state.isEmpty(line) or text.startswith((":::", "```")) or starts_item:
            return line
    return end


def _in_slot(state: StateBlock, line: str) -> n.Node | None:
    slot = VALUE_SLOT.fullmatch(line.strip())
    return rules.reader_of(state).rendered.slots[int(slot[1])] if slot else None


def _is_table_slot(state: StateBlock, line: str) -> bool:
    """A chunk may show a table as HTML, which takes a caption like any other."""
    node = _in_slot(state, line)
    if node is None:
        return False
    return is_table(node) or (isinstance(node, n.Unread) and node.syntax == "html")


def _is_above_table(state: StateBlock, start: int, end: int) -> bool:
    if start >= end or not _LEAD.match(rules.line_text(state, start)):
        return False
    header = state.skipEmptyLines(block_end(state, start, end))
    if header < end and isinstance(_in_slot(state, rules.line_text(state, header)), n.Chunk):
        header = state.skipEmptyLines(header + 1)
    if header < end and _is_table_slot(state, rules.line_text(state, header)):
        return True
    if header + 1 >= end:
        return False
    is_pipe_table = bool(tables.aligns_of(rules.line_text(state, header + 1)))
    return is_pipe_table or drawn_tables.starts_at(state, header, end)


def _is_below_table(state: StateBlock) -> bool:
    if not state.tokens:
        return False
    above = state.tokens[-1]
    if above.type == "block_slot_close":
        return _is_table_slot(state, above.content)
    return above.type in ("table_close", "drawn_table") or above.info.strip() == "{=html}"


def _paragraph_above_caption(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Keep a line above `: Caption` a paragraph. It would otherwise start a definition list."""
    is_one_line = start + 2 < end and state.isEmpty(start + 1)
    if not is_one_line or not _is_above_table(state, start + 2, end):
        return False
    return rules_block.paragraph(state, start, end, silent)


def _caption(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    lead = _LEAD.match(rules.line_text(state, start))
    if silent or not lead:
        return bool(lead)
    if not _is_below_table(state) and not _is_above_table(state, start, end):
        return False
    last = block_end(state, start, end)
    typed = state.getLines(start, last, state.blkIndent, False).strip()[lead.end() :]
    text, braces = attributes.split_trailing(typed)
    opening = state.push("caption_open", "", 1)
    opening.map = [start, last]
    opening.meta["braces"] = braces
    rules.leaf(state, "inline", start, last, text).children = []
    state.push("caption_close", "", -1)
    return True


def _read(reader: Reader, token: Token) -> n.Node:
    return _Caption(rules.place(token), reader.children(token), attributes.of(reader, token))


def _attach_inside(node: n.Node) -> n.Node:
    """HTML's tags, such as <details>, have already taken the blocks between them as children."""
    if isinstance(node, n.Element):
        return replace(node, children=_attach(node.children))
    return node


def _attach(siblings: n.Nodes) -> n.Nodes:
    """A caption belongs to the table above it, or else to the one below."""
    siblings = tuple(map(_attach_inside, siblings))
    if not any(isinstance(node, _Caption) for node in siblings):
        return siblings
    arranged: list[n.Node] = []
    below = list(reversed(siblings))
    while below:
        node = below.pop()
        if not isinstance(node, _Caption):
            arranged.append(node)
            continue
        content: n.Nodes = ()
        if (
            arranged
            and isinstance(arranged[-1], n.Table | n.Element)
            and first_table((arranged[-1],))
        ):
            content = (arranged.pop(),)
        else:
            if below and isinstance(below[-1], n.Chunk):  # A chunk comes before its output.
                arranged.append(below.pop())
            if below and first_table((below[-1],)):
                content = (below.pop(),)
        if content:
            content = with_widths(content, node.attributes.values.get("tbl-colwidths", ""))
            arranged += as_table(node.place, content, node.children, node.attributes.id)
        else:
            arranged.append(n.Paragraph(node.place, node.children))
    return tuple(arranged)
