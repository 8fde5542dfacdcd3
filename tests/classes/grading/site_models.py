"""What Canvas and Moodle do with an upload, in brief. docs/maintainers/notes.md has the sources.

These share no code with reroll, so a test can ask what a site would make of its files.
"""

import csv
import io
import re
import zipfile
from dataclasses import dataclass, field


def _table(data):
    return list(csv.reader(io.StringIO(data.decode("utf-8-sig"))))


def _files(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


@dataclass
class Canvas:
    assignments: dict  # number: [title, points]
    grades: dict  # (user, assignment): text
    attachments: dict = field(default_factory=dict)  # user: the numbers of their files

    def import_gradebook(self, data):
        header, *rows = _table(data)
        assert "Student" in header[0]
        assert "ID" in header[1]
        # Columns are known by position, and Section is the last one that is about the student.
        section = 4 if header[2:4] == ["SIS User ID", "SIS Login ID"] else 2
        assert "Section" in header[section]
        for position in range(section + 1, len(header)):
            number = self._assignment(header[position])
            for row in rows:
                if "Points Possible" not in row[0]:
                    self.grades[int(row[1]), number] = row[position]  # even a blank
                elif row[position]:
                    self.assignments[number][1] = float(row[position])

    def _assignment(self, title):
        """By the number in brackets, or else by the title. Any other column is a new one."""
        numbered = re.search(r"\((\d+)\)$", title)
        if numbered and int(numbered[1]) in self.assignments:
            return int(numbered[1])
        for number, (known, _) in self.assignments.items():
            if known == title:
                return number
        self.assignments[-1] = [title, None]
        return -1

    def reupload(self, data):
        """The file that each user gets. Others are ignored."""
        received = {}
        for name, content in _files(data).items():
            pieces = name.split("/")[-1].split("_")
            numbers = [int(piece) for piece in pieces if piece.isdigit()]
            if len(numbers) < 2 or pieces[-1].startswith("link"):
                continue
            if numbers[1] in self.attachments.get(numbers[0], ()):
                received[numbers[0]] = content
        return received


@dataclass
class Moodle:
    maximum: float
    grades: dict  # participant: number or None
    comments: dict = field(default_factory=dict)

    def import_worksheet(self, data):
        header, *rows = _table(data)
        assert {"Identifier", "Grade", "Last modified (grade)"} <= set(header)
        for cells in rows:
            row = dict(zip(header, cells, strict=True))
            participant = int(row["Identifier"][len("Participant ") :])
            if "Feedback comments" in row:
                self.comments[participant] = row["Feedback comments"]  # even a blank
            if row["Grade"]:
                # PHP makes 0 of text that is no number.
                grade = float(row["Grade"]) if re.fullmatch(r"-?[\d.]+", row["Grade"]) else 0
                if 0 <= grade <= self.maximum:
                    self.grades[participant] = grade

    def import_feedback_files(self, data):
        """The file that each participant gets. Others are ignored."""
        received = {}
        for name, content in _files(data).items():
            parts = name.split("/")
            if parts[-1][0] in ".~":
                continue
            for part in parts:
                pieces = part.split("_", 4)
                is_plugin = pieces[2:4] == ["assignsubmission", "file"]
                if is_plugin and pieces[1].isdigit() and int(pieces[1]) in self.grades:
                    received[int(pieces[1])] = content
                    break
        return received
