"""Headings, and the attributes at their ends."""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.token import Token

from reroll.document import nodes as n
from reroll.markup import attributes, rules
from reroll.markup.reader import Reader

# Closing hashes with no space before them, as in `## Title##`. C# and F# keep their hash.
_CLOSING_HASHES = re.compile(r"(?<![\\#])(?!(?<=\b[A-G])#$)#++$")


def plugin(md: MarkdownIt) -> None:
    md.core.ruler.before("inline", "heading_attributes", _take_attributes)
    rules.reads(md, "heading_open", _read)


def _take_attributes(state: StateCore) -> None:
    for opening, text in zip(state.tokens, state.tokens[1:], strict=False):
        if opening.type == "heading_open":
            text.content, opening.meta["braces"] = attributes.split_trailing(text.content)
            dialect = rules.reader_of(state).job.dialect
            if opening.markup.startswith("#") and dialect.has_loose_markup:
                text.content = _CLOSING_HASHES.sub("", text.content).rstrip()


def _read(reader: Reader, token: Token) -> n.Node:
    level = int(token.tag.removeprefix("h"))
    given = attributes.of(reader, token)
    return n.Heading(rules.place(token), reader.children(token), given, level=level)
