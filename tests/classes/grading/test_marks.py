import csv
from decimal import Decimal

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reroll.classes.grading.draft_sheet import marks_sheet
from reroll.classes.grading.intake import Intake
from reroll.classes.grading.marks import Marks, read_marks
from reroll.classes.rosters.roster import Student, read_roster
from reroll.errors import Place, ReportError
from reroll.source.config.model import Problem

PROBLEMS = (Problem("dice", Decimal(8)), Problem("coin-toss", Decimal(2)))
ROSTER = """Name,ID,Email
Ada Quill,001,ada@x.test
Bo Nimbus,002,bo@x.test
Bo Nimbus,003,nimbus@x.test
"""
ADA = {"001": Marks({"dice": Decimal("7.5")}, {})}


@pytest.fixture
def marks(tmp_path):
    def read(content, roster=ROSTER, problems=PROBLEMS):
        (tmp_path / "class.csv").write_text(roster, encoding="utf-8")
        path = tmp_path / "marks.csv"
        if isinstance(content, str):
            path.write_text(content, encoding="utf-8")
        else:
            content.save(path)
        return read_marks(path, read_roster(tmp_path / "class.csv"), problems)

    return read


def test_a_blank_is_not_a_zero_and_comments_keep_their_lines(marks):
    text = 'ID,dice,Coin toss,Total,Q1 comment,Feedback\n001,0,,0,Why?,"See me.\nSoon."\n002,,2,2,,'
    assert marks(text) == {
        "001": Marks({"dice": Decimal(0)}, {"dice": "Why?", "overall": "See me.\nSoon."}),
        "002": Marks({"coin-toss": Decimal(2)}, {}),
    }


@pytest.mark.parametrize(
    "title", ["dice", "DICE", "1", "Problem 1", "Q1", "1 (8 pts)", "1: Rolls (8.0 pts)", "dice /8"]
)
def test_a_column_names_its_problem_by_id_or_number(marks, title):
    assert marks(f"ID;{title}\n001;7,5") == ADA


@pytest.mark.parametrize(
    "text",
    [
        "ID,dice\n1,7.5",
        "ID,dice\n1.0,7.5E+00",
        "Email,dice\nADA@x.test,7.5",
        'Name,dice\n"Quill, Ada",7.5\nAverage,7.5',
        "First Name,Last Name,SID,Total Score,Max Points,Status,1\nAda,Quill,,7.5,10,Graded,7.5",
        'Student,ID,SIS User ID,dice (91)\n,,,Muted\nPoints Possible,,,8\n"Quill, Ada",71,001,7.5',
    ],
)
def test_a_student_is_found_by_whatever_the_sheet_gives(marks, text):
    assert marks(text) == ADA


@pytest.mark.parametrize(
    "roster", ["Name,ID\nAda Quill,2023/0412", "Name,ID\nAda Quill,+44102", "Name\n=Ada Quill"]
)
def test_a_draft_is_read_back_though_it_marks_some_cells_as_text(marks, tmp_path, roster):
    (tmp_path / "class.csv").write_text(roster)
    [ada] = read_roster(tmp_path / "class.csv")
    drafted = {ada.id: ADA["001"]}
    assert marks(marks_sheet([ada], PROBLEMS, drafted, Intake()).decode(), roster) == drafted


def test_the_name_is_used_where_a_spreadsheet_has_rounded_a_long_id(marks):
    roster = "Name,ID\nAda Quill,202300000412\nBo Nimbus,202300000413"
    assert list(marks("ID,Name,dice\n2.023E+11,Bo Nimbus,1", roster)) == ["202300000413"]
    with pytest.raises(ReportError, match="is an ID that a spreadsheet has rounded"):
        marks("ID,dice\n2.023E+11,1", roster)


def test_gradescope_marks_find_a_canvas_student_by_sis_id(marks):
    roster = 'Student,ID,SIS User ID\n"Quill, Ada",001,555\n'
    assert marks("SID,1\n555,7.5", roster) == ADA


def test_an_id_wins_over_a_number_and_then_numbers_are_refused(marks):
    problems = (Problem("2"), Problem("5"))
    assert marks("ID,Q2\n001,3", problems=problems)["001"].points == {"2": 3}
    with pytest.raises(ReportError, match="B1: `1` is not the id of a problem"):
        marks("ID,1\n001,3", problems=problems)


