"""Find the blocks that are code because they are indented.

markdown-it decides what is indented code. But this runs before Jinja, HTML and LaTeX are read, so
a block that may belong to one of those is not reported, and the full parser decides later.
"""

import re
from functools import cache, lru_cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_INDENT_AFTER_BLANK = re.compile(r"(?:\A|\n)[ \t]*\n(?: {4}|\t)|\A(?: {4}|\t)")
_NUMBERED_ITEM = re.compile(r"(?m)^( *)(\(?(?:\d{1,7}|[A-Za-z#@]|[ivxIVX]{2,6})[.)])(?: +|$)")
_DIV_FENCE = re.compile(r"(?m)^ {,3}:::.*")
# What is indented under these may belong to them: HTML, LaTeX, math and Jinja's statements.
_MAY_HOLD_MORE = re.compile(r"^ *<|\\begin\b|\\item\b|\$\$|\\\[|\{%|\{\s*$")
_FENCE_OR_JINJA = re.compile(r" *(?:```|~~~|\{[%#]-?\s)")


@lru_cache(maxsize=8)
def indented_code(text: str) -> dict[int, int]:
    """Map the offset where each block starts to the offset where it ends."""
    blocks: dict[int, int] = {}
    if not _INDENT_AFTER_BLANK.search(text):
        return blocks
    code_lines = _code_lines(text)
    follows_blank, is_in_doubt = True, False
    least_indent = 0
    start: int | None = None
    end = 0
    for number, typed in enumerate(text.split("\n")):
        line_start, end = end, end + len(typed) + 1
        line = typed.expandtabs(4)
        if not line.strip():
            follows_blank = True
            continue
        indent = len(line) - len(line.lstrip(" "))
        is_code = number in code_lines and indent >= max(least_indent, 4)
        may_start = follows_blank and not is_in_doubt and not _FENCE_OR_JINJA.match(line)
        if is_code and (start is not None or may_start):
            start = line_start if start is None else start
            blocks[start] = end - 1
        else:
            start = None
            if follows_blank and not is_code:
                is_in_doubt = False
            is_in_doubt = is_in_doubt or is_code or bool(_MAY_HOLD_MORE.search(line))
            # Pandoc's items may go on at a smaller indent, where markdown-it would end the list.
            if item := _NUMBERED_ITEM.match(line):
                least_indent = item.end() + 4
            elif follows_blank and indent < 2:
                least_indent = 0
        follows_blank = False
    return blocks


def _code_lines(text: str) -> set[int]:
    """markdown-it knows neither divs nor markers such as `(a)`, so it is given `01.` for them."""
    text = _NUMBERED_ITEM.sub(lambda m: m[0].replace(m[2], "1.".zfill(len(m[2]))), text)
    tokens = _block_parser().parse(_DIV_FENCE.sub("", text).replace("\r", " "))
    blocks = (token.map for token in tokens if token.type == "code_block" and token.map)
    return {line for first, last in blocks for line in range(first, last)}


@cache
def _block_parser() -> "MarkdownIt":
    # These are slow to import, and most documents have no indented block.
    from markdown_it import MarkdownIt
    from mdit_py_plugins.deflist import deflist_plugin
    from mdit_py_plugins.footnote import footnote_plugin

    md = MarkdownIt("commonmark", {"html": False}).disable("inline")
    return md.use(deflist_plugin).use(footnote_plugin, move_to_end=False)
