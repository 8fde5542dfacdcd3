"""A class list, as Canvas, Gradescope, Moodle, Blackboard or a person writes it."""

import hashlib
import re
import unicodedata
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from reroll import limits
from reroll.classes.spreadsheet import Row, overlong, read_table
from reroll.errors import Fault, Place, ReportError, raise_all, shorten, suggest

# Column titles, as title_key() spells them.
FULL = {"name", "names", "fullname", "student", "students", "studentname", "studentnames"}
FIRST = {"first", "firstname", "firstnames", "givenname", "givennames", "forename", "forenames"}
LAST = {"last", "lastname", "surname", "familyname"}
NUMBERS = {"id", "sid", "studentid", "idnumber", "studentnumber", "studentno", "studentidnumber"}
LOGINS = {"sisuserid", "sisloginid", "username", "userid", "login", "loginid", "netid"}
EMAILS = {"email", "emailaddress", "studentemail"}
NAMES = FULL | FIRST | LAST
IDENTIFIERS = NUMBERS | LOGINS | EMAILS

_SUMMARY = re.compile(r"(points possible|(grand )?totals?|(class )?average)(:.*)?", re.IGNORECASE)
_SUFFIX = re.compile(r"[JS]r\.?|II|III|IV")
_POINT_ZERO = re.compile(r"^(\d+)\.0$")  # as pandas writes a column of numbers
_ROUNDED = re.compile(r"\d([.,]\d+)?e\+\d+", re.IGNORECASE)
_ID_LIKE = re.compile(r"I[Dd]\b|(?i:(\b|_)id\b|(\bno|nr|number|nummer|code)\.?$|^matr[ií])")
_HEADER_HINT = "add a header row such as `Name,ID`, or give --name-column and --id-column"


@dataclass(frozen=True)
class Student:
    """Without an ID column the name is the ID. The last two fields serve to match marks."""

    id: str
    name: str
    place: Place
    has_id: bool
    identifiers: tuple[tuple[str, str], ...] = ()  # each column's title key, and what it holds
    name_titles: tuple[str, ...] = ()


def read_roster(
    path: Path, id_column: str | None = None, name_columns: Sequence[str] = ()
) -> list[Student]:
    """The students, in the order of the file."""
    chosen = [*name_columns, *filter(None, [id_column])]
    known = NAMES | IDENTIFIERS | set(map(title_key, chosen))
    header, rows = read_table(path, lambda title: title_key(title) in known)
    if header:
        students, faults = _from_columns(header, rows, id_column, name_columns)
    elif chosen:
        message = f"no column is titled `{chosen[0]}`"
        raise ReportError(message, rows[0].place if rows else Place(str(path)), _HEADER_HINT)
    else:
        students, faults = _from_list(rows), []
    raise_all([*faults, *_repeats(students)])
    if not students:
        raise ReportError("there are no students here", Place(str(path)), "add a row for each")
    return students


def file_stem(student: Student) -> str:
    """A file name that no other ID gets, even where case and Unicode form count for nothing."""
    name = _slug(student.name, 80) or "student"
    if student.has_id:
        stem = f"{name}-{_slug(student.id, 48)}".rstrip("-")
        is_plain = re.fullmatch("[a-z0-9]{1,48}", student.id)
    else:
        stem = name  # one word could be a Windows device, such as Con
        is_plain = re.fullmatch("(?!.{81})[A-Z][a-z]*( [A-Z][a-z]*)+", student.id)
    return stem if is_plain else f"{stem}_{hashlib.sha256(student.id.encode()).hexdigest()[:12]}"


def title_key(title: str) -> str:
    """`Student ID`, `student_id` and `STUDENT-ID` are one title."""
    title = unicodedata.normalize("NFKC", title).casefold()
    return re.sub(r"[\W_]", "", title.replace("#", "no")) or title.strip()


def is_canvas(keys: Collection[str]) -> bool:
    has_sis = "sisuserid" in keys or "sisloginid" in keys
    return "id" in keys and (has_sis or ("student" in keys and "section" in keys))


def is_filler(name: str, canvas: bool) -> bool:
    """Whether a row with this name is one that a gradebook adds."""
    return bool(_SUMMARY.fullmatch(name)) or (canvas and name in ("Student, Test", "Test Student"))


def _slug(text: str, size: int) -> str:
    text = unicodedata.normalize("NFC", text[:size])
    words = "".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in text).split()
    return "-".join(words).encode()[:size].decode(errors="ignore").rstrip("-")


