"""Divs that are figures, tables or listings, or that set their blocks side by side."""

import itertools
import math
import re
from dataclasses import replace

from reroll.document import nodes as n
from reroll.document.labels import kind_of
from reroll.document.tree import find
from reroll.errors import Place
from reroll.markup.blocks import captions

_LAYOUTS = {"layout-ncol", "layout-nrow", "layout"}


def is_panel(given: n.Attributes) -> bool:
    return kind_of(given.id) in ("fig", "tbl", "lst") or _has_layout(given)


def panel(place: Place, children: n.Nodes, given: n.Attributes) -> n.Parent:
    kind = kind_of(given.id)
    caption: n.Nodes = ()
    starts_with_figure = children and isinstance(children[0], n.Float) and children[0].kind == "fig"
    if kind in ("fig", "tbl", "lst") or starts_with_figure:
        children, caption = _split_caption(children)
    columns = 1
    if _has_layout(given):
        children, columns = _laid_out(place, children, given)
    if kind == "lst":
        return n.Float(place, children, given, kind="lst", caption=caption)
    if kind == "tbl" and _has_layout(given):
        parts = n.Columns(place, children, columns=columns)
        return n.Float(place, (parts,), given, kind="tbl", caption=caption)
    if kind == "tbl" and sum(bool(captions.first_table((child,))) for child in children) > 1:
        return n.Float(place, children, given, kind="tbl", caption=caption)
    if kind == "tbl":
        children = captions.as_table(place, children, caption, given.id)
        return n.Div(place, children, given).with_id("")
    if kind == "fig" or caption:
        return n.Float(place, children, given, kind="fig", caption=caption, columns=columns)
    return n.Columns(place, children, given, columns=columns)


def as_sub_tables(output: n.ChunkOutput) -> n.Nodes:
    """A chunk's tables as the parts of one. The parts of `tbl-a` are `tbl-a-1`, `tbl-a-2`, …"""
    label = output.attributes.id
    subcaptions = [span.children for span in output.subcaptions if isinstance(span, n.Span)]
    numbers = itertools.count(1)

    def lettered(node: n.Node) -> n.Node:
        if not captions.is_table(node):
            if isinstance(node, n.Parent):
                return replace(node, children=tuple(map(lettered, node.children)))
            return node
        number = next(numbers)
        caption = subcaptions[number - 1] if number <= len(subcaptions) else ()
        own_label = f"{label}-{number}" if label else ""
        return captions.as_table(node.place, (node,), caption, own_label)[0]

    blocks = tuple(map(lettered, output.children)) if subcaptions else output.children
    shown = [index for index, block in enumerate(blocks) if captions.first_table((block,))]
    start, end = shown[0], shown[-1] + 1
    caption, label = captions.split_label(output.caption, label)
    whole = n.Float(
        output.place, blocks[start:end], n.Attributes(label), kind="tbl", caption=caption
    )
    return (*blocks[:start], whole, *blocks[end:])


def with_columns(div: n.Div) -> n.Node:
    """Pandoc's `.columns` holds a `.column` for each. Ours are of equal width."""
    parts = [child for child in div.children if isinstance(child, n.Div)]
    count = sum("column" in part.attributes.classes for part in parts)
    if count < 2 or count != sum(not isinstance(child, n.Chunk) for child in div.children):
        return div
    return n.Columns(div.place, div.children, div.attributes, columns=count)


def as_tabs(children: n.Nodes) -> n.Nodes:
    """On paper, tabs follow one another under small headings that are not sections."""
    first = next(find(n.Heading, *children), None)
    blocks: list[n.Node] = []
    for child in children:
        if first and isinstance(child, n.Heading) and child.level == first.level:
            title = n.Span(child.place, child.children, child.attributes)
            child = n.Paragraph(child.place, (title,), n.styled_as("callout-title"))
        blocks.append(child)
    return tuple(blocks)


def _has_layout(given: n.Attributes) -> bool:
    return bool(given.values.keys() & _LAYOUTS)


def _laid_out(place: Place, children: n.Nodes, given: n.Attributes) -> tuple[n.Nodes, int]:
    """Return the blocks and the number of columns. Uneven rows each become their own panel."""
    values = given.values
    if "layout-ncol" in values:
        return children, _count(values["layout-ncol"])
    if "layout-nrow" in values:
        return children, max(math.ceil(len(children) / _count(values["layout-nrow"])), 1)
    lengths = []
    for row in re.findall(r"\[([^\[\]]*)\]", values["layout"]):
        widths = [width for width in row.split(",") if "-" not in width]  # A negative one is a gap.
        lengths.append(max(len(widths), 1))
    if len(set(lengths)) <= 1:
        return children, lengths[0] if lengths else 1
    rows: list[n.Node] = []
    for length in lengths:
        rows.append(n.Columns(place, children[:length], columns=length))
        children = children[length:]
    return (*rows, *children), 1


def _count(typed: str) -> int:
    return max(int(typed), 1) if re.fullmatch(r"\d{1,3}", typed) else 1


def _split_caption(children: n.Nodes) -> tuple[n.Nodes, n.Nodes]:
    """In a div that is a figure or a table, the last paragraph is the caption."""
    if len(children) > 1 and isinstance(last := children[-1], n.Paragraph):
        is_a_part = len(last.children) == 1 and isinstance(last.children[0], n.Picture)
        if not is_a_part:
            return children[:-1], last.children
    return children, ()
