"""Lists, with Pandoc's lettered and roman ones: `a.`, `(b)`, `iv)`, `(1)` and `#.`."""

import re
from itertools import takewhile

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.token import Token

from reroll.document import nodes as n
from reroll.markup import rules
from reroll.markup.blocks import examples
from reroll.markup.blocks.blank_lines import may_start_list
from reroll.markup.latex.vocabulary import marker_class
from reroll.markup.reader import Reader

_MARKER = re.compile(
    r"(?P<open>\()?(?P<numeral>[a-zA-Z#@]|[ivx]{2,6}|[IVX]{2,6}|(?(open)\d{1,6}|(?!)))"
    rf"(?P<label>(?<=\(@){examples.LABEL})?"
    r"(?P<close>(?(open)\)|[.)]))(?P<gap>[ \t]+|$)"
)


def plugin(md: MarkdownIt) -> None:
    md.block.ruler.before("list", "lettered_list", _lettered_list, {"alt": ["paragraph"]})
    rules.reads(md, "bullet_list_open", _read_bullets)
    rules.reads(md, "ordered_list_open", _read_ordered)
    rules.reads(md, "list_item_open", _read_item)


def _read_bullets(reader: Reader, token: Token) -> n.Node:
    return n.ItemList(rules.place(token), reader.children(token))


def _read_ordered(reader: Reader, token: Token) -> n.Node:
    attributes = n.Attributes()
    if "class" in token.attrs:
        attributes = n.styled_as(str(token.attrs["class"]))
    elif token.markup == ")":
        attributes = n.styled_as(marker_class("1", "", ")"))
    start = int(token.attrs.get("start", 1))
    items = reader.children(token)
    return n.ItemList(rules.place(token), items, attributes, is_ordered=True, start=start)


def _read_item(reader: Reader, token: Token) -> n.Node:
    return n.Item(rules.place(token), reader.children(token), example=token.meta.get("example"))


def lettered_marker(state: StateBlock, line: int) -> re.Match[str] | None:
    text = rules.line_text(state, line)
    marker = None if state.is_code_block(line) else _MARKER.match(text)
    if not marker or re.match(r"p\. \d", text):
        return None
    if marker["label"] and not examples.is_new_label(state, marker["label"]):
        return None  # a sentence that starts with a reference
    # “B. Russell” starts a sentence; a list in capitals takes two spaces.
    is_initial = re.fullmatch(r"[A-Z]\. ?", marker[0])
    return None if is_initial else marker


def _roman(numeral: str) -> int:
    values = [{"i": 1, "v": 5, "x": 10}[letter] for letter in numeral.lower()]
    total = 0
    for value, following in zip(values, [*values[1:], 0], strict=True):
        total += -value if value < following else value
    return total


def _kind_and_start(numeral: str) -> tuple[str, int]:
    if not numeral.isalpha():
        return "1", int(numeral) if numeral.isdigit() else 1
    if len(numeral) > 1 or numeral in "iI":
        return "i" if numeral.islower() else "I", _roman(numeral)
    return "a" if numeral.islower() else "A", ord(numeral.lower()) - ord("a") + 1


def continues(first: re.Match[str], marker: re.Match[str]) -> bool:
    kind, numeral = _kind_and_start(first["numeral"])[0], marker["numeral"]
    allowed = {"1": r"[\d#@]+", "a": "[a-z#]", "A": "[A-Z#]", "i": "[ivx#]+", "I": "[IVX#]+"}[kind]
    has_same_brackets = first["close"] == marker["close"] and (
        bool(first["open"]) == bool(marker["open"])
    )
    return has_same_brackets and bool(re.fullmatch(allowed, numeral))


def open_ordered(state: StateBlock, first: re.Match[str]) -> Token:
    kind, number = _kind_and_start(first["numeral"])
    opening = state.push("ordered_list_open", "ol", 1)
    if not re.match(r"\d+\.", first[0]):
        opening.attrSet("class", marker_class(kind, first["open"], first["close"]))
    if number != 1:
        opening.attrSet("start", number)
    return opening


def _lettered_list(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    if not may_start_list(state, silent) or not (first := lettered_marker(state, start)):
        return False
    if silent:
        return True
    open_ordered(state, first).map = [start, end]
    line, marker = start, lettered_marker(state, start)
    while marker and continues(first, marker):
        if marker["label"]:
            examples.labels_so_far(state.env).add(marker["label"])
        line = _item(state, line, end, marker)
        is_inside = line < end and state.sCount[line] >= state.blkIndent
        marker = lettered_marker(state, line) if is_inside else None
    state.push("ordered_list_close", "ol", -1)
    state.line = line
    return True


def _item(state: StateBlock, line: int, end: int, marker: re.Match[str]) -> int:
    """Parse one item with the blocks indented under it, and return the next line's number."""
    own = state.bMarks[line], state.tShift[line], state.sCount[line]
    outer = state.blkIndent, state.listIndent
    opening = state.push("list_item_open", "li", 1)
    opening.map = [line, end]
    if marker["numeral"] == "@":
        opening.meta["example"] = marker["label"] or ""
    state.listIndent, state.blkIndent = state.blkIndent, _indent(state, line, end, marker)
    state.bMarks[line] += state.tShift[line] + marker.end()
    state.tShift[line], state.sCount[line] = 0, state.blkIndent
    state.md.block.tokenize(state, line, end)
    state.bMarks[line], state.tShift[line], state.sCount[line] = own
    state.blkIndent, state.listIndent = outer
    state.push("list_item_close", "li", -1)
    return state.skipEmptyLines(max(state.line, line + 1))


def _indent(state: StateBlock, line: int, end: int, marker: re.Match[str]) -> int:
    """People indent the rest of an item under its text, or by as little as two spaces."""
    least = state.sCount[line] + 2
    below = (state.sCount[row] for row in range(line + 1, end) if not state.isEmpty(row))
    under_text = max(state.sCount[line] + marker.end(), least)
    return min([under_text, *takewhile(lambda indent: indent >= least, below)])
