import csv
from decimal import Decimal

import pytest

from reroll.classes.grading.gradebook import gradebook_csv
from reroll.errors import ReportError
from workflows.dice import command

WORKSHEET = """Identifier,Full name,Email address,Grade,Maximum Grade,Last modified (grade),Feedback
Participant 8,Ada Quill,ada@x.test,,20.00,-,Old words
"""


@pytest.fixture
def gradebook(tmp_path):
    def write(roster, totals, name="Ruin", **columns):
        (tmp_path / "class.csv").write_text(roster, encoding="utf-8")
        totals = {student: Decimal(total) for student, total in totals.items()}
        write.data, write.warnings = gradebook_csv(
            tmp_path / "class.csv", name, totals, Decimal(20), **columns
        )
        return write.data.decode("utf-8-sig").replace("\r\n", "\n")

    return write


@pytest.mark.parametrize(
    ("roster", "student", "expected"),
    [
        (
            "Student,ID,SIS Login ID,Section,Quiz (4),ruin (91)\nPoints Possible,,,,5,20\n"
            '"Quill, Ada",71,007,B,5,\n"Nimbus, Bo",72,bo,B,4,3',
            "71",
            "Student,ID,SIS User ID,SIS Login ID,Section,ruin (91)\nPoints Possible,,,,,20\n"
            '"Quill, Ada",71,,007,B,17.5\n',
        ),
        (
            "First name,Surname,ID number,Email address,Assignment: Ruin (Real)\n"
            "Ada,Quill,007,Ada@x.test,-",
            "Ada@x.test",
            "ID number,Email address,Assignment: Ruin (Real)\n007,Ada@x.test,17.5\n",
        ),
        (
            WORKSHEET,
            "ada@x.test",
            "Identifier,Full name,Last modified (grade),Grade\nParticipant 8,Ada Quill,-,17.5\n",
        ),
        (
            "Last Name\tFirst Name\tUsername\tRuin [Total Pts: 20 Score] |88\nQuill\tAda\tada\t",
            "ada",
            '"Last Name","First Name","Username","Ruin [Total Pts: 20 Score] |88"\n'
            '"Quill","Ada","ada","17.5"\n',
        ),
        (
            "OrgDefinedId,Username,Last Name,First Name,Ruin Points Grade <Numeric MaxPoints:20>\n"
            "#07,#ada,Quill,Ada,",
            "#ada",
            "OrgDefinedId,Username,Ruin Points Grade,End-of-Line Indicator\n#07,#ada,17.5,#\n",
        ),
        ("Name,ID\nAda Quill,007\nBo Nimbus,008", "007", "ID,Ruin\n007,17.5\n"),
        ("Zoë Quill\nBo Nimbus", "Zoë Quill", "Name,Ruin\nZoë Quill,17.5\n"),
    ],
)
def test_totals_go_back_in_the_form_of_the_rosters_site(gradebook, roster, student, expected):
    assert gradebook(roster, {student: "17.50"}) == expected
    assert gradebook.warnings == []


def test_text_stays_text_and_a_username_stays_as_the_site_has_it(gradebook):
    roster = "Last Name,First Name,Username\n=1+1,@Ada,-ada\nNimbus,Bo,=SUM(A1)"
    text = gradebook(roster, {"-ada": 0, "=SUM(A1)": 1}, column="+Ruin")
    assert list(csv.reader(text.splitlines())) == [
        ["Last Name", "First Name", "Username", "'+Ruin"],
        ["'=1+1", "'@Ada", "-ada", "0"],
        ["Nimbus", "Bo", "'=SUM(A1)", "1"],
    ]


def test_a_site_gets_its_own_identifier_whichever_column_is_our_id(gradebook):
    roster = "Last Name,First Name,Username,Student ID\nQuill,Ada,ada,007"
    assert '"ada","3"' in gradebook(roster, {"007": 3}, id_column="Student ID", column="Ruin")
    with pytest.raises(ReportError, match="nobody here has the ID `007`"):
        gradebook(roster, {"007": 3})


def test_the_roster_is_never_written_over(project):
    source = project.assignment(config="problems: [{id: ruin, points: 4}]")
    text = "Name,ID,ruin\nAda Quill,1,3"
    path = project.write("out/gradebook.csv", text)
    with pytest.raises(ReportError, match="this is an input"):
        command("grade", source, "out", "--roster", path, "--marks", path, "-o", "out")
    assert path.read_text() == text
