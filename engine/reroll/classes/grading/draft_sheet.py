"""marks.csv, the draft that the instructor finishes. A late PDF changes only its own row."""

import csv
import io
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from decimal import Decimal
from pathlib import Path
from types import MappingProxyType

from reroll.classes.grading.intake import REHEARSAL, Intake
from reroll.classes.grading.marks import Marks
from reroll.classes.grading.register import Register
from reroll.classes.outbox import Outbox
from reroll.classes.rosters.cells import CellError, as_text, without_apostrophe
from reroll.classes.rosters.roster import Student
from reroll.classes.rosters.spreadsheet import read_table
from reroll.errors import ReportError, shorten
from reroll.source.config.model import Problem

DRAFT, NEW_DRAFT = "marks.csv", "marks-new.csv"

Cells = dict[str, str]  # a row, by the titles of its columns


def keep_earlier_rows(
    outbox: Outbox, students: Sequence[Student], intake: Intake
) -> dict[str, Cells]:
    """The rows of earlier drafts, for the students who have no file in this call.

    They are no longer listed as missing. A row that was drafted from a key is not kept, since it
    would give full marks to a student who sent nothing.
    """
    seen = set(intake.pdfs)
    for notice in intake.notices:
        if notice.kind != "missing":
            seen.update(notice.students)
    rows: dict[str, Cells] = {}
    # Once marks.csv is edited, new drafts go to the other file. The one saved last wins.
    names = [DRAFT] if outbox.is_free(DRAFT) else [DRAFT, NEW_DRAFT]
    paths = [outbox.folder / name for name in names if outbox.has_written(name)]
    for path in sorted(filter(Path.is_file, paths), key=lambda path: path.stat().st_mtime_ns):
        for student, cells in _read_rows(path, students).items():
            if student not in seen and _says_something(cells) and not _is_rehearsed(cells):
                rows[student] = cells
    intake.notices = [each for each in intake.notices if not rows.keys() & set(each.students)]
    return rows


def _read_rows(path: Path, students: Sequence[Student]) -> dict[str, Cells]:
    """None from a file that can no longer be read. Such a file was edited, so it is kept."""
    try:
        header, rows = read_table(path, lambda title: title in ("ID", "Name", "Status"))
    except ReportError:
        return {}
    columns = {title: column for column, title in header.filled().items()} if header else {}
    if "ID" not in columns or "Name" not in columns:
        return {}
    register = Register(students)
    ids = {columns["ID"]: "id"}
    zeros_kept = set(ids) if any(row.cell(columns["ID"]).startswith("0") for row in rows) else set()
    found = {}
    for row in rows:
        with suppress(CellError):  # The student has left the roster.
            student = register.student_in_row(row, ids, row.cell(columns["Name"]), zeros_kept)
            found[student] = {
                without_apostrophe(title): without_apostrophe(row.cells[column])
                for title, column in columns.items()
                if row.cell(column) and title not in ("ID", "Name")
            }
    return found


def _says_something(cells: Cells) -> bool:
    return bool(cells.keys() - {"Status"}) or not cells.get("Status", "missing").startswith(
        "missing"
    )


def _is_rehearsed(cells: Cells) -> bool:
    return any(each.startswith(f"{REHEARSAL}: ") for each in cells.get("Status", "").split(" | "))


def marks_sheet(
    students: Sequence[Student],
    problems: Sequence[Problem],
    marks: Mapping[str, Marks],
    intake: Intake,
    earlier: Mapping[str, Cells] = MappingProxyType({}),
) -> bytes:
    """`Status` is for the instructor: `--marks` does not read it."""
    statuses = defaultdict(list)
    for notice in intake.notices:
        for student_id in notice.students:
            statuses[student_id].append(f"{notice.kind}: {notice.text}")
    titles = []
    for problem in problems:
        titles += [*_mark_titles(problem), f"{problem.id} comment"]
    titles += [title for cells in earlier.values() for title in cells]
    last = ["Feedback", "Status"]
    titles = [title for title in dict.fromkeys(titles) if title not in last] + last
    rows = [["ID", "Name", *titles]]
    for student in students:
        cells = earlier.get(student.id)
        if cells is None:
            cells = _cells(marks.get(student.id, Marks()), problems)
            cells["Status"] = shorten(" | ".join(statuses[student.id]), 2000)
        rows.append([student.id, student.name, *(cells.get(title, "") for title in titles)])
    text = io.StringIO()
    csv.writer(text).writerows([as_text(cell) for cell in row] for row in rows)
    return text.getvalue().encode("utf-8-sig", "replace")


def _cells(marks: Marks, problems: Sequence[Problem]) -> Cells:
    cells = {"Feedback": marks.comments.get("overall", "")}
    for problem in problems:
        if problem.id in marks.points:
            cells[_mark_titles(problem)[0]] = _plain(marks.points[problem.id])
        cells[f"{problem.id} comment"] = marks.comments.get(problem.id, "")
    return cells


def _mark_titles(problem: Problem) -> list[str]:
    """With `check_points` a problem has two parts, and no mark until both are filled in."""
    checked = problem.check_points
    if checked is None or problem.points is None or checked == problem.points:
        return [problem.id]
    return [
        f"{problem.id}.a: checked ({_plain(checked)} pts)",
        f"{problem.id}.b: by hand ({_plain(problem.points - checked)} pts)",
    ]


def _plain(points: Decimal) -> str:
    return f"{points.normalize():f}"
