"""The last rule: give each token its place, nest the tokens in a tree, and limit its depth."""

import re
from dataclasses import dataclass

from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.token import Token

from reroll import limits
from reroll.errors import Place
from reroll.markup import rules
from reroll.text.passage import LIFTED_SLOT

# A list takes two levels. Much deeper than this, markdown-it would drop text.
DEEPEST = 2 * limits.NESTING + 4
_BRACKET = re.compile(r"\\.|\^?\[|\]\{?")


@dataclass
class _OpenBracket:
    notes: int  # How many inline footnotes are open here, counting this one.
    spans_inside: int = 0  # The depth of the spans that have closed inside it.


def plugin(md: MarkdownIt) -> None:
    md.core.ruler.before("inline", "brackets", _check_brackets)
    md.core.ruler.after("text_join", "places", _give_places)
    md.core.ruler.push("nesting", _nest_all)


def _give_places(state: StateCore) -> None:
    line = 0
    for token in state.tokens:
        if token.map:
            line = token.map[0]
        _give_place(state, token, line, rules.place_of_line(state, line))


def _give_place(state: StateCore, token: Token, line: int, place: Place) -> None:
    token.meta["place"] = place
    for child in token.children or ():
        _give_place(state, child, line, place)
        if child.type in ("softbreak", "hardbreak"):
            line += 1
            place = rules.place_of_line(state, line)
        for number in LIFTED_SLOT.findall(child.content):  # A formula may span lines.
            place = rules.reader_of(state).lifted[int(number)].meta["passage"].places[-1]


def _nest_all(state: StateCore) -> None:
    state.tokens[:] = _nested(state.tokens, 0)


def _nested(tokens: list[Token], depth: int) -> list[Token]:
    siblings: list[list[Token]] = [[]]
    for token in tokens:
        if token.nesting < 0:
            children = siblings.pop()
            opening = siblings[-1][-1]
            opening.children = children
            opening.meta = token.meta | opening.meta  # A link's attributes are on its closer.
            continue
        if depth + len(siblings) > DEEPEST:
            raise rules.too_deep(rules.place(token))
        siblings[-1].append(token)
        if token.nesting > 0:
            siblings.append([])
        elif token.children:
            token.children = _nested(token.children, depth + len(siblings))
    return siblings[0]


def _check_brackets(state: StateCore) -> None:
    """Refuse deeply nested spans and footnotes before the slow search for their ends."""
    line = 0
    for token in state.tokens:
        if token.map:
            line = token.map[0]
        if token.type == "inline" and _bracket_depth(token.content) > DEEPEST:
            raise rules.too_deep(rules.place_of_line(state, line))


def _bracket_depth(text: str) -> int:
    """Other brackets do not count: a paragraph may hold any number of intervals such as [0, 1)."""
    opened = [_OpenBracket(notes=0)]
    deepest = 0
    for bracket in _BRACKET.findall(text):
        if bracket == "[":
            opened.append(_OpenBracket(opened[-1].notes))
        elif bracket == "^[":
            opened.append(_OpenBracket(opened[-1].notes + 1))
        elif bracket.startswith("]") and len(opened) > 1:
            spans = opened.pop().spans_inside
            if bracket == "]{":
                spans += 1
            opened[-1].spans_inside = max(opened[-1].spans_inside, spans)
        deepest = max(deepest, opened[-1].notes, opened[-1].spans_inside)
    return deepest
