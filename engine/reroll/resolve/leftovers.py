"""Warn of markup that was not understood, and so is about to be printed as prose."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from reroll.document import nodes as n
from reroll.document.tree import child_lists
from reroll.errors import Fault, Place, warn
from reroll.source.job import Job

_OTHER = "\ufffc"  # stands for a value, a formula, code or anything else that is not typed text
# A table in HTML is most often a chunk's data.
_NOT_PROSE = ("code", "kbd", "pre", "samp", "style", "svg", "table", "tt")


@dataclass(frozen=True)
class _Sign:
    name: str
    pattern: str
    escape: str  # on a line that has this, the author wants the marks printed
    hint: str


_SIGNS = (
    _Sign(
        "**",
        rf"(?<![\w)\]*{_OTHER}])\*\*(?=[\w{_OTHER}])|(?<=[^\s\d*{_OTHER}])\*\*(?![\w(*.{_OTHER}-])"
        r"|[:?]\*\*|^\*\* .*\*\*",
        r"\*",
        "for bold, put a pair on each side of the words, with no space inside them",
    ),
    _Sign(
        "a table's |",
        r"\|[ :]*(?:[–—]|--)[-–—]*[ :]*\||^[-–—: ]+\|[-–—:| ]+$|^\|?[^|]* \| [^|]* \|$",
        r"\|",
        "a table needs a line such as |---|---| under its header, and no blank line in it",
    ),
    _Sign(
        "$",
        r"\$ [^$]*[\^_][^$]*\$(?!\d)|\$[A-Za-z][\^_]\w?(?![A-Za-z])",
        r"\$",
        "for math, put a $ on each side, with no space inside them",
    ),
    _Sign(":::", r"(?<![\w:]):::|:::(?![\w.])", r"\:", "put `::: name` on a line of its own"),
    _Sign("```", "```", r"\`", "put each fence on a line of its own"),
    _Sign("#", r"^#{2,6}[^\s#]|^#[A-Z][a-z]", r"\#", "for a heading, put a space after the #"),
    _Sign("an image's ![", r"!\[[^\[\]]*\] ?\(", r"\[", "write ![caption](file.png)"),
    _Sign(
        "{…}",
        r"\{ ?(?:#(?:fig|tbl|eq|sec)-|(?:width|height) ?=)",
        r"\{",
        "put the braces straight after what they belong to",
    ),
)


def warn_of_leftovers(document: n.Document, job: Job) -> n.Document:
    pending = [document.body, document.abstract]
    while pending:
        siblings = pending.pop()
        warn(*_leftovers(siblings))
        for node in reversed(siblings):
            if _is_prose(node):
                pending += child_lists(node)
    return document


def _is_prose(node: n.Node) -> bool:
    match node:
        case n.Element():
            return node.tag not in _NOT_PROSE
        case n.Styled():
            return node.style != "typewriter"
    return not isinstance(node, n.Picture)


def _leftovers(siblings: n.Nodes) -> Iterator[Fault]:
    """Warn once per paragraph of each kind of leftover, at the first line that has it."""
    if not any(isinstance(node, n.Text) for node in siblings):
        return
    lines = list(_lines(siblings))
    for sign in _SIGNS:
        for place, text in lines:
            if re.search(sign.pattern, text) and sign.escape not in place.text:
                yield Fault(f"{sign.name} is printed as text here", place, sign.hint)
                break


def _lines(siblings: n.Nodes) -> Iterator[tuple[Place, str]]:
    parts: list[str] = []
    place = siblings[0].place
    for node in siblings:
        text = node.text if isinstance(node, n.Text) else _OTHER
        if text == "\n" or isinstance(node, n.LineBreak):
            yield place, "".join(parts).strip()
            parts = []
            continue
        if not parts:
            place = node.place
        parts.append(text)
    yield place, "".join(parts).strip()
