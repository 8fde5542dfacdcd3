"""As in Pandoc, a heading, list or quotation needs a blank line above it."""

import re

from markdown_it import MarkdownIt, rules_block
from markdown_it.rules_block import StateBlock

from reroll.markup import rules

_ITEM = re.compile(r"(?:[-*+]|\d+[.)])[ \t]+\S")


def plugin(md: MarkdownIt) -> None:
    md.options["lists_interrupt"] = False
    md.block.ruler.at("heading", rules_block.heading, {"alt": ["reference"]})
    md.block.ruler.at("blockquote", rules_block.blockquote, {"alt": ["blockquote", "list"]})
    md.block.ruler.at("lheading", _underlined_heading)
    md.block.ruler.at("list", _list, {"alt": ["paragraph", "reference", "blockquote"]})


def _underlined_heading(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Only a single line can be underlined as a heading, and not a longer paragraph."""
    return rules_block.lheading(state, start, min(start + 2, end), silent)


def may_start_list(state: StateBlock, silent: bool) -> bool:
    interrupts = silent and state.parentType == "paragraph"
    is_in_a_list = state.listIndent >= 0
    return not interrupts or is_in_a_list or state.md.options["lists_interrupt"]


def _list(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    may_start = may_start_list(state, silent) or _is_clear_list(state, start, end)
    return may_start and rules_block.list_block(state, start, end, silent)


def _is_clear_list(state: StateBlock, start: int, end: int) -> bool:
    """A wrapped sentence may put a dash or a number at the start of one line, but not of two."""
    if not state.md.options["clear_lists_interrupt"] or start + 1 >= end:
        return False
    return bool(_ITEM.match(rules.line_text(state, start + 1)))
