"""LaTeX's tables, as people type them and as xtable, kable and stargazer write them."""

import re
from dataclasses import replace
from typing import TYPE_CHECKING

from reroll.document import nodes as n
from reroll.document.plain import is_blank, plain_text
from reroll.document.tree import find, rewrite_all
from reroll.markup.blocks import captions
from reroll.markup.latex.tree import LatexNode, arguments_of, is_command, split_at

if TYPE_CHECKING:
    from reroll.markup.latex.reading import LatexReader

NAMES = ("tabular", "tabularx", "tabulary", "longtable", "tabu")
_ALIGNS = {"c": "center", "r": "right", "C": "center", "R": "right"}
_DECIMAL_COLUMNS = "SDd"  # The column types that align numbers on the decimal point.
_GROUP = r"\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}"
_REPEAT = re.compile(rf"\*\s*\{{?(\d\d?)\}}?\s*({_GROUP})")
_COLUMN = re.compile(rf">\s*(?P<before>{_GROUP})|{_GROUP}|\[[^\]]*\]|\\\w+|(?P<letter>[A-Za-z])")
_SECTION_ENDS = ("endfirsthead", "endhead", "endfoot", "endlastfoot")
_ROW_ENDS = ("\\", "tabularnewline", "cr", *_SECTION_ENDS)
_FULL_RULES = ("hline", "hhline", "midrule", "specialrule")
_RULES = (*_FULL_RULES, "cline", "cmidrule")
_HEADER_ENDS = (*_FULL_RULES, "endfirsthead", "endhead")
_MOST_HEADER_ROWS = 4
_NUMBER = re.compile(r"[-−+]?[\d.,]*\d%?")

_Rows = list[list[n.Cell]]


def read(latex: "LatexReader", table: LatexNode) -> n.Nodes:
    place = latex.place(table)
    body = _in_reading_order(table.nodelist)
    caption, body = _take_caption(latex, body)
    rows: _Rows = []
    labels: list[n.Node] = []
    ruled: set[int] = set()  # the rows that have a rule above them
    fully_ruled: set[int] = set()
    header_end = 0
    for run in split_at(body, lambda node: is_command(node, *_ROW_ENDS)):
        if any(is_command(node, *_RULES) for node in run):
            ruled.add(len(rows))
        if any(is_command(node, *_FULL_RULES) for node in run):
            fully_ruled.add(len(rows))
        if not header_end and any(is_command(node, *_HEADER_ENDS) for node in run):
            header_end = len(rows)
        content = [node for node in run if not is_command(node, *_ROW_ENDS)]
        first, *others = split_at(content, lambda node: node.latex_verbatim() == "&")
        typed = [first, *(cell[1:] for cell in others)]
        cells = [_cell(latex, table, cell) for cell in typed]
        if all(_shows_nothing(node) for cell in cells for node in cell.children):
            labels += find(n.Anchor, *cells)
            if len(cells) == 1 or not rows:
                continue
        rows.append(cells)
        _raise_multirows(latex, typed, rows)
    columns = _spelt_out(latex.source(arguments_of(table)[-1]))
    top = header_end if _is_tall_header(rows, header_end) else 1
    parting = _parting([row in ruled for row in range(top, len(rows))], start=top)
    if parting - fully_ruled or _parting(_rules_between(columns), start=1):
        message = "this table's vertical or partial rules are not drawn"
        hint = r"to keep them, write it as math: $$\begin{array}{c|cc} … \end{array}$$"
        labels.append(latex.reader.warning(message, place, hint))
    has_header = top in ruled or any(is_command(node, *_SECTION_ENDS) for node in body)
    drawn = parting & fully_ruled
    made_rows = [n.Row(place, tuple(row), is_ruled=at in drawn) for at, row in enumerate(rows)]
    if rows and not has_header:
        made_rows.insert(0, n.Row(place))
    made = n.Table(place, tuple(made_rows), aligns=_aligns(columns), header_rows=top)
    if caption:
        return captions.as_table(place, (made,), *split_label((*caption, *labels)))
    return *labels, made


def _shows_nothing(node: n.Node) -> bool:
    """A label, or a strut: a rule of no width, which only makes room."""
    if isinstance(node, n.Span) and "rule" in node.attributes.classes:
        return not re.search("[1-9]", node.attributes.values["style"])
    return isinstance(node, n.Anchor)


def _is_tall_header(rows: _Rows, end: int) -> bool:
    """Whether the rows above the first rule are headings, and not, say, what a total adds up."""
    if not 1 < end <= min(_MOST_HEADER_ROWS, len(rows) - 1):
        return False
    if any(cell.span > 1 for row in rows[: end - 1] for cell in row):
        return True

    def has_numbers(part: _Rows) -> bool:
        return any(_NUMBER.fullmatch(plain_text(cell)) for row in part for cell in row)

    return not has_numbers(rows[:end]) and (has_numbers(rows[end:]) or end < len(rows) - end)


