"""Plain HTML in Markdown. As in Pandoc, Markdown between its tags is still Markdown."""

import re
from dataclasses import replace
from html import escape
from html.parser import HTMLParser

from markdown_it import MarkdownIt
from markdown_it.common.html_blocks import block_names
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from reroll import limits
from reroll.document import nodes as n
from reroll.errors import Place
from reroll.markup import rules
from reroll.markup.html import real_tags
from reroll.markup.html.tags import Closing, Opening, match_tags
from reroll.markup.inlines import images
from reroll.markup.reader import Reader
from reroll.text.passage import Passage

_UNPRINTABLE = "script iframe link meta base object embed video audio title input".split()
_VOID = "area br col hr param source track wbr".split()  # they have no closing tag
_VERBATIM = ("code", "pre", "svg", "textarea")
_MARKDOWN = re.compile(r"[*_`\[\\]")
_BLOCK = re.compile(r"(?:[ \t]*\n){2,} {,3}\S")  # as kable() puts a table in a cell
_WHOLE = re.compile(r"<(table|style|script|pre|svg|ul|ol|dl|p(?= align))\b", re.IGNORECASE)
_BLOCK_TAGS = re.compile(rf"(?:</?(?:{'|'.join(block_names)})\b[^<>]*>\s*)+", re.IGNORECASE)


def plugin(md: MarkdownIt) -> None:
    md.block.ruler.at("html_block", _block, rules.INTERRUPTS)
    md.inline.ruler.at("html_inline", _inline)
    rules.reads(md, "html_block", _read_block)
    rules.reads(md, "html_inline", _read_inline)
    rules.arranges(md, match_tags)


def _block(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    text, last = rules.line_text(state, start), start
    if not text.startswith("<") or state.is_code_block(start):
        return False
    tag = real_tags.TAG.match(text)
    if tag and not real_tags.is_real(tag):
        return False
    whole = _WHOLE.match(text)
    if not whole and not _BLOCK_TAGS.fullmatch(text):
        return False
    if silent:
        return True
    missing_end = ""
    if not whole:
        last = _last_nested_line(state, start, end)
    elif (closing := _closing_line(state, whole[1], start, end)) is not None:
        last = closing
    else:  # An unclosed element ends at the next blank line.
        while last + 1 < end and not state.isEmpty(last + 1):
            last += 1
        missing_end = f"</{whole[1]}>"
    content = state.getLines(start, last + 1, state.blkIndent, True)
    rules.leaf(state, "html_block", start, last + 1, content + missing_end)
    return True


def _closing_line(state: StateBlock, name: str, start: int, end: int) -> int | None:
    edge = re.compile(rf"<(/?){name}\b", re.IGNORECASE)
    depth = 0
    for line in range(start, end):
        for slash in edge.findall(rules.line_text(state, line)):
            depth += -1 if slash else 1
        if depth <= 0:
            return line
        if depth > limits.NESTING:
            break
    return None


def _last_nested_line(state: StateBlock, start: int, end: int) -> int:
    """What is indented under a tag is its content, and not a block of code."""
    last = start
    while last + 1 < end and not state.isEmpty(last + 1) and state.is_code_block(last + 1):
        last += 1
    return last


def _inline(state: StateInline, silent: bool) -> bool:
    if state.src[state.pos] != "<":
        return False
    tag = real_tags.TAG.match(state.src, state.pos, state.posMax)
    if not tag or not real_tags.is_real(tag):
        return False
    if not silent:
        state.push("html_inline", "", 0).content = tag[0]
    state.pos = tag.end()
    return True


def _read_block(reader: Reader, token: Token) -> n.Nodes:
    has_markdown = reader.job.dialect.has_loose_markup
    return read_html(reader, token.content, rules.place(token), has_markdown=has_markdown)


def _read_inline(reader: Reader, token: Token) -> n.Nodes:
    return read_html(reader, token.content, rules.place(token))


def read_html(reader: Reader, html: str, place: Place, has_markdown: bool = False) -> n.Nodes:
    """Return text and unmatched tags. Scripts, video and the like are left out."""
    parser = _Parser(reader, place, has_markdown)
    parser.feed(real_tags.escape_others(html.strip("\n")))
    parser.close()
    return tuple(parser.nodes)


class _Parser(HTMLParser):
    def __init__(self, reader: Reader, place: Place, has_markdown: bool) -> None:
        super().__init__()
        self.reader, self.place = reader, place
        self.has_markdown = has_markdown
        self.verbatim_depth = 0
        self.nodes: list[n.Node] = []
        self.last_opened = ""

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.last_opened = tag
        if tag in _VERBATIM:
            self.verbatim_depth += 1
        typed = {key: value or "" for key, value in attrs if re.fullmatch(r"[\w:-]+", key)}
        values = {key: self.reader.plain(value) for key, value in typed.items()}
        attributes = n.Attributes(
            values.pop("id", ""), tuple(values.pop("class", "").split()), values
        )
        if tag in _UNPRINTABLE or values.get("rel") == "attachment":
            message = f"<{tag}> has no place in a report, and is left out"
            self.nodes.append(self.reader.warning(message, self.place))
        elif tag == "img":
            picture = images.picture(self.reader, typed.get("src", ""), self.place)
            description = n.Text(self.place, values.get("alt", ""))
            self.nodes.append(replace(picture, children=(description,), attributes=attributes))
        elif tag in _VOID:
            self.nodes.append(n.Element(self.place, (), attributes, tag=tag))
        else:
            self.nodes.append(Opening(self.place, n.Element(self.place, (), attributes, tag=tag)))

    def handle_endtag(self, tag: str) -> None:
        self.last_opened = ""
        if tag in _VERBATIM:
            self.verbatim_depth -= 1
        if tag == "br":  # browsers take </br> for <br>
            self.handle_starttag(tag, [])
        self.nodes.append(Closing(self.place, tag))

    def handle_startendtag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.handle_starttag(tag, attrs)
        if tag not in _VOID:
            self.handle_endtag(tag)

    def handle_data(self, data: str) -> None:
        if self.last_opened == "style":
            self.nodes.append(n.Text(self.place, self.reader.plain(data)))
        elif self.last_opened == "script":
            return
        elif not self.has_markdown or self.verbatim_depth > 0:
            self.nodes += self.reader.text(data, self.place)
        elif self.last_opened in ("td", "th") and _BLOCK.match(data):
            self._read_markdown(data, is_inline=False)
        elif _MARKDOWN.search(data):
            self._read_markdown(data, is_inline=True)
        else:
            self.nodes += self.reader.text(data, self.place)

    def _read_markdown(self, data: str, is_inline: bool) -> None:
        passage = Passage.at(self.place, data if "`" in data else escape(data, quote=False))
        self.nodes += self.reader.read_all(self.reader.parse(passage, is_inline))
