"""Text that remembers where each of its lines was typed, and may contain slots for values."""

import re
from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property

from reroll import limits
from reroll.errors import Place

# Unicode sets U+FDD0 to U+FDEF aside for a program's own use, so no document contains them.
RESERVED = re.compile("[\ufdd0-\ufdef]")
TEXT, NUMBER, LIFTED, END = "\ufdd0", "\ufdd1", "\ufdd2", "\ufdd3"
VALUE_SLOT = re.compile(f"[{TEXT}{NUMBER}](\\d+){END}")
LIFTED_SLOT = re.compile(f"{LIFTED}(\\d+){END}")


@dataclass(frozen=True)
class Passage:
    text: str
    places: tuple[Place, ...]  # one for each line

    @classmethod
    def of_file(cls, name: str, text: str, cell: int | None = None) -> "Passage":
        limits.check(text.count("\n"), limits.DOCUMENT_LINES, "lines in a file", Place(name))
        lines = enumerate(text.split("\n"), start=1)
        return cls(text, tuple(Place(name, number, line, cell) for number, line in lines))

    @classmethod
    def at(cls, place: Place, text: str) -> "Passage":
        return cls(text, (place,) * (text.count("\n") + 1))

    @classmethod
    def joined(cls, passages: "list[Passage]") -> "Passage":
        places = tuple(place for passage in passages for place in passage.places)
        return cls("\n".join(passage.text for passage in passages), places)

    @cached_property
    def _line_ends(self) -> list[int]:
        return [match.end() for match in re.finditer("\n", self.text)]

    def line_at(self, offset: int) -> int:
        """The index of the line that holds a character."""
        return bisect_right(self._line_ends, offset)

    def place_at(self, offset: int) -> Place:
        return self.place_of(self.line_at(offset))

    def place_of(self, line: int) -> Place:
        return self.places[min(line, len(self.places) - 1)]

    def cut(self, start: int, end: int) -> "Passage":
        lines = slice(self.line_at(start), self.line_at(end) + 1)
        return Passage(self.text[start:end], self.places[lines])
