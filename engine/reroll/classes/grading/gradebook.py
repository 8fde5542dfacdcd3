"""gradebook.csv: each student's total, as the site that made the roster imports it."""

import csv
import io
import re
from collections.abc import Collection, Mapping, Sequence
from decimal import Decimal
from pathlib import Path

from reroll.classes.rosters.cells import as_text, folded
from reroll.classes.rosters.roster import Student, read_roster, roster_table
from reroll.classes.rosters.sites import (
    EXCUSED,
    NO_GRADE,
    Site,
    grade_item,
    is_same_maximum,
    site_maximum,
    site_of,
)
from reroll.classes.rosters.spreadsheet import Row
from reroll.classes.rosters.titles import IDENTIFIERS, NAMES, title_key
from reroll.errors import Fault, Place, ReportError, shorten, suggest
from reroll.text.points import format_points, is_above

# The roster's columns that go back to each site, in its order and spelling.
_COPIED: dict[Site, tuple[str, ...]] = {
    "canvas": ("Student", "ID", "SIS User ID", "SIS Login ID", "Section"),
    "moodle": ("ID number", "Email address"),
    "moodle worksheet": ("Identifier", "Full name", "Last modified (grade)"),
    "blackboard": ("Last Name", "First Name", "Username"),
    "brightspace": ("OrgDefinedId", "Username"),
}
_NEVER_MATCHED = ("Student", "Section", "Full name", "Last Name", "First Name")
_HARMLESS_IDENTIFIER = re.compile(r"[\w.@+/-]+")  # It cannot call a function or a program.


def gradebook_csv(
    roster_path: Path,
    assignment_name: str,
    totals: Mapping[str, Decimal],
    points_possible: Decimal,
    id_column: str | None = None,
    name_columns: Sequence[str] = (),
    *,
    excused: Collection[str] = (),
    column: str | None = None,
) -> tuple[bytes, list[Fault]]:
    """The file and any warnings. `totals` and `excused` go by Student.id.

    A site reads a blank as a change, so a student with nothing to post has no row.
    """
    students = read_roster(roster_path, id_column, name_columns)
    unknown = sorted(totals.keys() - {student.id for student in students})
    if unknown:
        message = f"nobody here has the ID `{shorten(unknown[0])}`, which has a total"
        raise ReportError(message, Place(str(roster_path)), "choose the IDs with --id-column NAME")
    scores = {student: format_points(total) for student, total in totals.items()}
    scores |= dict.fromkeys(excused, "EX")
    name = " ".join((column or assignment_name).split())

    header, rows = roster_table(roster_path, id_column, name_columns)
    site = site_of([title_key(title) for title in header.cells]) if header else None
    if not header or not site:
        return _csv(_plain_table(students, name, scores), quote_all=False), []

    by_line = {row.place.line: row for row in rows}
    own_rows = {student: by_line[student.place.line] for student in students}
    position = _find_column(site, header, name, is_chosen=column is not None)
    if position is not None:
        _check_scale(site, header, list(own_rows.values()), position)
        _check_maximum(
            header, position, site_maximum(header, rows, position, site), points_possible
        )
    if site == "moodle worksheet":
        _refuse_extra_points(students, totals, points_possible)
    left_out, warnings = _left_as_they_are(site, own_rows, position, scores)
    posted = [each for each in students if each.id in scores and each not in left_out]

    table = _copied_columns(site, header, [own_rows[student] for student in posted], posted)
    title = name if position is None else header.cell(position)  # it holds the site's own ID
    if site == "brightspace":
        item = grade_item(title, site)
        title = f"{item.name if item else title} Points Grade"
    cells = [as_text(title), *(scores[student.id] for student in posted)]
    for line, cell in zip(table, cells, strict=True):
        line.append(cell)
    if site == "canvas":
        # Canvas sets the assignment's points from this row, so leave alone any that we cannot see.
        is_unseen = position is not None and not site_maximum(header, rows, position, site)
        worth = "" if is_unseen else format_points(points_possible)
        table.insert(1, ["Points Possible", "", "", "", "", worth])
    if site == "brightspace":
        table[0].append("End-of-Line Indicator")
        for line in table[1:]:
            line.append("#")
    return _csv(table, quote_all=site == "blackboard"), warnings


def _plain_table(students: list[Student], name: str, scores: Mapping[str, str]) -> list[list[str]]:
    table = [["ID" if students[0].has_id else "Name", as_text(name)]]
    for student in students:
        if student.id in scores:
            who = _as_identifier(student.id) if student.has_id else as_text(student.name)
            table.append([who, scores[student.id]])
    return table


