"""Each student's marks, merged from the graders' sheets."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import Path

from reroll.classes.grading.mark_sheets import Cell, Entries, Sheet, read_sheet
from reroll.classes.grading.problem_columns import Adjustment, MarkColumn
from reroll.classes.grading.register import Register
from reroll.classes.rosters.cells import CellError
from reroll.classes.rosters.roster import Student
from reroll.classes.rosters.titles import title_key
from reroll.errors import Fault, ReportError, raise_all, shorten, shown_path
from reroll.publish.front import points_earned
from reroll.source.config.model import Problem
from reroll.text.points import format_points, is_above, round_points

# The titles that marks.csv has of its own, and the name of the overall comment.
_RESERVED = ("ID", "Name", "Feedback", "Status", "overall")
_AGREE = "make the files agree, or clear one of the cells"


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
        return bool(counted) and all(problem.id in self.excused for problem in counted)


def refuse_reserved_ids(problems: Sequence[Problem]) -> None:
    for problem in problems:
        if problem.id in _RESERVED:
            message = f"a sheet of marks uses `{problem.id}` itself, so it cannot be a problem's id"
            raise ReportError(message, hint="give the problem another id")


def read_marks(
    paths: Path | Sequence[Path], students: Sequence[Student], problems: Sequence[Problem]
) -> dict[str, Marks]:
    """The marks of every student who has a row in any of the files, by Student.id."""
    register = Register(students)
    files = [paths] if isinstance(paths, Path) else paths
    sheets = [read_sheet(path, register, problems) for path in files]
    parts = _parts(sheets)
    raise_all(_missing_parts(sheets, parts))

    rows: dict[str, list[Entries]] = defaultdict(list)
    for sheet in sheets:
        for student, entries in sheet.students.items():
            rows[student].append(entries)
    faults: list[Fault] = []
    found = {student: _merged(own, problems, parts, faults) for student, own in rows.items()}
    raise_all(faults)
    return found


def _parts(sheets: Sequence[Sheet]) -> dict[str, dict[str, MarkColumn]]:
    """By problem, the parts that any sheet has. Two graders may each have some."""
    parts: dict[str, dict[str, MarkColumn]] = defaultdict(dict)
    for sheet in sheets:
        for column in sheet.columns.marks.values():
            if column.part:
                parts[column.problem.id].setdefault(column.part, column)
    return parts


def _missing_parts(
    sheets: Sequence[Sheet], parts: dict[str, dict[str, MarkColumn]]
) -> Iterator[Fault]:
    """A part whose column was left out would cost every student its points."""
    checked = set()
    for sheet in sheets:
        for position, column in sheet.columns.marks.items():
            problem = column.problem
            if not column.part or problem.id in checked:
                continue
            checked.add(problem.id)
            if complaint := _complaint_about_parts(problem, list(parts[problem.id].values())):
                error = CellError(complaint, "give each part a column, or correct the titles")
                yield error.at(sheet.header, sheet.header, position)


def _complaint_about_parts(problem: Problem, parts: list[MarkColumn]) -> str:
    if all(part.is_stated for part in parts) and problem.points is not None:
        total = sum((part.worth or Decimal(0) for part in parts), Decimal(0))
        if is_above(total, problem.points) or is_above(problem.points, total):
            return f"is among parts worth {total}, but `{problem.id}` has {problem.points}"
    elif len(parts) == 1:
        return f"is the only part of `{problem.id}` here"
    return ""


def _merged(
    rows: Sequence[Entries],
    problems: Sequence[Problem],
    parts: dict[str, dict[str, MarkColumn]],
    faults: list[Fault],
) -> Marks:
    """One student's rows as one. Where they disagree, a fault is added to `faults`."""
    marks: dict[tuple[str, str], Cell] = {}  # by problem and part
    changes: dict[str, Cell] = {}
    for row in rows:
        for cell in row.cells:
            if isinstance(cell.about, Adjustment):
                first = changes.setdefault(title_key(cell.about.name), cell)
            else:
                first = marks.setdefault((cell.about.problem.id, cell.about.part), cell)
            if not _are_same(cell.points, first.points):
                shown = first.row.cell(first.column)
                faults.append(cell.fault(f"disagrees with `{shown}` in {_where(first)}", _AGREE))

    points = {}
    excused = set()
    for problem in problems:
        whole = marks.get((problem.id, ""))
        own_parts = [marks.get((problem.id, part)) for part in parts.get(problem.id, ())]
        given = [cell for cell in own_parts if cell]
        if given and len(given) == len(own_parts):  # a part that is not yet marked is not a zero
            numbers = [cell.points for cell in given if cell.points is not None]
            if 0 < len(numbers) < len(given) and not whole:
                continue  # what the other parts are then worth is for a person to say
            mark = sum(numbers, Decimal(0)) if numbers else None
            if mark is not None and is_above(mark, problem.points):
                complaint = f"brings the parts of `{problem.id}` above its {problem.points} points"
                faults.append(given[-1].fault(complaint, "correct one"))
            if whole and not _are_same(whole.points, mark):
                complaint = f"disagrees with the parts in {_where(given[0])}"
                faults.append(whole.fault(f"{complaint}, {format_points(mark) or 'EX'}", _AGREE))
        elif whole:
            mark = whole.points
        else:
            continue
        if mark is None:
            excused.add(problem.id)
        else:
            mark = round_points(mark)
            points[problem.id] = mark if problem.points is None else min(mark, problem.points)
    adjustments = {c.about.name: round_points(c.points) for c in changes.values() if c.points}
    return Marks(points, _joined_comments(rows), adjustments, frozenset(excused))


def _are_same(one: Decimal | None, other: Decimal | None) -> bool:
    if one is None or other is None:
        return one is other
    return round_points(one) == round_points(other)


def _where(cell: Cell) -> str:
    return f"{cell.row.address(cell.column)} of {shorten(shown_path(cell.row.file), 200)}"


def _joined_comments(rows: Sequence[Entries]) -> dict[str, str]:
    """Each grader's words are kept. A comment that a grader only added to is given once."""
    texts: dict[str, list[str]] = defaultdict(list)
    for row in rows:
        for about, text in row.comments.items():
            if not any(earlier.startswith(text) for earlier in texts[about]):
                others = [earlier for earlier in texts[about] if not text.startswith(earlier)]
                texts[about] = [*others, text]
    return {about: "\n".join(own) for about, own in texts.items()}
