"""Lists that Word numbers itself."""

import re
from dataclasses import replace
from typing import TYPE_CHECKING

from reroll.document import nodes as n
from reroll.document.plain import is_blank
from reroll.word import elements as e
from reroll.word.elements import Json
from reroll.word.flow import first_line
from reroll.word.ooxml import TAB

if TYPE_CHECKING:
    from reroll.word.writer import Writer

INDENT = 22  # points
_DEEPEST = 9  # levels that Word has
_MARKER = re.compile(r"(decimal|(?:lower|upper)-(?:alpha|roman))(?:-(parens?))?")
_DELIMITERS = {None: "Period", "paren": "OneParen", "parens": "TwoParens"}


def write(writer: "Writer", whole: n.ItemList) -> list[Json]:
    inner = replace(writer.indented(INDENT), list_depth=writer.list_depth + 1)
    children = [child for child in whole.children if not is_blank(child)]
    items = [each if isinstance(each, n.Item) else n.Item(each.place, (each,)) for each in children]
    if "references" in whole.attributes.classes:
        inner = inner.with_layout(style="Bibliography")
        form = "{}." if "decimal" in whole.attributes.classes else "[{}]"
        items = [  # as text, like the citations, which Word would not renumber with them
            replace(item, marker=(n.Text(item.place, form.format(number)),))
            for number, item in enumerate(items, whole.start)
        ]
    elif inner.list_depth > _DEEPEST:
        items = [replace(item, marker=item.marker or (n.Text(item.place, "•"),)) for item in items]
    written = [_item(inner, item, whole.is_ordered) for item in items]
    if inner.list_depth > _DEEPEST:
        return [block for item in written for block in item]
    if whole.is_ordered:
        made = e.element("OrderedList", [[whole.start, *_marker_of(whole)], written])
    else:
        made = e.element("BulletList", written)
    return [made] if writer.list_depth else [made, e.gap()]


def _marker_of(whole: n.ItemList) -> tuple[Json, Json]:
    """Pandoc's names for the kind of number, and for what stands around it."""
    named = next(filter(None, map(_MARKER.fullmatch, whole.attributes.classes)), None)
    kind, around = named.groups() if named else ("decimal", None)
    return {"t": kind.title().replace("-", "")}, {"t": _DELIMITERS[around]}


def _item(writer: "Writer", item: n.Item, is_ordered: bool) -> list[Json]:
    if writer.layout.style == "Body Text":
        writer = writer.with_layout(style="Compact")
    line, rest = first_line(item.children)
    content = [*writer.bookmark(item), *writer.line(line)]
    layout = replace(writer.layout_for(line), hanging=INDENT)
    if item.marker:
        content = [*writer.line(item.marker), e.raw_inline(TAB), *content]
    elif is_ordered or "task" not in item.attributes.classes:  # a task's box is its marker
        layout = replace(layout, is_item=True)
    return [e.paragraph(layout, *content), *writer.write(rest)]
