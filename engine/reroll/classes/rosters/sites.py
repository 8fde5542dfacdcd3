"""What each course site puts in its exports: titles of columns, and rows of non-students."""

import re
from collections.abc import Collection
from decimal import Decimal
from typing import Literal, NamedTuple

from reroll.classes.rosters.cells import MARK
from reroll.classes.rosters.spreadsheet import Row
from reroll.classes.rosters.titles import IDENTIFIERS, NAMES, columns_titled, is_canvas, title_key

Site = Literal["canvas", "moodle", "moodle worksheet", "blackboard", "brightspace"]

# `dice (48213)`
_CANVAS = re.compile(r"(?P<name>.+) \(\d+\)")
# `Assignment: dice (Real)`
_MOODLE = re.compile(r"(?:[^:]+: )?(?P<name>.+) \((?P<kind>Real|Percentage|Letter|Feedback)\)")
# `dice [Total Pts: 10 Score] |534283`
_BLACKBOARD = re.compile(
    r"(?P<name>.+) \[Total Pts: (?:up to )?(?P<worth>[\d.,]+) ?(?P<kind>[^\]]*)\] ?(?:\|\d+)?"
)
# `dice Points Grade <Numeric MaxPoints:10>`
_BRIGHTSPACE = re.compile(
    r"(?P<name>.+) (?P<kind>Points Grade|Weighted Grade|Scheme Symbol)"
    r"(?: <(?:[^<>]*?MaxPoints:(?P<worth>[\d.,]+))?[^<>]*>)?"
)
_POINTS = ("", "Real", "Score", "Points Grade")

# What a cell may say in place of a grade, in lower case.
EXCUSED = ("ex", "excused")
NO_GRADE = ("-", "–", "—", "n/a", "needs grading", "needs marking", "in progress")

_ROLE_TITLES = {"role", "roles", "courserole", "userrole"}
_STAFF = {
    "instructor", "teacher", "ta", "teachingassistant", "reader", "grader", "noneditingteacher",
    "editingteacher", "manager", "designer", "coursebuilder", "observer", "guest",
}  # fmt: skip
_ABOUT_THE_COLUMNS = {"date", "points", "classaverage"}  # Google Classroom's, under its header
_PREVIEW_USER = "_previewuser"  # Blackboard's ending for a teacher's username
_TEST_STUDENT = ("Student, Test", "Student Test", "Test Student")  # Canvas's


class GradeItem(NamedTuple):
    """What a site's title says of its column."""

    name: str
    holds: Literal["points", "comments", "other"]  # such as percentages or letters
    worth: str


def site_of(keys: Collection[str]) -> Site | None:
    """`keys` are those of the header's titles."""
    titles = set(keys)
    if is_canvas(titles):
        return "canvas"
    if {"identifier", "grade", "lastmodifiedgrade"} <= titles:
        return "moodle worksheet"
    if "orgdefinedid" in titles or {"username", "endoflineindicator"} <= titles:
        return "brightspace"
    if {"idnumber", "emailaddress"} <= titles:
        return "moodle"
    if {"lastdownloadedfromthiscourse", "emailaddress"} <= titles:
        return "moodle"
    if {"lastname", "firstname", "username"} <= titles:
        return "blackboard"
    return None


def grade_item(title: str, site: Site | None) -> GradeItem | None:
    """None for a title that is not in a site's form."""
    patterns = [_MOODLE, _BLACKBOARD, _BRIGHTSPACE]
    if site == "canvas":  # elsewhere, a number in brackets may be the points
        patterns = [_CANVAS]
    for pattern in patterns:
        match = pattern.fullmatch(title[:400])
        if not match:
            continue
        parts = match.groupdict(default="")
        kind = parts.get("kind", "")
        worth = parts.get("worth", "")
        if kind in _POINTS:
            return GradeItem(parts["name"], "points", worth)
        if kind == "Feedback":
            return GradeItem(parts["name"], "comments", worth)
        return GradeItem(parts["name"], "other", worth)
    return None


def site_maximum(header: Row, rows: list[Row], column: int, site: Site | None) -> str:
    """The points that the export says this column is out of. Empty if it does not say."""
    if site == "canvas":
        # Canvas's row of points comes first, or after one that says which columns are posted.
        for row in rows[:2]:
            if title_key(row.cell(0)) == "pointspossible":
                return row.cell(column)
        return ""
    if site == "moodle worksheet" and title_key(header.cell(column)) == "grade":
        keys = {position: title_key(title) for position, title in header.filled().items()}
        return rows[0].joined(columns_titled(keys, ["maximumgrade"])) if rows else ""
    item = grade_item(header.cell(column), site)
    return item.worth if item else ""


def is_same_maximum(text: str, points: Decimal) -> bool:
    """Sites round a maximum to hundredths, and write 1000 as `1,000.00` or `1.000,00`."""
    text = re.sub(r"[., ](?=\d{3}[., ])", "", text)
    if not MARK.fullmatch(text):
        return False
    return abs(Decimal(text.replace(",", ".")) - points) <= Decimal("0.005")


def student_rows(header: Row, rows: list[Row]) -> list[Row]:
    keys = {column: title_key(title) for column, title in header.filled().items()}
    start = 0
    while start < len(rows) and _describes_the_columns(rows[start], keys):
        start += 1
    roles = columns_titled(keys, _ROLE_TITLES)
    usernames = columns_titled(keys, ["username"])
    names = columns_titled(keys, NAMES) if is_canvas(keys.values()) else []
    sis_ids = columns_titled(keys, ["sisuserid"])

    kept = []
    for row in rows[start:]:
        is_preview = row.joined(usernames).casefold().endswith(_PREVIEW_USER)
        # A real student with that name would have an SIS ID.
        is_test = row.joined(names) in _TEST_STUDENT and not row.joined(sis_ids)
        if not (is_preview or is_test or _is_staff(row.joined(roles))):
            kept.append(row)
    return kept


def _describes_the_columns(row: Row, keys: dict[int, str]) -> bool:
    """Of the columns that say who a student is, the first has a label and the rest are empty."""
    who = columns_titled(keys, NAMES | IDENTIFIERS)
    if [keys[column] for column in who[:2]] != ["lastname", "firstname"] or row.joined(who[1:]):
        return False
    return title_key(row.cell(who[0])) in _ABOUT_THE_COLUMNS


def _is_staff(roles: str) -> bool:
    """Whether every role is a staff role. A TA who is also a student counts as a student."""
    return all(title_key(role) in _STAFF for role in roles.split(","))
