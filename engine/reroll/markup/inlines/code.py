"""Code in a line or in a block, and Pandoc's raw `{=html}` and `{=latex}`."""

import re
from dataclasses import replace

from markdown_it import MarkdownIt
from markdown_it.token import Token

from reroll.document import nodes as n
from reroll.markup import attributes, rules
from reroll.markup.html import raw
from reroll.markup.reader import Reader
from reroll.text.passage import LIFTED_SLOT, Passage


def plugin(md: MarkdownIt) -> None:
    rules.reads(md, "fence", _block)
    rules.reads(md, "code_block", _block)
    rules.reads(md, "code_inline", _inline)
    rules.reads(md, "code", _lifted)


def _inline(reader: Reader, token: Token) -> n.Node | n.Nodes:
    if raw_format := attributes.of(reader, token).values.get("format"):
        return _raw(reader, token, raw_format)
    code = n.Code(rules.place(token), reader.plain(token.content))
    return attributes.wrap_if_hidden(reader, token, code)


def _lifted(reader: Reader, token: Token) -> n.Node:
    """Code with a bar in it, which would have ended the cell of a table."""
    return n.Code(rules.place(token), reader.plain(token.content.strip("`").strip()))


def _raw(reader: Reader, token: Token, raw_format: str) -> n.Node | n.Nodes:
    place = rules.place(token)
    if raw_format == "html":
        return raw.read_html(reader, token.content, place)
    if raw_format in ("latex", "tex"):
        return reader.text(reader.lift("latex", Passage.at(place, token.content.strip())), place)
    return reader.warning(f"raw {raw_format} is for another output, and is left out", place)


def _put_back(reader: Reader, line: str) -> str:
    """Math that was lifted out of indented code still has the block's indent on its later lines."""
    if not (slot := LIFTED_SLOT.search(line)):
        return line
    margin = _indent(rules.place(reader.lifted[int(slot[1])]).text) - _indent(line)
    first, *later = reader.as_typed(line).split("\n")
    indent = re.compile(rf"^ {{,{max(margin, 0)}}}")
    return "\n".join([first, *(indent.sub("", typed.expandtabs(4)) for typed in later)])


def _indent(line: str) -> int:
    line = line.expandtabs(4)
    return len(line) - len(line.lstrip())


def _block(reader: Reader, token: Token) -> n.Node | n.Nodes:
    place, info = rules.place(token), token.info.strip()
    given = attributes.parse(reader, info if info.startswith("{") else f".{info}")
    if raw_format := given.values.get("format"):
        return _raw(reader, token, raw_format)
    text = reader.plain("\n".join(_put_back(reader, line) for line in token.content.split("\n")))
    block = n.CodeBlock(place, (), replace(given, id=""), text=text)
    caption = given.values.get("lst-cap", "")
    if not caption and not given.id.startswith("lst-"):
        return block
    label = n.Attributes(given.id)
    return n.Float(place, (block,), label, kind="lst", caption=(n.Text(place, caption),))
