"""The one parser of Pandoc's attributes: `{#id .class key=value}`."""

import re
from dataclasses import dataclass

_NEXT_PAIR = r",(?=[\w-]+ ?=)"  # People put commas between pairs, as in a chunk's header.
_ITEM = (
    r"(?:([#.])([^\s{}]+)|(-)"
    rf"""|([\w-]+) ?= ?(?:"([^"]*)"|'([^']*)'|((?:(?!{_NEXT_PAIR})[^\s{{}}"'])+))|=(\w+))"""
)
# Capturing groups inside an atomic repeat can crash Python's `re`, so BRACES has none.
_UNCAPTURED_ITEM = re.sub(r"\((?!\?)", "(?:", _ITEM)
BRACES = rf"\{{\s*+(?>(?:(?>{_UNCAPTURED_ITEM})(?:{_NEXT_PAIR})?\s*+)*)\}}"


@dataclass(frozen=True)
class Braces:
    id: str
    classes: tuple[str, ...]
    pairs: tuple[tuple[str, str], ...]  # In the order typed. A key may be repeated.


def parse_braces(typed: str) -> Braces:
    """`-` is short for `.unnumbered`, and `=html` for `format=html`."""
    label = ""
    classes: list[str] = []
    pairs: list[tuple[str, str]] = []
    for sign, word, dash, key, double, single, bare, raw in re.findall(_ITEM, typed):
        if sign == "#":
            label = word.rstrip(",")
        elif sign:
            classes.append(word.rstrip(","))
        elif dash:
            classes.append("unnumbered")
        elif raw:
            pairs.append(("format", raw))
        else:
            pairs.append((key, double or single or bare.rstrip(",")))
    return Braces(label, tuple(classes), tuple(pairs))
