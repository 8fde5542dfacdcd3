"""Pandoc's ways to force a line break: a bar before the line, or a backslash after it."""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline

from reroll.markup import rules

_LINE = re.compile(r"\|(?:[ \t]([ \t]*)(.*))?")


def plugin(md: MarkdownIt) -> None:
    md.block.ruler.after("table", "line_block", _line_block)
    md.inline.ruler.before("escape", "last_backslash", _last_backslash)


def _line_block(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    lines: list[str] = []
    last = start
    while last < end and not state.isEmpty(last) and state.sCount[last] >= state.blkIndent:
        text = rules.line_text(state, last)
        if line := _LINE.fullmatch(text):
            indent = "\xa0" * len((line[1] or "").expandtabs(4))
            lines.append(indent + (line[2] or "\xa0"))
        elif lines and state.sCount[last] > state.sCount[start]:
            lines[-1] += f" {text}"
        else:
            break
        last += 1
    if not lines:
        return False
    state.push("paragraph_open", "p", 1).map = [start, last]
    rules.leaf(state, "inline", start, last, "  \n".join(lines)).children = []
    state.push("paragraph_close", "p", -1)
    return True


def _last_backslash(state: StateInline, silent: bool) -> bool:
    """A backslash breaks the line even at the end of a paragraph, where people use it for space."""
    if state.pos != len(state.src) - 1 or state.src[state.pos] != "\\":
        return False
    if not silent:
        state.push("hardbreak", "br", 0)
    state.pos += 1
    return True
