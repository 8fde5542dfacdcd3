import csv
import io
import unicodedata
import zipfile

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reroll import limits
from reroll.classes.rosters.roster import Student, file_stem, read_roster
from reroll.errors import Place, ReportError

seeded = settings(derandomize=True, database=None, deadline=None)
PAIR = [("00123", "Zoë O’Quill"), ("00456", "Bo Nimbus")]
CANVAS = """Student,ID,SIS User ID,SIS Login ID,Section,Dice (9001)
,,,,,Manual Posting
    Points Possible,,,,,10.00
"O’Quill, Zoë",71,00123,zoq,A,
"Nimbus, Bo, Jr.",72,,bon,A,
"Student, Test",99,,3fa9,A,
"""


@pytest.fixture
def roster(tmp_path):
    def read(content, *flags):
        path = tmp_path / "class.xls"  # the suffix has no say
        if isinstance(content, openpyxl.Workbook):
            content.save(path)
        else:
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return [(student.id, student.name) for student in read_roster(path, *flags)]

    return read


def workbook(*rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    return book


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("separator", ",;\t|")
def test_any_usual_separator_and_encoding_is_read(roster, separator, encoding):
    text = "Name,ID\r\nZoë O’Quill,00123\r\nBo Nimbus,00456\r\n".replace(",", separator)
    assert roster(text.encode(encoding)) == PAIR


@pytest.mark.parametrize(
    "text",
    [
        "sep=;\nName;ID\nZoë O’Quill;00123\nBo Nimbus;00456",
        "Students\nCourse:,Dice\n\n,NAME,,student_id\n,Zoë O’Quill,,00123\n,,,\n,Bo Nimbus,,00456",
        'Name , ID\n\xa0"Zoë\xa0O’Quill" , 00123 \n Bo  Nimbus,="00456"',
        "Name,ID\nZoë O’Quill,00123.0\nBo Nimbus,00456.0",
        "Name,ID\nZoë O’Quill,00123,\nBo Nimbus,00456,",
        "Name,ID\nZoë O’Quill,00123\nName,ID\nBo Nimbus,00456\nTotal,2",
        "First Name,Last Name,SID,Email\nZoë,O’Quill,00123,z@x.test\nBo,Nimbus,00456,b@x.test",
        'Name,ID,Notes\nZoë O’Quill,00123,"late,\nthen, at last, early"\nBo Nimbus,00456',
    ],
)
def test_the_layout_makes_no_difference(roster, text):
    assert roster(text) == PAIR


def test_canvas_gives_its_own_ids_and_only_real_students(roster):
    assert roster(CANVAS) == [("71", "Zoë O’Quill"), ("72", "Bo Nimbus, Jr.")]


def test_moodle_is_keyed_on_email_whether_or_not_numbers_are_filled(roster):
    text = "First name,Surname,ID number,Email address\nBo,Nimbus,7,bo@x.test\n"
    assert roster(text) == [("bo@x.test", "Bo Nimbus")]
    assert roster(text, "id number") == [("7", "Bo Nimbus")]


def test_blackboard_is_keyed_on_username(roster):
    text = '"Last Name"\t"First Name"\t"Username"\t"Student ID"\n"Nimbus"\t"Bo"\t"bon"\t""\n'
    assert roster(b"\xfe\xff" + text.encode("utf-16-be")) == [("bon", "Bo Nimbus")]


@pytest.mark.parametrize("top", ["", "Name\n", "Dice 101\n\nStudents\nName\n"])
def test_a_plain_list_keeps_names_as_typed(roster, top):
    names = ["Nimbus, Bo", "Student, Test", "Ζωή Νεφέλη", "云小波", "=cmd", '="', "<b>", "../x"]
    assert roster(top + "\n".join(names)) == [(name, name) for name in names]


def test_accents_that_look_like_noise_do_not_change_the_encoding(roster):
    assert roster("Ē Ē Ē𓇂") == [("Ē Ē Ē𓇂", "Ē Ē Ē𓇂")]
    assert roster("ÉÈÇ".encode("cp1252")) == [("ÉÈÇ", "ÉÈÇ")]


def test_flags_name_unfamiliar_columns(roster):
    text = "Nom;Prénom;Matricule\nNimbus;Bo;007\n"
    assert roster(text, "Matricule", ["Prénom", "Nom"]) == [("007", "Bo Nimbus")]
    with pytest.raises(ReportError, match="did you mean `Matricule`"):
        roster(text, "Matricul", ["Nom"])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no students"),
        ("Name,ID\nBo,1\nAda,2\nCy,1", "rows 2 and 4 have the same ID, `1`"),
        ("Bo Nimbus\nBo Nimbus", "add IDs"),
        ("Name,ID\nBo,", r"the ID in B2 \(ID\) is blank"),
        ("Name,ID\n,1", "A2 has no name"),
        ("Name,ID\nBo,1.23457E+11", "a spreadsheet has rounded"),
        ("Name,ID,Student ID\nBo,1,2", "--id-column"),
        ("Name,Campus ID\nBo,1", "--id-column"),
        ("Name,Surname,ID\nBo,Nimbus,1", "--name-column"),
        ("Bo Nimbus,1\nAda Quill,2", "add a header row"),
        ("Dice 101\nBo Nimbus", "may not be a name"),
        ("Ada Quill,1\nName,ID\nBo Nimbus,2", "above the header"),
        ("Name,ID\nNimbus, Bo,1", "has 3 cells, but the header has 2"),
        ('Name,ID\n"Bo,1\nAda,2\n', ":2: a quote is unclosed"),
        ('Name,ID\n"Bo,1\n"Ada",2\n', ":2: a quote is unclosed"),
        ('Name,ID,Section\nBo,1,"\nAda,2,"\n', ":2: a quote takes in the rows below"),
        ('Name\n"Bo\nAda"\n', ":2: a quote takes in the rows below"),
        (b"PK\x03\x04 and no more", "not a readable xlsx"),
    ],
)
def test_a_doubtful_roster_is_refused_with_the_cause(roster, text, message):
    with pytest.raises(ReportError, match=message):
        roster(text)


