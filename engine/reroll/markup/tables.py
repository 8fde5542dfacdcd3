"""Pipe tables."""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_core import StateCore
from markdown_it.token import Token

from reroll.document import nodes as n
from reroll.errors import Place, ReportError
from reroll.markup import captions, rules
from reroll.markup.reader import Reader

_GRID_RULE = re.compile(r"\+(?>(?:[-=:]{2,}+\+)+) *")
_SPACED_RULE = re.compile(r"-{3,}+(?>(?: +-{3,}+)+) *")


def plugin(md: MarkdownIt) -> None:
    md.enable("table")
    # A table asks the rules that can end a quotation whether they end it too.
    md.block.ruler.before("table", "table_end", _ends_table, {"alt": ["blockquote"]})
    md.block.ruler.before("table", "drawn_table", _drawn_table)
    md.core.ruler.after("block", "table_sizes", _check_sizes)
    rules.reads(md, "table_open", _read_table)
    rules.reads(md, "thead_open", Reader.children)
    rules.reads(md, "tbody_open", Reader.children)
    rules.reads(md, "tr_open", _read_row)
    rules.reads(md, "drawn_table", _read_drawn_table)


def _read_table(reader: Reader, token: Token) -> n.Node:
    head = (token.children or [])[0]
    header = (head.children or [])[0]
    styles = [str(cell.attrs.get("style", "")) for cell in header.children or ()]
    aligns = tuple(style.removeprefix("text-align:") for style in styles)
    return n.Table(rules.place(token), reader.children(token), aligns=aligns)


def _read_row(reader: Reader, token: Token) -> n.Node:
    place = rules.place(token)
    return n.Row(
        place, tuple(n.Cell(place, reader.children(cell)) for cell in token.children or ())
    )


def _ends_table(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """markdown-it would make a row of a sentence that follows a table at once."""
    return silent and state.parentType == "table" and "|" not in rules.line_text(state, start)


def _drawn_table(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Pandoc's grid and simple tables keep their columns, as typed text."""
    is_grid = _GRID_RULE.fullmatch(rules.line_text(state, start))
    is_simple = start + 2 < end and _SPACED_RULE.fullmatch(rules.line_text(state, start + 1))
    if not (is_grid or is_simple) or state.is_code_block(start):
        return False
    last = captions.block_end(state, start, end)
    typed = state.getLines(start, last, state.blkIndent, False)
    rules.leaf(state, "drawn_table", start, last, typed)
    return True


def _read_drawn_table(reader: Reader, token: Token) -> n.Nodes:
    place = rules.place(token)
    hint = "write it as a pipe table to have it typeset"
    warning = reader.warning("this table is shown as it was typed", place, hint)
    return n.CodeBlock(place, text=reader.plain(token.content)), warning


def _check_sizes(state: StateCore) -> None:
    """markdown-it drops the cells of a row beyond the header's, in silence."""
    lines = state.src.split("\n")
    for token in state.tokens:
        if token.type == "table_open" and token.map:
            start, end = token.map
            width = len(cells_of(lines[start + 1]))
            for line in range(start + 2, end):
                check_width(cells_of(lines[line]), width, rules.place_of_line(state, line))


def cells_of(row: str) -> list[str]:
    return re.split(r"(?<!\\)\|", row.lstrip(" \t>").removeprefix("|").rstrip(" \t|"))


def check_width(cells: list[str], width: int, place: Place) -> None:
    if len(cells) > width:
        message = f"this row has {len(cells)} cells, and the header {width}"
        raise ReportError(message, place, r"write \| for a bar in a cell")
