"""Pandoc's `{#id .class key=value}`, on headings, divs, code, images and spans."""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from reroll.document import nodes as n
from reroll.markup import rules
from reroll.markup.reader import Reader
from reroll.source.formats import conditions, slips
from reroll.text.attributes import BRACES, parse_braces

_BRACES = re.compile(BRACES)


def plugin(md: MarkdownIt) -> None:
    md.inline.ruler.before("link", "span", _span)
    md.inline.ruler.push("attributes", _after_image_link_or_code)
    rules.reads(md, "span_open", _read_span)


def parse(reader: Reader, braces: str) -> n.Attributes:
    typed = parse_braces(braces)
    values = {key: reader.plain(value) for key, value in typed.pairs}
    return n.Attributes(reader.plain(typed.id), tuple(map(reader.plain, typed.classes)), values)


def of(reader: Reader, token: Token) -> n.Attributes:
    """Parse the `{…}` that a rule stored in the token's `meta["braces"]`."""
    return parse(reader, token.meta.get("braces", ""))


def wrap_if_hidden(reader: Reader, token: Token, node: n.Node) -> n.Node:
    """Wrap code or a link in a span if its attributes may hide it."""
    given = of(reader, token)
    may_hide = "answer" in given.classes or any(slips.in_attributes(given.classes, given.values))
    if may_hide or conditions.is_hidden(reader.job, given.classes, given.values):
        return n.Span(node.place, (node,), given)
    return node


def split_trailing(text: str) -> tuple[str, str]:
    """Split a heading or a caption into its text and the `{…}` at its end."""
    start = text.rfind("{")
    belongs_to_a_span = text[start - 1 : start] in ("]", ")", "`") and "#" not in text[start:]
    if start >= 0 and not belongs_to_a_span and _BRACES.fullmatch(text.rstrip(), start):
        return text[:start].rstrip(), text[start:]
    return text, ""


def _after_image_link_or_code(state: StateInline, silent: bool) -> bool:
    if state.pending or not state.tokens:
        return False
    last = state.tokens[-1]
    if last.type not in ("image", "link_close", "code_inline"):
        return False
    braces = _BRACES.match(state.src, state.pos, state.posMax)
    if not braces:
        return False
    if not silent:
        last.meta["braces"] = braces[0]
    state.pos = braces.end()
    return True


def _span(state: StateInline, silent: bool) -> bool:
    if silent or state.src[state.pos] != "[" or "]{" not in state.src:
        return False
    end = state.md.helpers.parseLinkLabel(state, state.pos)
    braces = _BRACES.match(state.src, end + 1, state.posMax) if end >= 0 else None
    if not braces:
        return False
    state.push("span_open", "span", 1).meta["braces"] = braces[0]
    limit = state.posMax
    state.pos += 1
    state.posMax = end
    state.md.inline.tokenize(state)
    state.push("span_close", "span", -1)
    state.pos = braces.end()
    state.posMax = limit
    return True


def _read_span(reader: Reader, token: Token) -> n.Node:
    return n.Span(rules.place(token), reader.children(token), of(reader, token))
