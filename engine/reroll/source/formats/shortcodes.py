"""Quarto's shortcodes that stand for text, and its doubled braces around a chunk's language."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from reroll import limits
from reroll.errors import Place
from reroll.source.formats.metadata import as_list, look_up, nested
from reroll.text import scanner
from reroll.text.passage import Passage
from reroll.text.scanner import Rule

_VALUE = re.compile(r"""(?<!\{)\{\{<\s*(meta|var)\s+["']?([^\s<>"']+)["']?\s*>\}\}""")
_INCLUDE = re.compile(r"""([ \t>]*)\{\{<\s*include\s+["']?([^<>"']+?)["']?\s*>\}\}[ \t]*""")
_ESCAPED = re.compile(r"\{(\{\{<[^<>\n]*>\}\})\}")
_DOUBLED = re.compile(r"(?m)^([ \t>]*`{3,}[ \t]*)\{(\{[A-Za-z].*\})\}[ \t]*$")


@dataclass(frozen=True)
class Shortcodes:
    metadata: Mapping[str, Any]
    variables: Mapping[str, Any]
    read_file: Callable[[str, Place], Passage]
    complain: Callable[[str, Place, str], None]

    def expand(self, passage: Passage, rules: tuple[Rule, ...]) -> Passage:
        """`rules` find the code blocks and comments. An `include` in prose is left as it is."""
        if "{{" not in passage.text:
            return passage
        texts = passage.text.split("\n")
        lines = [Passage.at(passage.place_of(row), text) for row, text in enumerate(texts)]
        is_done = [False] * len(lines)
        size = 0
        for span in scanner.scan(passage, rules):
            first, last = passage.line_at(span.start), passage.line_at(span.end)
            if span.kind == "comment":
                is_done[first + 1 : last] = [True] * len(is_done[first + 1 : last])
            if span.kind != "fence":
                continue
            is_literal = re.search(r"shortcodes=\W?false", texts[first])
            for row in range(first + 1, last):
                if not is_literal:
                    lines[row] = self._code_line(lines[row])
                is_done[row] = True
                size += len(lines[row].text)
                what = "bytes in a document with its includes"
                limits.check(size, limits.DOCUMENT_BYTES, what, passage.place_of(row))
            if _DOUBLED.match(texts[first]):
                lines[first], lines[last] = _shown_with_fences(lines[first], lines[last])
        for row, line in enumerate(lines):
            if not is_done[row]:
                lines[row] = self._with_values(line)
            size += len(lines[row].text) - len(line.text)
            limits.check(size, limits.DOCUMENT_BYTES, "bytes in a document", line.places[0])
        return Passage.joined(lines)

    def _code_line(self, line: Passage) -> Passage:
        if include := _INCLUDE.fullmatch(line.text):
            file = self.read_file(include[2], line.places[0])
            rows = [include[1] + row for row in file.text.removesuffix("\n").split("\n")]
            return Passage("\n".join(rows), file.places[: len(rows)])
        text = _ESCAPED.sub(r"\1", self._with_values(line).text)
        return Passage.at(line.places[0], _DOUBLED.sub(r"\1\2", text))

    def _with_values(self, line: Passage) -> Passage:
        place = line.places[0]
        return Passage.at(place, _VALUE.sub(lambda code: self._value(code, place), line.text))

    def _value(self, code: re.Match[str], place: Place) -> str:
        kind, path = code[1], code[2]
        if kind == "meta":
            value = look_up(self.metadata, path)
        else:
            *holders, key = path.split(".")
            value = nested(self.variables, *holders).get(key)
        items = [item.get("name") if isinstance(item, dict) else item for item in as_list(value)]
        if items and all(isinstance(item, str) for item in items):
            return ", ".join(str(item).strip() for item in items)
        home = "the front matter" if kind == "meta" else "_variables.yml"
        self.complain(f"`{path}` has no text in {home}", place, "")
        return f"?{kind}:{path}"


def _shown_with_fences(opening: Passage, closing: Passage) -> tuple[Passage, Passage]:
    """A chunk with doubled braces is not run, and is shown whole, as one would type it."""
    margin, _, _ = opening.text.partition("`")
    outer = margin + "`" * (closing.text.count("`") + 1)
    header = _DOUBLED.sub(r"\1\2", opening.text)
    return (
        Passage.at(opening.places[0], f"{outer}\n{header}"),
        Passage.at(closing.places[0], f"{closing.text}\n{outer}"),
    )
