"""What `grade --marks` writes, as Canvas and Moodle would take it."""

import io
import zipfile
from decimal import Decimal
from pathlib import Path

import pytest
from matplotlib.figure import Figure

from classes.grading.site_models import Canvas, Moodle
from reroll.classes import Register, gradebook_csv, read_roster, site_name, zipped
from reroll.classes.grading.uploads import Upload
from reroll.errors import ReportError
from support import Pdf
from workflows.dice import command

CANVAS = """Student,ID,SIS User ID,SIS Login ID,Section,Quiz (4),Ruin (91),Current Score
,,,,,,Manual Posting,
    Points Possible,,,,,5.00,20.00,(read only)
"Quill, Ada",71,s1,ada,B,5.00,,
"Nimbus, Bo",72,s2,bo,B,4.00,13.00,
"Reed, Cy",73,s3,cy,B,N/A,EX,
"Vale, Di",74,s4,di,B,,N/A,
"Student, Test",99,,abc,B,,,
"""
WORKSHEET = """\
Identifier,Full name,Email address,Grade,Maximum grade,Last modified (grade),Feedback comments
Participant 8,Ada Quill,ada@x.test,,20.00,-,Old words
Participant 9,Bo Nimbus,bo@x.test,13.00,20.00,-,
"""
BLIND = "Identifier,Status,Grade,Maximum Grade,Last modified (grade)\nParticipant 8,,,20.00,-"
BLACKBOARD = "Last Name,First Name,Username,{}\nQuill,Ada,ada,"


@pytest.fixture
def roster(tmp_path):
    def write(text):
        (tmp_path / "class.csv").write_text(text, encoding="utf-8")
        return tmp_path / "class.csv"

    return write


def book(path, totals, name="Ruin", possible=20, **options):
    totals = {student: Decimal(total) for student, total in totals.items()}
    return gradebook_csv(path, name, totals, Decimal(possible), **options)


def canvas():
    grades = {(71, 4): "5", (72, 91): "13", (73, 91): "EX"}
    return Canvas({4: ["Quiz", 5], 91: ["Ruin", 20]}, grades, {71: [501], 72: [502]})


def test_canvas_changes_only_what_was_marked(roster):
    site = canvas()
    data, [warning] = book(roster(CANVAS), {"71": "17.5", "73": 0}, excused=["74"])
    site.import_gradebook(data)
    assert site.grades == canvas().grades | {(71, 91): "17.5", (74, 91): "EX"}
    assert site.assignments == canvas().assignments
    assert warning.message == "Cy Reed is excused on the site, so their 0 is not posted"


@pytest.mark.parametrize("column", ["ruin", "Ruin (91)"])
def test_a_column_is_named_with_or_without_the_sites_words(roster, column):
    site = canvas()
    site.import_gradebook(book(roster(CANVAS), {"71": 1}, "Homework 3", column=column)[0])
    assert site.grades == canvas().grades | {(71, 91): "1"}


def test_a_maximum_that_the_roster_does_not_show_is_left_alone(roster):
    site = Canvas({91: ["Ruin", 100]}, {})
    site.import_gradebook(book(roster("Student,ID,Section,Ruin (91)\nAda,71,B,"), {"71": 1})[0])
    assert site == Canvas({91: ["Ruin", 100]}, {(71, 91): "1"})


def test_moodle_keeps_its_comments_and_never_takes_ex_for_zero(roster):
    site = Moodle(20, {8: None, 9: 13}, {8: "Old words"})
    data, [warning] = book(roster(WORKSHEET), {"ada@x.test": "17.5"}, excused=["bo@x.test"])
    site.import_worksheet(data)
    assert site == Moodle(20, {8: 17.5, 9: 13}, {8: "Old words"})
    assert "Bo Nimbus is marked EX" in warning.message


def test_a_worksheet_without_names_goes_back(roster):
    site = Moodle(20, {8: None})
    site.import_worksheet(book(roster(BLIND), {"Participant 8": 3})[0])
    assert site.grades == {8: 3}


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (CANVAS, {"name": "Homework 3"}, "(?s)no column for `Homework 3`.*--column"),
        (CANVAS, {"column": "Riun"}, "(?s)no column for `Riun`.*did you mean `Ruin`"),
        (CANVAS.replace("Quiz", "Ruin"), {}, r"could go in `Ruin \(4\)` or `Ruin \(91\)`"),
        (CANVAS, {"possible": 10}, "is out of 20.00, and the totals of 10"),
        (CANVAS.replace("13.00", "B+"), {}, "is on a scale"),
        (WORKSHEET, {"possible": 10}, "is out of 20.00, and the totals of 10"),
        (WORKSHEET.replace("Maximum grade", "Scale"), {}, "is on a scale"),
        (BLACKBOARD.format("Ruin [Total Pts: 100 Score] |5"), {}, "is out of 100"),
        (BLACKBOARD.format("Ruin [Total Pts: 20 Letter] |5"), {}, "is on a scale"),
        (BLACKBOARD.format("Availability"), {}, "name a new column with --column"),
    ],
)
def test_a_gradebook_that_the_site_would_misread_is_refused(roster, text, options, message):
    with pytest.raises(ReportError, match=message):
        book(roster(text), {}, **options)


