"""Pictures, and the figures, tables and listings that have captions."""

import re
from dataclasses import replace
from html import escape
from typing import TYPE_CHECKING

from reroll.document import nodes as n
from reroll.document.plain import plain_text
from reroll.publish.html import listings, tables
from reroll.resolve.formal import landscape
from reroll.resolve.images.svg_files import for_print
from reroll.text.lengths import css_length

if TYPE_CHECKING:
    from reroll.publish.html.writer import Writer

TALLEST = 7.5  # inches that an image may take of a page
TALLEST_IN_LANDSCAPE = landscape.HEIGHT - 1.25  # which leaves room for a heading and a caption
TEXT_WIDTH = 5.4


def write(writer: "Writer", node: n.Float) -> str:
    """A figure's caption goes below it, and any other above."""
    caption = ""
    if node.lead:
        caption = f"<span><b>{escape(node.lead)}</b> {writer.write(node.caption)}</span>"
    if node.kind == "fig":
        content = _side_by_side(writer, node) if node.columns else writer.write(node.children)
        if caption:
            content += writer.tag("figcaption", caption, n.Attributes())
        if node.columns:
            return writer.tag("figure", content, _panel(node), data_place=writer.mark(node)) + "\n"
        return writer.tag("figure", content, node.attributes, data_place=writer.mark(node))
    if caption:
        caption = writer.tag("p", caption, n.Attributes(node.attributes.id, ("caption",)))
    if node.kind == "lst":
        return caption + writer.write(node.children)
    if len(node.children) == 1 and isinstance(table := node.children[0], n.Table):
        return tables.write(writer, table, caption)
    return writer.tag("div", caption, n.styled_as("table")) + "\n" + writer.write(node.children)


def write_columns(writer: "Writer", node: n.Columns) -> str:
    return writer.tag("div", _side_by_side(writer, node), _panel(node)) + "\n"


def in_columns(panel: n.Float | n.Columns) -> list[n.Nodes]:
    """Each block gets a column. A heading or a listing shares the column of what follows it."""
    columns: list[n.Nodes] = [()]
    for block in panel.children:
        columns[-1] += (block,)
        if not isinstance(block, n.Heading) and not listings.is_code(block):
            columns.append(())
    return [column for column in columns if column]


def _side_by_side(writer: "Writer", panel: n.Float | n.Columns) -> str:
    room = (listings.COLUMNS - writer.inset) // panel.columns - 4
    inner = replace(writer, inset=listings.COLUMNS - room)
    html = ""
    for column in in_columns(panel):
        is_one_figure = (
            len(column) == 1 and isinstance(column[0], n.Float) and column[0].kind == "fig"
        )
        if is_one_figure:
            html += inner.write(column).strip()  # a space would take some of the line
        else:
            mark = writer.mark(column[0])
            html += writer.tag(
                "div", inner.write(column), n.styled_as("column-of-panel"), data_place=mark
            )
    return html


def _panel(node: n.Float | n.Columns) -> n.Attributes:
    share = 100 / node.columns - 0.05  # rounding must not push the last one onto a new line
    return n.Attributes(node.attributes.id, ("panel",), {"style": f"--share:{share:.2f}%"})


def write_picture(writer: "Writer", picture: n.Picture) -> str:
    assert picture.image
    given = picture.attributes.values
    description = given.get("fig-alt") or plain_text(*picture.children) or picture.name
    image = for_print(picture.image) if writer.medium == "pdf" else picture.image
    opening = f'<img src="{writer.address(image)}" alt="{escape(description)}"'
    if "sheet" in picture.attributes.classes:
        opening += ' class="sheet"'
    elif "unsized" in picture.attributes.classes or (
        image.drawn and not given.keys() & {"width", "height", "style"}
    ):
        opening += ' class="unsized"'
    style = _size(picture, writer) + given.get("style", "")
    return f'{opening} style="{escape(style)}">' if style else f"{opening}>"


def _size(picture: n.Picture, writer: "Writer") -> str:
    """Always a width, so that an image too large for the page shrinks in proportion."""
    width = css_length(picture.attributes.values.get("width", ""))
    height = css_length(picture.attributes.values.get("height", ""))
    if height and not width and "%" not in height:
        amount, unit = float(height[:-2]), height[-2:]
        width = f"{amount * picture.ratio:.4g}{unit}"
    if not width and picture.image and picture.image.drawn:
        natural = re.search(rb'<svg [^>]*?width="([\d.]+pt)"', picture.image.data)
        width = natural[1].decode() if natural else None
    style = f"width:{width};" if width else ""
    tallest = TALLEST_IN_LANDSCAPE if writer.is_turned else TALLEST
    if picture.ratio * tallest < TEXT_WIDTH * writer.stretch:
        style += f"max-width:{picture.ratio * tallest:.2f}in;"
    return style
