"""Several graders' sheets, extra and lost points, and the columns that sites add."""

from decimal import Decimal

import pytest

from reroll.classes import Intake, Marks, marks_sheet, read_marks, read_roster, refuse_reserved_ids
from reroll.errors import ReportError
from reroll.source.config.model import Problem

PROBLEMS = (Problem("dice", Decimal(8)), Problem("coin", Decimal(2)))


@pytest.fixture
def ada(tmp_path):
    def read(*texts, problems=PROBLEMS):
        paths = [tmp_path / f"ta{number}.csv" for number in range(1, len(texts) + 1)]
        for path, text in zip(paths, texts, strict=True):
            path.write_text(text, encoding="utf-8")
        return read_marks(paths, read.students, problems)["1"]

    (tmp_path / "class.csv").write_text("Name,ID,Username\nAda Quill,1,ada")
    read.students = read_roster(tmp_path / "class.csv")
    return read


def test_sheets_are_merged_and_every_comment_is_kept(ada):
    found = ada("ID,dice,coin,Feedback\n1,7,,Neat.", "ID,dice,coin,Feedback\n1,7.0,2,Late.")
    assert found == Marks({"dice": 7, "coin": 2}, {"overall": "Neat.\nLate."})


def test_a_comment_that_one_grader_added_to_is_given_once(ada):
    assert ada("ID,Feedback\n1,Neat.", "ID,Feedback\n1,Neat. Why?").comments == {
        "overall": "Neat. Why?"
    }


def test_graders_may_share_the_parts_of_a_problem(ada):
    assert ada("ID,1a,1b\n1,2,2", "ID,1c,1d\n1,2,2").points == {"dice": 8}
    assert ada("ID,1a\n1,2", "ID,1b\n1,").points == {}


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        (("ID,dice\n1,7", "ID,Q1\n1,6"), r"ta2.csv:2: B2 .* `6` disagrees with `7` in B2 of .*ta1"),
        (("ID,dice\n1,0", "ID,dice\n1,EX"), "`EX` disagrees with `0`"),
        (("ID,dice\n1,7", "ID,1a,1b\n1,3,3"), "`7` disagrees with the parts"),
        (("ID,Bonus\n1,1", "ID,bonus\n1,2"), "`2` disagrees with `1`"),
        (("ID,dice,Bonus\n1,9,1",), "(?s)above the 8 points.*`Bonus`"),
        (("ID,Bonus\n1,-1",), "is negative"),
        (("ID,Penalty\n1,10%",), "is not a number"),
        (("ID,Penalty\n1,25",), "is more than the 10 points"),
        (("Student,ID,Section,dice (4)\nPoints Possible,,,100\nAda,1,B,7",), "is out of 100 here"),
    ],
)
def test_what_cannot_be_one_mark_is_an_error(ada, texts, message):
    with pytest.raises(ReportError, match=message):
        ada(*texts)


@pytest.mark.parametrize(
    ("title", "cell", "total"),
    [
        ("Bonus", "3", 12),
        ("Extra credit (2 pts)", "0.5", Decimal("9.5")),
        ("Late penalty", "-1", 8),
        ("Late penalty", "1", 8),
        ("Deduction", "10", 0),
        ("Adjustment", "−2", 7),
        ("Penalty", "", 9),
    ],
)
def test_extra_and_lost_points_change_the_total(ada, title, cell, total):
    assert ada(f"ID,dice,coin,{title}\n1,7,2,{cell}").total(PROBLEMS) == total


def test_a_bonus_alone_is_no_total(ada):
    assert ada("ID,dice,Bonus\n1,,1").total(PROBLEMS) is None


def test_a_student_is_excused_only_from_every_problem(ada):
    assert ada("ID,dice\n1,EX", "ID,coin\n1,Excused").is_excused(PROBLEMS)
    for cell in ("", "2", "N/A"):
        found = ada(f"ID,dice,coin\n1,EX,{cell}")
        assert not found.is_excused(PROBLEMS)
        assert found.total(PROBLEMS) is None


@pytest.mark.parametrize(
    "text",
    [
        "Identifier,Full name,Allow submissions from,Due date,Cut-off date,Marker,Grade,"
        "Maximum grade,Marking workflow state (Marking),Last modified (grade),Feedback comments\n"
        "Participant 8,Ada Quill,-,Friday,-,Bo Nimbus,7.00,8.00,In marking,-,Good",
        "Last Name,First Name,Username,dice [Total Pts: 8 Score] |5,Grading Notes,Notes Format,"
        "Feedback to Learner,Feedback Format\nQuill,Ada,ada,7.00,Private,HTML,Good,HTML",
    ],
)
def test_a_sites_own_columns_are_read(ada, text):
    assert ada(text, problems=PROBLEMS[:1]) == Marks({"dice": 7}, {"overall": "Good"})


@pytest.mark.parametrize("name", ["feedback", "status", "name", "id", "bonus", "comment", "total"])
def test_a_draft_is_read_back_whatever_a_problem_is_called(ada, name):
    problems = (Problem(name, Decimal(1)),)
    marks = Marks({name: Decimal(1)}, {name: "Right.", "overall": "Good."})
    draft = marks_sheet(ada.students, problems, {"1": marks}, Intake()).decode()
    assert ada(draft, problems=problems) == marks


def test_an_id_that_the_draft_uses_itself_is_refused():
    with pytest.raises(ReportError, match="uses `Status` itself"):
        refuse_reserved_ids([Problem("Status")])