def _from_columns(
    header: Row, rows: list[Row], id_column: str | None, name_columns: Sequence[str]
) -> tuple[list[Student], list[Fault]]:
    keys = {column: title_key(title) for column, title in header.filled().items()}
    canvas = is_canvas(keys.values())
    names = [_titled(header, keys, title) for title in name_columns]
    id_at = _titled(header, keys, id_column) if id_column else _id_column(header, keys, names)
    names = names or _name_columns(header, {c: key for c, key in keys.items() if c != id_at})
    identifying = {c: key for c, key in keys.items() if key in IDENTIFIERS or c == id_at}
    name_titles = tuple(keys[column] for column in names)

    named = [(row, " ".join(filter(None, map(row.cell, names)))) for row in rows]
    named = [
        (row, name)
        for row, name in named
        if (not is_filler(name, canvas) if name else any(map(row.cell, identifying)))
        if id_at is not None or title_key(name) not in FULL  # a header under the title `Students`
    ]
    limits.check(len(named), limits.REPORTS, "students", Place(header.file))
    students, faults = [], list(overlong(header, rows))
    for row, name in named:
        name = _given_name_first(name) if canvas and len(names) == 1 else name
        id_ = name if id_at is None else _POINT_ZERO.sub(r"\1", row.cell(id_at))
        if not name:
            faults.append(Fault(f"{row.address(names[0])} has no name", row.place, "fill it in"))
        elif id_at is None and _holds_columns(row.cells[names[0]]):
            faults.append(Fault("this is more than a name", row.place, _HEADER_HINT))
        elif id_at is not None and (not id_ or _ROUNDED.fullmatch(id_)):
            cause = f"is `{id_}`, which a spreadsheet has rounded" if id_ else "is blank"
            message = f"the ID in {row.address(id_at)} ({header.cell(id_at)}) {cause}"
            hint = "type the ID as text, or choose another column with --id-column NAME"
            faults.append(Fault(message, row.place, hint))
        else:
            found = tuple((key, text) for c, key in identifying.items() if (text := row.cell(c)))
            students.append(Student(id_, name, row.place, id_at is not None, found, name_titles))
    return students, faults


def _titled(header: Row, keys: dict[int, str], title: str) -> int:
    columns = [column for column, key in keys.items() if key == title_key(title)]
    columns = [column for column in columns if header.cell(column) == title] or columns
    if not columns:
        hint = suggest(title, header.filled().values())
        raise ReportError(f"no column is titled `{title}`", header.place, hint)
    if len(columns) > 1:
        raise ReportError(f"several columns are titled `{title}`", header.place, "rename one")
    return columns[0]


def _id_column(header: Row, keys: dict[int, str], names: list[int]) -> int | None:
    """The column that its system always fills. No row has a say, so no row can change it."""
    titles = set(keys.values())
    preferred = [NUMBERS, LOGINS, EMAILS]
    if is_canvas(titles):
        preferred = [{"id"}]
    elif {"idnumber", "emailaddress"} <= titles:  # Moodle
        preferred = [{"emailaddress"}]
    elif {"lastname", "firstname", "username"} <= titles:  # Blackboard
        preferred = [{"username"}]
    for kind in preferred:
        if columns := [column for column, key in keys.items() if key in kind]:
            if len(columns) > 1:
                raise _unclear(header, columns, "the ID", "--id-column NAME")
            return columns[0]
    others = [column for column in keys if column not in names and keys[column] != "no"]
    if columns := [column for column in others if _ID_LIKE.search(header.cell(column))]:
        raise _unclear(header, columns, "the ID", "--id-column NAME")
    return None


def _name_columns(header: Row, keys: dict[int, str]) -> list[int]:
    full, first, last = ([c for c in keys if keys[c] in kind] for kind in (FULL, FIRST, LAST))
    if len(first) == len(last) == 1:
        return first + last
    if len(full) == 1 and not first + last:
        return full
    columns = sorted(full + first + last) or list(header.filled())
    raise _unclear(header, columns, "the name", "--name-column NAME, once for each part")


def _unclear(header: Row, columns: list[int], what: str, flag: str) -> ReportError:
    titles = shorten(" or ".join(f"`{header.cell(column)}`" for column in columns), 200)
    return ReportError(f"cannot tell whether {what} is in {titles}", header.place, f"give {flag}")


def _given_name_first(name: str) -> str:
    last, *rest = (part.strip() for part in name.split(","))
    suffixes = [part for part in rest if len(rest) > 1 and _SUFFIX.fullmatch(part)]
    given = [part for part in rest if part not in suffixes]
    return ", ".join([" ".join([*given, last]).strip(), *suffixes]) or name


def _holds_columns(text: str) -> bool:
    return bool(re.search("[\t;,|]", text.strip()) and re.search(r"[\t\d@]", text.strip()))


def _from_list(rows: list[Row]) -> list[Student]:
    """Names with no header. Anything that might be more than that is refused."""
    limits.check(len(rows), limits.REPORTS, "students", Place(rows[0].file) if rows else None)
    students = []
    for row in rows:
        for column, name in (filled := row.filled()).items():
            if len(filled) > 1 or _holds_columns(row.cells[column]) or re.search(r"[;|]|,\S", name):
                message = "there are several columns, but no title that is known"
                raise ReportError(message, row.place, _HEADER_HINT)
            if not is_filler(name, canvas=False):
                students.append(Student(name, name, row.place, has_id=False))
    title = re.compile(r"[\d:]|\b(roster|class|course|list)\b", re.IGNORECASE)
    if len({bool(title.search(student.name)) for student in students}) > 1:
        odd = next(student for student in students if title.search(student.name))
        raise ReportError("this may not be a name", odd.place, "put `Name` above the first name")
    return students


def _repeats(students: list[Student]) -> Iterator[Fault]:
    seen: dict[str, Student] = {}
    for student in students:
        first = seen.setdefault(unicodedata.normalize("NFC", student.id), student)
        if first is not student:
            what = "ID" if student.has_id else "name"
            rows = f"rows {first.place.line} and {student.place.line}"
            fix = "correct it" if student.has_id else "add IDs, in a column titled `ID`"
            message = f"{rows} have the same {what}, `{shorten(student.id)}`"
            yield Fault(message, student.place, f"remove one row, or {fix}")
