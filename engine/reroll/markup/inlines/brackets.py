"""Refuse spans and notes that are nested too deeply, before the slow search for their ends."""

import re
from dataclasses import dataclass

from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore

from reroll.markup import nesting, rules

_BRACKET = re.compile(r"\\.|\^?\[|\]\{?")


@dataclass
class _Open:
    notes: int  # how many are open here, counting this one
    spans_inside: int = 0  # the depth of those that have closed


def plugin(md: MarkdownIt) -> None:
    md.core.ruler.before("inline", "brackets", _check)


def _check(state: StateCore) -> None:
    line = 0
    for token in state.tokens:
        if token.map:
            line = token.map[0]
        if token.type == "inline" and _depth(token.content) > nesting.DEEPEST:
            raise rules.too_deep(rules.place_of_line(state, line))


def _depth(text: str) -> int:
    """Other brackets do not count: a paragraph may hold any number of intervals such as [0, 1)."""
    opened = [_Open(notes=0)]
    deepest = 0
    for bracket in _BRACKET.findall(text):
        if bracket == "[":
            opened.append(_Open(opened[-1].notes))
        elif bracket == "^[":
            opened.append(_Open(opened[-1].notes + 1))
        elif bracket.startswith("]") and len(opened) > 1:
            spans = opened.pop().spans_inside
            if bracket == "]{":
                spans += 1
            opened[-1].spans_inside = max(opened[-1].spans_inside, spans)
        deepest = max(deepest, opened[-1].notes, opened[-1].spans_inside)
    return deepest
