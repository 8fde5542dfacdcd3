"""Whose a file is: by its record, or else by the name that a course site gave it."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence

from reroll.classes.grading.uploads import Contents
from reroll.classes.rosters.cells import folded
from reroll.classes.rosters.roster import Student, file_stem
from reroll.classes.rosters.titles import is_canvas

_CANVAS = re.compile(r"(?P<name>[^_]+)_(?:LATE_|late_)?(?P<user>\d+)_\d+_.*")
_MOODLE = re.compile(r"(?P<name>.+?)_(?P<participant>\d+)_assignsubmission_.*")
_BLACKBOARD = re.compile(r"(?P<title_and_user>.+?)_attempt_\d{4}(-\d\d){5}.*")
_BRIGHTSPACE = re.compile(r"\d+-\d+ - (?P<name>.+?) ?- .*\d{4}.*")


class Owners:
    """Each method gives the IDs of all the students that it could mean."""

    def __init__(self, students: Sequence[Student]) -> None:
        self.by_id: dict[str, set[str]] = defaultdict(set)
        self.by_identifier: dict[str, set[str]] = defaultdict(set)
        self.by_canvas_id: dict[str, set[str]] = defaultdict(set)
        self.by_name: dict[str, set[str]] = defaultdict(set)
        self.by_stem = {folded(file_stem(student)): student.id for student in students}
        for student in students:
            self.by_id[student.id].add(student.id)
            self.by_identifier[folded(student.id)].add(student.id)
            columns = dict(student.identifiers)
            for text in columns.values():
                self.by_identifier[folded(text)].add(student.id)
                self.by_identifier[folded(text).partition("@")[0]].add(student.id)
            if is_canvas(columns.keys()) and "id" in columns:
                self.by_canvas_id[columns["id"]].add(student.id)
            # Sites put the family name first or last, and Canvas runs the names together.
            words = _words(student.name)
            for start in range(len(words)):
                self.by_name["".join(words[start:] + words[:start])].add(student.id)

    def of(self, name: str, contents: Contents | None) -> set[str]:
        """If the record and the file's name disagree, it could be either."""
        by_record = self._of_record(contents) if contents else set()
        return _agreed(by_record, self._of_file(name))

    def _of_record(self, contents: Contents) -> set[str]:
        named: set[str] = set()
        for author in contents.authors:
            named |= self._named(author)
        identified: set[str] = set()
        for given in (contents.id, *contents.author_ids):
            identified |= self.by_id.get(given) or self._identified(given)
        return _agreed(identified, named)

    def _of_file(self, name: str) -> set[str]:
        parts = [part[:300] for part in name.split("/")]
        # The site names the outer parts, and the student the inner ones.
        for part in parts:
            found = self._by_site(part)
            if found is not None:
                return found
        stem = parts[-1].rpartition(".")[0]
        if folded(stem) in self.by_stem:
            return {self.by_stem[folded(stem)]}
        # A bare number could be the assignment's, so it counts only if there is no record.
        return self._named(stem)

    def by_bare_id(self, name: str) -> set[str]:
        """For a file such as 00123.pdf, which nothing else places."""
        return self._identified(name.rpartition("/")[2].rpartition(".")[0])

    def _by_site(self, part: str) -> set[str] | None:
        """None if no site names a file or folder so."""
        if moodle := _MOODLE.fullmatch(part):
            named = self._named(moodle["name"])
            if not named and moodle["name"] != "Participant":
                return set()  # after a group's name, the number is the group's
            return _agreed(self._identified(f"Participant {moodle['participant']}"), named)
        if blackboard := _BLACKBOARD.fullmatch(part):
            pieces = blackboard["title_and_user"].split("_")  # either may hold an underscore
            found: set[str] = set()
            for start in range(1, len(pieces)):
                found |= self._identified("_".join(pieces[start:]))
            return found
        if brightspace := _BRIGHTSPACE.fullmatch(part):
            return self._named(brightspace["name"])
        if canvas := _CANVAS.fullmatch(part):
            named = self._named(canvas["name"])
            # Canvas's own number for a user means nothing in another kind of roster.
            user = self.by_canvas_id.get(canvas["user"]) or named & self._identified(canvas["user"])
            return _agreed(user, named) or None
        return None

    def _identified(self, text: str) -> set[str]:
        return self.by_identifier.get(folded(text), set()) if text else set()

    def _named(self, name: str) -> set[str]:
        return self.by_name.get("".join(_words(name[:300])), set())


def _agreed(one: set[str], other: set[str]) -> set[str]:
    return one & other or one | other


def _words(name: str) -> list[str]:
    """Without case, accents or signs, which file names lose."""
    plain = unicodedata.normalize("NFKD", folded(name))
    words = []
    for word in re.split(r"[\s,]+", plain):
        letters = "".join(character for character in word if character.isalnum())
        if letters:
            words.append(letters)
    return words
