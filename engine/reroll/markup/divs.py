"""Fenced divs: answers, callouts, theorems, panels of figures, and the user's own classes."""

import re
from dataclasses import replace

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_core import StateCore
from markdown_it.token import Token

from reroll import limits
from reroll.document import nodes as n
from reroll.document.labels import THEOREMS, kind_of
from reroll.errors import Place, ReportError
from reroll.markup import attributes, captions, rules
from reroll.markup.reader import Reader
from reroll.source import conditions

_FENCE = re.compile(rf":{{3,}}[ \t]*(?P<name>{attributes.BRACES}|[\w-]+)?[ \t:]*")


def plugin(md: MarkdownIt) -> None:
    md.block.ruler.before("fence", "div", _fence, rules.INTERRUPTS)
    md.core.ruler.push("divs", _pair)
    rules.reads(md, "div_open", _read)


def _fence(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    text = rules.line_text(state, start)
    if not text.startswith(":::") or state.is_code_block(start):
        return False
    if silent:
        return True
    fence = _FENCE.fullmatch(text)
    if not fence:
        hint = "write `::: name` or `::: {.name}` on a line of its own"
        raise ReportError("this div cannot be read", rules.place_of_line(state, start), hint)
    if name := fence["name"]:
        token = rules.leaf(state, "div_open", start, start + 1)
        token.meta["braces"] = name if "{" in name else f".{name.lower()}"
    else:
        rules.leaf(state, "div_close", start, start + 1)
    return True


def _pair(state: StateCore) -> None:
    """Match each fence with its partner. One that closes from inside a list waits for its end."""
    tokens: list[Token] = []
    opened: list[Token] = []
    waiting: list[Token] = []
    for token in state.tokens:
        if token.type == "div_close":
            if len(waiting) == len(opened):
                raise ReportError("this ::: closes no div", rules.place(token), "remove it")
            token.nesting = -1
            waiting.append(token)
        else:
            tokens.append(token)
        if token.type == "div_open":
            token.nesting = 1
            opened.append(token)
            limits.check(len(opened), limits.NESTING, "levels of nesting", rules.place(token))
        elif opened and token.level < opened[-1].level:
            message = "this div opens inside a list or a quotation, and does not close inside it"
            raise ReportError(message, rules.place(opened[-1]), "indent both fences alike")
        while waiting and token.nesting < 0 and token.level == opened[-1].level:
            opened.pop()
            tokens.append(waiting.pop())
    if opened:
        hint = "end it with a line of :::"
        raise ReportError("this div is never closed", rules.place(opened[-1]), hint)
    state.tokens[:] = tokens


def _read(reader: Reader, token: Token) -> n.Node:
    place, given = rules.place(token), attributes.of(reader, token)
    given = replace(given, values={**given.values, **conditions.typed_in(token.meta["braces"])})
    children = reader.children(token)
    kind = kind_of(given.id)
    if kind == "fig" or "layout-ncol" in given.values:
        return _panel(place, children, given)
    if kind == "tbl":
        children, caption = _split_caption(children)
        children = captions.as_table(place, children, caption, given.id)
        return n.Div(place, children, given).with_id("")
    title: n.Nodes = ()
    if "title" in given.values:
        title = (n.Text(place, given.values["title"]),)
    is_callout = any(name.startswith("callout") for name in given.classes)
    if (kind in THEOREMS or is_callout) and children and isinstance(children[0], n.Heading):
        title = children[0].children
        children = children[1:]
    return n.Div(place, children, given, title=title)


def _panel(place: Place, children: n.Nodes, given: n.Attributes) -> n.Node:
    typed = given.values.get("layout-ncol", "1")
    columns = max(int(typed), 1) if re.fullmatch(r"\d{1,3}", typed) else 1
    is_labelled = kind_of(given.id) == "fig"
    caption: n.Nodes = ()
    starts_with_figure = children and isinstance(children[0], n.Float) and children[0].kind == "fig"
    if is_labelled or starts_with_figure:
        children, caption = _split_caption(children)
    if is_labelled or caption:
        return n.Float(place, children, given, kind="fig", caption=caption, columns=columns)
    return n.Columns(place, children, given, columns=columns)


def _split_caption(children: n.Nodes) -> tuple[n.Nodes, n.Nodes]:
    """In a div that is a figure or a table, the last paragraph is the caption."""
    if len(children) > 1 and isinstance(children[-1], n.Paragraph):
        return children[:-1], children[-1].children
    return children, ()
