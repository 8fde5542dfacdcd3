"""Course sites' exports, read as rosters and as marks."""

from decimal import Decimal

import pytest

from reroll.classes import encoding_warnings
from reroll.classes.grading.marks import read_marks
from reroll.classes.rosters.roster import file_stem, read_roster
from reroll.classes.variants import student_seed
from reroll.errors import ReportError
from reroll.source.config.model import Problem
from support import Pdf, refusal
from workflows.dice import command, dice

RUIN = [Problem("ruin", Decimal(20))]
EXPORTS = {
    "blackboard": "Last Name,First Name,Username,Total [Total Pts: up to 20 Score] |7,"
    "ruin [Total Pts: 20 Score] |88\nQuill,Ada,ada,12.5,12.5\nNimbus,Bo,bo,,Needs Grading\n"
    "Fern_PreviewUser,Cy,cy_previewuser,20,20",
    "brightspace": "OrgDefinedId,Username,Last Name,First Name,"
    "ruin Points Grade <Numeric MaxPoints:20 Weight:5>,End-of-Line Indicator\n"
    "#007,#ada,Quill,Ada,12.5,#\n#008,#bo,Nimbus,Bo,,#",
    "canvas": "Student,ID,SIS User ID,Section,ruin (91)\nPoints Possible,,,,20\n"
    '"Quill, Ada",71,007,B,12.5\n"Nimbus, Bo",72,008,B,EX\n"Student, Test",73,,B,20',
    "classroom": "Last Name,First Name,ruin\nDate,,Mar 3\nPoints,,20\nClass average,,12.5\n"
    "Quill,Ada,12.5\nNimbus,Bo,",
    "gradescope": "Name,SID,Role,1.1: Model (5.0 pts),1.2: Run (15.0 pts)\n"
    "Ada Quill,007,Student,5,7.5\nCy Fern,9,TA,5,15\nBo Nimbus,008,Student,5,",
    "moodle": "First name,Surname,ID number,Email address,Assignment: ruin (Real),"
    "Assignment: ruin (Percentage),Course total (Real)\n"
    "Ada,Quill,,ada@x.test,12.50,62.50 %,12.50\nBo,Nimbus,,bo@x.test,-,-,-",
    "worksheet": "Identifier,Full name,Email address,Grade,Maximum Grade,Last modified (grade),"
    "Feedback comments\nParticipant 8,Ada Quill,ada@x.test,12.5,20,-,\n"
    "Participant 9,Bo Nimbus,bo@x.test,,20,-,",
}
# Ada's ID, file and seed under the class seed 5, as release 1.0.0 gave them.
RELEASED = {
    "blackboard": ("ada", "Ada-Quill-ada", 1585301402),
    "brightspace": ("#ada", "Ada-Quill-ada_b106784f3beb", 1369077686),
    "canvas": ("71", "Ada-Quill-71", 732812725),
    "classroom": ("Ada Quill", "Ada-Quill", 1867012957),
    "gradescope": ("007", "Ada-Quill-007", 184543005),
    "moodle": ("ada@x.test", "Ada-Quill-ada-x-test_24fa47595737", 1668573693),
    "worksheet": ("ada@x.test", "Ada-Quill-ada-x-test_24fa47595737", 1668573693),
}


@pytest.fixture
def sheet(tmp_path):
    def write(text):
        path = tmp_path / "sheet.csv"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    return write


def points(path, problems=RUIN):
    return [marks.points for marks in read_marks(path, read_roster(path), problems).values()]


@pytest.mark.parametrize("site", EXPORTS)
def test_an_export_gives_its_students_and_their_marks(sheet, site):
    path = sheet(EXPORTS[site])
    assert [student.name for student in read_roster(path)] == ["Ada Quill", "Bo Nimbus"]
    assert points(path) == [{"ruin": Decimal("12.5")}, {}]


@pytest.mark.parametrize("site", EXPORTS)
def test_a_student_keeps_the_id_file_and_seed_of_the_first_release(sheet, site):
    ada = read_roster(sheet(EXPORTS[site]))[0]
    assert (ada.id, file_stem(ada), student_seed(5, ada.id)) == RELEASED[site]


