"""Lists and quotations in Pandoc's own formats.

CommonMark ends an item at the first block that is indented too little. Pandoc first gathers the
item's lines, takes the indent off those that have it, and then reads them as a document.
"""

import re

from markdown_it import MarkdownIt, rules_block
from markdown_it.rules_block import StateBlock

from reroll.markup import rules
from reroll.markup.blocks import examples, lists
from reroll.markup.blocks.blank_lines import may_start_list
from reroll.markup.blocks.margins import Margin, read_lines

_PLAIN_MARKER = re.compile(
    r"(?P<open>)(?P<label>)(?:[-+*]|(?P<numeral>\d{1,9})(?P<close>[.)]))(?P<gap>[ \t]+|$)"
)
_FENCE = re.compile(r"`{3,}(?=[^`]*$)|~{3,}")
_HASHES = re.compile(r"#{1,6}\s")
_UNDERLINE = re.compile(r"(?:=+|-{2,})\s*")


def plugin(md: MarkdownIt) -> None:
    md.disable("lettered_list")
    md.block.ruler.at("list", _list, {"alt": ["paragraph", "reference", "blockquote"]})
    md.block.ruler.at("blockquote", _quotation, {"alt": ["blockquote"]})


def _marker(state: StateBlock, line: int) -> re.Match[str] | None:
    if state.is_code_block(line) or rules_block.hr(state, line, line + 1, True):
        return None
    return _any_marker(state, line)


def _any_marker(state: StateBlock, line: int) -> re.Match[str] | None:
    return _PLAIN_MARKER.match(rules.line_text(state, line)) or lists.lettered_marker(state, line)


def _continues(first: re.Match[str], marker: re.Match[str]) -> bool:
    """Bullets of any shape make one list."""
    if first["numeral"] and marker["numeral"]:
        return lists.continues(first, marker)
    return not first["numeral"] and not marker["numeral"]


def _list(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    if not may_start_list(state, silent) or not (first := _marker(state, start)):
        return False
    if silent:
        return True
    if first["numeral"]:
        opening = lists.open_ordered(state, first)
    else:
        opening = state.push("bullet_list_open", "ul", 1)
    opening.map = [start, end]
    first_token, line, is_tight = len(state.tokens), start, True
    marker: re.Match[str] | None = first
    while marker and _continues(first, marker):
        is_tight = is_tight and (line == start or not state.isEmpty(line - 1))
        last = _item(state, line, end, marker)
        is_tight = is_tight and state.tight
        line = min(state.skipEmptyLines(last), end)
        is_inside = line < end and state.sCount[line] >= state.blkIndent
        marker = _marker(state, line) if is_inside else None
    for token in state.tokens[first_token:]:
        if token.type.startswith("paragraph_") and token.level == state.level + 1:
            token.hidden = is_tight
    state.push(opening.type.replace("_open", "_close"), opening.tag, -1)
    state.line = line
    return True


def _item(state: StateBlock, start: int, end: int, marker: re.Match[str]) -> int:
    """Read one item, and return the number of the line after its last."""
    opening = state.push("list_item_open", "li", 1)
    if marker["numeral"] == "@":
        opening.meta["example"] = marker["label"] or ""
    if marker["label"]:
        examples.labels_so_far(state.env).add(marker["label"])
    gap = Margin.of(state, start).after_mark(state.src, marker.start("gap"))
    # After five spaces or more, the item starts with code.
    text = gap.less(state.src, gap.columns if gap.columns <= 4 else 1)
    indent = text.columns_before - state.bsCount[start]
    if marker["numeral"] == "@":  # Its label may be long, so four spaces are enough.
        indent = min(indent, state.blkIndent + 4)
    margins = [text]
    after_code = _end_of_fence(state, start, end, marker.string[marker.end() :])
    for line in range(start + 1, _end_of_item(state, start, end, marker, indent)):
        is_indented = state.sCount[line] >= indent or state.isEmpty(line)
        margin = Margin.of(state, line).less(state.src, indent if is_indented else state.blkIndent)
        if line >= after_code:
            after_code = _end_of_fence(state, line, end, rules.line_text(state, line))
            if not is_indented and _is_heading(state, line, end):
                margin = margin.only_in_a_paragraph()
        margins.append(margin)
    last = read_lines(state, start, margins, in_list=True)
    opening.map = [start, last]
    state.push("list_item_close", "li", -1)
    return last


def _end_of_item(
    state: StateBlock, start: int, end: int, marker: re.Match[str], indent: int
) -> int:
    """A line with too little indent belongs to the item only if no blank line is above it."""
    last = _end_of_fence(state, start, end, marker.string[marker.end() :])
    is_first_paragraph = last == start + 1
    while (line := state.skipEmptyLines(last)) < end:
        text = rules.line_text(state, line)
        is_fence = bool(_FENCE.match(text))
        if state.sCount[line] < indent:
            if line > last or _marker(state, line):
                break
            if is_first_paragraph if is_fence else _starts_block(state, line, end):
                break
        elif line > last or is_fence or _any_marker(state, line):
            is_first_paragraph = False
        last = _end_of_fence(state, line, end, text)
    return last


def _end_of_fence(state: StateBlock, start: int, end: int, text: str) -> int:
    """Fenced code stays whole, however its lines are indented. Anything else takes one line."""
    if fence := _FENCE.match(text):
        for line in range(start + 1, end):
            closer = rules.line_text(state, line).rstrip()
            if closer.startswith(fence[0]) and not closer.strip(fence[0][0]):
                return line + 1
    return start + 1


def _is_heading(state: StateBlock, line: int, end: int) -> bool:
    """Pandoc may take a heading into the block above. A hidden one would then hide too little."""
    is_underlined = line + 1 < end and _UNDERLINE.fullmatch(rules.line_text(state, line + 1))
    return bool(is_underlined or _HASHES.match(rules.line_text(state, line)))


def _starts_block(state: StateBlock, line: int, end: int) -> bool:
    """Divs, chunks and the like are never taken for the rest of a paragraph."""
    return any(rule(state, line, end, True) for rule in state.md.block.ruler.getRules("list"))


def _quotation(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """It lasts to the next blank line, whether or not its other lines have a `>`."""
    if not _is_quoted(state, start):
        return False
    if silent:
        return True
    margins = []
    for line in range(start, end):
        margin = Margin.of(state, line)
        if _is_quoted(state, line):
            margins.append(margin.after_mark(state.src, 1).less(state.src, 1))
        elif state.isEmpty(line) or _ends_quotation(state, line, end):
            break
        elif _is_heading(state, line, end):
            margins.append(margin.only_in_a_paragraph())
        else:
            margins.append(margin.less(state.src, margin.columns))
    opening = state.push("blockquote_open", "blockquote", 1)
    state.line = read_lines(state, start, margins, in_list=state.listIndent >= 0)
    opening.map = [start, state.line]
    state.push("blockquote_close", "blockquote", -1)
    return True


def _is_quoted(state: StateBlock, line: int) -> bool:
    return rules.line_text(state, line).startswith(">") and not state.is_code_block(line)


def _ends_quotation(state: StateBlock, line: int, end: int) -> bool:
    starts_item = state.listIndent >= 0 and _marker(state, line)
    return bool(starts_item) or _starts_block(state, line, end)
