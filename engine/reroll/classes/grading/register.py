"""Which student of the roster a row of a grader's sheet is about."""

from collections import defaultdict
from collections.abc import Sequence

from reroll.classes.rosters.cells import ROUNDED, CellError, folded, without_text_mark
from reroll.classes.rosters.roster import Student
from reroll.classes.rosters.spreadsheet import Row
from reroll.classes.rosters.titles import FIRST, FULL, IDENTIFIERS, LAST, NAMES, columns_titled
from reroll.errors import shorten


class Register:
    """The IDs of the students whom a name or an identifier could mean."""

    def __init__(self, students: Sequence[Student]) -> None:
        self.by_column: dict[tuple[str, str], set[str]] = defaultdict(set)
        self.by_identifier: dict[str, set[str]] = defaultdict(set)
        self.by_bare: dict[str, set[str]] = defaultdict(set)
        self.by_name: dict[str, set[str]] = defaultdict(set)
        self.by_words: dict[str, set[str]] = defaultdict(set)
        for student in students:
            for key, text in student.identifiers or [("id", student.id)]:
                self.by_column[key, text].add(student.id)
                self.by_identifier[text].add(student.id)
                self.by_bare[_bare(text)].add(student.id)
            self.by_name[student.name].add(student.id)
            self.by_words[_words(student.name)].add(student.id)
        self.has_ids = any(student.has_id for student in students)
        self.name_titles = students[0].name_titles if students else ()
        self.id_titles = IDENTIFIERS | {key for key, _ in self.by_column}
        self.titles = self.id_titles | NAMES | set(self.name_titles)

    def name_columns(self, keys: dict[int, str]) -> list[int]:
        first = columns_titled(keys, FIRST)
        last = columns_titled(keys, LAST)
        if first and last:
            return first + last
        as_in_roster = []
        for key in self.name_titles:
            as_in_roster += columns_titled(keys, [key])
        if as_in_roster:
            return as_in_roster
        full = columns_titled(keys, FULL)
        if full:
            return full[:1]
        return first + last

    def find(self, row: Row, ids: dict[int, str], name: str, zeros_kept: set[int]) -> str:
        """The ID of the one student whom the row's name and identifiers all allow."""
        filled = [column for column in ids if row.cell(column)]
        given = [column for column in filled if not ROUNDED.fullmatch(row.cell(column))]
        if filled and not given and not name:
            raise CellError("is an ID that a spreadsheet has rounded", "type the ID as text")
        name = without_text_mark(name)
        matches = []
        for column in given:
            text = without_text_mark(row.cell(column))
            found = self._with_identifier(ids[column], text, column in zeros_kept)
            if found:
                matches.append(found)
        # A name settles doubts about an ID, but does not excuse an ID that nobody has.
        has_unknown_id = self.has_ids and bool(given) and not matches
        named = self.by_name.get(name) or self.by_words.get(_words(name))
        if named and not has_unknown_id:
            matches.append(named)
        if not matches:
            raise CellError("matches nobody on the roster", "correct it, or remove the row")
        candidates = set.intersection(*matches)
        if not candidates:
            hint = "check that the columns were sorted together"
            raise CellError("is not the student that the rest of the row names", hint)
        if len(candidates) > 1:
            hint = "add a column of IDs, with their leading zeros, which spreadsheets strip"
            raise CellError(f"could be {shorten(' or '.join(sorted(candidates)))}", hint)
        return candidates.pop()

    def _with_identifier(self, key: str, text: str, keeps_zeros: bool) -> set[str]:
        in_any_column = self.by_identifier.get(text, set())
        exact = self.by_column.get((key, text)) or in_any_column
        padded = self.by_bare.get(_bare(text), set()) - in_any_column
        if text.isdigit() and not keeps_zeros:  # so 7 may have been 007
            return exact | padded
        return exact or padded


def _bare(identifier: str) -> str:
    """What is left of an ID without Brightspace's `#`, and once it was taken for a number."""
    return folded(identifier).removeprefix("#").removesuffix(".0").lstrip("0")


def _words(name: str) -> str:
    """A name, whatever the order of its parts."""
    words = folded(name).replace(",", " ").split()
    return " ".join(sorted(words))
