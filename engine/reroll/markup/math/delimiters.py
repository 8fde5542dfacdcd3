"""The scanner's rules for math in Quarto, R Markdown and Jupyter, where they differ from ours."""

import re

from reroll.text import scanner
from reroll.text.passage import NUMBER, Passage
from reroll.text.scanner import Rule, matching

_SPACED = re.compile(
    rf"\$(?!\))((?>(?:\\.|[^$`\\\n]++|{scanner.SAME_PARAGRAPH}(?![ \t]*\|))+))\$", re.DOTALL
)
_COMMAND = re.compile(r"\\[A-Za-z]")
_SIGN_OF_MATH = re.compile(r"\\[A-Za-z]|[\^_={]")
_AMOUNT = re.compile(rf" ?[\d{NUMBER}]")
_ENVIRONMENT = r"\\begin(\{[^{}]*\})(?:(?!\$\$)[^`])*?\\end\1"
_AROUND_BLANK_LINES = matching(
    rf"\$\$(?>(?:{_ENVIRONMENT}|\\(?!begin).|[^$\\\n]|{scanner.SAME_PARAGRAPH})+)\s*\$\$"
)
_MATRICES = "[pbBvV]?matrix|smallmatrix|array|cases|aligned|gathered|split"


def _dollars_in_jupyter(passage: Passage, start: int) -> int | None:
    """Spaces may stand inside the dollars. Unlike Jupyter, two prices are not a formula."""
    if end := scanner.DOLLARS.close(passage, start):
        return end
    text = passage.text
    spaced = _SPACED.match(text, start)
    if not spaced or not spaced[1].strip():
        return None
    if _SIGN_OF_MATH.search(spaced[1]):
        return None if _is_between_prices(text, spaced) else spaced.end()
    follows_amount = text[start - 1 : start].isdigit()
    starts_with_price = _AMOUNT.match(spaced[1]) and re.search("[A-Za-z]{2}", spaced[1])
    if (
        follows_amount
        or starts_with_price
        or " | " in spaced[1]
        or _AMOUNT.match(text, spaced.end())
    ):
        return None
    return spaced.end()


def _is_between_prices(text: str, spaced: re.Match[str]) -> bool:
    return bool(_AMOUNT.match(spaced[1])) and text[spaced.end() : spaced.end() + 1].isdigit()


def _dollars_in_pandoc(passage: Passage, start: int) -> int | None:
    """Pandoc takes `$ \\alpha $` for text, and LaTeX then stops at it. It can only be math."""
    if end := scanner.DOLLARS.close(passage, start):
        return end
    spaced = _SPACED.match(passage.text, start)
    if not spaced or not _COMMAND.search(spaced[1]) or spaced[1][0].isdigit():
        return None
    return _dollars_in_jupyter(passage, start)


def _only_around_commands(rule: Rule) -> Rule:
    def close(passage: Passage, start: int) -> int | None:
        end = rule.close(passage, start)
        inside = passage.text[start : end or start]
        return end if _COMMAND.search(inside) and "$" not in inside else None

    return Rule(rule.kind, rule.opener, close)


def _double_dollars(passage: Passage, start: int) -> int | None:
    """A blank line does not end a formula while an environment in it is open."""
    return scanner.DOUBLE_DOLLARS.close(passage, start) or _AROUND_BLANK_LINES(passage, start)


def _in_single_dollars(kind: str, names: str) -> Rule:
    """An environment between dollars is math, whatever spaces and bars it has."""
    whole = rf"\$\s*\\begin\{{(?:{names})\*?\}}[^$`]*\\end\{{\w+\*?\}}\s*\$(?!\$)"
    return Rule(kind, rf"(?<!\$)(?={whole})\$", matching(whole))


_MATH = (
    _in_single_dollars("display_math", scanner.MATH_ENVIRONMENTS),
    _in_single_dollars("inline_math", _MATRICES),
    *(
        Rule(rule.kind, rule.opener, _double_dollars) if rule is scanner.DOUBLE_DOLLARS else rule
        for rule in scanner.MATH
    ),
)
_PANDOC_DOLLARS = Rule("inline_math", r"\$", _dollars_in_pandoc)

RMARKDOWN = tuple(_PANDOC_DOLLARS if rule is scanner.DOLLARS else rule for rule in _MATH)
# In Quarto `\[` is a square bracket, which its visual editor writes for every one.
QUARTO = tuple(
    _only_around_commands(rule) if rule in scanner.BRACKETS else rule for rule in RMARKDOWN
)
JUPYTER = (
    Rule("doubled_math", r"\\\\\(", matching(r"\\\\\((?:(?!\\\\\()[^\n])+?\\\\\)")),
    Rule("doubled_math", r"\\\\\[", matching(r"\\\\\[(?:(?!\\\\\[|\n\n).)+?\\\\\]")),
    scanner.math_environments(_MATRICES),
    *(
        Rule("inline_math", r"\$", _dollars_in_jupyter) if rule is scanner.DOLLARS else rule
        for rule in _MATH
    ),
)
