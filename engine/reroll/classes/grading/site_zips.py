"""The marked PDFs in a zip, under the names by which Canvas or Moodle hands each to its student.

Both sites read the student from a number in the name that they gave the download.
"""

import io
import re
import zipfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from reroll.classes.grading.register import Register
from reroll.classes.grading.uploads import Upload
from reroll.classes.rosters.roster import Student, file_stem
from reroll.classes.rosters.titles import is_canvas

CANVAS_ZIP = "canvas-upload.zip"
MOODLE_ZIP = "moodle-upload.zip"
SITE_ZIPS = (CANVAS_ZIP, MOODLE_ZIP)

# `nimbusbo_456_789_report.pdf`, where 456 is the user and 789 their file
_CANVAS = re.compile(r"[^_]+_(?:LATE_|late_)?(?P<user>\d+)_\d+_.*")
# `Bo Nimbus_52_assignsubmission_file`, as a folder or as the start of a file's name
_MOODLE = re.compile(r"[^_]+_(?P<participant>\d+)_assignsubmission_.*")
_PARTICIPANT = re.compile(r"Participant ?(\d+)")


def site_name(
    student: Student, uploads: Sequence[Upload], register: Register
) -> tuple[str, str] | None:
    """The zip for this student's marked PDF, and its name there. None if no name is surely theirs.

    A name must say by itself whose it is, or the site would show the marks to someone else.
    """
    columns = dict(student.identifiers)
    listed = _PARTICIPANT.fullmatch(columns.get("identifier", ""))
    for upload in uploads:
        *folders, file = upload.name.split("/")
        is_theirs = register.owners_of(upload.name, None) == {student.id}
        for part in (*folders, file):
            moodle = _MOODLE.fullmatch(part)
            if moodle and (moodle["participant"] == listed[1] if listed else is_theirs):
                if part == file:
                    return MOODLE_ZIP, file
                # Moodle passes over a file whose name starts with a tilde.
                return MOODLE_ZIP, f"{part}/{file.lstrip('~')}"
        canvas = _CANVAS.fullmatch(file)
        if canvas and (canvas["user"] == columns["id"] if is_canvas(columns) else is_theirs):
            # Canvas takes a name whose last piece starts with `link` for a web address.
            if file.rpartition("_")[2].startswith("link"):
                file = f"{Path(file).stem}_marked.pdf"
            return CANVAS_ZIP, file
    if listed:  # A worksheet gives the number even for a PDF that came by another way.
        stem = file_stem(student)
        return MOODLE_ZIP, f"{stem.replace('_', '-')}_{listed[1]}_assignsubmission_file/{stem}.pdf"
    return None


def zipped(files: Mapping[str, Path]) -> bytes:
    """`files` are by their names in the zip. The same files give the same bytes."""
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, path in sorted(files.items()):
            entry = zipfile.ZipInfo(name)  # dated 1980, and not now
            entry.create_system = 3  # Unix, on Windows too
            entry.external_attr = 0o644 << 16
            archive.writestr(entry, path.read_bytes())
    return data.getvalue()
