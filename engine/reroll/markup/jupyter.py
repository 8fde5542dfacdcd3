"""The ways in which a notebook's Markdown differs from Pandoc's."""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock

from reroll.markup import rules

_TIGHT_HEADING = re.compile(r"(#{1,6})([^#\s].*)")


def plugin(md: MarkdownIt) -> None:
    md.options["closes_at_end"] = True
    md.options["captions_images"] = False
    md.disable(["sub", "sup", "footnote_inline", "punctuation"])
    md.block.ruler.after("heading", "tight_heading", _tight_heading, rules.INTERRUPTS)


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