def test_every_fault_is_reported_at_once(roster):
    with pytest.raises(ReportError) as caught:
        roster("Name,ID\nBo,1\nBo,2\nAda,\nCy,1")
    assert [fault.place.line for fault in caught.value.faults] == [4, 5]


def test_xlsx_ids_are_read_as_the_sheet_shows_them(roster):
    book = workbook(["Name", "ID"], ["Ada", 123], ["Bo", 45], ["=cmd", "007"])
    book.active["B3"].number_format = "00000"
    assert roster(book) == [("123", "Ada"), ("00045", "Bo"), ("007", "=cmd")]


def test_the_sheet_with_a_header_is_read_unless_there_are_two(roster):
    book = workbook(["Name", "ID"], ["Bo", 1])
    book.create_sheet("Cover", 0).append(["Dice 101"])
    assert roster(book) == [("1", "Bo")]
    book.create_sheet("Late").append(["Name", "ID"])
    with pytest.raises(ReportError, match="any of the sheets Sheet, Late"):
        roster(book)


def test_one_student_over_the_limit_is_refused(roster):
    with pytest.raises(ReportError, match="limit of 100,000 students"):
        roster("Name,ID\n" + "Bo,1\n" * (limits.REPORTS + 1))


def test_a_workbook_that_would_fill_memory_is_refused(roster):
    book = workbook(["Name", "ID"], ["Bo", 1])
    book.active["CA1000000"] = "stray"
    with pytest.raises(ReportError, match="stray cell"):
        roster(book)
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/workbook.xml", b" " * (limits.DOCUMENT_BYTES + 1))
    with pytest.raises(ReportError, match="bytes, unpacked"):
        roster(packed.getvalue())


def stem(id_, name="Bo Nimbus", has_id=True):
    return file_stem(Student(id_, name, Place(""), has_id))


def test_an_ordinary_stem_is_readable():
    assert stem("00123", "Zoë O'Quill") == "Zoë-O-Quill-00123"
    assert stem("Bo Nimbus", has_id=False) == "Bo-Nimbus"


@seeded
@given(st.sets(st.text("aAbB -_./\\é\u0301e云", min_size=1, max_size=4)), st.text(), st.booleans())
def test_stems_are_safe_and_distinct_on_any_file_system(ids, name, has_id):
    stems = [stem(id_, name * 40 if has_id else id_, has_id) for id_ in ids]
    assert len({unicodedata.normalize("NFKD", each).casefold() for each in stems}) == len(ids)
    for each in stems:
        assert each[0] != "-" and not set(each) & set("./\\:") and len(each.encode()) <= 142


@seeded
@given(st.binary() | st.text('Name,ID;\t"\n 01').map(lambda text: f"Name,ID\n{text}".encode()))
def test_any_bytes_give_students_or_a_report_error(tmp_path_factory, data):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_bytes(data)
    try:
        assert all(student.id and student.name for student in read_roster(path))
    except ReportError as error:
        assert error.faults[0].place.file == str(path)


WORDS = st.text(st.characters(categories=["L", "N", "P", "S"]), min_size=1, max_size=8)


@seeded
@given(
    st.lists(st.lists(WORDS, min_size=1, max_size=3).map(" ".join), min_size=1, max_size=5),
    st.sampled_from(",;\t|"),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_names_round_trip(tmp_path_factory, names, separator, encoding):
    path = tmp_path_factory.getbasetemp() / "names.csv"
    rows = [(f"{number:03}", name) for number, name in enumerate(names)]
    with path.open("w", encoding=encoding, newline="") as file:
        csv.writer(file, delimiter=separator).writerows([("ID", "Name"), *rows])
    assert [(student.id, student.name) for student in read_roster(path)] == rows


def test_hidden_sheets_and_formatted_blank_cells_are_passed_over(roster):
    book = workbook(["Name", "ID"], ["Bo", 1])
    book.active["F9"].number_format = "0%"
    hidden = book.create_sheet("Last year")
    hidden.append(["Name", "ID"])
    hidden.sheet_state = "hidden"
    assert roster(book) == [("1", "Bo")]


def test_an_xlsx_id_with_more_digits_than_excel_keeps_is_refused(roster):
    with pytest.raises(ReportError, match="a spreadsheet has rounded"):
        roster(workbook(["Name", "ID"], ["Bo", 1234567890123456]))
