"""Plain HTML in Markdown. As in Pandoc, Markdown between its tags is still Markdown."""

import re
from html import escape, unescape
from itertools import product

from markdown_it import MarkdownIt
from markdown_it.common.html_blocks import block_names
from markdown_it.rules_block import StateBlock
from markdown_it.token import Token

from reroll.errors import Fault, Place
from reroll.markup import images, lifted, rules, table_layout
from reroll.markup.attributes import Attributes
from reroll.markup.manuscript import Manuscript
from reroll.markup.rules import Inline
from reroll.markup.table_layout import Cell
from reroll.text.passage import LIFTED_SLOT

_INLINE = (
    "a abbr b big br cite code del em font i img ins kbd mark q s samp small span strike "
    "strong sub sup tt u var wbr pre"
).split()
_INERT = "script iframe link meta base object embed video audio title input".split()
_TAG = re.compile(r"""<(/?)([A-Za-z][\w-]*)((?>(?:"[^"]*"|'[^']*'|[^'"<>])*))>""")
_ATTRIBUTE = re.compile(r"""([\w-]+)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s"'>]+))""")
_WHOLE = re.compile(r"<(table|style|script|pre|svg|ul|ol|dl|p(?= align))\b", re.IGNORECASE)
_TABLE = re.compile(r"(?is)<table\b(?>(?:[^<]++|(?!</?table\b)<)*)</table>")
_CELL = re.compile(r"(?is)<t[dh]\b([^>]*)>((?>(?:(?!</?t(?:[dhr]|able|body|head|foot)\b).)*))")
_BLOCK_TAGS = re.compile(rf"(?:</?(?:{'|'.join(block_names)})\b[^<>]*>\s*)+", re.IGNORECASE)


def plugin(md: MarkdownIt) -> None:
    md.block.ruler.at("html_block", _block, rules.INTERRUPTS)
    rules.renders(md, "html_block", _render)
    rules.renders(md, "html_inline", _render)


def _block(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    text, last = rules.line_text(state, start), start
    if not text.startswith("<") or state.is_code_block(start):
        return False
    if whole := _WHOLE.match(text):
        depth = 0
        for last in range(start, end):
            line, name = rules.line_text(state, last).lower(), whole[1].lower()
            if (depth := depth + line.count(f"<{name}") - line.count(f"</{name}")) <= 0:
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


def _render(manuscript: Manuscript, token: Token, _: Inline) -> str:
    tag = _TAG.fullmatch(token.content)
    if token.type == "html_inline" and not (tag and tag[2].lower() in (*_INLINE, *block_names)):
        return lifted.put_back(manuscript, escape(token.content))  # as in “<your name>”
    return clean(manuscript, token.content, rules.place(token))


def clean(manuscript: Manuscript, html: str, place: Place) -> str:
    """HTML with its images found, and without what a page of paper cannot run."""

    def rewrite(tag: re.Match[str]) -> str:
        name = tag[2].lower()
        values = {
            key.lower(): unescape("".join(forms)) for key, *forms in _ATTRIBUTE.findall(tag[3])
        }
        if name in _INERT or values.get("rel") == "attachment":
            manuscript.warnings.append(
                Fault(f"<{name}> has no place in a report, and is left out", place)
            )
            return ""
        if name == "img" and not tag[1]:
            sizes = Attributes(values=values)
            return images.image(
                manuscript, values.get("src", ""), values.get("alt", ""), sizes, place
            )
        manuscript.anchors.update(
            manuscript.plain(values[key]) for key in ("id", "name") if key in values
        )
        return LIFTED_SLOT.sub(lambda slot: manuscript.attribute(slot[0]), tag[0])

    html = re.sub(r"(?is)(<script\b[^>]*>).*?</script>", r"\1", html)
    html = lifted.put_back(manuscript, _TAG.sub(rewrite, html))
    return _TABLE.sub(lambda table: _fitted(manuscript, table[0], place), html)


def _fitted(manuscript: Manuscript, html: str, place: Place) -> str:
    """A table as it was written, unless it has to give up its styles to stay on the page."""
    rows = _rows(html)
    if not table_layout.is_too_wide(manuscript, rows):
        return html
    captions = re.findall(r"(?is)<caption\b[^>]*>(.*?)</caption>", html)
    above = "".join(f'<p class="caption">{caption}</p>' for caption in captions)
    return above + table_layout.table(manuscript, rows, [], "", "", place)


def _rows(html: str) -> list[list[Cell]]:
    rows: list[list[Cell]] = []
    covered: set[tuple[int, int]] = set()  # by a cell of a row above
    for number, row in enumerate(re.split(r"(?i)<tr\b", html)[1:]):
        rows.append(cells := [])
        column = 0
        for attributes, content in _CELL.findall(row):
            while (number, column) in covered:
                cells.append(Cell(""))
                column += 1
            across, down = (_span(attributes, side) for side in ("col", "row"))
            covered.update(
                product(range(number + 1, number + down), range(column, column + across))
            )
            cells.append(Cell(content.strip(), across))
            column += across
    return rows


def _span(attributes: str, side: str) -> int:
    span = re.search(rf"(?i){side}span\W*([1-9]\d{{,2}})", attributes)
    return int(span[1]) if span else 1
