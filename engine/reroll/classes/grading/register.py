"""Find a student in the roster, from a row of a marks sheet or from a file that was handed in."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest
from typing import NamedTuple

from reroll.classes.grading.uploads import Contents
from reroll.classes.rosters.cells import ROUNDED, CellError, folded, without_apostrophe
from reroll.classes.rosters.roster import Student, file_stem
from reroll.classes.rosters.spreadsheet import Row
from reroll.classes.rosters.titles import (
    FIRST,
    FULL,
    IDENTIFIERS,
    LAST,
    NAMES,
    columns_titled,
    is_canvas,
)
from reroll.errors import shorten

# How each course site names the files in its download.
_CANVAS = re.compile(r"(?P<name>[^_]+)_(?:LATE_|late_)?(?P<user>\d+)_\d+_.*")
_MOODLE = re.compile(r"(?P<name>.+?)_(?P<participant>\d+)_assignsubmission_.*")
_BLACKBOARD = re.compile(r"(?P<title_and_user>.+?)_attempt_\d{4}(-\d\d){5}.*")
_BRIGHTSPACE = re.compile(r"\d+-\d+ - (?P<name>.+?) ?- .*\d{4}.*")
_BETWEEN_NAMES = re.compile(r"[,;&]| and ")


class _Clue(NamedTuple):
    """Whom one author in a record, or a file's name, could mean."""

    students: set[str]
    has_id: bool = False

    @property
    def is_stranger(self) -> bool:
        return self.has_id and not self.students


class Group(NamedTuple):
    """The authors of one PDF, by their IDs."""

    members: set[str]
    unsure: set[str]  # who share an author's name, but may be someone else
    is_whole: bool  # whether each author was found


class Register:
    """An index of the roster. A look-up gives the ID of every student who fits."""

    def __init__(self, students: Sequence[Student]) -> None:
        self._index: dict[tuple[str, str], set[str]] = defaultdict(set)
        for student in students:
            for key in _index_keys(student):
                self._index[key].add(student.id)
        self.has_ids = any(student.has_id for student in students)
        self.name_titles = students[0].name_titles if students else ()
        self.id_titles = IDENTIFIERS | {key for each in students for key, _ in each.identifiers}
        self.titles = self.id_titles | NAMES | set(self.name_titles)
        kinds = {kind for kind, _ in self._index}
        self._is_canvas = "canvas id" in kinds
        self._has_usernames = "column username" in kinds
        self._has_participants = any(
            kind == "login" and text.startswith("participant ") for kind, text in self._index
        )

    def _find(self, kind: str, text: str) -> set[str]:
        return self._index.get((kind, text), set())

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

    def student_in_row(self, row: Row, ids: dict[int, str], name: str, zeros_kept: set[int]) -> str:
        """The ID of the one student whom the row's name and identifiers all allow."""
        filled = [column for column in ids if row.cell(column)]
        given = [column for column in filled if not ROUNDED.fullmatch(row.cell(column))]
        if filled and not given and not name:
            raise CellError("is an ID that a spreadsheet has rounded", "type the ID as text")
        name = without_apostrophe(name)
        matches = []
        for column in given:
            text = without_apostrophe(row.cell(column))
            found = self._with_identifier(ids[column], text, column in zeros_kept)
            if found:
                matches.append(found)
        # If two students match the ID, use the name to choose. An unknown ID is still an error.
        has_unknown_id = self.has_ids and bool(given) and not matches
        named = self._find("name", name) or self._find("sorted name", _sorted_words(name))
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
        in_any_column = self._find("identifier", text)
        exact = self._find(f"column {key}", text) or in_any_column
        padded = self._find("bare identifier", _bare(text)) - in_any_column
        if text.isdigit() and not keeps_zeros:  # A spreadsheet may have turned 007 into 7.
            return exact | padded
        return exact or padded

    def owners_of(self, name: str, contents: Contents | None) -> set[str]:
        """Who may have handed in this file, going by its record and its name."""
        sender = self._of_file(name)
        authors = self._of_authors(contents) if contents else []
        clues = [sender, *authors]
        if any(clue.is_stranger for clue in clues):  # The name may be a namesake's.
            return set().union(*(clue.students for clue in clues if clue.has_id))
        by_record = set().union(*(author.students for author in authors))
        # The number in 00123.pdf is tried last, as it could be the assignment's.
        stem = name.rpartition("/")[2].rpartition(".")[0]
        return _agreed(by_record, sender.students) or self._identified(stem)

    def group_of(self, name: str, contents: Contents) -> Group | None:
        """None unless the record has several authors, and whoever sent it may be one of them."""
        authors = self._of_authors(contents)
        sender = self._of_file(name)
        if len(authors) < 2:
            return None
        members: set[str] = set()
        unsure: set[str] = set()
        for author in authors:
            fitting = (author.students & sender.students) or author.students
            if len(fitting) == 1 and (author.has_id or not sender.is_stranger):
                members |= fitting
            else:
                unsure |= fitting
        if not members or (sender.students and not sender.students & members):
            return None
        return Group(members, unsure - members, is_whole=len(members) == len(authors))

    def unknown_ids(self, contents: Contents) -> list[str]:
        """Those in the record that are not on the roster."""
        return [given for _, given in _authors(contents) if self._clue("", given).is_stranger]

    def _of_authors(self, contents: Contents) -> list[_Clue]:
        if len(contents.authors) == 1 and not self._named(contents.authors[0]):
            names = _BETWEEN_NAMES.split(contents.authors[0][:2000])  # as in "Ann Ash and Bo Birch"
            if sum(bool(self._named(name)) for name in names) > 1:
                contents = replace(contents, authors=tuple(names))
        authors = [self._clue(name, given) for name, given in _authors(contents)]
        if len(contents.authors) < 2 or not contents.id or contents.author_ids:
            return authors
        # The cover's `id` does not say which of the authors it is for.
        for given in filter(None, re.split(r"[\s,;&/]+", contents.id)):
            clue = self._clue("", given)
            if clue.is_stranger:
                return [clue]
            authors = [clue if clue.students & each.students else each for each in authors]
        return authors

    def _clue(self, name: str, given: str) -> _Clue:
        named = self._named(name)
        if not given or not self.has_ids:
            return _Clue(named)
        identified = self._find("id", given) or self._identified(given)
        return _by_id(identified or named & self._find("bare identifier", _bare(given)), named)

    def _of_file(self, name: str) -> _Clue:
        parts = [part[:300] for part in name.split("/")]
        # The site names the outer parts, and the student the inner ones.
        for part in parts:
            found = self._by_site(part)
            if found is not None:
                return found
        stem = parts[-1].rpartition(".")[0]
        return _Clue(self._find("file stem", folded(stem)) or self._named(stem))

    def _by_site(self, part: str) -> _Clue | None:
        """None if this part of a path is not in any site's form.

        A site's own number for a user means nothing in another kind of roster.
        """
        if moodle := _MOODLE.fullmatch(part):
            named = self._named(moodle["name"])
            if not named and moodle["name"] != "Participant":
                return _Clue(set())  # after a group's name, the number is the group's
            if not self._has_participants:
                return _Clue(named)
            return _by_id(self._identified(f"Participant {moodle['participant']}"), named)
        if blackboard := _BLACKBOARD.fullmatch(part):
            pieces = blackboard["title_and_user"].split("_")  # either may hold an underscore
            found: set[str] = set()
            for start in range(1, len(pieces)):
                found |= self._identified("_".join(pieces[start:]))
            return _by_id(found, set()) if found or self._has_usernames else _Clue(set())
        if brightspace := _BRIGHTSPACE.fullmatch(part):
            return _Clue(self._named(brightspace["name"]))
        if canvas := _CANVAS.fullmatch(part):
            named = self._named(canvas["name"])
            if self._is_canvas:
                return _by_id(self._find("canvas id", canvas["user"]), named)
            fitting = (named & self._identified(canvas["user"])) or named
            return _Clue(fitting) if fitting else None
        return None

    def _identified(self, text: str) -> set[str]:
        return self._find("login", folded(text)) if text else set()

    def _named(self, name: str) -> set[str]:
        return self._find("joined name", "".join(_plain_words(name[:300])))