@pytest.mark.parametrize(
    ("text", "ids"),
    [
        ("OrgDefinedId,Last Name,First Name\n#007,Quill,Ada", ["#007"]),
        ("OrgDefinedId,Last Name,First Name,Email\n#007,Quill,Ada,a@x.test", ["a@x.test"]),
        ("Last Name,First Name\nPoints,Ada\nDate,Bo", ["Ada Points", "Bo Date"]),
        ('Student,ID,SIS User ID\n"Student, Test",71,007', ["71"]),
        (
            'Name,ID,Role\nTeacher,1,\nBo,2,Lead\nCy,3,"Student, TA"\nDi,,Instructor',
            list("123"),
        ),
    ],
)
def test_only_the_sites_own_signs_say_who_is_no_student(sheet, text, ids):
    assert [student.id for student in read_roster(sheet(text))] == ids


@pytest.mark.parametrize(
    ("titles", "cells", "message"),
    [
        ("1.1 (5 pts),1.2 (10 pts)", "1,1", "parts worth 15, but `ruin` has 20"),
        ("1.1 (5 pts),1.2 (15 pts)", "6,1", "above the 5 points of `ruin.1`"),
        ("1a,1b", "15,15", "brings the parts of `ruin` above its 20 points"),
        ("1a", "15", "the only part of `ruin`"),
        ("ruin,1.1", "1,1", "a second column for `ruin`"),
        ("ruin [Total Pts: 10 Score] |4", "1", "disagrees with the 20 points"),
    ],
)
def test_points_that_do_not_add_up_are_refused(sheet, titles, cells, message):
    with pytest.raises(ReportError, match=message):
        points(sheet(f"Name,{titles}\nAda Quill,{cells}"))


def test_full_width_figures_are_read_and_private_notes_are_not(sheet):
    path = sheet("Name,ruin （20 pts）,Notes\nAda,３．５,Late again")
    [marks] = read_marks(path, read_roster(path), RUIN).values()
    assert (marks.points, marks.comments) == ({"ruin": Decimal("3.5")}, {})


def test_thirds_of_a_problem_make_full_marks(sheet):
    assert points(sheet("Name,1a,1b,1c\nAda" + ",6.666666667" * 3)) == [{"ruin": 20}]


def test_a_sheet_that_is_not_unicode_shows_how_its_accents_were_read(sheet):
    [warning] = encoding_warnings(sheet("Name,ID\nŁukasz Wałęsa,1\nBo,2".encode("cp1250")))
    assert warning.message.endswith("Windows-1252: £ukasz Wa³êsa")
    [warning] = encoding_warnings(sheet("Name\nZoë\n".encode() + "José".encode("cp1252")))
    assert warning.message.endswith("ZoÃ«, José")
    assert encoding_warnings(sheet(b"Name\nBo")) == []
    for encoding in ("utf-8-sig", "utf-8", "utf-16"):
        assert encoding_warnings(sheet("Name\nZoë\nJosé".encode(encoding))) == []


@pytest.mark.parametrize("option", ["--roster", "--marks"])
def test_an_input_named_like_the_index_is_kept(project, option):
    dice(project)
    text = "Name,ones\nAda Quill,3\n"
    project.write("class.csv", text)
    index = project.write("out/index.csv", text)
    words = ["batch", "a", "--roster", "class.csv", option, "out/index.csv", "-o", "out"]
    assert "this is an input" in refusal(command, *words)
    assert index.read_text() == text


@pytest.mark.slow
def test_marks_left_by_a_division_print_in_hundredths_that_add_up(project):
    config = "problems: [{id: x, points: 10}, {id: y, points: 10}, {id: z, points: 1}]\n"
    config += "marks: {x: 6.666666667, y: 6.666666667, z: 0.125}\n"
    template = "".join(f"## {name} {{#prb-{name}}}\n\n::: answer\nYes.\n:::\n\n" for name in "xyz")
    project.assignment(template, "", config)
    command("build", "a", "-o", "a.pdf")
    words = Pdf(project.folder / "a.pdf").text.split()
    assert words.count("6.67") >= 2
    assert "13.465" in words
    assert not [word for word in words if "6.666" in word]
