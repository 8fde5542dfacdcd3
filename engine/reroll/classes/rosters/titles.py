"""What the columns of a gradebook are called, and the rows that it adds of its own."""

import re
import unicodedata
from collections.abc import Collection, Mapping

# Column titles, as title_key() spells them.
FULL = {"name", "names", "fullname", "student", "students", "studentname", "studentnames"}
FIRST = {"first", "firstname", "firstnames", "givenname", "givennames", "forename", "forenames"}
LAST = {"last", "lastname", "surname", "familyname"}
NUMBERS = {"id", "sid", "studentid", "idnumber", "studentnumber", "studentno", "studentidnumber"}
LOGINS = {"sisuserid", "sisloginid", "username", "userid", "login", "loginid", "netid"}
EMAILS = {"email", "emailaddress", "studentemail"}
ORG_ID = "orgdefinedid"  # Brightspace's
NAMES = FULL | FIRST | LAST
IDENTIFIERS = NUMBERS | LOGINS | EMAILS | {ORG_ID}

_SUMMARY = re.compile(r"(points possible|(grand )?totals?|(class )?average)(:.*)?", re.IGNORECASE)


def title_key(title: str) -> str:
    """`Student ID`, `student_id` and `STUDENT-ID` are one title."""
    title = unicodedata.normalize("NFKC", title).casefold()
    key = re.sub(r"[\W_]", "", title.replace("#", "no"))
    return key or title.strip()


def columns_titled(keys: Mapping[int, str], wanted: Collection[str]) -> list[int]:
    """The columns whose title's key is among those wanted, from left to right."""
    return [column for column, key in keys.items() if key in wanted]


def is_canvas(keys: Collection[str]) -> bool:
    if "id" not in keys:
        return False
    if "sisuserid" in keys or "sisloginid" in keys:
        return True
    return "student" in keys and "section" in keys


def is_filler(name: str) -> bool:
    """Whether a row with this name is one that a gradebook adds."""
    return bool(_SUMMARY.fullmatch(name))
