"""A grader's sheet: a row for each student and a column for each problem."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import Path

from reroll.classes.grading.problem_columns import MarkColumn, ProblemColumns, problem_columns
from reroll.classes.grading.register import Register
from reroll.classes.rosters.cells import MARK, CellError, half_width
from reroll.classes.rosters.roster import Student
from reroll.classes.rosters.sites import student_rows
from reroll.classes.rosters.spreadsheet import Row, overlong, read_table
from reroll.classes.rosters.titles import is_canvas, is_filler, title_key
from reroll.errors import Fault, Place, ReportError, raise_all
from reroll.publish.front import points_earned
from reroll.source.config.model import Problem
from reroll.text.points import is_above, round_points

_NO_MARK = ("-", "–", "—", "ex", "excused", "needs grading", "in progress")


@dataclass(frozen=True)
class Marks:
    """One student's, by problem id. A problem that is not yet marked has no entry."""

    points: dict[str, Decimal] = field(default_factory=dict)
    comments: dict[str, str] = field(default_factory=dict)
    adjustments: dict[str, Decimal] = field(default_factory=dict)  # by the column's title
    excused: frozenset[str] = frozenset()  # the problems that are marked EX

    def total(self, problems: Sequence[Problem]) -> Decimal | None:
        return points_earned(problems, self.points, self.adjustments)

    def is_excused(self, problems: Sequence[Problem]) -> bool:
        """Whether every problem that counts is marked EX."""
        counted = [problem for problem in problems if problem.points] or problems
        return all(problem.id in self.excused for problem in counted)


def read_marks(
    path: Path, students: Sequence[Student], problems: Sequence[Problem]
) -> dict[str, Marks]:
    """The marks of every student who has a row, by Student.id."""
    register = Register(students)
    identity = register.titles - {title_key(problem.id) for problem in problems}
    header, rows = read_table(path, lambda title: title_key(title) in identity)
    if not header:
        place = rows[0].place if rows else Place(str(path))
        hint = "add a header row: `ID` or `Name`, then the problems"
        raise ReportError("no column says whose marks these are", place, hint)
    columns = problem_columns(header, problems, identity)
    faults = [*columns.faults, *overlong(header, rows)]

    keys = {}
    for column, title in header.filled().items():
        if column not in columns.marks:
            keys[column] = title_key(title)
    ids = {column: key for column, key in keys.items() if key in register.id_titles}
    names = register.name_columns(keys)
    canvas = is_canvas(keys.values())
    zeros_kept = {column for column in ids if _has_leading_zeros(rows, column)}

    found: dict[str, Marks] = {}
    first_lines: dict[str, int] = {}
    for row in student_rows(header, rows):
        name = row.joined(names)
        if _is_no_student(row, name, ids, canvas):
            continue
        marks = _read_row(header, row, columns, faults)
        try:
            student = register.student_in_row(row, ids, name, zeros_kept)
            first_line = first_lines.setdefault(student, row.line)
            if first_line != row.line:
                raise CellError(f"repeats the student of row {first_line}", "keep one row")
            found[student] = marks
        except CellError as error:
            who = _first_filled(row, [*ids, *names])
            faults.append(error.at(header, row, who or 0))
    raise_all(faults)
    if not found:
        raise ReportError("there are no students here", header.place, "add a row for each")
    return found


def _has_leading_zeros(rows: list[Row], column: int) -> bool:
    return any(row.cell(column).startswith("0") for row in rows)


def _first_filled(row: Row, columns: list[int]) -> int | None:
    for column in columns:
        if row.cell(column):
            return column
    return None


def _is_no_student(row: Row, name: str, ids: dict[int, str], canvas: bool) -> bool:
    """Whether the row is empty, or one that a gradebook adds."""
    if name:
        return is_filler(name)
    id_column = _first_filled(row, list(ids))
    if id_column is not None:
        return is_filler(row.cell(id_column))
    return canvas or not row.filled()


def _read_row(header: Row, row: Row, columns: ProblemColumns, faults: list[Fault]) -> Marks:
    """The row's marks and comments. Its bad cells are added to `faults`."""
    marks = Marks()
    given: dict[int, Decimal] = {}
    for column, text in row.filled().items():
        try:
            if column in columns.marks:
                if text.casefold() not in _NO_MARK:
                    given[column] = _mark(text, columns.marks[column])
            elif column in columns.comments:
                about = columns.comments[column]
                marks.comments[about] = row.cells[column].strip()
            elif column < len(header.cells) and not header.cell(column):
                raise CellError("is in a column with no title", "add one, or clear the cell")
        except CellError as error:
            faults.append(error.at(header, row, column))
    for problem, own_columns in columns.by_problem():
        if not all(column in given for column in own_columns):
            continue  # a part that is not yet marked is not a zero
        total = sum((given[column] for column in own_columns), Decimal(0))
        if is_above(total, problem.points):
            complaint = f"brings the parts of `{problem.id}` above its {problem.points} points"
            faults.append(CellError(complaint, "correct one").at(header, row, own_columns[-1]))
        mark = round_points(total)
        marks.points[problem.id] = mark if problem.points is None else min(mark, problem.points)
    return marks


def _mark(text: str, column: MarkColumn) -> Decimal:
    text = half_width(text).replace("−", "-")
    if not MARK.fullmatch(text):
        raise CellError("is not a number", "write a mark such as 7.5, or leave the cell blank")
    mark = Decimal(text.replace(",", "."))
    worth = column.worth
    looks_like_thousands = re.fullmatch(r"[1-9]\d{0,2},\d{3}", text)
    if looks_like_thousands and (worth is None or mark * 1000 <= worth):
        raise CellError("could be a decimal or thousands", "write it without the comma")
    if mark < 0:
        raise CellError("is negative", "give the points earned, not the points lost")
    if is_above(mark, worth):
        raise CellError(f"is above the {worth} points of `{column.name}`", "correct one of them")
    return mark.copy_abs()  # -0 is 0
