"""Which problem each column of a grader's sheet is about."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal

from reroll.classes.rosters.cells import MARK, CellError, folded, half_width
from reroll.classes.rosters.sites import Site, grade_item, site_of
from reroll.classes.rosters.spreadsheet import Row
from reroll.classes.rosters.titles import title_key
from reroll.errors import Fault, shorten, suggest
from reroll.source.config.model import Problem
from reroll.source.config.validation import OVERALL
from reroll.text.points import is_above

_IGNORED = re.compile(
    r"(course|grand|weighted)?total.*|sum|score|grade|percent(age)?|%|maxpoints|no|status"
    r"|sections?(name)?|groups?|role|middlename|institution|department|availability|lastaccess"
    r"|lastdownloaded.*|integrationid|rootaccount|submission(id|time|count)|lateness.*|viewcount"
    r"|.*(current|final)(score|points|grade)"
    r"|identifier|maximumgrade|gradecanbechanged|lastmodified.*|onlinetext|endoflineindicator"
    r"|(calculated|adjusted)finalgrade.*|childcourseid|notes?|remarks?"
)
_COMMENT = re.compile(r"(.*?)[ _:-]{0,3}(?:comments?|feedback)")
_WORTH = re.compile(
    r"(.+?) ?(?:[(\[](?:out of |max |/)?|/ ?)([\d.,]+) ?(pts?|points?|marks?)?[)\]]?"
)
_NUMBERED = re.compile(r"(?:(?:problem|question|exercise|prb|q|p)[ _.#-]*)?(.+?)(?:: ?(.*))?")
# `1.2`, `dice.b`, `1b` or `1(b)`
_PART = re.compile(r"(.+?)(?:\.(\d+|[a-z])|(?<=\d) ?\(?([a-z])\)?)")


@dataclass(frozen=True)
class MarkColumn:
    """The marks of a problem, or of one part of it."""

    problem: Problem
    worth: Decimal | None
    part: str = ""
    is_stated: bool = False  # whether a part's title gives its worth

    @property
    def name(self) -> str:
        return f"{self.problem.id}.{self.part}" if self.part else self.problem.id


@dataclass
class ProblemColumns:
    marks: dict[int, MarkColumn] = field(default_factory=dict)
    comments: dict[int, str] = field(default_factory=dict)  # a problem's id, or OVERALL
    faults: list[Fault] = field(default_factory=list)  # of the titles that are neither

    def by_problem(self) -> list[tuple[Problem, list[int]]]:
        found: dict[str, tuple[Problem, list[int]]] = {}
        for column, marks in self.marks.items():
            _, columns = found.setdefault(marks.problem.id, (marks.problem, []))
            columns.append(column)
        return list(found.values())


def problem_columns(header: Row, problems: Sequence[Problem], identity: set[str]) -> ProblemColumns:
    """`identity` has the keys of the titles that say who a student is."""
    columns = ProblemColumns()
    site = site_of([title_key(title) for title in header.cells])
    for column, title in header.filled().items():
        if title_key(title) in identity:
            continue
        try:
            _add_column(columns, column, title, problems, site)
        except CellError as error:
            columns.faults.append(error.at(header, header, column))
    if not columns.faults:
        columns.faults += _check_parts(header, columns)
    if not (columns.marks or columns.comments or columns.faults):
        hint = "title each column with a problem's id or number"
        columns.faults.append(Fault("no column holds marks or comments", header.place, hint))
    return columns


def _add_column(
    columns: ProblemColumns, column: int, title: str, problems: Sequence[Problem], site: Site | None
) -> None:
    if not _with_id(title, problems):
        plain_title = _without_the_sites_words(half_width(title), problems, site)
        if plain_title is None:
            return
        title = plain_title
    is_id = _with_id(title, problems) is not None
    comment = _COMMENT.fullmatch(title.casefold())
    if comment and not is_id:
        subject = comment[1]
        is_overall = subject in ("", OVERALL, "general", "feedback")
        about = OVERALL if is_overall else _mark_column(subject, problems).problem.id
        if about in columns.comments.values():
            raise CellError(f"is a second column of comments for `{about}`", "keep one")
        columns.comments[column] = about
    elif is_id or not _IGNORED.fullmatch(title_key(title)):
        new = _mark_column(title, problems)
        for old in columns.marks.values():
            are_other_parts = new.part and old.part and new.part != old.part
            if old.problem is new.problem and not are_other_parts:
                raise CellError(f"is a second column for `{old.name}`", "keep one")
        columns.marks[column] = new


def _without_the_sites_words(
    title: str, problems: Sequence[Problem], site: Site | None
) -> str | None:
    """The title as a person would write it, or None if the column is to be passed over."""
    if site == "moodle worksheet" and title_key(title) == "grade" and len(problems) == 1:
        return problems[0].id  # the grade is for the whole assignment
    item = grade_item(title, site)
    if not item:
        return title
    is_total = _IGNORED.fullmatch(title_key(item.name)) and not _with_id(item.name, problems)
    if is_total or item.holds == "other":
        return None
    if item.holds == "comments":
        return f"{item.name} comment"
    return f"{item.name} ({item.worth} pts)" if item.worth else item.name


def _mark_column(title: str, problems: Sequence[Problem]) -> MarkColumn:
    """What a title such as `ruin`, `Q2`, `2.1` or `Problem 2: ruin (10 pts)` names."""
    worth = _WORTH.fullmatch(shorten(title, 300).casefold())
    label = title[: len(worth[1])] if worth else title
    stated = _stated_worth(title, points=worth[2], unit=worth[3]) if worth else None
    pieces = _NUMBERED.fullmatch(label.casefold())
    number = ""
    caption = ""
    if pieces:
        number = pieces[1]
        caption = pieces[2] or ""
    before_colon = label.partition(":")[0]
    problem = (
        _with_id(label, problems)
        or _with_id(number, problems)
        or _with_id(before_colon, problems)
        or _at_position(number, problems)
    )
    if not problem:
        part = _part(before_colon, problems, stated) or _part(number, problems, stated)
        if part:
            return part
        ids = [each.id for each in problems]
        hint = suggest(title, ids) or "list the `problems` in the config"
        raise CellError("is not the id of a problem", hint)
    other = _with_id(caption, problems)
    if other and other is not problem:
        raise CellError(f"could be `{problem.id}` or `{other.id}`", "title it with the id alone")
    if stated is not None and problem.points is not None and stated != problem.points:
        message = f"disagrees with the {problem.points} points of `{problem.id}`"
        raise CellError(message, "correct the title or the config")
    return MarkColumn(problem, problem.points)


def _part(label: str, problems: Sequence[Problem], stated: Decimal | None) -> MarkColumn | None:
    match = _PART.fullmatch(label.casefold())
    if not match:
        return None
    problem = _with_id(match[1], problems) or _at_position(match[1], problems)
    if not problem:
        return None
    worth = problem.points if stated is None else stated
    return MarkColumn(problem, worth, match[2] or match[3], is_stated=stated is not None)


def _check_parts(header: Row, columns: ProblemColumns) -> list[Fault]:
    """A part whose column was left out would cost every student its points."""
    faults = []
    for problem, own_columns in columns.by_problem():
        parts = [columns.marks[column] for column in own_columns]
        if not parts[0].part:
            continue
        complaint = ""
        if all(part.is_stated for part in parts) and problem.points is not None:
            total = sum((part.worth or Decimal(0) for part in parts), Decimal(0))
            if is_above(total, problem.points) or is_above(problem.points, total):
                complaint = f"is among parts worth {total}, but `{problem.id}` has {problem.points}"
        elif len(parts) == 1:
            complaint = f"is the only part of `{problem.id}` here"
        if complaint:
            error = CellError(complaint, "give each part a column, or correct the titles")
            faults.append(error.at(header, header, own_columns[0]))
    return faults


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


def _stated_worth(title: str, points: str, unit: str | None) -> Decimal | None:
    if not unit and "/" not in title:
        return None  # a bare number in brackets may be Canvas's ID for the column
    if not MARK.fullmatch(points):
        return None
    return Decimal(points.replace(",", "."))
