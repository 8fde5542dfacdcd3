"""A class list, as Canvas, Gradescope, Moodle, Blackboard or a person writes it."""

import hashlib
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from reroll import limits
from reroll.classes.rosters.cells import ROUNDED
from reroll.classes.rosters.sites import site_of, student_rows
from reroll.classes.rosters.spreadsheet import Row, overlong, read_table
from reroll.classes.rosters.titles import (
    EMAILS,
    FIRST,
    FULL,
    IDENTIFIERS,
    LAST,
    LOGINS,
    NAMES,
    NUMBERS,
    ORG_ID,
    columns_titled,
    is_canvas,
    is_filler,
    title_key,
)
from reroll.errors import Fault, Place, ReportError, raise_all, shorten, suggest

_SUFFIX = re.compile(r"[JS]r\.?|II|III|IV")
_POINT_ZERO = re.compile(r"^(\d+)\.0$")  # as pandas writes a column of numbers
_ID_LIKE = re.compile(r"I[Dd]\b|(?i:(\b|_)id\b|(\bno|nr|number|nummer|code)\.?$|^matr[ií])")
_LIST_TITLE = re.compile(r"[\d:]|\b(roster|class|course|list)\b", re.IGNORECASE)
_BLIND_WORKSHEET = {"lastmodifiedgrade"}  # Moodle's, under anonymous marking, has no names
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
    header, rows = roster_table(path, id_column, name_columns)
    chosen = name_columns[0] if name_columns else id_column
    if header:
        students, faults = _from_columns(header, rows, id_column, name_columns)
    elif chosen:
        place = rows[0].place if rows else Place(str(path))
        raise ReportError(f"no column is titled `{chosen}`", place, _HEADER_HINT)
    else:
        students = _from_list(rows)
        faults = []
    raise_all([*faults, *_repeats(students)])
    if not students:
        raise ReportError("there are no students here", Place(str(path)), "add a row for each")
    return students


def roster_table(
    path: Path, id_column: str | None, name_columns: Sequence[str]
) -> tuple[Row | None, list[Row]]:
    """The header, if there is one, and every row below it."""
    known = NAMES | IDENTIFIERS | _BLIND_WORKSHEET | {title_key(title) for title in name_columns}
    if id_column:
        known.add(title_key(id_column))
    return read_table(path, lambda title: title_key(title) in known)


def file_stem(student: Student) -> str:
    """A file name that no other ID gets, even where case and Unicode form count for nothing."""
    name = _slug(student.name, 80) or "student"
    if student.has_id:
        stem = f"{name}-{_slug(student.id, 48)}".rstrip("-")
        is_plain = bool(re.fullmatch("[a-z0-9]{1,48}", student.id))
    else:
        stem = name
        # Two words or more, since one could be a Windows device, such as Con.
        is_words = bool(re.fullmatch("[A-Z][a-z]*( [A-Z][a-z]*)+", student.id))
        is_plain = is_words and len(student.id) <= 80
    if is_plain:
        return stem
    id_hash = hashlib.sha256(student.id.encode()).hexdigest()
    return f"{stem}_{id_hash[:12]}"


def _slug(text: str, size: int) -> str:
    """The words of the text, joined by hyphens, in at most `size` bytes."""
    kept = []
    for character in unicodedata.normalize("NFC", text[:size]):
        is_in_a_word = unicodedata.category(character)[0] in "LMN"  # letter, mark or number
        kept.append(character if is_in_a_word else " ")
    slug = "-".join("".join(kept).split())
    cut = slug.encode()[:size].decode(errors="ignore")
    return cut.rstrip("-")


def _from_columns(
    header: Row, rows: list[Row], id_column: str | None, name_columns: Sequence[str]
) -> tuple[list[Student], list[Fault]]:
    keys = {column: title_key(title) for column, title in header.filled().items()}
    canvas = is_canvas(keys.values())
    names = [_titled(header, keys, title) for title in name_columns]
    id_at = _titled(header, keys, id_column) if id_column else _id_column(header, keys, names)
    is_worksheet = site_of(keys.values()) == "moodle worksheet"
    if is_worksheet and not names and not columns_titled(keys, NAMES):
        names = columns_titled(keys, ["identifier"])[:1]  # marking is anonymous
        id_at = names[0] if id_at is None else id_at
    has_id = id_at is not None
    if not names:
        other_keys = {column: key for column, key in keys.items() if column != id_at}
        names = _name_columns(header, other_keys)
    identifying = [column for column in keys if keys[column] in IDENTIFIERS or column == id_at]
    if is_worksheet:  # whose downloads are named by this column
        identifying += columns_titled(keys, ["identifier"])
    name_titles = tuple(keys[column] for column in names)

    named_rows = []
    for row in student_rows(header, rows):
        name = row.joined(names)
        if is_filler(name):
            continue
        if not name and not row.joined(identifying):
            continue
        if not has_id and title_key(name) in FULL:  # a header under the title `Students`
            continue
        named_rows.append((row, name))
    limits.check(len(named_rows), limits.REPORTS, "students", Place(header.file))

    students = []
    faults = list(overlong(header, rows))
    for row, name in named_rows:
        if canvas and len(names) == 1:
            name = _given_name_first(name)
        fault = _row_fault(header, row, names, id_at)
        if fault:
            faults.append(fault)
            continue
        student_id = name if id_at is None else _id_in(row, id_at)
        filled = [column for column in identifying if row.cell(column)]
        identifiers = tuple((keys[column], row.cell(column)) for column in filled)
        students.append(Student(student_id, name, row.place, has_id, identifiers, name_titles))
    return students, faults


