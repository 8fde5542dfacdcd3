"""Find the blocks that are code because they are indented.

This runs before Jinja and the Markdown parser, so it cannot always tell. In doubt it says that a
block is not code, and the parser then decides.
"""

import re
from functools import lru_cache

_ITEM = re.compile(r" *(?:[-+*:~]|\(?(?:\d{1,9}|[A-Za-z#@]|[ivxIVX]+)[.)]|\[\^[^\]]+\]:)(?: +|$)")
# What is indented under these may belong to them: HTML, LaTeX, math and Jinja's statements.
_MAY_HOLD_MORE = re.compile(r"^ *<|\\begin\b|\\item\b|\$\$|\\\[|\{%|\{\s*$")
_OTHER_SYNTAX = re.compile(r" *(?:```|~~~|\{[%#]-?\s)")
_AFTER_A_BLANK_LINE = re.compile(r"(?:\A|\n)[ \t]*\n(?: {4}|\t)|\A(?: {4}|\t)")


@lru_cache(maxsize=8)
def indented_code(text: str) -> dict[int, int]:
    """Where each block ends, by where it starts."""
    blocks: dict[int, int] = {}
    if not _AFTER_A_BLANK_LINE.search(text):
        return blocks
    margins = [0]  # of the text in each list item that is open
    follows_blank, is_in_doubt = True, False
    start: int | None = None
    end = 0
    for typed in text.split("\n"):
        line_start, end = end, end + len(typed) + 1
        line = typed.expandtabs(4)
        if not line.strip():
            follows_blank = True
            continue
        indent = len(line) - len(line.lstrip(" "))
        while follows_blank and indent + 2 < margins[-1]:
            margins.pop()
        is_deep = indent >= margins[-1] + 4
        may_start = follows_blank and not is_in_doubt and not _OTHER_SYNTAX.match(line)
        if is_deep and (start is not None or may_start):
            start = line_start if start is None else start
            blocks[start] = end - 1
        else:
            start = None
            if follows_blank and not is_deep:
                is_in_doubt = False
            is_in_doubt = is_in_doubt or is_deep or bool(_MAY_HOLD_MORE.search(line))
            if item := _ITEM.match(line):
                margins = [margin for margin in margins if margin <= indent]
                margins.append(max(item.end(), indent + 2))
        follows_blank = False
    return blocks