def test_a_total_that_moodle_would_skip_is_refused(roster):
    with pytest.raises(ReportError, match="Moodle would skip the total of Ada Quill"):
        book(roster(WORKSHEET), {"ada@x.test": 21})


def test_the_test_student_is_skipped_where_names_are_split(roster):
    text = "LastName,FirstName,ID,SIS User ID,Section\nQuill,Ada,71,s1,B\nStudent,Test,99,,B"
    assert [student.id for student in read_roster(roster(text))] == ["71"]


def zip_for_ada(path, name):
    students = read_roster(path)
    found = site_name(students[0], [Upload(path, f"all.zip/{name}")], Register(students))
    return zipped({found[1]: path} if found else {})


@pytest.mark.parametrize(
    ("name", "receivers"),
    [
        ("quillada_71_501_report.pdf", [71]),
        ("quillada_LATE_71_501_hw_3_1.pdf", [71]),
        ("quillada_71_501_linked.pdf", [71]),
        ("teamblue_72_502_report.pdf", []),  # Bo would see her marks
        ("Ada Quill.pdf", []),
    ],
)
def test_canvas_hands_a_file_to_its_student_alone(roster, name, receivers):
    assert list(canvas().reupload(zip_for_ada(roster(CANVAS), name))) == receivers


@pytest.mark.parametrize(
    ("text", "name", "receivers"),
    [
        (WORKSHEET, "Ada Quill_8_assignsubmission_file/report.pdf", [8]),
        (WORKSHEET, "Ada Quill_8_assignsubmission_file_/~report.pdf", [8]),
        (WORKSHEET, "Ada Quill_8_assignsubmission_file_report.pdf", [8]),
        (WORKSHEET, "Team_9_assignsubmission_file/report.pdf", [8]),
        (WORKSHEET, "by-email.pdf", [8]),
        (BLIND, "Participant_8_assignsubmission_file/report.pdf", [8]),
        ("Name\nAda Quill", "Ada Quill_8_assignsubmission_file/../report.pdf", [8]),
        ("Name\nAda Quill", "Team_9_assignsubmission_file/report.pdf", []),
    ],
)
def test_moodle_hands_a_file_to_its_student_alone(roster, text, name, receivers):
    data = zip_for_ada(roster(text), name)
    assert list(Moodle(20, {8: None, 9: None}).import_feedback_files(data)) == receivers
    assert not any(".." in each for each in zipfile.ZipFile(io.BytesIO(data)).namelist())


@pytest.mark.slow
def test_two_graders_marks_go_back_to_canvas(project):
    problems = "assignment: Ruin\nproblems: [{id: a, points: 12}, {id: b, points: 8}]"
    source = project.assignment(config=problems)
    project.write("class.csv", CANVAS)
    project.write("one.csv", "ID,a,Late penalty\n71,11,2\n72,3,")
    project.write("two.csv", "ID,b,Bonus\n71,8,0.5")
    work = io.BytesIO()
    Figure().savefig(work, format="pdf")
    with zipfile.ZipFile("all.zip", "w") as archive:
        archive.writestr("quillada_71_501_report.pdf", work.getvalue())
    call = ["grade", source, "all.zip", "--roster", "class.csv", "-o", "back", "--jobs", 1]
    call += ["--marks", "one.csv", "--marks", "two.csv"]
    assert command(*call).status == 0

    site = canvas()
    site.import_gradebook(Path("back/gradebook.csv").read_bytes())
    assert site.grades == canvas().grades | {(71, 91): "17.5"}
    received = site.reupload(Path("back/canvas-upload.zip").read_bytes())
    assert list(received) == [71]
    assert "Late penalty −2 Bonus +0.5 Total 20 17.5" in Pdf(received[71]).pages[0]

    assert command(*call, "--column", "Quiz").status == 1
    assert not Path("back/gradebook.csv").exists()
