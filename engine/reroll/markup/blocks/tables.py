"""Pipe tables."""

import re
from dataclasses import replace

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.token import Token

from reroll import limits
from reroll.document import nodes as n
from reroll.errors import Place, ReportError
from reroll.markup import rules
from reroll.markup.reader import Reader

_DASHES = re.compile(r"\s*:?-+:?\s*")
_BAR_HINT = r"write \| for a bar in a cell"


def plugin(md: MarkdownIt) -> None:
    # markdown-it's own rule drops cells beyond the header's width, and cannot read `- | -`.
    md.block.ruler.at("table", _table, {"alt": ["paragraph", "reference"]})
    md.enable("table")
    rules.reads(md, "table_open", _read_table)
    rules.reads(md, "tr_open", _read_row)


def aligns_of(rule: str) -> tuple[str, ...]:
    """The alignment of each column, or nothing if this is not the rule under a header."""
    columns = cells_of(rule.replace("-+", "-|"))
    if not re.search("[|+]", rule) or not all(map(_DASHES.fullmatch, columns)):
        return ()
    return tuple(align_of(column.strip()) for column in columns)


def align_of(dashes: str) -> str:
    if dashes.endswith(":"):
        return "center" if dashes.startswith(":") else "right"
    return "left" if dashes.startswith(":") else ""


def _is_row(state: StateBlock, line: int) -> bool:
    return state.sCount[line] >= state.blkIndent and "|" in rules.line_text(state, line)


def _table(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    if start + 1 >= end or "|" not in rules.line_text(state, start) or state.is_code_block(start):
        return False
    aligns = aligns_of(rules.line_text(state, start + 1))
    if not aligns or state.sCount[start + 1] < state.blkIndent:
        return False
    header = cells_of(rules.line_text(state, start))
    has_marker = re.match(r"#{1,6} +[^|\s]|>|[-*+] +[^|\s]", rules.line_text(state, start))
    if has_marker and (not header[0].startswith("#") or len(header) != len(aligns)):
        return False  # the table is inside a quotation or an item
    if silent:
        return True
    last = start + 2
    while last < end and _is_row(state, last) and not _starts_block(state, last, end):
        last += 1
    opening = state.push("table_open", "table", 1)
    opening.map = [start, last]
    width = max(len(aligns), len(header))
    opening.meta.update(aligns=aligns, width=width)
    body = range(start + 2, last)
    widths_below = [len(aligns), *(len(cells_of(rules.line_text(state, line))) for line in body)]
    if header[-1].strip() and width > max(widths_below):
        opening.meta["excess"] = f"this header has {width} cells, and the rows {max(widths_below)}"
    for line in (start, *body):
        push_row(state, line, width)
    state.push("table_close", "table", -1)
    state.line = last
    return True


def _starts_block(state: StateBlock, line: int, end: int) -> bool:
    text = rules.line_text(state, line)
    if re.match(r"\||\S+\s*\|", text):  # its first cell may be a dash, or `1.`
        return False
    return any(rule(state, line, end, True) for rule in state.md.block.ruler.getRules("blockquote"))


def push_row(state: StateBlock, line: int, width: int) -> None:
    cells = cells_of(rules.line_text(state, line))
    while len(cells) > width and not cells[-1].strip():
        cells.pop()
    row = state.push("tr_open", "tr", 1)
    row.map = [line, line + 1]
    if len(cells) > width:
        row.meta["excess"] = f"this row has {len(cells)} cells, and the header {width}"
        if not rules.reader_of(state).job.dialect.forgives_faults:
            raise ReportError(row.meta["excess"], rules.place_of_line(state, line), _BAR_HINT)
    for cell in cells:
        state.push("td_open", "td", 1)
        rules.leaf(state, "inline", line, line + 1, cell.strip().replace("\\|", "|")).children = []
        state.push("td_close", "td", -1)
    state.push("tr_close", "tr", -1)


def cells_of(row: str) -> list[str]:
    cells = re.split(r"(?<!\\)\|", row.strip().removeprefix("|"))
    if len(cells) > 1 and not cells[-1]:
        cells.pop()
    return cells


def _read_table(reader: Reader, token: Token) -> n.Node:
    rows = [_read_row(reader, row) for row in token.children or ()]
    if excess := token.meta.get("excess"):  # most likely a bar, as in P(A|B)
        *cells, last = rows[0].children
        assert isinstance(last, n.Cell)
        warning = reader.warning(excess, rules.place(token), _BAR_HINT)
        last = replace(last, children=(*last.children, warning))
        rows[0] = replace(rows[0], children=(*cells, last))
    return table(rules.place(token), rows, token.meta["aligns"])


def _read_row(reader: Reader, token: Token) -> n.Row:
    place = rules.place(token)
    contents = [reader.children(cell) for cell in token.children or ()]
    if excess := token.meta.get("excess"):
        contents[-1] += (reader.warning(excess, place, _BAR_HINT),)
    return n.Row(place, tuple(n.Cell(place, content) for content in contents))


def table(place: Place, rows: list[n.Row], aligns: tuple[str, ...]) -> n.Table:
    """A table as wide as its widest row, so that no cell is lost."""
    width = max(len(aligns), *map(_width, rows))
    check_size(len(rows) - 1, len(rows) * width, place)
    filled = tuple(
        n.Row(row.place, row.children + (n.Cell(row.place),) * (width - _width(row)))
        for row in rows
    )
    return n.Table(place, filled, aligns=aligns + ("",) * (width - len(aligns)))


def _width(row: n.Row) -> int:
    return sum(cell.span for cell in row.children if isinstance(cell, n.Cell))


def check_size(rows: int, cells: int, place: Place) -> None:
    limits.check(rows, limits.TABLE_ROWS, "rows in a table", place)
    limits.check(cells, limits.TABLE_CELLS, "cells in a table", place)
