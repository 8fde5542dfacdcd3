"""gradebook.csv: each student's total, as the site that made the roster imports it."""

import csv
import io
import re
from collections.abc import Mapping, Sequence
from decimal import Decimal
from pathlib import Path

from reroll.classes.rosters.cells import MARK, as_text, folded
from reroll.classes.rosters.roster import Student, read_roster, roster_table
from reroll.classes.rosters.sites import Site, grade_item, site_of
from reroll.classes.rosters.spreadsheet import Row
from reroll.classes.rosters.titles import title_key
from reroll.errors import Fault, Place, ReportError, shorten
from reroll.text.points import format_points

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
    totals_by_student_id: Mapping[str, Decimal | None],
    points_possible: Decimal | None,
    id_column: str | None = None,
    name_columns: Sequence[str] = (),
) -> tuple[bytes, list[Fault]]:
    """The file and any warnings. The last two arguments are those of `read_roster`."""
    students = read_roster(roster_path, id_column, name_columns)
    unknown = sorted(totals_by_student_id.keys() - {student.id for student in students})
    if unknown:
        message = f"nobody here has the ID `{shorten(unknown[0])}`, which has a total"
        raise ReportError(message, Place(str(roster_path)), "choose the IDs with --id-column NAME")
    scores = [format_points(totals_by_student_id.get(student.id)) for student in students]
    name = " ".join(assignment_name.split())

    header, rows = roster_table(roster_path, id_column, name_columns)
    site = site_of([title_key(title) for title in header.cells]) if header else None
    if not header or not site:
        return _csv(_plain_table(students, name, scores), quote_all=False), []

    by_line = {row.place.line: row for row in rows}
    own_rows = [by_line[student.place.line] for student in students]
    table = _copied_columns(site, header, own_rows, students)
    title, worth = _score_column(site, header, rows, name)
    for line, cell in zip(table, [as_text(title), *scores], strict=True):
        line.append(cell)
    if site == "canvas":
        table.insert(1, ["Points Possible", "", "", "", "", format_points(points_possible)])
    if site == "brightspace":
        table[0].append("End-of-Line Indicator")
        for line in table[1:]:
            line.append("#")
    data = _csv(table, quote_all=site == "blackboard")
    return data, _check_worth(header, title, worth, points_possible)


def _plain_table(students: list[Student], name: str, scores: list[str]) -> list[list[str]]:
    table = [["ID" if students[0].has_id else "Name", as_text(name)]]
    for student, score in zip(students, scores, strict=True):
        who = _as_identifier(student.id) if student.has_id else as_text(student.name)
        table.append([who, score])
    return table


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


def _score_column(site: Site, header: Row, rows: list[Row], name: str) -> tuple[str, str]:
    """The title for the scores, and the points that the site gives that column, if it says."""
    if site == "moodle worksheet":
        maximum = _column(header, "Maximum Grade")
        return "Grade", "" if maximum is None else rows[0].cell(maximum)
    existing = []
    for title in header.filled().values():
        item = grade_item(title, site)
        if item and item.holds == "points" and folded(item.name) == folded(name):
            existing.append((title, item))
    worth = ""
    title = name
    if len(existing) == 1:  # Reuse the title, as it holds the site's ID for the column.
        title, item = existing[0]
        name = item.name
        worth = item.worth
    if site == "brightspace":
        title = f"{name} Points Grade"
    return title, worth


def _check_worth(header: Row, title: str, worth: str, possible: Decimal | None) -> list[Fault]:
    if possible is None or not MARK.fullmatch(worth):
        return []
    if Decimal(worth.replace(",", ".")) == possible:
        return []
    message = f"`{shorten(title)}` is out of {worth}, and the totals of {format_points(possible)}"
    return [Fault(message, header.place, "change the site's points before you import")]


def _csv(table: list[list[str]], quote_all: bool) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_ALL if quote_all else csv.QUOTE_MINIMAL)
    writer.writerows(table)
    content = text.getvalue()
    # Excel needs a byte-order mark to read accents. Otherwise leave it out.
    return content.encode("ascii" if content.isascii() else "utf-8-sig")
