"""The stars of `2*3*4` and `n*p*q` multiply. Read as emphasis, they would leave "234"."""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.rules_inline.emphasis import tokenize as emphasis

# After a digit, a bracket or a lone letter; or between a word and a number.
_TIMES = re.compile(r"(?:(?<=[\d)])|(?<=\b[A-Za-zα-ω]))\*(?=[\w(]|\.\d)|(?<=[^\W_])\*(?=\.?\d)")


def plugin(md: MarkdownIt) -> None:
    md.inline.ruler.before("emphasis", "product", _star)


def _star(state: StateInline, silent: bool) -> bool:
    if silent or not _TIMES.match(state.src, state.pos, state.posMax):
        return False
    emphasis(state, silent)
    state.delimiters[-1].open = False  # it may still close, as in *n*th
    return True
