"""The last rule: give each token its place, and make the flat list of them a tree."""

from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.token import Token

from reroll import limits
from reroll.errors import Place
from reroll.markup import rules
from reroll.text.passage import LIFTED_SLOT

DEEPEST = 2 * limits.NESTING + 4  # a list takes two levels; deeper, markdown-it would drop text


def plugin(md: MarkdownIt) -> None:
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
        for number in LIFTED_SLOT.findall(child.content):  # a formula may take several lines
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
            opening.meta = token.meta | opening.meta  # a link's attributes follow its end
            continue
        if depth + len(siblings) > DEEPEST:
            raise rules.too_deep(rules.place(token))
        siblings[-1].append(token)
        if token.nesting > 0:
            siblings.append([])
        elif token.children:
            token.children = _nested(token.children, depth + len(siblings))
    return siblings[0]
