"""Paragraphs as Pandoc reads them: a heading, list or quotation needs a blank line above it."""

import re
from collections.abc import Iterator

from markdown_it import MarkdownIt, rules_block
from markdown_it.rules_block import StateBlock
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from reroll.errors import Fault
from reroll.markup.manuscript import Manuscript
from reroll.text.passage import LIFTED_SLOT

_SLIPS = (
    (
        re.compile(r"\n *(#{1,6} +\S|[-*+] +\S.*\n *[-*+] |1[.)] +\S.*\n *2[.)] )"),
        "this line continues the paragraph above it",
        "put a blank line above it to make it a heading or a list",
    ),
    (
        re.compile(r"(?<![\\$])\$\$(?!\$)"),
        "this $$ has no partner, and is printed as text",
        "close the formula with $$, and leave no blank line inside it",
    ),
)
_TYPED = re.compile(r"://\S*|---?|\.\.\.")  # an address stays as it is
_MEANT = {"---": "—", "--": "–", "...": "…"}


def plugin(md: MarkdownIt) -> None:
    if not md.options["lists_interrupt"]:
        md.block.ruler.at("heading", rules_block.heading, {"alt": ["reference"]})
        md.block.ruler.at("blockquote", rules_block.blockquote, {"alt": ["blockquote", "list"]})
        md.block.ruler.at("list", _list, {"alt": ["paragraph", "reference", "blockquote"]})
    md.inline.ruler.before("escape", "tie", _tie)
    md.core.ruler.before("text_join", "punctuation", _set_punctuation)
    md.core.ruler.before("text_join", "paragraphs", _finish_paragraphs)


def may_start_list(state: StateBlock, silent: bool) -> bool:
    interrupts = silent and state.parentType == "paragraph"
    return not interrupts or state.listIndent >= 0 or state.md.options["lists_interrupt"]


def _list(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    return may_start_list(state, silent) and rules_block.list_block(state, start, end, silent)


def _tie(state: StateInline, silent: bool) -> bool:
    """A backslash before a space makes a space that does not break."""
    if not state.src.startswith("\\ ", state.pos, state.posMax):
        return False
    if not silent:
        state.pending += "\xa0"
    state.pos += 2
    return True


def _set_punctuation(state: StateCore) -> None:
    """Not markdown-it's own replacements, which make © of the (c) of a question."""

    def visit(tokens: list[Token]) -> None:
        for token in tokens:
            visit(token.children or [])
            if token.type == "text":
                token.content = _TYPED.sub(lambda m: _MEANT.get(m[0], m[0]), token.content)

    visit(state.tokens)


def _finish_paragraphs(state: StateCore) -> None:
    manuscript, tokens = state.env["manuscript"], state.tokens
    for opening, text, closing in zip(tokens, tokens[1:], tokens[2:], strict=False):
        if opening.type != "paragraph_open":
            continue
        manuscript.warnings += _slips(manuscript, text)
        kinds = {manuscript.lifted[int(n)].kind for n in LIFTED_SLOT.findall(text.content)}
        if "latex" in kinds:  # it may hold a list or a table, which a <p> cannot
            opening.tag = closing.tag = "div"
            opening.attrSet("class", "paragraph")


def _slips(manuscript: Manuscript, text: Token) -> Iterator[Fault]:
    """What is printed as prose, and was probably not meant to be."""
    prose = re.sub(r"(`++)[^`\n]*+\1", "", text.content)
    for pattern, message, hint in _SLIPS:
        if slip := pattern.search(prose):
            line = (text.map or [0])[0] + prose.count("\n", 0, slip.start() + 1)
            yield Fault(message, manuscript.place_of(line), hint)