def _index_keys(student: Student) -> list[tuple[str, str]]:
    """Each way in which a sheet or a file's name may refer to the student, as (kind, text)."""
    keys = [
        ("id", student.id),
        ("login", folded(student.id)),
        ("name", student.name),
        ("sorted name", _sorted_words(student.name)),
        ("file stem", folded(file_stem(student))),
    ]
    for title, text in student.identifiers or [("id", student.id)]:
        keys += [(f"column {title}", text), ("identifier", text), ("bare identifier", _bare(text))]
    columns = dict(student.identifiers)
    for text in columns.values():
        keys += [("login", folded(text)), ("login", folded(text).partition("@")[0])]
    if is_canvas(columns.keys()):
        keys.append(("canvas id", columns["id"]))
    # Sites put the family name first or last, and Canvas runs the names together.
    words = _plain_words(student.name)
    for start in range(len(words)):
        keys.append(("joined name", "".join(words[start:] + words[:start])))
    return keys


def _authors(contents: Contents) -> list[tuple[str, str]]:
    """Each author's name and ID. Either may be empty."""
    ids = contents.author_ids
    if len(contents.authors) < 2 and contents.id and not any(ids):
        ids = (contents.id,)
    return list(zip_longest(contents.authors, ids, fillvalue=""))


def _by_id(identified: set[str], named: set[str]) -> _Clue:
    """An ID that is not on the roster is nobody, whatever the name."""
    return _Clue(_agreed(identified, named) if identified else set(), has_id=True)


def _agreed(one: set[str], other: set[str]) -> set[str]:
    """The students who fit both clues. If the clues disagree, those who fit either."""
    return (one & other) or (one | other)


def _plain_words(name: str) -> list[str]:
    """Without case, accents or signs, which file names lose."""
    plain = unicodedata.normalize("NFKD", folded(name))
    words = []
    for word in re.split(r"[\s,]+", plain):
        letters = "".join(character for character in word if character.isalnum())
        if letters:
            words.append(letters)
    return words


def _bare(identifier: str) -> str:
    """An ID without Brightspace's `#`, leading zeros or a final `.0`."""
    return folded(identifier).removeprefix("#").removesuffix(".0").lstrip("0")


def _sorted_words(name: str) -> str:
    """The same text for `Ann Lee` and `Lee, Ann`."""
    words = folded(name).replace(",", " ").split()
    return " ".join(sorted(words))
