"""LaTeX's lists, with the options of enumerate and enumitem."""

import re
from dataclasses import replace
from typing import TYPE_CHECKING

from reroll.document import nodes as n
from reroll.markup.latex import vocabulary
from reroll.markup.latex.tree import LatexNode, arguments_of, is_command, option_of, split_at
from reroll.text.tex import options_of

if TYPE_CHECKING:
    from reroll.markup.latex.reading import LatexReader

ORDERED = ("enumerate", "compactenum", "inparaenum")
NAMES = (*ORDERED, "itemize", "compactitem", "description")
_NESTED_LABELS = ("1.", "(a)", "i.", "A.")  # LaTeX's own, by depth
_SAMPLES = {"alph": "a", "Alph": "A", "roman": "i", "Roman": "I", "arabic": "1"}
_COUNTER = re.compile(r"\\(alph|Alph|roman|Roman|arabic)(?:\*|\{enum\w+\})")
_FONT = re.compile(r"\\(?:text\w\w|emph|bfseries|itshape|bf|it)\b\s*")
_SHORT_COUNTER = re.compile(r"(?<![A-Za-z])[aAiI1](?![A-Za-z])")
_NUMERALS = {
    "m": 1000, "cm": 900, "d": 500, "cd": 400, "c": 100, "xc": 90, "l": 50, "xl": 40, "x": 10,
    "ix": 9, "v": 5, "iv": 4, "i": 1,
}  # fmt: skip


def read(latex: "LatexReader", environment: LatexNode) -> n.Nodes:
    place = latex.place(environment)
    before, *runs = split_at(environment.nodelist, lambda node: is_command(node, "item"))
    if environment.environmentname.rstrip("*") not in ORDERED:
        items = [_item(latex, run) for run in runs]
        return *latex.read_all(before), n.ItemList(place, tuple(items))
    option = latex.source(option_of(environment))
    opening, sample, closing = _label(latex, option)
    is_plain = opening in ("", "(") and closing in (".", ")", "")
    counters, counter = latex.reader.preamble.counters, f"list {latex.list_depth}"
    count = counters.get(counter, 0) if "resume" in option else 0
    if (start := options_of(option).get("start", "")).isdecimal():
        count = int(start[:4]) - 1
    count = _count_after(latex, before, count)
    first, items = count + 1, []
    latex.list_depth += 1
    for run in runs:
        item = _item(latex, run)
        if not item.marker:
            count += 1
            number = _spelt(count, sample)
            item = replace(item, children=vocabulary.labelled(item.children, "Item", number))
            # The page would count every item, one by one.
            if not is_plain or count != first + len(items):
                item = replace(item, marker=(n.Text(item.place, opening + number + closing),))
        items.append(item)
        count = _count_after(latex, run, count)
    latex.list_depth -= 1
    counters[counter] = count
    made = n.ItemList(place, tuple(items), is_ordered=True, start=first)
    if is_plain and (option or latex.list_depth):
        made = made.with_class(vocabulary.marker_class(sample, opening, closing))
    return *latex.read_all(before), made


def _item(latex: "LatexReader", run: list[LatexNode]) -> n.Item:
    command, *content = run
    marker = latex.read(option_of(command))
    return n.Item(latex.place(command), latex.read_all(content), marker=marker)


def _label(latex: "LatexReader", option: str) -> tuple[str, str, str]:
    """What comes before the counter, its first value, and what comes after."""
    is_keys = "=" in option or re.fullmatch(r"[a-z*, ]{5,}", option)
    short = option.split(",")[0]
    label = options_of(option).get("label", "" if "=" in short else short) if is_keys else option
    label = _FONT.sub("", label)
    if counter := _COUNTER.search(label):
        sample = _SAMPLES[counter[1]]
    elif counter := _SHORT_COUNTER.search(label):
        sample = counter[0]
    else:
        return _label(latex, _NESTED_LABELS[latex.list_depth % len(_NESTED_LABELS)])
    opening = re.sub("[{}]", "", label[: counter.start()])
    closing = re.sub("[{}]", "", label[counter.end() :])
    return opening.lstrip(), sample, closing.rstrip()


def _count_after(latex: "LatexReader", nodes: list[LatexNode], count: int) -> int:
    for node in nodes:
        if is_command(node, "setcounter", "addtocounter") and arguments_of(node):
            name, value = map(latex.source, arguments_of(node))
            if name.startswith("enum") and re.fullmatch(r"-?\d{1,4}", value):
                count = int(value) if node.macroname == "setcounter" else count + int(value)
    return count


def _spelt(count: int, sample: str) -> str:
    spelt = str(count)
    if sample in "aA" and 1 <= count <= 26:
        spelt = chr(ord("a") + count - 1)
    elif sample in "iI" and count > 0:
        spelt = ""
        for numeral, value in _NUMERALS.items():
            times, count = divmod(count, value)
            spelt += numeral * times
    return spelt.upper() if sample.isupper() else spelt
