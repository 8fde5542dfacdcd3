"""Mistakes that Pandoc and Jupyter tolerate give a warning in their files, not an error."""

import re
from collections.abc import Callable
from functools import partial

from markdown_it import MarkdownIt
from markdown_it.token import Token

from reroll.document import nodes as n
from reroll.errors import Fault
from reroll.markup import rules
from reroll.markup.reader import Reader

_ITEM = re.compile(r"\s*\(?(?:\d{1,2}|[a-z]|[ivx]{2,4})[.)] +\S")


def plugin(md: MarkdownIt) -> None:
    rules.reads(md, "code_block", partial(_code_or_lost_item, md.options["readers"]["code_block"]))
    rules.reads(md, "unclosed", _read_unclosed)
    rules.reads(md, "warning", _read_warning)
    rules.reads(md, "latex", partial(_latex_or_text, md.options["readers"]["latex"]))


def _read_unclosed(reader: Reader, token: Token) -> n.Nodes:
    fault: Fault = token.meta["fault"]
    place = rules.place(token)
    warning = reader.warning(f"{fault.message}, so it is printed as text", place, fault.hint)
    return n.Value(place, token.content), warning


def _read_warning(reader: Reader, token: Token) -> n.Node:
    return reader.warning(token.content, rules.place(token), token.info)


def _code_or_lost_item(
    read: Callable[[Reader, Token], n.Node | n.Nodes], reader: Reader, token: Token
) -> n.Node | n.Nodes:
    """A chunk at the margin ends a list, and the indented items after it become code."""
    made = read(reader, token)
    if isinstance(made, tuple) or not _ITEM.match(token.content):
        return made
    message = "this item is indented but is in no list, so it is printed as code"
    hint = "indent the text and chunks above it as far as the item, or take its indent away"
    return made, reader.warning(message, rules.place(token), hint)


def _latex_or_text(
    read: Callable[[Reader, Token], n.Node | n.Nodes], reader: Reader, token: Token
) -> n.Node | n.Nodes:
    """A backslash need not start LaTeX: it may be in a path, such as C:\\Users."""
    made = read(reader, token)
    if not isinstance(made, tuple) or len(made) != 1:
        return made
    [notice] = made
    if not isinstance(notice, n.Notice) or not notice.is_error:
        return made
    message = f"{notice.fault.message}, so it is printed as text"
    warning = reader.warning(message, notice.place, notice.fault.hint)
    return n.Value(notice.place, reader.plain(token.content)), warning
