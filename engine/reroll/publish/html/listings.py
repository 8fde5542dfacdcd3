"""Listings with line numbers, and printed output. A long line wraps with a visible mark."""

from dataclasses import dataclass, replace
from functools import lru_cache
from html import escape
from typing import TYPE_CHECKING, Any

from pygments.lexers import get_lexer_by_name
from pygments.token import Comment, Keyword, Name, String
from pygments.util import ClassNotFound

from reroll.document import nodes as n

if TYPE_CHECKING:
    from reroll.publish.html.writer import Writer

COLUMNS = 80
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


def write(writer: "Writer", block: n.CodeBlock) -> str:
    text = block.text.rstrip("\n").expandtabs(4)
    language = next(iter(block.attributes.classes), "output")
    is_code = language not in _PLAIN
    columns = max(COLUMNS - writer.inset, COLUMNS // 2)
    rows = []
    for number, line in enumerate(_highlighted(text, language), start=1):
        for index, runs in enumerate(_wrapped(line, columns)):
            content = _gutter(number, index > 0, is_code) + "".join(map(_run, runs))
            # One block to a row, which lays out far faster than one long block.
            rows.append(writer.tag("div", content or " ", n.Attributes()))
    classes = ["code" if is_code else "output"]
    if len(rows) <= KEPT_WHOLE:
        classes.append("whole")
    attributes = replace(block.attributes, classes=(*classes, *block.attributes.classes))
    return writer.tag("div", "".join(rows), attributes) + "\n"


def _gutter(number: int, is_continued: bool, is_code: bool) -> str:
    if is_code:
        return f"<i>{'↪' if is_continued else number:>4} </i>"
    return "<i>↪ </i>" if is_continued else ""


def _run(run: _Run) -> str:
    html = escape(run.text)
    return f'<b class="{run.style}">{html}</b>' if run.style else html


@lru_cache(maxsize=32)  # a batch lists the same code for every student
def _highlighted(text: str, language: str) -> list[list[_Run]]:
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
    rows: list[list[_Run]] = [[]]
    room = columns
    for run in line:
        start = 0
        while len(run.text) - start > room:
            space = run.text.rfind(" ", start + max(room - 25, 0), start + room)
            end = space + 1 if space >= 0 else start + room
            rows[-1].append(_Run(run.style, run.text[start:end]))
            rows.append([])
            start = end
            room = columns - 2
        rows[-1].append(_Run(run.style, run.text[start:]))
        room -= len(run.text) - start
    return rows
