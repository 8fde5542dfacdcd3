"""Listings and printed output, a paragraph to a line. Word itself numbers the lines."""

from dataclasses import replace
from typing import TYPE_CHECKING

from reroll.document import nodes as n
from reroll.publish.html.listings import (
    KEPT_WHOLE,
    SMALLEST,
    has_line_numbers,
    highlighted,
    is_code,
    language_of,
    text_within,
)
from reroll.word import elements as e
from reroll.word.elements import Json
from reroll.word.ooxml import w
from reroll.word.styles import CODE_SIZE

if TYPE_CHECKING:
    from reroll.word.writer import Writer

GUTTER = 22  # points
_LETTER = 0.61  # ems, in the widest font that may stand in for ours
_STYLES = {"k": "Code Keyword", "c": "Code Comment", "s": "Code String"}


def write(writer: "Writer", block: n.CodeBlock) -> list[Json]:
    text = text_within(block, int(writer.room / (_LETTER * SMALLEST)))
    layout = replace(writer.layout, align="")
    if is_code(block) and not has_line_numbers(block):
        layout = replace(layout, style="Source Code")
    elif is_code(block):
        layout = replace(layout, style="Source Code", listing=writer.parts.new_listing())
        layout = replace(layout, left=layout.left + GUTTER, hanging=GUTTER)
    else:
        layout = replace(layout, style=_output_style(writer, text))
    lines = highlighted(text, language_of(block))
    paragraphs = []
    for index, line in enumerate(lines):
        content = writer.bookmark(block)
        for run in line:
            words = e.text(run.text)
            content.append(e.styled(_STYLES[run.style], words) if run.style else words)
        is_tied = len(lines) <= KEPT_WHOLE or index in (0, len(lines) - 2)
        keeps = layout.keeps_with_next or (is_tied and index < len(lines) - 1)
        paragraphs.append(e.paragraph(replace(layout, keeps_with_next=keeps), *content))
    return [*paragraphs, e.gap()]


def _output_style(writer: "Writer", text: str) -> str:
    """Use smaller type if that stops the lines of a printed table from wrapping."""
    longest = max(1, *map(len, text.split("\n")))
    size = writer.room / (_LETTER * longest)
    return writer.parts.resized("Output", size) if SMALLEST <= size < CODE_SIZE else "Output"


def line_numbering(number: int) -> tuple[str, str]:
    """The definition of one listing's count, and the numbering that uses it."""
    level = w(
        "lvl",
        w("start", val=1),
        w("numFmt", val="decimal"),
        w("lvlText", val="%1"),
        w("lvlJc", val="left"),
        w("rPr", w("color", val="767676")),
        ilvl=0,
    )
    definition = w("abstractNum", level, abstractNumId=number)
    return definition, w("num", w("abstractNumId", val=number), numId=number)
