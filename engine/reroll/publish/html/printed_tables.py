"""A table that a program printed as text. If it is too wide, it is cut between its columns."""

import re
from itertools import groupby, pairwise

_FEWEST_ROWS, _FEWEST_COLUMNS = 3, 4  # fewer may line up by chance
_BETWEEN = " |\u2502\u2503\u2551"
_RULE = re.compile(r"[-=_+|: \u2500-\u257f]+")


def in_parts(text: str, most: int) -> str:
    """No table in the result is over `most` letters wide. Each part repeats the first column."""
    lines: list[str] = []
    for is_wide, run in groupby(text.split("\n"), key=lambda line: len(line) > most // 2):
        rows = list(run)
        lines += _cut(rows, most) if is_wide and max(map(len, rows)) > most else rows
    return "\n".join(lines)


def _cut(rows: list[str], most: int) -> list[str]:
    edges = _edges(rows)
    if len(rows) < _FEWEST_ROWS or len(edges) < _FEWEST_COLUMNS:
        return rows
    first = edges[0]
    if any(first + end - start > most for start, end in pairwise(edges)):
        return rows
    cuts = [first]
    for start, end in pairwise(edges):
        if first + end - cuts[-1] > most:
            cuts.append(start)
    lines = []
    for start, end in pairwise([*cuts, edges[-1]]):
        lines += ["", *((row[:first] + row[start:end]).rstrip() for row in rows)]
    return lines[1:]


def _edges(rows: list[str]) -> list[int]:
    """Where each column ends: after its bar, or else after its longest entry."""
    width = max(map(len, rows))
    filled = [row for row in rows if not _RULE.fullmatch(row)]
    used = {at for row in filled for at, letter in enumerate(row) if letter not in _BETWEEN}
    bars = {at for row in filled for at, letter in enumerate(row) if letter != " "} - used
    if len(bars) >= _FEWEST_COLUMNS - 1:
        ends = [at + 1 for at in sorted(bars) if at > min(used)]
    else:
        ends = [at + 1 for at in sorted(used) if at + 1 not in used]
    return [*(end for end in ends if end < width), width]
