"""Plain HTML in Markdown. As in Pandoc, Markdown between its tags is still Markdown."""

import re
from dataclasses import replace
from html.parser import HTMLParser

from markdown_it import MarkdownIt
from markdown_it.common.html_blocks import block_names
from markdown_it.rules_block import StateBlock
from markdown_it.token import Token

from reroll.document import nodes as n
from reroll.errors import Place
from reroll.markup import images, rules
from reroll.markup.reader import Reader
from reroll.markup.tags import Closing, Opening, match_tags

_INLINE = (
    "a abbr b big br cite code del em font i img ins kbd mark q s samp small span strike "
    "strong sub sup tt u var wbr pre"
).split()
_INERT = "script iframe link meta base object embed video audio title input".split()
_EMPTY = "area br col hr param source track wbr".split()  # they have no closing tag
_TAG_NAME = re.compile(r"</?([A-Za-z][\w-]*)")
_WHOLE = re.compile(r"<(table|style|script|pre|svg|ul|ol|dl|p(?= align))\b", re.IGNORECASE)
_BLOCK_TAGS = re.compile(rf"(?:</?(?:{'|'.join(block_names)})\b[^<>]*>\s*)+", re.IGNORECASE)


def plugin(md: MarkdownIt) -> None:
    md.block.ruler.at("html_block", _block, rules.INTERRUPTS)
    rules.reads(md, "html_block", _read_block)
    rules.reads(md, "html_inline", _read_inline)
    rules.arranges(md, match_tags)


def _block(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    text, last = rules.line_text(state, start), start
    if not text.startswith("<") or state.is_code_block(start):
        return False
    if whole := _WHOLE.match(text):
        name, depth = whole[1].lower(), 0
        for last in range(start, end):
            line = rules.line_text(state, last).lower()
            depth += line.count(f"<{name}") - line.count(f"</{name}")
            if depth <= 0:
                break
    elif not _BLOCK_TAGS.fullmatch(text):
        return False
    else:
        last = _last_nested_line(state, start, end)
    if not silent:
        content = state.getLines(start, last + 1, state.blkIndent, True)
        rules.leaf(state, "html_block", start, last + 1, content)
    return True


def _last_nested_line(state: StateBlock, start: int, end: int) -> int:
    """What is indented under a tag is its content, and not a block of code."""
    last = start
    while last + 1 < end and not state.isEmpty(last + 1) and state.is_code_block(last + 1):
        last += 1
    return last


def _read_block(reader: Reader, token: Token) -> n.Nodes:
    return read_html(reader, token.content, rules.place(token))


def _read_inline(reader: Reader, token: Token) -> n.Nodes:
    name = _TAG_NAME.match(token.content)
    if name and name[1].lower() in (*_INLINE, *block_names):
        return read_html(reader, token.content, rules.place(token))
    return reader.text(token.content, rules.place(token))  # as in “<your name>”


def read_html(reader: Reader, html: str, place: Place) -> n.Nodes:
    """Text and loose tags, without what a page of paper cannot run."""
    parser = _Parser(reader, place)
    parser.feed(html.strip("\n"))
    parser.close()
    return tuple(parser.nodes)


class _Parser(HTMLParser):
    def __init__(self, reader: Reader, place: Place) -> None:
        super().__init__()
        self.reader, self.place = reader, place
        self.nodes: list[n.Node] = []
        self.last_opened = ""

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.last_opened = tag
        typed = {key: value or "" for key, value in attrs if re.fullmatch(r"[\w:-]+", key)}
        values = {key: self.reader.plain(value) for key, value in typed.items()}
        attributes = n.Attributes(
            values.pop("id", ""), tuple(values.pop("class", "").split()), values
        )
        if tag in _INERT or values.get("rel") == "attachment":
            message = f"<{tag}> has no place in a report, and is left out"
            self.nodes.append(self.reader.warning(message, self.place))
        elif tag == "img":
            picture = images.picture(self.reader, typed.get("src", ""), self.place)
            description = n.Text(self.place, values.get("alt", ""))
            self.nodes.append(replace(picture, children=(description,), attributes=attributes))
        elif tag in _EMPTY:
            self.nodes.append(n.Element(self.place, (), attributes, tag=tag))
        else:
            self.nodes.append(Opening(self.place, n.Element(self.place, (), attributes, tag=tag)))

    def handle_endtag(self, tag: str) -> None:
        self.last_opened = ""
        self.nodes.append(Closing(self.place, tag))

    def handle_data(self, data: str) -> None:
        if self.last_opened == "style":
            self.nodes.append(n.Text(self.place, self.reader.plain(data)))
        elif self.last_opened != "script":
            self.nodes += self.reader.text(data, self.place)
