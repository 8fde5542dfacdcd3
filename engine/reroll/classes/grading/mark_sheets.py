"""A grader's sheet: a row for each student and a column for each problem."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

from reroll.classes.grading.problem_columns import (
    Adjustment,
    MarkColumn,
    ProblemColumns,
    problem_columns,
)
from reroll.classes.grading.register import Register
from reroll.classes.rosters.cells import MARK, CellError, half_width
from reroll.classes.rosters.sites import EXCUSED, NO_GRADE, student_rows
from reroll.classes.rosters.spreadsheet import Row, overlong, read_table
from reroll.classes.rosters.titles import is_canvas, is_filler, title_key
from reroll.errors import Fault, Place, ReportError, raise_all
from reroll.source.config.model import Problem
from reroll.text.points import is_above


@dataclass(frozen=True)
class Cell:
    """A mark, or some extra or lost points, and where it stands."""

    about: MarkColumn | Adjustment
    points: Decimal | None  # None if the student is excused
    header: Row
    row: Row
    column: int

    def fault(self, complaint: str, hint: str) -> Fault:
        return CellError(complaint, hint).at(self.header, self.row, self.column)


@dataclass(frozen=True)
class Entries:
    """What one row says of one student."""

    cells: list[Cell]
    comments: dict[str, str]


@dataclass(frozen=True)
class Sheet:
    header: Row
    columns: ProblemColumns
    students: dict[str, Entries]  # by Student.id


def read_sheet(path: Path, register: Register, problems: Sequence[Problem]) -> Sheet:
    problem_ids = {problem.id for problem in problems}
    header, rows = read_table(
        path, lambda title: title_key(title) in register.titles and title not in problem_ids
    )
    if not header:
        place = rows[0].place if rows else Place(str(path))
        hint = "add a header row: `ID` or `Name`, then the problems"
        raise ReportError("no column says whose marks these are", place, hint)
    columns = problem_columns(header, rows, problems, register.titles)
    faults = [*columns.faults, *overlong(header, rows)]

    keys = {}
    for column, title in header.filled().items():
        if column not in columns.marks:
            keys[column] = title_key(title)
    ids = {column: key for column, key in keys.items() if key in register.id_titles}
    names = register.name_columns(keys)
    canvas = is_canvas(keys.values())
    zeros_kept = {column for column in ids if _has_leading_zeros(rows, column)}

    found: dict[str, Entries] = {}
    first_lines: dict[str, int] = {}
    for row in student_rows(header, rows):
        name = row.joined(names)
        if _is_no_student(row, name, ids, canvas):
            continue
        entries = _read_row(header, row, columns, faults)
        try:
            student = register.student_in_row(row, ids, name, zeros_kept)
            first_line = first_lines.setdefault(student, row.line)
            if first_line != row.line:
                raise CellError(f"repeats the student of row {first_line}", "keep one row")
            found[student] = entries
        except CellError as error:
            who = _first_filled(row, [*ids, *names])
            faults.append(error.at(header, row, who or 0))
    raise_all(faults)
    if not found:
        raise ReportError("there are no students here", header.place, "add a row for each")
    return Sheet(header, columns, found)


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


def _read_row(header: Row, row: Row, columns: ProblemColumns, faults: list[Fault]) -> Entries:
    """The row's marks and comments. Its bad cells are added to `faults`."""
    entries = Entries([], {})
    for column, text in row.filled().items():
        is_excused = text.casefold() in EXCUSED
        try:
            if column in columns.marks:
                if text.casefold() not in NO_GRADE:
                    about = columns.marks[column]
                    mark = None if is_excused else _mark(text, about)
                    entries.cells.append(Cell(about, mark, header, row, column))
            elif column in columns.adjustments:
                if text.casefold() not in NO_GRADE and not is_excused:
                    adjustment = columns.adjustments[column]
                    change = _change(text, adjustment)
                    entries.cells.append(Cell(adjustment, change, header, row, column))
            elif column in columns.comments:
                entries.comments[columns.comments[column]] = row.cells[column].strip()
            elif column < len(header.cells) and not header.cell(column):
                raise CellError("is in a column with no title", "add one, or clear the cell")
        except CellError as error:
            faults.append(error.at(header, row, column))
    return entries


def _number(text: str, most: Decimal | None) -> Decimal:
    text = half_width(text).replace("−", "-")
    if not MARK.fullmatch(text):
        raise CellError("is not a number", "write points such as 7.5, or leave the cell blank")
    number = Decimal(text.replace(",", "."))
    looks_like_thousands = re.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}", text)
    if looks_like_thousands and (most is None or abs(number) * 1000 <= most):
        raise CellError("could be a decimal or thousands", "write it without the comma")
    return number


def _mark(text: str, column: MarkColumn) -> Decimal:
    mark = _number(text, column.worth)
    if mark < 0:
        raise CellError("is negative", "give the points earned; lost ones go in a `Penalty` column")
    if is_above(mark, column.worth):
        hint = "correct one of them; extra points go in a `Bonus` column"
        raise CellError(f"is above the {column.worth} points of `{column.name}`", hint)
    return mark.copy_abs()  # -0 is 0


def _change(text: str, column: Adjustment) -> Decimal:
    """Graders write a penalty as 1 or as -1, and the title says that both are a loss."""
    change = _number(text, column.most)
    if column.kind == "extra" and change < 0:
        raise CellError("is negative", "lost points go in a `Penalty` column")
    if is_above(abs(change), column.most):
        hint = "give points, not a percentage"
        raise CellError(f"is more than the {column.most} points that are possible", hint)
    return -abs(change) if column.kind == "lost" else change
