"""Which problem each column of a grader's sheet is about."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal

from reroll.classes.cells import MARK, CellError, folded
from reroll.classes.spreadsheet import Row
from reroll.classes.titles import title_key
from reroll.errors import Fault, shorten, suggest
from reroll.source.config import Problem
from reroll.source.validation import OVERALL

_IGNORED = re.compile(
    r"(course|grand|weighted)?total.*|sum|score|grade|percent(age)?|%|maxpoints|no|status"
    r"|sections?(name)?|groups?|role|middlename|institution|department|availability|lastaccess"
    r"|lastdownloaded.*|integrationid|rootaccount|submission(id|time|count)|lateness.*|viewcount"
    r"|.*(current|final)(score|points|grade)"
)
_COMMENT = re.compile(r"(.*?)[ _:-]{0,3}(?:comments?|feedback)")
_WORTH = re.compile(
    r"(.+?) ?(?:[(\[](?:out of |max |/)?|/ ?)([\d.,]+) ?(pts?|points?|marks?)?[)\]]?"
)
_NUMBERED = re.compile(r"(?:(?:problem|question|exercise|prb|q|p)[ _.#-]*)?(.+?)(?:: ?(.*))?")


@dataclass
class ProblemColumns:
    marks: dict[int, Problem] = field(default_factory=dict)
    comments: dict[int, str] = field(default_factory=dict)  # a problem's id, or OVERALL
    faults: list[Fault] = field(default_factory=list)  # of the titles that are neither


def problem_columns(header: Row, problems: Sequence[Problem], identity: set[str]) -> ProblemColumns:
    """`identity` has the keys of the titles that say who a student is."""
    columns = ProblemColumns()
    for column, title in header.filled().items():
        if title_key(title) in identity:
            continue
        try:
            _add_column(columns, column, title, problems)
        except CellError as error:
            columns.faults.append(error.at(header, header, column))
    if not (columns.marks or columns.comments or columns.faults):
        hint = "title each column with a problem's id or number"
        columns.faults.append(Fault("no column holds marks or comments", header.place, hint))
    return columns


def _add_column(
    columns: ProblemColumns, column: int, title: str, problems: Sequence[Problem]
) -> None:
    is_id = _with_id(title, problems) is not None
    comment = _COMMENT.fullmatch(title.casefold())
    if comment and not is_id:
        subject = comment[1]
        is_overall = subject in ("", OVERALL, "general")
        about = OVERALL if is_overall else _problem(subject, problems).id
        if about in columns.comments.values():
            raise CellError(f"is a second column of comments for `{about}`", "keep one")
        columns.comments[column] = about
    elif is_id or not _IGNORED.fullmatch(title_key(title)):
        problem = _problem(title, problems)
        if problem in columns.marks.values():
            raise CellError(f"is a second column for `{problem.id}`", "keep one")
        columns.marks[column] = problem


def _problem(title: str, problems: Sequence[Problem]) -> Problem:
    """The problem that a title such as `ruin`, `Q2` or `Problem 2: ruin (10 pts)` names."""
    worth = _WORTH.fullmatch(shorten(title, 300).casefold())
    label = title[: len(worth[1])] if worth else title
    parts = _NUMBERED.fullmatch(label.casefold())
    number = ""
    caption = ""
    if parts:
        number = parts[1]
        caption = parts[2] or ""
    before_colon = label.partition(":")[0]
    problem = (
        _with_id(label, problems)
        or _with_id(number, problems)
        or _with_id(before_colon, problems)
        or _at_position(number, problems)
    )
    if not problem:
        ids = [each.id for each in problems]
        hint = suggest(title, ids) or "list the `problems` in the config"
        raise CellError("is not the id of a problem", hint)
    other = _with_id(caption, problems)
    if other and other is not problem:
        raise CellError(f"could be `{problem.id}` or `{other.id}`", "title it with the id alone")
    if worth:
        _check_worth(problem, title, points=worth[2], unit=worth[3])
    return problem


def _with_id(title: str, problems: Sequence[Problem]) -> Problem | None:
    found = [problem for problem in problems if problem.id == title]
    if not found:
        found = [problem for problem in problems if _loose(problem.id) == _loose(title)]
    return found[0] if len(found) == 1 else None


def _loose(text: str) -> str:
    return re.sub("[ _-]", "-", folded(text))


def _at_position(number: str, problems: Sequence[Problem]) -> Problem | None:
    by_position = {str(position): problem for position, problem in enumerate(problems, 1)}
    for problem in problems:
        # Where the id `2` is not the second problem, a number could mean either.
        if problem.id in by_position and by_position[problem.id] is not problem:
            return None
    return by_position.get(number.lstrip("0"))


def _check_worth(problem: Problem, title: str, points: str, unit: str | None) -> None:
    if not unit and "/" not in title:
        return  # a bare number in brackets may be Canvas's ID for the column
    if problem.points is None or not MARK.fullmatch(points):
        return
    if Decimal(points.replace(",", ".")) != problem.points:
        message = f"disagrees with the {problem.points} points of `{problem.id}`"
        raise CellError(message, "correct the title or the config")
