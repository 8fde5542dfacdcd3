"""Refuse `100 * p | round(1)`, which Jinja reads as `100 * (p | round(1))`.

Jinja's tree keeps no brackets, so this reads the tokens of each tag.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

import jinja2

from reroll.errors import Fault
from reroll.source.document import Template
from reroll.weave.numbers.filters import FILTERS

# Filters such as `length` and `sum` make a number of something else, and belong to their term.
_CHANGE_A_NUMBER = {"round", "abs", "int"}
_GIVE_TEXT = {*FILTERS, "string", "filesizeformat", "join"}
_ARITHMETIC = {"+", "-", "*", "/", "//", "%", "**"}
_SEPARATORS = {*", : = ~ == != < <= > >= if else and or not in".split()}
_LEXER = jinja2.Environment()


@dataclass
class _Token:
    """A pair of brackets, with all that it holds, is one token."""

    text: str
    line: int
    space: str = ""  # what follows it
    is_string: bool = False


def misplaced_filters(template: Template) -> Iterator[Fault]:
    line = 0
    for piece in template.pieces:
        if piece.kind in ("expression", "statement") and _ARITHMETIC & set(piece.text):
            with suppress(jinja2.TemplateSyntaxError):  # parsing reports it
                for calculation in _calculations(piece.text):
                    if found := _slip(calculation):
                        at = min(line + calculation[0].line, len(template.places)) - 1
                        yield Fault(found[0], template.places[at], found[1])
        line += piece.text.count("\n")


def _calculations(tag: str) -> Iterator[list[_Token]]:
    """The runs of tokens between commas, comparisons and keywords, at each depth of brackets."""
    levels: list[list[_Token]] = [[]]
    lexed = list(_LEXER.lex(tag))
    for line, kind, text in lexed:
        tokens = levels[-1]
        if kind == "whitespace" and tokens:
            tokens[-1].space = " "
        elif kind == "operator" and text in "([{":
            levels.append([_Token(text, line)])
        elif kind == "operator" and text in ")]}":
            inside = levels.pop()
            yield from _split(inside[1:])
            levels[-1].append(_Token(_spelled(inside) + text, inside[0].line))
        elif kind in ("name", "operator", "integer", "float", "string"):
            tokens.append(_Token(text, line, is_string=kind == "string"))
    is_statement = lexed[0][1] == "block_begin"  # its first word is no part of a calculation
    yield from _split(levels[0][1:] if is_statement else levels[0])


def _split(tokens: list[_Token]) -> Iterator[list[_Token]]:
    start = 0
    for index, token in enumerate(tokens):
        if token.text in _SEPARATORS and tokens[index - 1].text not in (".", "is"):
            yield tokens[start:index]
            start = index + 1
    yield tokens[start:]


def _slip(tokens: list[_Token]) -> tuple[str, str] | None:
    """A message and a hint, if a filter or a test takes only the last term before it."""
    texts = [token.text for token in tokens] + [""]
    # An operator that follows another is a sign.
    operators = [
        index
        for index in range(1, len(tokens))
        if texts[index] in _ARITHMETIC and texts[index - 1] not in _ARITHMETIC
    ]
    if not operators or tokens[0].is_string:  # as in `"-" * n | int`, which is no arithmetic
        return None
    before = 0
    for operator, end in zip(operators, [*operators[1:], len(tokens)], strict=True):
        bars = [index for index in range(operator, end) if texts[index] in ("|", "is")]
        earlier = {texts[index + 1] for index in range(before, operator) if texts[index] == "|"}
        before = operator
        for bar in bars:
            name = texts[bar + 1]
            if name == "map" and bar + 2 < end:
                name = texts[bar + 2].partition(",")[0].strip("()'\" ")
            # Text is joined with + and filled in with %.
            repeats_text = name in _GIVE_TEXT and bar == bars[-1] and texts[operator] not in "+%"
            is_lopsided = name in _CHANGE_A_NUMBER and name not in earlier
            if texts[bar] == "is" or repeats_text or is_lopsided:
                return _explained(tokens[:end], operator, bar)
    return None


def _explained(tokens: list[_Token], operator: int, bar: int) -> tuple[str, str]:
    whole, applied = _spelled(tokens[:bar]), _spelled(tokens[bar:])
    first, last = _spelled(tokens[: operator + 1]), _spelled(tokens[operator + 1 : bar])
    message = f"`{applied}` takes only `{last}`, not all of `{whole}`"
    hint = f"put the calculation in brackets: `({whole}) {applied}`"
    if _CHANGE_A_NUMBER & {token.text for token in tokens[bar:]}:
        hint += f"; or, if that is what you mean, `{first} ({last} {applied})`"
    return message, hint


def _spelled(tokens: list[_Token]) -> str:
    return "".join(token.text + token.space for token in tokens).strip()
