"""Pandoc's grid, simple and multiline tables, whose columns are drawn with dashes.

Columns are counted in the text as it was typed, and each cell is then read by itself.
"""

import re
from dataclasses import dataclass, replace
from itertools import pairwise
from textwrap import dedent

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.token import Token

from reroll.document import nodes as n
from reroll.errors import Place
from reroll.markup import rules
from reroll.markup.blocks import tables
from reroll.markup.passages import read_unread
from reroll.markup.reader import Reader
from reroll.text.passage import VALUE_SLOT

_SHORT_RULE = re.compile(r"(?=.*\+-+\+)[-+| ]+")
_GRID_RULE = re.compile(r"\+(?>(?:[-=:]++\+)+) *")
_SPACED_RULE = re.compile(r" *-{2,}+(?>(?: +-++)+) *")
_ANY_RULE = re.compile(r" *--[- ]*")


@dataclass(frozen=True)
class _Line:
    text: str
    place: Place


def plugin(md: MarkdownIt) -> None:
    md.block.ruler.before("table", "drawn_table", _drawn_table)
    rules.reads(md, "drawn_table", _read)


def starts_at(state: StateBlock, start: int, end: int) -> bool:
    return bool(_grid_end(state, start, end) or _columns_end(state, start, end))


def _drawn_table(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    last = _grid_end(state, start, end) or _columns_end(state, start, end)
    if not last:
        return False
    lines = []
    for line in range(start, last):
        typed = rules.reader_of(state).as_typed(
            state.getLines(line, line + 1, state.blkIndent, False)
        )
        place = rules.place_of_line(state, line)
        lines += [_Line(text.expandtabs(4).rstrip(), place) for text in typed.split("\n")]
    rules.leaf(state, "drawn_table", start, last).meta["lines"] = lines
    return True


def _is(rule: re.Pattern[str], state: StateBlock, line: int, end: int) -> bool:
    if line >= end or state.is_code_block(line) or state.sCount[line] < state.blkIndent:
        return False
    return bool(rule.fullmatch(rules.line_text(state, line)))


def _grid_end(state: StateBlock, start: int, end: int) -> int | None:
    if not _is(_GRID_RULE, state, start, end):
        return None
    last = start + 1
    while last < end and rules.line_text(state, last).startswith(("|", "+")):
        last += 1
    return last if last > start + 1 else None


def _columns_end(state: StateBlock, start: int, end: int) -> int | None:
    """Where a simple or a multiline table ends, if one starts here."""
    if start + 2 >= end or state.isEmpty(start + 1):
        return None
    if _is(_SPACED_RULE, state, start, end):  # it has no header
        return _after_closing_rule(state, start + 1, end)
    if _is(_ANY_RULE, state, start, end):
        rule = _next_break(state, start + 1, end)
        if rule > start + 1 and _is(_SPACED_RULE, state, rule, end):
            return _after_closing_rule(state, rule + 1, end)
    elif _is(_SPACED_RULE, state, start + 1, end) and not state.isEmpty(start + 2):
        if rules.line_text(state, start).startswith(("```", "~~~", ":::")):
            return None
        last = _next_break(state, start + 2, end)
        return last + 1 if _is(_ANY_RULE, state, last, end) else last
    return None


def _next_break(state: StateBlock, start: int, end: int) -> int:
    for line in range(start, end):
        is_fence = rules.line_text(state, line).startswith((":::", "```"))
        if state.isEmpty(line) or is_fence or _is(_ANY_RULE, state, line, end):
            return line
    return end


def _after_closing_rule(state: StateBlock, start: int, end: int) -> int | None:
    line = _next_break(state, start, end)
    while line < end and state.isEmpty(line):
        line = _next_break(state, line + 1, end)
    return line + 1 if line > start and _is(_ANY_RULE, state, line, end) else None


def _read(reader: Reader, token: Token) -> n.Node | n.Nodes:
    place, lines = rules.place(token), token.meta["lines"]
    tables.check_size(sum(1 for line in lines if line.text) // 2, 0, place)
    if not lines[0].text.lstrip().startswith("+"):
        return _read_columns(reader, lines)
    if grid := _read_grid(reader, lines):
        return grid
    hint = "line up its bars under the + signs; only a heading can span rows"
    warning = reader.warning("this table is shown as it was typed", place, hint)
    typed = "\n".join(line.text for line in lines)
    return n.CodeBlock(place, text=reader.plain(typed)), warning


def _cell(reader: Reader, lines: list[str], place: Place, span: int = 1) -> n.Cell:
    """A grid cell may hold blocks, but a lone number or dash does not start a list."""
    text = dedent("\n".join(line.rstrip() for line in lines)).strip("\n")
    is_one_line = "\n" not in text and not re.match(r"[-*+] +\S", text)
    nodes = read_unread(reader, n.Unread(place, text, "inline" if is_one_line else "markdown"))
    if len(nodes) == 1 and isinstance(nodes[0], n.Paragraph):
        nodes = nodes[0].children
    return n.Cell(place, nodes, span=span)


def _read_grid(reader: Reader, lines: list[_Line]) -> n.Table | None:
    texts = [line.text.strip() for line in lines]
    ruled = [index for index, text in enumerate(texts) if _GRID_RULE.fullmatch(text)]
    header_end = next((index for index in ruled[1:-1] if "=" in texts[index]), 0)
    # In the header, a rule may stop short of a heading that spans rows.
    short_rules = [index for index in range(header_end) if _SHORT_RULE.fullmatch(texts[index])]
    ruled = sorted({*ruled, *short_rules})
    corners = {at for index in ruled for at, mark in enumerate(texts[index]) if mark == "+"}
    edges = sorted(corners)
    rows = []
    for above, below in pairwise([*ruled, len(lines)]):
        split = [_split_at_bars(text, edges) for text in texts[above + 1 : below]]
        if not split:
            continue
        spans = [span for _, span in split[0]]
        if not spans or any([span for _, span in line] != spans for line in split):
            return None
        place = lines[above + 1].place
        cells = [
            _cell(reader, [line[column][0] for line in split], place, span)
            for column, span in enumerate(spans)
        ]
        rows.append(n.Row(place, tuple(cells)))
    if not header_end:
        rows.insert(0, n.Row(lines[0].place))
    aligns = tuple(map(tables.align_of, texts[header_end].strip("+").split("+")))
    top = sum(below > above + 1 for above, below in pairwise(ruled) if below <= header_end)
    return replace(tables.table(lines[0].place, rows, aligns), header_rows=max(top, 1))


def _split_at_bars(text: str, edges: list[int]) -> list[tuple[str, int]]:
    """The text of each cell and the columns that it spans, or nothing if that is unclear."""
    if not text.startswith("|") or re.search(r"\+[-=:]{2,}\+", text):
        return []
    bars = [column for column, edge in enumerate(edges) if text[edge : edge + 1] == "|"]
    is_lined_up = len(text) == edges[-1] + 1 and text.endswith("|")
    cells = tables.cells_of(text)
    if len(cells) == len(edges) - 1:  # a value or a wide letter may have moved the bars
        return [(cell, 1) for cell in cells]
    if not is_lined_up:
        return []
    return [(text[edges[left] + 1 : edges[right]], right - left) for left, right in pairwise(bars)]


def _read_columns(reader: Reader, lines: list[_Line]) -> n.Table:
    rule = next(index for index, line in enumerate(lines) if _SPACED_RULE.fullmatch(line.text))
    columns = [dashes.span() for dashes in re.finditer("-+", lines[rule].text)]
    header = [line for line in lines[:rule] if not _ANY_RULE.fullmatch(line.text)]
    body = [line for line in lines[rule + 1 :] if not _ANY_RULE.fullmatch(line.text)]
    has_blank_lines = any(not line.text for line in body)
    groups: list[list[_Line]] = [[]]
    for line in body:
        if line.text:
            groups[-1].append(line)
        if not line.text or not has_blank_lines:
            groups.append([])
    rows = [_row(reader, group, columns) for group in (header, *groups) if group]
    if not header:
        rows.insert(0, n.Row(lines[0].place))
    model = (header or body or lines)[0].text
    return tables.table(lines[0].place, rows, tuple(_align(model, *column) for column in columns))


def _row(reader: Reader, lines: list[_Line], columns: list[tuple[int, int]]) -> n.Row:
    place = lines[0].place
    split = [_split_at_columns(line.text, columns) for line in lines]
    texts = [" ".join(parts).strip() for parts in zip(*split, strict=True)]
    contents = [read_unread(reader, n.Unread(place, text, "inline")) for text in texts]
    return n.Row(place, tuple(n.Cell(place, content) for content in contents))


def _split_at_columns(text: str, columns: list[tuple[int, int]]) -> list[str]:
    """Unlike Pandoc, never cut a word in two."""
    starts = [start for start, _ in columns[1:]]
    cuts = [_edge_of_word(text, start) for start in starts]
    phrases = re.split(" {2,}", text.strip())
    is_out_of_line = cuts != starts or VALUE_SLOT.search(text) or not text.isascii()
    if is_out_of_line and len(phrases) == len(columns):
        return phrases
    return [text[left:right].strip() for left, right in pairwise([0, *cuts, None])]


def _edge_of_word(text: str, position: int) -> int:
    if position >= len(text) or " " in text[position - 1 : position + 1]:
        return position
    before = text.rfind(" ", 0, position) + 1
    after = f"{text} ".index(" ", position)
    return before if position - before <= after - position else after


def _align(text: str, start: int, end: int) -> str:
    """A column is aligned to the side on which its text is flush with the dashes."""
    words = text[start:end].ljust(end - start)
    touches_left, touches_right = words[0] != " ", words[-1] != " "
    if not words.strip() or (touches_left and touches_right):
        return ""
    if touches_left:
        return "left"
    return "right" if touches_right else "center"
