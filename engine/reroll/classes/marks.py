"""A grader's sheet: a row for each student and a column for each problem."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import Path

from reroll.classes.roster import (
    FIRST,
    FULL,
    IDENTIFIERS,
    LAST,
    NAMES,
    Student,
    is_canvas,
    is_filler,
    title_key,
)
from reroll.classes.spreadsheet import Row, overlong, read_table
from reroll.errors import Fault, Place, ReportError, raise_all, shorten, suggest
from reroll.source.config import Problem
from reroll.source.validation import OVERALL

_PASSED_OVER = re.compile(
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
_MARK = re.compile(r"[-+]?(\d{1,9}([.,]\d{0,30})?|[.,]\d{1,30})([eE][-+]?0?\d)?")


@dataclass(frozen=True)
class Marks:
    """One student's, by problem id. A problem that is not yet marked has no entry."""

    points: dict[str, Decimal] = field(default_factory=dict)
    comments: dict[str, str] = field(default_factory=dict)


def read_marks(
    path: Path, students: Sequence[Student], problems: Sequence[Problem]
) -> dict[str, Marks]:
    """The marks of every student who has a row, by Student.id."""
    register = _Register(students)
    identity = register.titles - {title_key(problem.id) for problem in problems}
    header, rows = read_table(path, lambda title: title_key(title) in identity)
    if not header:
        place = rows[0].place if rows else Place(str(path))
        hint = "add a header row: `ID` or `Name`, then the problems"
        raise ReportError("no column says whose marks these are", place, hint)
    marked, commented, faults = _columns(header, problems, identity)
    keys = {c: title_key(title) for c, title in header.filled().items() if c not in marked}
    faults += overlong(header, rows)
    ids = {column: key for column, key in keys.items() if key in register.id_titles}
    names = register.name_columns(keys)
    canvas = is_canvas(keys.values())
    zeros_kept = {column for column in ids if any(row.cell(column)[:1] == "0" for row in rows)}

    found: dict[str, Marks] = {}
    lines: dict[str, int] = {}
    for row in rows:
        filled = row.filled()
        name = " ".join(filter(None, map(row.cell, names)))
        label = name or next((filled[column] for column in ids if column in filled), "")
        if is_filler(label, canvas) or (not label and (canvas or not filled)):
            continue
        marks = Marks()
        for column, text in filled.items():
            try:
                if problem := marked.get(column):
                    marks.points[problem.id] = _mark(text, problem)
                elif column in commented:
                    marks.comments[commented[column]] = row.cells[column].strip()
                elif column not in keys and column < len(header.cells):
                    raise _CellError("is in a column with no title", "add one, or clear the cell")
            except _CellError as error:
                faults.append(error.at(header, row, column))
        who = next((column for column in [*ids, *names] if column in filled), 0)
        try:
            student = register.find(row, ids, name, zeros_kept)
            if lines.setdefault(student, row.line) != row.line:
                raise _CellError(f"repeats the student of row {lines[student]}", "keep one row")
            found[student] = marks
        except _CellError as error:
            faults.append(error.at(header, row, who))
    raise_all(faults)
    if not found:
        raise ReportError("there are no students here", header.place, "add a row for each")
    return found


class _CellError(Exception):
    """What is wrong with a cell, and a hint."""

    def at(self, header: Row, row: Row, column: int) -> Fault:
        complaint, hint = self.args
        title = f" (row {row.number}, `{shorten(header.cell(column))}`)"
        text = f"`{shorten(row.cell(column))}`" if row.cell(column) else "a blank"
        where = row.address(column) + (title if row is not header and header.cell(column) else "")
        return Fault(f"{where}: {text} {complaint}", row.place, hint)


def _columns(
    header: Row, problems: Sequence[Problem], identity: set[str]
) -> tuple[dict[int, Problem], dict[int, str], list[Fault]]:
    """The columns of marks, the columns of comments, and the titles that are neither."""
    marked: dict[int, Problem] = {}
    commented: dict[int, str] = {}
    faults = []
    for column, title in header.filled().items():
        if title_key(title) in identity:
            continue
        is_id = _with_id(title, problems)
        try:
            if not is_id and (comment := _COMMENT.fullmatch(title.casefold())):
                is_overall = comment[1] in ("", OVERALL, "general")
                about = OVERALL if is_overall else _problem(comment[1], problems).id
                if about in commented.values():
                    raise _CellError(f"is a second column of comments for `{about}`", "keep one")
                commented[column] = about
            elif is_id or not _PASSED_OVER.fullmatch(title_key(title)):
                if (problem := _problem(title, problems)) in marked.values():
                    raise _CellError(f"is a second column for `{problem.id}`", "keep one")
                marked[column] = problem
        except _CellError as error:
            faults.append(error.at(header, header, column))
    if not (marked or commented or faults):
        hint = "title each column with a problem's id or number"
        faults.append(Fault("no column holds marks or comments", header.place, hint))
    return marked, commented, faults


def _with_id(title: str, problems: Sequence[Problem]) -> Problem | None:
    def loose(text: str) -> str:
        return re.sub("[ _-]", "-", _folded(text))

    found = [problem for problem in problems if problem.id == title]
    found = found or [problem for problem in problems if loose(problem.id) == loose(title)]
    return found[0] if len(found) == 1 else None