def _id_in(row: Row, column: int) -> str:
    return _POINT_ZERO.sub(r"\1", row.cell(column))


def _row_fault(header: Row, row: Row, names: list[int], id_at: int | None) -> Fault | None:
    if not row.joined(names):
        return Fault(f"{row.address(names[0])} has no name", row.place, "fill it in")
    if id_at is None:
        if _holds_columns(row.cells[names[0]]):
            return Fault("this is more than a name", row.place, _HEADER_HINT)
        return None
    student_id = _id_in(row, id_at)
    if not student_id:
        cause = "is blank"
    elif ROUNDED.fullmatch(student_id):
        cause = f"is `{student_id}`, which a spreadsheet has rounded"
    else:
        return None
    message = f"the ID in {row.address(id_at)} ({header.cell(id_at)}) {cause}"
    hint = "type the ID as text, or choose another column with --id-column NAME"
    return Fault(message, row.place, hint)


def _titled(header: Row, keys: dict[int, str], title: str) -> int:
    alike = columns_titled(keys, [title_key(title)])
    exact = [column for column in alike if header.cell(column) == title]
    columns = exact or alike
    if not columns:
        hint = suggest(title, header.filled().values())
        raise ReportError(f"no column is titled `{title}`", header.place, hint)
    if len(columns) > 1:
        raise ReportError(f"several columns are titled `{title}`", header.place, "rename one")
    return columns[0]


def _id_column(header: Row, keys: dict[int, str], names: list[int]) -> int | None:
    """Choose the ID column by titles alone, so that adding a student changes no seed."""
    titles = set(keys.values())
    preferred = [NUMBERS, LOGINS, EMAILS]
    if is_canvas(titles):
        preferred = [{"id"}]
    elif {"idnumber", "emailaddress"} <= titles:  # Moodle
        preferred = [{"emailaddress"}]
    elif {"lastname", "firstname", "username"} <= titles:  # Blackboard
        preferred = [{"username"}]
    for kind in preferred:
        columns = columns_titled(keys, kind)
        if len(columns) > 1:
            raise _unclear(header, columns, "the ID", "--id-column NAME")
        if columns:
            return columns[0]
    others = [column for column in keys if column not in names and keys[column] != "no"]
    possible = [column for column in others if _ID_LIKE.search(header.cell(column))]
    # Brightspace's ID comes last, so a roster with usernames or emails keeps its seeds.
    brightspace = [column for column in possible if keys[column] == ORG_ID]
    if len(brightspace) == 1:
        return brightspace[0]
    if possible:
        raise _unclear(header, possible, "the ID", "--id-column NAME")
    return None


def _name_columns(header: Row, keys: dict[int, str]) -> list[int]:
    full = columns_titled(keys, FULL)
    first = columns_titled(keys, FIRST)
    last = columns_titled(keys, LAST)
    if len(first) == 1 and len(last) == 1:
        return first + last
    if len(full) == 1 and not first and not last:
        return full
    columns = sorted(full + first + last) or list(header.filled())
    raise _unclear(header, columns, "the name", "--name-column NAME, once for each part")


def _unclear(header: Row, columns: list[int], what: str, flag: str) -> ReportError:
    titles = shorten(" or ".join(f"`{header.cell(column)}`" for column in columns), 200)
    return ReportError(f"cannot tell whether {what} is in {titles}", header.place, f"give {flag}")


def _given_name_first(name: str) -> str:
    """`King, Jr., Ann` becomes `Ann King, Jr.`."""
    last, *rest = [part.strip() for part in name.split(",")]
    given = []
    suffixes = []
    for part in rest:
        if len(rest) > 1 and _SUFFIX.fullmatch(part):
            suffixes.append(part)
        else:
            given.append(part)
    in_order = " ".join([*given, last]).strip()
    return ", ".join([in_order, *suffixes]) or name


def _holds_columns(text: str) -> bool:
    text = text.strip()
    has_separator = re.search("[\t;,|]", text)
    has_more_than_names = re.search(r"[\t\d@]", text)
    return bool(has_separator and has_more_than_names)


def _from_list(rows: list[Row]) -> list[Student]:
    """Names with no header. Anything that might be more than that is refused."""
    if not rows:
        return []
    limits.check(len(rows), limits.REPORTS, "students", Place(rows[0].file))
    students = []
    for row in rows:
        filled = row.filled()
        for column, name in filled.items():
            has_separator = re.search(r"[;|]|,\S", name)
            if len(filled) > 1 or has_separator or _holds_columns(row.cells[column]):
                message = "there are several columns, but no title that is known"
                raise ReportError(message, row.place, _HEADER_HINT)
            if not is_filler(name):
                students.append(Student(name, name, row.place, has_id=False))
    # If every line looks like a title, as in a list of numbers, then none is one.
    odd = [student for student in students if _LIST_TITLE.search(student.name)]
    if 0 < len(odd) < len(students):
        raise ReportError("this may not be a name", odd[0].place, "put `Name` above the first name")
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
