"""Which problem each column of a grader's sheet is about."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Literal

from reroll.classes.rosters.cells import MARK, CellError, folded, half_width
from reroll.classes.rosters.sites import Site, grade_item, is_same_maximum, site_maximum, site_of
from reroll.classes.rosters.spreadsheet import Row
from reroll.classes.rosters.titles import title_key
from reroll.errors import Fault, nearest, shorten, suggest
from reroll.publish.front import points_possible
from reroll.source.config.model import Problem
from reroll.source.config.validation import OVERALL

_IGNORED = re.compile(
    r"(course|grand|weighted)?total.*|sum|score|grade|percent(age)?|%|maxpoints|no|status"
    r"|sections?(name)?|groups?|role|middlename|institution|department|availability|lastaccess"
    r"|lastdownloaded.*|integrationid|rootaccount|submission(id|time|count)|lateness.*|viewcount"
    r"|.*(current|final)(score|points|grade)"
    r"|identifier|maximumgrade|gradecanbechanged|lastmodified.*|onlinetext|endoflineindicator"
    r"|(calculated|adjusted)finalgrade.*|childcourseid|notes?|remarks?"
    r"|allowsubmissionsfrom|(extension)?duedate|cutoffdate|timelimit|marker\d*|scale"
    r"|markingworkflowstate.*|gradingnotes|(notes|feedback)format|override(score|grade|status).*"
)
Change = Literal["extra", "lost", "either"]
_ADJUSTMENTS: dict[Change, re.Pattern[str]] = {
    "extra": re.compile(r"(bonus|extra)(points?|marks?|credit)?"),
    "lost": re.compile(r".*(penalty|penalties|deductions?)|lost(points|marks)?|(points|marks)lost"),
    "either": re.compile(r"adjustments?"),
}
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


@dataclass(frozen=True)
class Adjustment:
    """Extra or lost points, which belong to no problem."""

    name: str
    kind: Change
    most: Decimal | None


@dataclass
class ProblemColumns:
    marks: dict[int, MarkColumn] = field(default_factory=dict)
    comments: dict[int, str] = field(default_factory=dict)  # a problem's id, or OVERALL
    adjustments: dict[int, Adjustment] = field(default_factory=dict)
    faults: list[Fault] = field(default_factory=list)  # of the titles that are none of these


def problem_columns(
    header: Row, rows: list[Row], problems: Sequence[Problem], identity: set[str]
) -> ProblemColumns:
    """`identity` has the keys of the titles that say who a student is."""
    columns = ProblemColumns()
    site = site_of([title_key(title) for title in header.cells])
    titles = header.filled()
    for column, title in titles.items():
        # Beside a column for the problem `feedback`, `Feedback` keeps its usual meaning.
        problem = _with_id(title, problems)
        is_id = problem is not None and (problem.id == title or problem.id not in titles.values())
        if title_key(title) in identity and not is_id:
            continue
        try:
            _add_column(columns, column, title, is_id, problems, site)
            if column in columns.marks:
                _check_maximum(columns.marks[column], site_maximum(header, rows, column, site))
        except CellError as error:
            columns.faults.append(error.at(header, header, column))
    if not (columns.marks or columns.comments or columns.adjustments or columns.faults):
        hint = "title each column with a problem's id or number"
        columns.faults.append(Fault("no column holds marks or comments", header.place, hint))
    return columns


def _add_column(
    columns: ProblemColumns,
    column: int,
    title: str,
    is_id: bool,
    problems: Sequence[Problem],
    site: Site | None,
) -> None:
    if not _with_id(title, problems):
        plain_title = _without_the_sites_words(half_width(title), problems, site)
        if plain_title is None:
            return
        title = plain_title
        is_id = _with_id(title, problems) is not None
    comment = _COMMENT.fullmatch(title.casefold())
    adjustment = _adjustment(title, problems)
    if comment and not is_id:
        subject = comment[1]
        is_overall = subject in ("", OVERALL, "general", "feedback")
        if is_overall and not _with_id(subject, problems):
            about = OVERALL
        else:
            about = _mark_column(subject, problems).problem.id
        if about in columns.comments.values():
            raise CellError(f"is a second column of comments for `{about}`", "keep one")
        columns.comments[column] = about
    elif adjustment:
        if title_key(adjustment.name) in [title_key(a.name) for a in columns.adjustments.values()]:
            raise CellError(f"is a second column for `{adjustment.name}`", "keep one")
        columns.adjustments[column] = adjustment
    elif is_id or not _IGNORED.fullmatch(title_key(title)):
        new = _mark_column(title, problems)
        for old in columns.marks.values():
            are_other_parts = new.part and old.part and new.part != old.part
            if old.problem is new.problem and not are_other_parts:
                raise CellError(f"is a second column for `{old.name}`", "keep one")
        columns.marks[column] = new


def _adjustment(title: str, problems: Sequence[Problem]) -> Adjustment | None:
    worth = _WORTH.fullmatch(shorten(title, 300).casefold())
    name = title[: len(worth[1])] if worth else title
    stated = _stated_worth(title, points=worth[2], unit=worth[3]) if worth else None
    for kind, pattern in _ADJUSTMENTS.items():
        if pattern.fullmatch(title_key(name)) and not _with_id(name, problems):
            return Adjustment(name, kind, stated or points_possible(problems) or None)
    return None


def _check_maximum(column: MarkColumn, maximum: str) -> None:
    """7 out of a site's 100 is not 7 out of the problem's 10."""
    if column.part or column.worth is None or not maximum:
        return
    if not is_same_maximum(maximum, column.worth):
        complaint = f"is out of {shorten(maximum)} here, but `{column.name}` has {column.worth}"
        raise CellError(complaint, "correct the points on the site or in the config")


def _without_the_sites_words(
    title: str, problems: Sequence[Problem], site: Site | None
) -> str | None:
    """The title as a person would write it, or None if the column is to be passed over."""
    if site == "moodle worksheet" and title_key(title) == "grade" and len(problems) == 1:
        return problems[0].id  # the grade is for the whole assignment
    if title_key(title) == "feedbacktolearner":  # Blackboard's
        return "feedback"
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
        if not nearest(title, ids):
            hint += "; extra or lost points go under `Bonus` or `Penalty`"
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