def test_a_problem_may_share_its_id_with_a_usual_title(marks):
    found = marks("ID,first,total\n001,1,2", problems=(Problem("first"), Problem("total")))
    assert found["001"].points == {"first": 1, "total": 2}


def test_stripped_zeros_are_named_when_two_students_fit(marks):
    roster = "Name,ID\nAda Quill,01\nBo Nimbus,1\n"
    with pytest.raises(ReportError, match=r"(?s)could be 01 or 1.*leading zeros"):
        marks("ID,dice\n1,3", roster)
    assert list(marks("ID,dice\n1,3\n01,4", roster)) == ["1", "01"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("ID,dice\n001,8.5", "B2 (row 2, `dice`): `8.5` is above the 8 points of `dice`"),
        ("ID,dice\n001,−1", "B2 (row 2, `dice`): `−1` is negative"),
        ("ID,dice\n001,NaN", "B2 (row 2, `dice`): `NaN` is not a number"),
        ("ID,dice\n009,1", "A2 (row 2, `ID`): `009` matches nobody on the roster"),
        ("ID,dice\n,1", "A2 (row 2, `ID`): a blank matches nobody on the roster"),
        ("ID,dice\n001,1\n1,2", "A3 (row 3, `ID`): `1` repeats the student of row 2"),
        ("Name,dice\nBo Nimbus,1", "A2 (row 2, `Name`): `Bo Nimbus` could be 002 or 003"),
        ("ID,Name,1\n002,Ada Quill,1", "`002` is not the student that the rest of the row names"),
        ("ID,dcie\n001,1", "B1: `dcie` is not the id of a problem"),
        ("ID,dice,Q1\n001,1,1", "C1: `Q1` is a second column for `dice`"),
        ("ID,2: dice\n001,1", "B1: `2: dice` could be `coin-toss` or `dice`"),
        ("ID,1 (2 pts)\n001,1", "B1: `1 (2 pts)` disagrees with the 8 points of `dice`"),
        ("ID,dice,\n001,1,2", "C2: `2` is in a column with no title"),
        ("ID,1,2\n001,7,2,\n002,1,1", "this row has 4 cells, but the header has 3"),
        ("ID,Total\n001,7", "no column holds marks or comments"),
        ("dice\n7", "no column says whose marks these are"),
    ],
)
def test_a_fault_names_its_cell(marks, text, message):
    with pytest.raises(ReportError) as caught:
        marks(text)
    [fault] = caught.value.faults
    assert fault.message.endswith(message)


def test_xlsx_errors_percentages_and_uncomputed_formulas_are_not_marks(marks):
    book = openpyxl.Workbook()
    for row in [["ID", 1, 2], [1, "#REF!", 0.1 + 0.2], [2, 0.5], [3, "=1+1"]]:
        book.active.append(row)
    book.active["B3"].number_format = "0%"
    with pytest.raises(ReportError) as caught:
        marks(book)
    assert [fault.message for fault in caught.value.faults] == [
        "B2 (row 2, `1`): `#REF!` is not a number",
        "B3 (row 3, `1`): `50%` is not a number",
        "B4 (row 4, `1`): `=1+1` is not a number",
    ]
    book.active.delete_cols(2)
    assert marks(book)["001"].points == {"coin-toss": Decimal("0.3")}


CELLS = st.sampled_from(["ID", "Name", "dice", "Q2", "comment", "001", "7,5", "9", ""]) | st.text()


@settings(derandomize=True, database=None, deadline=None)
@given(st.lists(st.lists(CELLS, max_size=3), max_size=4))
def test_any_rows_give_marks_in_range_or_a_report_error(tmp_path_factory, rows):
    path = tmp_path_factory.getbasetemp() / "any-marks.csv"
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([["ID", "dice", "comment"], *rows])
    try:
        found = read_marks(path, [Student("001", "Ada Quill", Place(""), True)], PROBLEMS)
    except ReportError as error:
        assert error.faults[0].place.file == str(path)
    else:
        assert list(found) == ["001"]
        assert all(0 <= mark <= 8 for mark in found["001"].points.values())