def _take_caption(latex: "LatexReader", nodes: list[LatexNode]) -> tuple[n.Nodes, list[LatexNode]]:
    caption: n.Nodes = ()
    rest = []
    for node in nodes:
        if is_command(node, "caption") and arguments_of(node):
            caption += latex.read(arguments_of(node)[-1])
        else:
            rest.append(node)
    return caption, rest


def split_label(caption: n.Nodes) -> tuple[n.Nodes, str]:
    anchor = next(find(n.Anchor, *caption), None)
    return rewrite_all(caption, n.Anchor, lambda _: ()), anchor.attributes.id if anchor else ""


def _in_reading_order(nodes: list[LatexNode]) -> list[LatexNode]:
    """A longtable's first head and last foot, without what it repeats on each page."""
    sections: dict[str, list[LatexNode]] = {}
    body: list[LatexNode] = []
    for node in nodes:
        if is_command(node, *_SECTION_ENDS):
            sections[node.macroname], body = [*body, node], []
        else:
            body.append(node)
    head = sections.get("endfirsthead") or sections.get("endhead", [])
    foot = sections.get("endlastfoot") or sections.get("endfoot", [])
    return [*head, *body, *foot[-1:], *foot]  # the end of the foot also ends the last row


def _spelt_out(columns: str) -> str:
    """`*{3}{c}` is `ccc`."""
    return _REPEAT.sub(lambda repeat: repeat[2][1:-1] * int(repeat[1]), columns)


def _parting(rules: list[bool], start: int) -> set[int]:
    """The rows or columns, counted from `start`, that a rule sets apart, as it does a total.

    A full grid sets none apart. Nor does the first rule, which only marks off the headings.
    """
    if all(rules):
        return set()
    return {at for at, is_ruled in enumerate(rules, start) if is_ruled and at > start}


def _rules_between(columns: str) -> list[bool]:
    marks = _COLUMN.sub(lambda part: "c" if part["letter"] else "", columns)
    return ["|" in gap for gap in marks.split("c")[1:-1]]


def _aligns(columns: str) -> tuple[str, ...]:
    aligns, before = [], ""
    for part in _COLUMN.finditer(columns):
        before = part["before"] or before
        if not (letter := part["letter"]):
            continue
        if "\\centering" in before:
            aligns.append("center")
        elif "\\raggedleft" in before:
            aligns.append("right")
        else:
            aligns.append("" if letter in _DECIMAL_COLUMNS else _ALIGNS.get(letter, "left"))
        before = ""
    return tuple(aligns)


def _cell(latex: "LatexReader", table: LatexNode, typed: list[LatexNode]) -> n.Cell:
    place = latex.place(typed[0] if typed else table)
    content = stripped(latex.read_all(typed))
    for node in typed:
        if is_command(node, "multicolumn") and arguments_of(node):
            count, column, _ = map(latex.source, arguments_of(node))
            span = int(count) if re.fullmatch(r"[1-9]\d?", count) else 1
            if content and span > 1 and any(aligns := _aligns(column)):
                return n.Cell(
                    place, content, n.styled_as(style=f"text-align:{aligns[0]}"), span=span
                )
            return n.Cell(place, content, span=span)
    return n.Cell(place, content)


def _raise_multirows(latex: "LatexReader", typed: list[list[LatexNode]], rows: _Rows) -> None:
    """`\\multirow{-3}` is typed in the last of its rows, and is read in the first."""
    for column, cell in enumerate(typed):
        for node in cell:
            if not is_command(node, "multirow") or not arguments_of(node):
                continue
            count = re.fullmatch(r"-(\d{1,4})", latex.source(arguments_of(node)[1]))
            if not count or not 1 < int(count[1]) <= len(rows):
                continue
            top, last = rows[-int(count[1])], rows[-1]
            if len(top) == len(last) and not top[column].children:
                top[column], last[column] = last[column], top[column]


def stripped(content: n.Nodes) -> n.Nodes:
    nodes = list(content)
    while nodes and _is_space(nodes[0]):
        nodes.pop(0)
    while nodes and _is_space(nodes[-1]):
        nodes.pop()
    if nodes and isinstance(first := nodes[0], n.Text):
        nodes[0] = replace(first, text=first.text.lstrip())
    if nodes and isinstance(last := nodes[-1], n.Text):
        nodes[-1] = replace(last, text=last.text.rstrip())
    return tuple(nodes)


def _is_space(node: n.Node) -> bool:
    return is_blank(node) or (isinstance(node, n.Span) and "par" in node.attributes.classes)
