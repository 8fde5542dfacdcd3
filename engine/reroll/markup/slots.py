"""Fill the slots that weave left: values in a line, and tables, figures and outputs as blocks."""

from dataclasses import replace
from functools import partial

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.token import Token

from reroll.document import nodes as n
from reroll.document.plain import plain_text
from reroll.document.tree import find, rewrite_all
from reroll.errors import Place
from reroll.markup import rules
from reroll.markup.blocks import captions, panels, tables
from reroll.markup.passages import read_unread
from reroll.markup.reader import Reader
from reroll.text.passage import VALUE_SLOT
from reroll.weave.tables.grid import with_widths


def plugin(md: MarkdownIt) -> None:
    md.block.ruler.before("table", "block_slot", _block_slot, rules.INTERRUPTS)
    rules.reads(md, "slot", _read_slot)
    rules.reads(md, "block_slot_open", _read_block_slot)
    rules.arranges(md, _rejoin_lists)


def _block_slot(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Match a slot that is alone on its line, at any indent, because a chunk may be indented."""
    slot = VALUE_SLOT.fullmatch(rules.line_text(state, start).rstrip())
    if not slot:
        return False
    node = rules.reader_of(state).rendered.slots[int(slot[1])]
    if isinstance(node, n.Value | n.Picture):
        return False
    if silent:
        return True
    opening = state.push("block_slot_open", "", 1)
    opening.content = slot[1]
    opening.map = [start, start + 1]
    state.line = start + 1
    if isinstance(node, n.Table):
        _take_typed_rows(state, end, node)
    state.push("block_slot_close", "", -1).content = slot[0]
    return True


def _take_typed_rows(state: StateBlock, end: int, table: n.Table) -> None:
    """Rows typed straight under a computed table, such as a total, are more of its rows."""
    header = table.children[0]
    assert isinstance(header, n.Row)
    while state.line < end and rules.line_text(state, state.line).startswith("|"):
        tables.push_row(state, state.line, len(header.children))


def _read_block_slot(reader: Reader, token: Token) -> n.Nodes:
    nodes = _read_slot(reader, token)
    if token.children and isinstance(table := nodes[0], n.Table):
        return (replace(table, children=table.children + reader.children(token)),)
    return nodes


def _read_slot(reader: Reader, token: Token) -> n.Nodes:
    place = rules.place(token)
    node = reader.rendered.slots[int(token.content)]
    if isinstance(node, n.Value):
        return (node.at(place),)
    nodes = rewrite_all((node,), n.Node, partial(_with_place, place))
    nodes = rewrite_all(nodes, n.Unread, partial(read_unread, reader))
    nodes = rewrite_all(nodes, n.Float, _with_caption_read)
    return rewrite_all(nodes, n.ChunkOutput, partial(_caption_its_table, reader))


def _rejoin_lists(siblings: n.Nodes) -> n.Nodes:
    """A chunk's node shows nothing, so it must not cut a list in two."""
    joined: list[n.Node] = []
    chunks: list[n.Node] = []  # The chunks seen since the last node in `joined`.
    for node in siblings:
        if isinstance(node, n.Chunk):
            chunks.append(node)
            continue
        above = joined[-1] if joined and chunks else None
        if (
            isinstance(above, n.ItemList)
            and isinstance(node, n.ItemList)
            and (above.is_ordered, above.attributes) == (node.is_ordered, node.attributes)
        ):
            items = (*map(_loose, above.children), *chunks, *map(_loose, node.children))
            joined[-1] = replace(above, children=items)
        else:
            joined += [*chunks, node]
        chunks = []
    return (*joined, *chunks)


def _loose(item: n.Node) -> n.Node:
    """A chunk has blank lines around it, so its list is a loose one, with spaced items."""
    if not isinstance(item, n.Item):
        return item
    blocks = (
        replace(block, is_tight=False) if isinstance(block, n.Paragraph) else block
        for block in item.children
    )
    return replace(item, children=tuple(blocks))


def _with_place(place: Place, node: n.Node) -> n.Node:
    if isinstance(node, n.Notice) and not node.fault.place:
        node = replace(node, fault=replace(node.fault, place=place))
    return node if node.place.file else node.at(place)


def _with_caption_read(figure: n.Float) -> n.Node:
    """Take the label out of the caption, and use the caption as the picture's alt text."""
    caption, label = captions.split_label(figure.caption, figure.attributes.id)
    description = (n.Text(figure.place, plain_text(*caption)),)
    content = tuple(
        replace(node, children=description) if isinstance(node, n.Picture) else node
        for node in figure.children
    )
    return replace(figure, children=content, caption=caption).with_id(label)


def _caption_its_table(reader: Reader, output: n.ChunkOutput) -> n.Nodes:
    output = replace(output, children=with_widths(output.children, output.widths))
    if captions.first_table(output.children):
        if not output.caption and not output.attributes.id and not output.subcaptions:
            return output.children
        if output.subcaptions or any(find(n.Columns, *output.children)):
            return panels.as_sub_tables(output)
        return captions.as_table(
            output.place, output.children, output.caption, output.attributes.id
        )
    if output.widths and not output.caption and not output.attributes.id:
        return output.children
    message = "this chunk has a table's caption or label, but shows no table"
    hint = "end it with a DataFrame, or print Markdown with `#| output: asis`"
    return (*output.children, reader.warning(message, output.place, hint))
