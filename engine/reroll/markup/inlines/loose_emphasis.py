"""Emphasis that CommonMark leaves as stars: `**Answer: **42` and `**Answer:**42`."""

from collections.abc import Iterator

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.rules_inline.state_inline import Delimiter


def plugin(md: MarkdownIt) -> None:
    md.inline.ruler2.after("balance_pairs", "loose_emphasis", _pair_all)


def _pair_all(state: StateInline) -> None:
    _pair(state, state.delimiters)
    for inside_link in state.tokens_meta:
        if inside_link:
            _pair(state, inside_link["delimiters"])


def _pair(state: StateInline, marks: list[Delimiter]) -> None:
    """Pair the runs of `*` or `_` that CommonMark left, without overlapping other emphasis."""
    closers = {mark.end for mark in marks}
    opening = range(0)
    outer_openings: list[range] = []
    for run in _runs(marks):
        if any(marks[index].end >= 0 or index in closers for index in run):
            for index in run:
                if index in closers:
                    opening = outer_openings.pop()
                elif marks[index].end >= 0:
                    outer_openings.append(opening)
                    opening = range(0)
        elif _closes(state, marks, opening, run):
            for opener, closer in zip(opening, reversed(run), strict=True):
                marks[opener].end = closer
            opening = range(0)
        elif _opens(state, marks, run):
            opening = run


def _runs(marks: list[Delimiter]) -> Iterator[range]:
    start = 0
    while start < len(marks):
        end = start + max(marks[start].length, 1)  # a pair of tildes has no length
        yield range(start, end)
        start = end


def _opens(state: StateInline, marks: list[Delimiter], run: range) -> bool:
    first, last = marks[run[0]], marks[run[-1]]
    if chr(first.marker) == "~" or len(run) > 3:
        return False
    if len(run) == 2 and first.token == 0:
        return True
    starts_a_word = not _character(state, first.token - 1, -1).isalnum()
    if chr(first.marker) == "_" or len(run) == 1:
        return first.open and starts_a_word
    following = _character(state, last.token + 1, 0)
    is_power = not starts_a_word and following.isalnum()
    return not following.isspace() and not is_power


def _closes(state: StateInline, marks: list[Delimiter], opening: range, run: range) -> bool:
    if len(opening) != len(run) or marks[opening[0]].marker != marks[run[0]].marker:
        return False
    return len(run) > 1 or not _character(state, marks[run[0]].token + 1, 0).isalnum()


def _character(state: StateInline, token: int, index: int) -> str:
    """The first or last character of a token. Past either end of the line is a space."""
    if not 0 <= token < len(state.tokens) or state.tokens[token].type.endswith("break"):
        return " "
    return (state.tokens[token].content or ".")[index]
