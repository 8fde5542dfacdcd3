"""Whose a PDF is, and what a draft makes of it, mostly from made-up records."""

import csv
from dataclasses import replace
from decimal import Decimal
from pathlib import Path

import pytest

from reroll.classes import Key, Outbox, read_marks, read_roster, variant_of
from reroll.classes.grading.draft_sheet import keep_earlier_rows, marks_sheet
from reroll.classes.grading.drafting import draft_class
from reroll.classes.grading.expectations import expectations
from reroll.classes.grading.intake import read_submissions
from reroll.classes.grading.register import Register
from reroll.classes.grading.uploads import Contents, Upload, read_upload
from reroll.classes.variants import student_seed
from reroll.source.job import Request, file_digest
from reroll.source.load import load_job
from support import build, refusal
from workflows.dice import edit

CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section
"Ash, Ann",401,9001,aash,S1
"Birch, Bo",402,9002,bbirch,S1
"Li, Wei",403,9003,wli,S1
"""
MOODLE = """\
Identifier,Full name,Email address,Grade,Last modified (grade)
Participant 52,Wei Li,w@example.org,,-
"""
BLACKBOARD = "Last Name,First Name,Username,Student ID\nLi,Wei,wli,403\n"
CONFIG = """\
params: {n: 2}
variants: {n: {from: 2, to: 1000}}
problems: [{id: same, points: 10, check: [same], statement: Give n.}]
"""


def record(*authors, **more):
    return Contents("", has_record=True, authors=authors, **more)


@pytest.mark.parametrize(
    ("roster", "name", "contents", "owners"),
    [
        (CANVAS, "liwei_999_7001_report.pdf", record("Wei Li", id="999"), set()),
        (CANVAS, "liwei_999_7001_report.pdf", record("Wei Li"), set()),
        (CANVAS, "liwei_999_7001_report.docx", None, set()),
        (CANVAS, "Wei Li.pdf", record("Wei Li", id="999"), set()),
        (CANVAS, "403.pdf", record("Wei Li", author_ids=("999",)), set()),
        (CANVAS, "hw_1_2_final.pdf", record("Wei Li", id="9003"), {"403"}),
        (CANVAS, "liwei_403_7001_report.pdf", record("Wei Li", id="a typo"), {"403"}),
        (MOODLE, "Wei Li_53_assignsubmission_file/a.pdf", record("Wei Li"), set()),
        (BLACKBOARD, "HW_wli2_attempt_2027-01-15-10-20-30_a.pdf", record("Wei Li"), set()),
        ("Name,ID\nWei Li,007\n", "a.pdf", record("Wei Li", id="7"), {"007"}),
        ("Name\nWei Li\n", "a.pdf", record("Wei Li", id="999"), {"Wei Li"}),
    ],
)
def test_an_id_that_is_not_on_the_roster_is_nobody(project, roster, name, contents, owners):
    students = read_roster(project.write("roster.csv", roster), "ID" if roster == CANVAS else None)
    assert Register(students).owners_of(name, contents) == owners


class Course:
    def __init__(self, project, config=CONFIG):
        self.source = project.assignment(config=config)
        self.job = load_job(self.source, Request(seed=77))
        self.students = read_roster(project.write("roster.csv", CANVAS), "ID")

    def n(self, student, job=None):
        return int(dict(variant_of(job or self.job, student))["n"])

    def work(self, student, **changes):
        n, seed = self.n(student), student_seed(77, student.id)
        own = record(student.name, params={"n": n}, results={"same": n}, seed=seed, work=str(n))
        return replace(own, **changes)

    def each(self, _, uploads, timeout):
        """In place of the pool that reads the PDFs."""
        return [(upload, self.files[upload.name]) for upload in uploads]

    def draft(self, files, job=None):
        job, self.files = job or self.job, files
        uploads = [Upload(Path(name), name) for name in files]
        self.intake = read_submissions(uploads, self.students, self)
        keys = {}
        for student in self.students:
            n = self.n(student, job)
            keys[student.id] = Key({"n": n}, {"same": expectations("same", [{"same": n}], False)})
        self.marks = draft_class(job, self.students, keys, self.intake)
        self.listed = {notice.kind for notice in self.intake.notices}
        return {id: own.points.get("same") for id, own in self.marks.items()}

    def save(self):
        outbox = Outbox(Path("out"), "marks", self.job, print)
        earlier = keep_earlier_rows(outbox, self.students, self.intake)
        sheet = marks_sheet(
            self.students, self.job.config.problems, self.marks, self.intake, earlier
        )
        path = outbox.write("marks.csv" if outbox.is_free("marks.csv") else "marks-new.csv", sheet)
        return list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))


@pytest.mark.parametrize(
    "cover",
    [
        {"authors": ("Ann Ash", "Bo Birch")},
        {"authors": ("Ann Ash and Bo Birch",)},
        {"authors": ("Ann Ash", "Bo Birch"), "id": "401, 402"},
        {"authors": ("A.", "B.", "Wei Li"), "author_ids": ("401", "9002", "999")},
    ],
)
def test_a_groups_pdf_counts_for_each_author_under_any_members_numbers(project, cover):
    course = Course(project)
    work = course.work(course.students[1], **cover)
    files = {"teamblue_401_11_r.pdf": work, "teamblue_402_12_r.pdf": work}
    assert course.draft(files) == {"401": 10, "402": 10}
    assert course.listed == {"group", "missing", "repeated"}


def test_a_groups_pdf_from_someone_else_counts_for_nobody(project):
    course = Course(project)
    work = course.work(course.students[0], authors=("Ann Ash", "Bo Birch"))
    assert course.draft({"liwei_403_11_r.pdf": work}) == {}
    assert "ambiguous" in course.listed


def test_a_forgotten_seed_stops_the_draft(project):
    course = Course(project)
    files = {f"{each.id}.pdf": course.work(each) for each in course.students}
    assert set(course.draft(files).values()) == {10}
    forgetful = load_job(course.source, Request())
    message = refusal(course.draft, files, forgetful)
    assert "0 of 3 reports have the seed" in message
    assert "repeat the --seed" in message
    # Students who typed their numbers into their code leave no sign of the mistake.
    typed = {name: replace(work, params={}) for name, work in files.items()}
    assert set(course.draft(typed, forgetful).values()) == {None}


def test_a_forgotten_param_stops_the_draft_but_one_students_does_not(project):
    course = Course(project)
    files = {f"{each.id}.pdf": course.work(each, params={"n": 1}) for each in course.students}
    assert "repeat the -P" in refusal(course.draft, files)
    files["401.pdf"] = course.work(course.students[0], results={"same": -1})
    assert course.draft(files) == {"401": 0, "402": None, "403": None}


def test_a_late_pdf_changes_only_its_own_row(project):
    course = Course(project)
    ann, bo, wei = course.students
    course.draft({"a.pdf": course.work(ann, results={"same": -1})})
    first = course.save()
    course.draft({"b.pdf": course.work(bo)})
    second = course.save()
    assert [row["same"] for row in second] == ["0", "10", ""]
    assert second[::2] == first[::2]
    assert [notice.students for notice in course.intake.notices] == [("403",)]

    edit(Path("out/marks.csv"), ",0,", ",3,")
    edited = Path("out/marks.csv").read_bytes()
    course.draft({"w.pdf": course.work(wei)})
    assert [row["same"] for row in course.save()] == ["3", "10", "10"]
    course.draft({"b.pdf": course.work(bo, results={"other": 1})})
    assert [row["same"] for row in course.save()] == ["3", "", "10"]
    course.draft({"w.pdf": course.work(wei)})
    assert [row["same"] for row in course.save()] == ["3", "", "10"]
    assert Path("out/marks.csv").read_bytes() == edited


@pytest.mark.parametrize("is_edited", [False, True])
def test_a_rehearsal_on_the_keys_gives_no_mark_to_a_student_who_sends_nothing(project, is_edited):
    course = Course(project)
    keys = {}
    for student in course.students:
        path = Outbox(Path("keys"), "keys", course.job, print).write(
            f"{student.id}.pdf", student.id.encode()
        )
        keys[path.as_posix()] = course.work(student, digest=file_digest(path))
    course.draft(keys)
    assert [row["same"] for row in course.save()] == ["10", "10", "10"]
    if is_edited:
        edit(Path("out/marks.csv"), "Wei Li,10,", "Wei Li,9,")

    course.draft({"a.pdf": course.work(course.students[0])})
    assert [(row["same"], row["Status"]) for row in course.save()] == [
        ("10", ""),
        ("", "missing: Bo Birch (402)"),
        ("", "missing: Wei Li (403)"),
    ]


def test_check_points_leave_the_rest_of_a_problem_to_a_person(project):
    course = Course(project, CONFIG.replace("points: 10", "points: 10, check_points: 6"))
    course.draft({"a.pdf": course.work(course.students[0])})
    course.save()
    sheet = Path("out/marks.csv")
    assert read_marks(sheet, course.students, course.job.config.problems)["401"].points == {}
    edit(sheet, ",6,,", ",6,2.5,")
    marks = read_marks(sheet, course.students, course.job.config.problems)
    assert marks["401"].points == {"same": Decimal("8.5")}


@pytest.mark.parametrize(
    ("attributes", "complaint"),
    [("points=5 check=x check_points=6", "more than"), ("points=5 check_points=1", "needs a")],
)
def test_check_points_must_fit_the_problem(project, attributes, complaint):
    source = project.write("a.md", f"## A {{#prb-a {attributes}}}\n")
    assert complaint in refusal(load_job, source, Request())


def test_a_pdf_that_was_changed_after_its_build_is_listed_and_left_blank(project):
    data = build(project.write("a.md", "Text.")).data
    versions = [data, data + b"% a note\n", data.replace(b"reroll-checksum", b"another-comment")]
    read = [read_upload(Upload(project.write("a.pdf", each), "a.pdf")) for each in versions]
    assert [contents.is_trusted for contents in read] == [True, False, False]
    course = Course(project)
    assert course.draft({"a.pdf": course.work(course.students[0], is_trusted=False)}) == {
        "401": None
    }
    assert "changed" in course.listed
