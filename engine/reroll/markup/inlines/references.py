"""`@fig-x`, bookdown's `\\@ref(fig:x)`, and links."""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from reroll.document import nodes as n
from reroll.document.labels import NOUNS
from reroll.errors import Place
from reroll.markup import attributes, rules
from reroll.markup.reader import Reader
from reroll.text.passage import END, NUMBER, TEXT

_WORD = rf"[\w{TEXT}{NUMBER}{END}]+"  # it may hold a value
NAME = rf"(?i:{'|'.join(NOUNS)}|tab)[-:]{_WORD}(?:[-.]{_WORD})*"
_REFERENCE = re.compile(
    rf"\\@ref\((?P<bookdown>[^()\s]+)\)|(?<![\w/])@(?P<bare>{NAME})"
    rf"|\[(?P<prefix>-|[^\[\]@;]* )?@(?P<bracketed>{NAME})\](?![(\[])"
)
_GROUP = re.compile(rf"\[(?:[^\[\]@;,]*@{NAME}\s*[;,])+[^\[\]@;,]*@{NAME}\](?![(\[{{])")


def plugin(md: MarkdownIt) -> None:
    # An address may hold a slot, so it is checked and encoded when it is written.
    md.normalizeLink = md.normalizeLinkText = str  # type: ignore[method-assign,assignment]
    md.validateLink = bool  # type: ignore[method-assign,assignment]
    md.inline.ruler.before("escape", "reference", _reference)
    rules.reads(md, "reference", _read_reference)
    rules.reads(md, "reference_group", _read_group)
    rules.reads(md, "link_open", _read_link)


def _reference(state: StateInline, silent: bool) -> bool:
    first = state.src[state.pos]
    if first not in "\\@[" or (silent and first == "["):
        return False
    if group := _GROUP.match(state.src, state.pos, state.posMax):
        state.push("reference_group", "", 0).content = group[0][1:-1]
        state.pos = group.end()
        return True
    match = _REFERENCE.match(state.src, state.pos, state.posMax)
    if not match:
        return False
    if not silent:
        state.push("reference", "", 0).meta.update(match.groupdict())
    state.pos = match.end()
    return True


def _read_reference(reader: Reader, token: Token) -> n.Node:
    place, typed = rules.place(token), token.meta
    if label := typed["bookdown"]:
        is_equation = label.startswith("eq:")
        return n.Reference(place, reader.plain(label), prefix="", has_brackets=is_equation)
    return _to_label(reader, place, typed["bare"] or typed["bracketed"], typed["prefix"])


def _read_group(reader: Reader, token: Token) -> n.Nodes:
    """`[@fig-a; @fig-b]` reads "Figure 1, Figure 2"."""
    place = rules.place(token)
    nodes: list[n.Node] = []
    for member in re.split("[;,]", token.content):
        prefix, _, label = member.strip().partition("@")
        nodes += [n.Text(place, ", "), _to_label(reader, place, label, prefix)]
    return tuple(nodes[1:])


def _to_label(reader: Reader, place: Place, label: str, prefix: str | None) -> n.Node:
    label = reader.plain(label)
    word = reader.plain(prefix.strip("- ")) if prefix else None
    return n.Reference(place, label[0].lower() + label[1:], prefix=word)


def _read_link(reader: Reader, token: Token) -> n.Node:
    address = reader.plain(str(token.attrs["href"]))
    link = n.Link(rules.place(token), reader.children(token), address=address)
    return attributes.wrap_if_hidden(reader, token, link)
