"""The changes in order of importance, for a terminal, a program or the reviewer's report."""

import json
from dataclasses import asdict, dataclass
from difflib import SequenceMatcher
from typing import Any

from reroll.diff.changes import Changes, InputChange
from reroll.diff.figures import FigureChange
from reroll.diff.results import ResultChange, written
from reroll.diff.sentences import TextChange, words
from reroll.errors import shorten

LISTED = 10  # of the lesser changes of each kind; JSON has them all
MOST_LISTED = 200  # of conclusions and inputs
LONGEST_TEXT = 2_000  # characters of one sentence

Marked = list[tuple[str, bool]]  # pieces of text, and whether each one changed


@dataclass(frozen=True)
class Entry:
    label: str
    old: Marked
    new: Marked
    remark: str = ""
    is_text: bool = False


@dataclass(frozen=True)
class Section:
    title: str
    entries: list[Entry]
    more: int  # that are not listed


def headline(changes: Changes) -> list[str]:
    """The first sentence is the answer."""
    if changes.status == "same":
        return ["The reports say the same."]
    if changes.status == "inconclusive":
        return ["The text is the same, but the pages may not be."]
    moved = changes.conclusions_moved
    lines = [f"{_count(moved, 'conclusion')} moved." if moved else "No conclusion moved."]
    judged = sum(each.p_value is not None for each in changes.results)
    beyond = len(_results(changes, "beyond error"))
    if beyond:
        lines.append(
            f"Of {_count(judged, 'estimate')} that changed, {beyond:,} did so by more than "
            "sampling error explains."
        )
    elif judged:
        lines.append(f"{_count(judged, 'estimate')} changed, within sampling error.")
    if unjudged := len(changes.results) - judged - len(_results(changes, "verdict")):
        lines.append(f"{_count(unjudged, 'result')} changed with no error to judge by.")
    return lines


def sections(changes: Changes) -> list[Section]:
    lesser = [each for each in changes.text if not each.is_conclusion]
    prose = [each for each in lesser if each.latest.kind not in ("cover", "code")]
    groups: list[tuple[str, list[Any], int]] = [
        ("Verdicts that moved", _results(changes, "verdict"), MOST_LISTED),
        ("Text whose words changed", [c for c in changes.text if c.is_conclusion], MOST_LISTED),
        ("Estimates beyond sampling error", _results(changes, "beyond error"), MOST_LISTED),
        ("Inputs", changes.inputs, MOST_LISTED),
        ("Cover", [each for each in lesser if each.latest.kind == "cover"], MOST_LISTED),
        ("Estimates within sampling error", _results(changes, "within error"), LISTED),
        (
            "Results with no error to judge by",
            _results(changes, "no error", "added", "removed"),
            LISTED,
        ),
        ("Text whose numbers alone changed", prose, LISTED),
        ("Code", [each for each in lesser if each.latest.kind == "code"], LISTED),
    ]
    return [
        Section(title, [_entry(each) for each in found[:most]], max(len(found) - most, 0))
        for title, found, most in groups
        if found
    ]


def as_text(changes: Changes) -> str:
    lines = [" ".join(headline(changes)), *changes.notes]
    for section in sections(changes):
        lines += ["", section.title]
        for entry in section.entries:
            old, new = ("".join(text for text, _ in side) for side in (entry.old, entry.new))
            if entry.is_text:
                lines.append(f"  {entry.label}")
                lines += [f"    {sign} {text}" for sign, text in (("-", old), ("+", new)) if text]
            else:
                remark = f"; {entry.remark}" if entry.remark else ""
                lines.append(f"  {entry.label}: {old} -> {new}{remark}")
        if section.more:
            lines.append(f"  and {section.more:,} more, which --json lists")
    if changes.figures:
        lines += ["", "Figures"]
        lines += [f"  {figure_label(each)}: {shorten(each.name)}" for each in changes.figures]
    # A line break in a stranger's text must not start a line of ours.
    return "\n".join(" ".join(line.splitlines()) for line in lines)


def as_json(changes: Changes) -> dict[str, Any]:
    return {
        "format": 1,
        "old": str(changes.old),
        "new": str(changes.new),
        "status": changes.status,
        "conclusions_moved": changes.conclusions_moved,
        "inputs": [asdict(each) for each in changes.inputs],
        "results": [asdict(each) for each in changes.results],
        "text": [asdict(each) | {"conclusion": each.is_conclusion} for each in changes.text],
        "figures": [
            {key: getattr(each, key) for key in ("change", "name", "old_page", "new_page")}
            for each in changes.figures
        ],
        "notes": changes.notes,
    }


def figure_label(figure: FigureChange) -> str:
    page = f"page {figure.new_page}" if figure.new_page else f"old page {figure.old_page}"
    return f"{figure.change.capitalize()}, {page}"


def _count(number: int, noun: str) -> str:
    return f"1 {noun}" if number == 1 else f"{number:,} {noun}s"


def _results(changes: Changes, *kinds: str) -> list[ResultChange]:
    """The furthest moved come first."""
    found = [each for each in changes.results if each.change in kinds]
    return sorted(found, key=lambda each: -abs(each.errors or 0))


def _entry(change: InputChange | ResultChange | TextChange) -> Entry:
    if isinstance(change, TextChange):
        return _text_entry(change)
    old, new = written(change.old), written(change.new)
    if old == new:  # They differ in a digit or an item that the short form leaves out.
        old, new = _where_they_differ(change.old, change.new) or (old, new)
    if isinstance(change, InputChange):
        if change.kind == "file":
            old, new = old[:12], new[:12]
        label = shorten(f"{change.kind} {change.name}".strip())
        return Entry(label, [(old, False)], [(new, False)])
    remarks = [change.note]
    if change.errors is not None:
        remarks.insert(0, f"{change.errors:+z.1f} standard errors")
    remark = "; ".join(filter(None, remarks))
    return Entry(shorten(change.name), [(old, False)], [(new, False)], remark)


def _where_they_differ(old: Any, new: Any) -> tuple[str, str] | None:
    if isinstance(old, dict) or isinstance(new, dict):
        return None
    one, other = (json.dumps(value, ensure_ascii=False) for value in (old, new))
    first = next(
        (i for i, pair in enumerate(zip(one, other, strict=False)) if len(set(pair)) > 1), 0
    )
    start = max(first - 20, 0)
    dots = "…" if start else ""
    return shorten(dots + one[start:], 60), shorten(dots + other[start:], 60)


def _text_entry(change: TextChange) -> Entry:
    old, new = (
        words(shorten(side.text, LONGEST_TEXT)) if side else [] for side in (change.old, change.new)
    )
    keys = [word.strip() for word in old], [word.strip() for word in new]
    before: Marked = []
    after: Marked = []
    for step, *ends in SequenceMatcher(None, *keys, autojunk=False).get_opcodes():
        before.append(("".join(old[ends[0] : ends[1]]), step != "equal"))
        after.append(("".join(new[ends[2] : ends[3]]), step != "equal"))
    sentence = change.latest
    label = f"Page {sentence.page}" if change.new else f"Old page {sentence.page}"
    if sentence.section:
        label += f", {shorten(sentence.section)}"
    return Entry(label, before if old else [], after if new else [], is_text=True)
