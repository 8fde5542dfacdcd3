"""Listings with line numbers, and printed output. A long line wraps with a visible mark."""

from dataclasses import dataclass
from functools import lru_cache
from html import escape
from typing import TYPE_CHECKING, Any

from pygments.lexers import get_lexer_by_name
from pygments.token import Comment, Keyword, Name, String
from pygments.util import ClassNotFound

from reroll.document import nodes as n
from reroll.publish.html.printed_tables import in_parts

if TYPE_CHECKING:
    from reroll.publish.html.writer import Writer

COLUMNS, FEWEST_COLUMNS = 80, 20
POINTS, SMALLEST = 7.5, 6.35  # of the type; at the smaller, 80 columns fit in a list in a list
KEPT_WHOLE = 8  # rows
_PLAIN = ("output", "text")
# Few styles: each span costs layout time, and the page has one accent colour.
_STYLES: tuple[tuple[Any, str], ...] = (
    (Comment, "c"),
    (String.Doc, "c"),
    (Keyword, "k"),
    (Name.Decorator, "k"),
    (String, "s"),
)


@dataclass(frozen=True)
class _Run:
    style: str
    text: str


def warm_up() -> None:
    """Pygments compiles its patterns for a language when it first meets it."""
    highlighted("pass", "python")


def is_code(node: n.Node) -> bool:
    return isinstance(node, n.CodeBlock) and language_of(node) not in _PLAIN


def has_line_numbers(block: n.CodeBlock) -> bool:
    return is_code(block) and block.attributes.values.get("code-line-numbers") != "false"


def write(writer: "Writer", block: n.CodeBlock) -> str:
    room = max(COLUMNS - writer.inset, FEWEST_COLUMNS)
    text = text_within(block, int(room * POINTS / SMALLEST))
    columns = _columns(block, text, room)
    is_numbered = has_line_numbers(block)
    rows = []
    for number, line in enumerate(highlighted(text, language_of(block)), start=1):
        for index, runs in enumerate(_wrapped(line, columns)):
            content = _gutter(number, index > 0, is_numbered) + "".join(map(_run, runs))
            # One block to a row, which lays out far faster than one long block.
            rows.append(writer.tag("div", content or " ", n.Attributes()))
    classes = ["code" if is_code(block) else "output"]
    if len(rows) <= KEPT_WHOLE:
        classes.append("whole")
    style = block.attributes.values.get("style", "")
    if columns > room:
        style = f"font-size:{POINTS * room / columns:.2f}pt;{style}"
    attributes = n.Attributes(
        block.attributes.id, (*classes, *block.attributes.classes), {"style": style}
    )
    return writer.tag("div", "".join(rows), attributes, data_place=writer.mark(block)) + "\n"


def text_within(block: n.CodeBlock, most: int) -> str:
    """Its text, with any printed table cut into parts of at most this many columns."""
    text = block.text.rstrip("\n").expandtabs(4)
    is_printed = not is_code(block) and "command" not in block.attributes.classes
    return in_parts(text, most) if is_printed else text


def language_of(block: n.CodeBlock) -> str:
    return next(iter(block.attributes.classes), "output")


def _columns(block: n.CodeBlock, text: str, room: int) -> int:
    """The columns to use. Exceed the usual number if smaller type keeps lines whole."""
    lengths = [len(line) for line in text.split("\n")]
    most = room * POINTS / SMALLEST
    if is_code(block) or "command" in block.attributes.classes:  # these may wrap
        return max(room, *lengths) if max(lengths) <= min(most, COLUMNS) else room
    # A long note under a printed table wraps, and the table's rows still do not.
    return max([room, *(length for length in lengths if length <= most)])


def _gutter(number: int, is_continued: bool, is_numbered: bool) -> str:
    if is_numbered:
        return f"<i>{'↪' if is_continued else number:>4} </i>"
    return "<i>↪ </i>" if is_continued else ""


def _run(run: _Run) -> str:
    html = escape(run.text)
    return f'<b class="{run.style}">{html}</b>' if run.style else html


@lru_cache(maxsize=32)  # a batch lists the same code for every student
def highlighted(text: str, language: str) -> list[list[_Run]]:
    try:
        lexer = get_lexer_by_name(language.lower(), stripnl=False, ensurenl=False)
    except ClassNotFound:
        lexer = None
    if not lexer or language in _PLAIN:
        return [[_Run("", line)] for line in text.split("\n")]
    lines: list[list[_Run]] = [[]]
    for kind, value in lexer.get_tokens(text):
        style = next((name for parent, name in _STYLES if kind in parent), "")
        first, *others = value.split("\n")
        _extend(lines[-1], _Run(style, first))
        for part in others:
            lines.append([])
            _extend(lines[-1], _Run(style, part))
    return lines


def _extend(line: list[_Run], run: _Run) -> None:
    if line and (line[-1].style == run.style or not run.text.strip()):
        line[-1] = _Run(line[-1].style, line[-1].text + run.text)
    elif run.text:
        line.append(run)


def _wrapped(line: list[_Run], columns: int) -> list[list[_Run]]:
    text = "".join(run.text for run in line)
    rows = []
    start, room = 0, columns
    while len(text) - start > room:
        end = _end_of_row(text, start, room, columns - 2)
        rows.append(_between(line, start, end))
        start, room = end, columns - 2
    return [*rows, _between(line, start, len(text))] if rows else [line]


def _end_of_row(text: str, start: int, room: int, next_room: int) -> int:
    """Break after a space if possible, else after punctuation, else inside a word."""
    limit = start + room
    indent = len(text[start:limit]) - len(text[start:limit].lstrip())
    for separators in (" ", " ,;([{=/", " ,;([{=/._-"):
        end = 1 + max(text.rfind(sign, start + indent, limit) for sign in separators)
        following = text[end : end + next_room + 1]
        next_word_fits = len(following) <= next_room or any(s in following for s in separators)
        if end and next_word_fits:
            return end
    return limit


def _between(line: list[_Run], start: int, end: int) -> list[_Run]:
    runs = []
    position = 0
    for run in line:
        if text := run.text[max(start - position, 0) : max(end - position, 0)]:
            runs.append(_Run(run.style, text))
        position += len(run.text)
    return runs
