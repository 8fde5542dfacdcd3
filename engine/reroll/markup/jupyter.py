"""The ways in which a notebook's Markdown differs from Pandoc's."""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline

from reroll.markup import rules

_TIGHT_HEADING = re.compile(r"(#{1,6})([^#\s].*)")
_SCHEME = re.compile(r"\bhttps?$")
# Brackets count only in pairs, and the punctuation after an address belongs to the sentence.
_ADDRESS = re.compile(r"://(?:[!-'*-;=?-Z\\^-~]|\([!-'*-~]*\))+(?<![.,:;!?*_~'\"])")


def plugin(md: MarkdownIt) -> None:
    md.options["closes_at_end"] = True
    md.options["captions_images"] = False
    md.disable(["sub", "sup", "footnote_inline", "punctuation"])
    md.block.ruler.after("heading", "tight_heading", _tight_heading, rules.INTERRUPTS)
    md.inline.ruler.after("text", "bare_address", _bare_address)


def _bare_address(state: StateInline, silent: bool) -> bool:
    """A web address is a link. markdown-it stops at its colon, with the scheme already read."""
    if silent or state.linkLevel or state.src[state.pos] != ":":
        return False
    scheme = _SCHEME.search(state.pending[-6:])
    rest = scheme and _ADDRESS.match(state.src, state.pos, state.posMax)
    if not scheme or not rest or _is_in_html_link(state):
        return False
    state.pending = state.pending.removesuffix(scheme[0])
    state.push("link_open", "a", 1).attrSet("href", scheme[0] + rest[0])
    state.push("text", "", 0).content = scheme[0] + rest[0]
    state.push("link_close", "a", -1)
    state.pos = rest.end()
    return True


def _is_in_html_link(state: StateInline) -> bool:
    for token in reversed(state.tokens):
        if token.type == "link_close":
            break
        if token.type == "html_inline" and (tag := re.match(r"(?i)<(/?)a\b", token.content)):
            return not tag[1]
    return False


def _tight_heading(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """`#Title`, with no space."""
    heading = _TIGHT_HEADING.fullmatch(rules.line_text(state, start))
    if not heading or state.is_code_block(start):
        return False
    if not silent:
        tag = f"h{len(heading[1])}"
        opening = state.push("heading_open", tag, 1)
        opening.map = [start, start + 1]
        opening.markup = heading[1]
        rules.leaf(state, "inline", start, start + 1, heading[2].strip()).children = []
        state.push("heading_close", tag, -1)
    return True
