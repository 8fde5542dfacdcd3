"""The rows of a site's export that are not students', by what the site itself writes in them."""

from reroll.classes.rosters.spreadsheet import Row
from reroll.classes.rosters.titles import IDENTIFIERS, NAMES, columns_titled, is_canvas, title_key

_ROLE_TITLES = {"role", "roles", "courserole", "userrole"}
_STAFF = {
    "instructor", "teacher", "ta", "teachingassistant", "reader", "grader", "noneditingteacher",
    "editingteacher", "manager", "designer", "coursebuilder", "observer", "guest",
}  # fmt: skip
_ABOUT_THE_COLUMNS = {"date", "points", "classaverage"}  # Google Classroom's, under its header
_PREVIEW_USER = "_previewuser"  # Blackboard's ending for a teacher's username
_TEST_STUDENT = ("Student, Test", "Test Student")  # Canvas's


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
        # Someone who really has that name is known to the registrar.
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
    """Someone who is a student as well is a student."""
    return all(title_key(role) in _STAFF for role in roles.split(","))