def _left_as_they_are(
    site: Site, rows: Mapping[Student, Row], position: int | None, scores: Mapping[str, str]
) -> tuple[list[Student], list[Fault]]:
    """The students whose score must not be posted, and a warning for each."""
    students = []
    warnings = []
    for student, row in rows.items():
        score = scores.get(student.id)
        was_excused = position is not None and row.cell(position).casefold() in EXCUSED
        if score == "EX" and site != "canvas":  # Another site may read it as 0.
            message = f"{student.name} is marked EX, which this site does not import"
            hint = "they have no row; excuse them on the site"
        elif was_excused and score not in (None, "EX"):
            message = f"{student.name} is excused on the site, so their {score} is not posted"
            hint = "to post it, clear this cell"
        else:
            continue
        students.append(student)
        warnings.append(Fault(message, Place(row.file, row.line), hint))
    return students, warnings


def _copied_columns(
    site: Site, header: Row, rows: list[Row], students: list[Student]
) -> list[list[str]]:
    """A header, and a line for each student that says who they are."""
    titles = list(_COPIED[site])
    columns = {title: _column(header, title) for title in titles}
    if site != "canvas":  # Canvas finds its columns by position, so it needs them all.
        titles = [title for title in titles if columns[title] is not None]
    table = [titles]
    for row, student in zip(rows, students, strict=True):
        line = []
        for title in titles:
            column = columns[title]
            if column is None:
                text = student.name if title == "Student" else ""
            else:
                text = row.cell(column)
            line.append(as_text(text) if title in _NEVER_MATCHED else _as_identifier(text))
        table.append(line)
    return table


def _column(header: Row, title: str) -> int | None:
    for column, text in header.filled().items():
        if title_key(text) == title_key(title):
            return column
    return None


def _as_identifier(text: str) -> str:
    """Escape an ID only if it could run as a formula, since a site would not find `'-bo`."""
    return text if _HARMLESS_IDENTIFIER.fullmatch(text) else as_text(text)


def _find_column(site: Site, header: Row, name: str, is_chosen: bool) -> int | None:
    """None for a new column, which must be asked for, and only from a roster that has no grades."""
    if site == "moodle worksheet":
        return _column(header, "Grade")
    titles = header.filled()
    items = {}
    for position, title in titles.items():
        item = grade_item(title, site)
        if item and item.holds != "comments":
            items[position] = item
    found = [position for position, item in items.items() if folded(item.name) == folded(name)]
    if not found:
        for position, title in titles.items():
            if folded(title) == folded(name) and title_key(title) not in NAMES | IDENTIFIERS:
                found.append(position)
    # Moodle and Brightspace may give one assignment as points and as a percentage.
    in_points = [each for each in found if each not in items or items[each].holds == "points"]
    found = in_points or found[:1]
    if len(found) == 1:
        return found[0]
    if found:
        choices = " or ".join(f"`{shorten(titles[position])}`" for position in found)
        message = f"the totals could go in {choices}"
        raise ReportError(message, header.place, "give the whole title, with --column NAME")
    if is_chosen and not items:
        return None
    if items:
        choices = suggest(name, {item.name for item in items.values()})
        hint = f"name it with --column NAME; {choices}"
    else:
        hint = "download a roster that has it, or name a new column with --column NAME"
    raise ReportError(f"there is no column for `{shorten(name)}`", header.place, hint)


def _check_scale(site: Site, header: Row, rows: list[Row], position: int) -> None:
    """Letters, percentages and words such as Pass are not points."""
    item = grade_item(header.cell(position), site)
    is_other = item is not None and item.holds != "points"
    if site == "moodle worksheet" and _column(header, "Scale") is not None:
        is_other = True
    for row in rows:
        grade = row.cell(position)
        is_a_word = grade and not re.search(r"\d", grade)
        if grade.endswith("%") or (is_a_word and grade.casefold() not in EXCUSED + NO_GRADE):
            is_other = True
    if is_other:
        message = f"`{shorten(header.cell(position))}` is on a scale, and the totals are points"
        hint = "grade it in points on the site, and download the roster again"
        raise ReportError(message, header.place, hint)


def _check_maximum(header: Row, position: int, maximum: str, possible: Decimal) -> None:
    if maximum and not is_same_maximum(maximum, possible):
        title = shorten(header.cell(position))
        message = f"`{title}` is out of {maximum}, and the totals of {format_points(possible)}"
        hint = "change the points in the config, or on the site and download the roster again"
        raise ReportError(message, header.place, hint)


def _refuse_extra_points(
    students: list[Student], totals: Mapping[str, Decimal], possible: Decimal
) -> None:
    over = [each.name for each in students if is_above(totals.get(each.id, possible), possible)]
    if over:
        names = shorten(", ".join(over), 400)
        message = f"Moodle would skip the total of {names}, as it is above the maximum"
        raise ReportError(message, hint="lower their extra points")


def _csv(table: list[list[str]], quote_all: bool) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_ALL if quote_all else csv.QUOTE_MINIMAL)
    writer.writerows(table)
    content = text.getvalue()
    # Excel needs a byte-order mark to read accents. Otherwise leave it out.
    return content.encode("ascii" if content.isascii() else "utf-8-sig")