def _problem(title: str, problems: Sequence[Problem]) -> Problem:
    worth = _WORTH.fullmatch(shorten(title, 300).casefold())
    label = title[: len(worth[1])] if worth else title
    parts = _NUMBERED.fullmatch(label.casefold())
    number, caption = (parts[1], parts[2] or "") if parts else ("", "")
    problem = _with_id(label, problems) or _with_id(number, problems)
    problem = problem or _with_id(label.partition(":")[0], problems)
    positions = {str(position): each for position, each in enumerate(problems, 1)}
    # Where the id `2` is not the second problem, a number could mean either.
    if all(positions.get(each.id, each) is each for each in problems):
        problem = problem or positions.get(number.lstrip("0"))
    if not problem:
        hint = suggest(title, (each.id for each in problems)) or "list the `problems` in the config"
        raise _CellError("is not the id of a problem", hint)
    if (other := _with_id(caption, problems)) and other is not problem:
        raise _CellError(f"could be `{problem.id}` or `{other.id}`", "title it with the id alone")
    # A bare number in brackets may be Canvas's ID for the column.
    if worth and (worth[3] or "/" in title) and _MARK.fullmatch(worth[2]):
        stated = Decimal(worth[2].replace(",", "."))
        if problem.points not in (None, stated):
            message = f"disagrees with the {problem.points} points of `{problem.id}`"
            raise _CellError(message, "correct the title or the config")
    return problem


def _mark(text: str, problem: Problem) -> Decimal:
    text = text.replace("−", "-")
    if not _MARK.fullmatch(text):
        raise _CellError("is not a number", "write a mark such as 7.5, or leave the cell blank")
    mark, worth = Decimal(text.replace(",", ".")), problem.points
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", text) and (worth is None or mark * 1000 <= worth):
        raise _CellError("could be a decimal or thousands", "write it without the comma")
    if mark < 0:
        raise _CellError("is negative", "give the points earned, not the points lost")
    if worth is not None and mark > worth:
        raise _CellError(f"is above the {worth} points of `{problem.id}`", "correct one of them")
    return mark.copy_abs()


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def _bare(identifier: str) -> str:
    """What is left of an ID once a spreadsheet has taken it for a number."""
    return _folded(identifier).removesuffix(".0").lstrip("0")


def _words(name: str) -> str:
    return " ".join(sorted(_folded(name).replace(",", " ").split()))


class _Register:
    """The IDs of the students whom a name or an identifier could mean."""

    def __init__(self, students: Sequence[Student]) -> None:
        self.by_column: dict[tuple[str, str], set[str]] = defaultdict(set)
        self.by_identifier: dict[str, set[str]] = defaultdict(set)
        self.by_bare: dict[str, set[str]] = defaultdict(set)
        self.by_name: dict[str, set[str]] = defaultdict(set)
        self.by_words: dict[str, set[str]] = defaultdict(set)
        for student in students:
            for key, text in student.identifiers or [("id", student.id)]:
                self.by_column[key, text].add(student.id)
                self.by_identifier[text].add(student.id)
                self.by_bare[_bare(text)].add(student.id)
            self.by_name[student.name].add(student.id)
            self.by_words[_words(student.name)].add(student.id)
        self.has_ids = any(student.has_id for student in students)
        self.name_titles = students[0].name_titles if students else ()
        self.id_titles = IDENTIFIERS | {key for key, _ in self.by_column}
        self.titles = self.id_titles | NAMES | set(self.name_titles)

    def name_columns(self, keys: dict[int, str]) -> list[int]:
        first, last, full = ([c for c in keys if keys[c] in kind] for kind in (FIRST, LAST, FULL))
        chosen = [column for key in self.name_titles for column in keys if keys[column] == key]
        return first + last if first and last else chosen or full[:1] or first + last

    def find(self, row: Row, ids: dict[int, str], name: str, zeros_kept: set[int]) -> str:
        given = [(column, key, text) for column, key in ids.items() if (text := row.cell(column))]
        matches = []
        for column, key, text in given:
            exact = self.by_column.get((key, text)) or self.by_identifier.get(text)
            may_be_stripped = text.isdigit() and column not in zeros_kept
            padded = self.by_bare.get(_bare(text), set()) - self.by_identifier.get(text, set())
            if found := ((exact or set()) | padded if may_be_stripped else exact or padded):
                matches.append(found)
        named = self.by_name.get(name) or self.by_words.get(_words(name))
        # A name settles doubts about an ID, but does not excuse an ID that nobody has.
        if named and (matches or not (given and self.has_ids)):
            matches.append(named)
        if not matches:
            raise _CellError("matches nobody on the roster", "correct it, or remove the row")
        candidates = set.intersection(*matches)
        if not candidates:
            hint = "check that the columns were sorted together"
            raise _CellError("is not the student that the rest of the row names", hint)
        if len(candidates) > 1:
            hint = "add a column of IDs, with their leading zeros, which spreadsheets strip"
            raise _CellError(f"could be {shorten(' or '.join(sorted(candidates)))}", hint)
        return candidates.pop()
