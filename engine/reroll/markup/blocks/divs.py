"""Fenced divs: answers, callouts, theorems, panels of figures, and the user's own classes."""

import re
from collections.abc import Iterator
from dataclasses import replace

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_core import StateCore
from markdown_it.token import Token

from reroll import limits
from reroll.document import nodes as n
from reroll.document.labels import THEOREMS, kind_of
from reroll.errors import Fault, ReportError
from reroll.markup import attributes, rules
from reroll.markup.blocks import panels
from reroll.markup.reader import Reader
from reroll.source.formats import conditions
from reroll.text.attributes import BRACES, parse_braces

_FENCE = re.compile(rf":{{3,}}[ \t]*(?:(?P<name>{BRACES}|[\w-]+)|\{{(?P<braced>[\w-]+)\}})?[ \t:]*")


def plugin(md: MarkdownIt) -> None:
    md.block.ruler.before("fence", "div", _fence, rules.INTERRUPTS)
    md.core.ruler.push("divs", _pair)
    rules.reads(md, "div_open", _read)
    rules.reads(md, "div_fault", _read_fault)


def _fence(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    text = rules.line_text(state, start)
    if not text.startswith(":::") or state.is_code_block(start):
        return False
    if silent:
        return True
    fence = _FENCE.fullmatch(text)
    if not fence:
        place = rules.place_of_line(state, start)
        hint = "write `::: name` or `::: {.name}` on a line of its own"
        fault = _tolerated(state, Fault("this div cannot be read", place, hint), text)
        rules.leaf(state, "div_fault", start, start + 1, text).meta["fault"] = fault
    elif name := fence["name"] or fence["braced"]:
        token = rules.leaf(state, "div_open", start, start + 1)
        token.meta["braces"] = name if "{" in name else f".{name.lower()}"
    else:
        rules.leaf(state, "div_close", start, start + 1)
    return True


def _tolerated(state: rules.State, fault: Fault, fence: str) -> Fault:
    """Return the fault as a warning, as Pandoc would. Raise it if hidden text could leak."""
    job = rules.reader_of(state).job
    may_show_an_answer = job.request.edition == "handout" and job.is_sheet
    may_leak = may_show_an_answer or re.search("hidden|content-", fence)
    if job.dialect.forgives_faults and not may_leak:
        return fault
    raise ReportError(fault.message, fault.place, fault.hint)


def _pair(state: StateCore) -> None:
    """Pair opening and closing fences. A closing fence inside a list takes effect after it."""
    tokens: list[Token] = []
    opened: list[Token] = []
    waiting: list[Token] = []

    def close_early(message: str, hint: str) -> None:
        opening = opened.pop()
        fault = Fault(message, rules.place(opening), hint)
        opening.meta["fault"] = _tolerated(state, fault, opening.meta["braces"])
        tokens.append(Token("div_close", "", -1, level=opening.level, meta=opening.meta))

    for token in state.tokens:
        while opened and token.type != "div_close" and token.level < opened[-1].level:
            message = "this div opens inside a list or a quotation, and does not close inside it"
            close_early(message, "indent both fences alike")
        if token.type == "div_close" and len(waiting) >= len(opened):
            fault = Fault("this ::: closes no div", rules.place(token), "remove it")
            token.type, token.content = "div_fault", ":::"
            token.meta["fault"] = _tolerated(state, fault, "")
        if token.type == "div_close":
            token.nesting = -1
            waiting.append(token)
        else:
            tokens.append(token)
        if token.type == "div_open":
            token.nesting = 1
            opened.append(token)
            limits.check(len(opened), limits.NESTING, "levels of nesting", rules.place(token))
        while waiting and opened and token.nesting < 0 and token.level == opened[-1].level:
            opened.pop()
            tokens.append(waiting.pop())
    while opened:
        close_early("this div is never closed", "end it with a line of :::")
    state.tokens[:] = tokens


def _read_fault(reader: Reader, token: Token) -> n.Nodes:
    place = rules.place(token)
    notice = n.Notice(place, token.meta["fault"])
    return notice, n.Paragraph(place, (n.Value(place, reader.plain(token.content)),))


def _read(reader: Reader, token: Token) -> n.Nodes:
    div = _div(reader, token)
    if fault := token.meta.get("fault"):
        return n.Notice(div.place, fault), div
    return (div,)


def _div(reader: Reader, token: Token) -> n.Node:
    place, given = rules.place(token), attributes.of(reader, token)
    braces = token.meta["braces"]
    given = replace(given, values={**given.values, **conditions.typed_in(braces)})
    children = reader.children(token)
    # A chunk's node is neither a part of a panel nor a title.
    parts = tuple(child for child in children if not isinstance(child, n.Chunk))
    if panels.is_panel(given):
        panel = panels.panel(place, parts, given)
        return replace(panel, children=(*panel.children, *_chunks_shown(reader, children)))
    if "panel-tabset" in given.classes:
        children = panels.as_tabs(children)
    titles = [value for key, value in parse_braces(braces).pairs if key in ("title", "name")]
    title: n.Nodes = (n.Unread(place, titles[0], "inline"),) if titles else ()
    is_callout = any(name.startswith("callout") for name in given.classes)
    takes_a_heading = is_callout or kind_of(given.id) in THEOREMS or "proof" in given.classes
    if takes_a_heading and not titles and parts and isinstance(parts[0], n.Heading):
        title = parts[0].children
        children = tuple(child for child in children if child is not parts[0])
    div = n.Div(place, children, given, title=title)
    return panels.with_columns(div) if "columns" in given.classes else div


def _chunks_shown(reader: Reader, children: n.Nodes) -> Iterator[n.Chunk]:
    """A panel's chunks, as far as its first hidden heading."""
    for child in children:
        if isinstance(child, n.Chunk):
            yield child
        elif isinstance(child, n.Heading) and conditions.is_hidden(
            reader.job, child.attributes.classes, child.attributes.values
        ):
            return
