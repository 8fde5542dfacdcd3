"""A small class hands in its work, and gets it back."""

import csv
import io
import json
import unicodedata
import zipfile
from contextlib import chdir
from pathlib import Path

import pypdf
import pytest
from matplotlib.figure import Figure

from reroll import limits
from reroll.classes.grading.keys import variant_of
from reroll.classes.grading.marks_page import MarksPage, write_marks_page
from reroll.classes.grading.register import Register
from reroll.classes.grading.uploads import Contents, find_uploads
from reroll.classes.rosters.roster import read_roster
from reroll.classes.variants import student_seed
from reroll.source.job import Request
from reroll.source.load import load_job
from reroll.source.record import NAME
from support import Pdf, Project, build
from workflows.dice import command, edit

HEAD = "from fractions import Fraction\nfrom reroll import mean, proportion, result\n"
KEY = """
@result
def chance(sides):
    return Fraction(1, sides)
@result
def average(rng, sides, rolls):
    return mean(rng.integers(1, sides + 1, size=rolls), exact=Fraction(sides + 1, 2))
"""
IN_A_LOOP = """
@result
def chance(sides):
    return 1 - (sides - 1) / sides
@result
def average(rng, sides, rolls):
    return mean([int(rng.random() * sides) + 1 for _ in range(rolls)])
"""
CONFIG = """\
seed: 918273645546372819
cover: false
toc: false
appendices: false
params: {sides: 6, rolls: 20000}
variants: {sides: [4, 6, 8]}
problems:
  - {id: chance, points: 4, check: [chance], statement: "How likely is a 1?"}
  - {id: average, points: 6, check: [average], statement: "Find the mean roll."}
  - {id: essay, points: 5, statement: "Discuss."}
"""
TEMPLATE = "".join(
    f"## Part {{#prb-{name}}}\n\n::: answer\nIt is {answer}.\n:::\n\n"
    for name, answer in (("chance", "{{ chance }}"), ("average", "{{ average }}"), ("essay", "so"))
)
NAMES = {
    "001": "Ada Right",
    "002": "Bo Loop",
    "003": "Cy Offbyone",
    "004": "Di Fewtrials",
    "005": "Ed Otherparams",
    "006": "Zoë O'Word",
    "007": "Gus Damaged",
    "008": "=Hal Missing",
    "009": "Ivy Copier",
    "010": "Jo Hostile",
}


def report(folder, job, student, code, **params):
    """Built as a student would, in a project of their own."""
    source = Project(folder / student.id).assignment(TEMPLATE, HEAD + code, CONFIG)
    return build(
        source,
        seed=student_seed(job.seed, student.id),
        params=dict(variant_of(job, student)) | params,
        overrides={"author": student.name, "id": student.id},
    ).data


def from_another_tool():
    figure, file = Figure(), io.BytesIO()
    figure.text(0.1, 0.5, "Worked by hand")
    figure.savefig(file, format="pdf")
    return file.getvalue()


def rewritten(data, record=None, password=None):
    writer, file = pypdf.PdfWriter(io.BytesIO(data)), io.BytesIO()
    if record:
        writer.add_attachment(NAME, record)
    if password is not None:
        writer.encrypt(password, "owner")
    writer.write(file)
    return file.getvalue()


def grade(*options):
    return command("grade", "a", "all.zip", "--roster", "roster.csv", "--jobs", 1, *options)


def rows(path):
    with open(path, encoding="utf-8-sig", newline="") as file:
        return {row["ID"]: row for row in csv.DictReader(file)}


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("course"))
    work = tmp_path_factory.mktemp("students")
    job = load_job(project.assignment(TEMPLATE, HEAD + KEY, CONFIG), Request())
    lines = [f"{name},{id}\n" for id, name in NAMES.items()]
    ada, bo, cy, di, ed, *_ = read_roster(
        project.write("roster.csv", "".join(["Name,ID\n", *lines]))
    )
    right = report(work, job, ada, KEY)
    other = from_another_tool()
    files = {
        "rightada_11_91_report.pdf": right,
        "../../anything.pdf": report(work, job, bo, IN_A_LOOP),
        "c.pdf": report(work, job, cy, KEY.replace("1, sides + 1,", "1, sides,")),
        "d.pdf": report(work, job, di, KEY.replace("size=rolls", "size=rolls // 2")),
        "e.pdf": report(work, job, ed, KEY, sides="20"),
        "owordzoe_LATE_16_96_essay.pdf": rewritten(other, password=""),
        "damagedgus_17_97_report.pdf": right[: len(right) // 3],
        "copierivy_19_99_report.pdf": right,
        "hostilejo_20_90_report.pdf": rewritten(other, record=b"[" * 100_000),
        "locked.pdf": rewritten(other, password="secret"),
        "stranger.pdf": other,
        "__MACOSX/._c.pdf": b"litter",
    }
    with zipfile.ZipFile(project.folder / "all.zip", "w") as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    with chdir(project.folder):
        project.done = grade("-o", "draft")
    return project


@pytest.mark.slow
def test_right_programs_get_their_marks_and_wrong_ones_a_reason(course):
    assert course.done.status == 0
    draft = rows(course.folder / "draft/marks.csv")
    marks = {id: (row["chance"], row["average"], row["essay"]) for id, row in draft.items()}
    assert marks == dict.fromkeys(NAMES, ("", "", "")) | {
        "001": ("4", "6", ""),
        "002": ("4", "6", ""),
        "003": ("4", "0", ""),
        "004": ("4", "", ""),
    }
    assert "a right program gives from" in draft["003"]["average comment"]
    assert "average is less precise than the key" in draft["004"]["Status"]
    assert "sides = 20, not" in draft["005"]["Feedback"]
    assert draft["008"]["Name"] == "'=Hal Missing"


@pytest.mark.slow
@pytest.mark.parametrize(
    "line",
    [
        "missing: =Hal Missing (008)",
        "unknown: all.zip:stranger.pdf",
        "unreadable: all.zip:damagedgus_17_97_report.pdf: it is damaged",
        "unreadable: all.zip:locked.pdf: it is locked",
        "unreadable: all.zip:hostilejo_20_90_report.pdf: the record is damaged",
        "wrong params: Ed Otherparams (005)",
        "ambiguous: all.zip:copierivy_19_99_report.pdf could be from Ada Right (001) or Ivy",
        "twins: one file, or one seed and results: all.zip:rightada_11_91_report.pdf, all.zip:cop",
        "no record: all.zip:owordzoe",
    ],
)
def test_what_needs_a_person_is_listed(course, line):
    assert line in course.done.out


def test_it_says_what_the_checks_see_and_that_a_record_can_be_forged(course):
    assert "an error of 0.1" in course.done.out  # about 7 standard errors of 2.29 / √20,000
    assert "can be forged" in course.done.err
    assert "MACOSX" not in course.done.out


def tags_on_the_first_page(pdf):
    """As a screen reader finds them, from the page through the parent tree."""
    entries = pdf.reader.root_object["/StructTreeRoot"]["/ParentTree"]["/Nums"]
    by_key = dict(zip(entries[::2], entries[1::2], strict=True))
    page = pdf.reader.pages[0]
    names = set()
    for tag in by_key[page["/StructParents"]]:
        assert tag.get_object().raw_get("/Pg").idnum == page.indirect_reference.idnum
        while "/P" in tag.get_object():
            names.add(tag["/S"])
            tag = tag["/P"]
    return names


@pytest.mark.slow
def test_each_student_gets_their_own_pdf_behind_their_marks(course):
    draft = rows(course.folder / "draft/marks.csv")
    draft["001"] |= {"essay": "4.5", "Feedback": r"<b>Use</b> $\sigma^2$; *it* costs $5 or $6."}
    draft["006"] |= {"chance": "1", "average": "2", "essay": "3", "Feedback": r"See $\nope$."}
    with open(course.folder / "final.csv", "w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(draft["001"]))
        writer.writeheader()
        writer.writerows(draft.values())
    with chdir(course.folder):
        done = grade("--marks", "final.csv", "-o", "back")
    back = course.folder / "back"
    assert done.status == 0
    ada = Pdf(back / "Ada-Right-001.pdf")
    assert "Total 15 14.5" in ada.pages[0]
    assert "<b>Use</b>" in ada.pages[0]
    assert "*it* costs $5 or $6." in ada.pages[0]
    assert "sigma" not in ada.pages[0]
    assert "Copier" not in ada.text
    original = Pdf(zipfile.ZipFile(course.folder / "all.zip").read("rightada_11_91_report.pdf"))
    assert ada.pages[1:] == original.pages
    assert ada.bookmarks == original.bookmarks
    assert json.loads(ada.attachments[NAME])["cover"]["id"] == "001"
    assert ada.reader.xmp_metadata.dc_title == original.reader.xmp_metadata.dc_title
    assert ada.alts == [r"\sigma^2", *original.alts]
    assert tags_on_the_first_page(ada) >= {"/TH", "/TD", "/Figure"}
    zoe = Pdf(back / "Zoë-O-Word-006.pdf")
    assert r"See $\nope$." in zoe.pages[0]
    assert zoe.pages[1:] == ["Worked by hand"]
    assert "is shown as typed" in done.err
    totals = {id: list(row.values())[-1] for id, row in rows(back / "gradebook.csv").items()}
    assert totals == {"001": "14.5", "006": "6"}

    (back / "Bo-Loop-002.pdf").write_bytes(b"annotated")
    with chdir(course.folder):
        again = grade("--marks", "final.csv", "-o", "back")
    assert again.status == 0
    assert (back / "Bo-Loop-002.backup-1.pdf").read_bytes() == b"annotated"
    assert "Total 15" in Pdf(back / "Bo-Loop-002.pdf").pages[0]
    assert (back / "Ada-Right-001.pdf").read_bytes() == ada.data


def test_a_problem_whose_id_is_its_number_shows_it_once(project):
    source = project.assignment(config="problems: [{id: 1, points: 4}, {id: why, points: 6}]")
    page = MarksPage("Ada Right", "", {}, {}, None)
    data, _ = write_marks_page(load_job(source, Request()).config, page)
    assert "Score 1 4 2 why 6 Total" in Pdf(data).text


@pytest.mark.slow
def test_repeated_submissions_are_listed_and_joined(course, project):
    uploads = zipfile.ZipFile(course.folder / "all.zip")
    ada, bo = uploads.read("rightada_11_91_report.pdf"), uploads.read("../../anything.pdf")
    source = project.assignment(TEMPLATE, HEAD + KEY, CONFIG)
    students = read_roster(project.write("roster.csv", "Name,ID\nAda Right,001\nBo Loop,002\n"))
    second_try = report(project.folder, load_job(source, Request()), students[1], KEY)
    files = {
        "rightada_11_1_report.pdf": ada,
        "rightada_11_2_again.pdf": ada,
        "rightada_11_3_working.pdf": from_another_tool(),
        "loopbo_12_1_report.pdf": bo,
        "loopbo_12_2_report.pdf": second_try,
    }
    with zipfile.ZipFile("all.zip", "w") as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    done = grade("-o", "out")
    assert "repeated: Ada Right (001): all.zip:rightada_11_1_report.pdf, all.zip:" in done.out
    assert "repeated: Bo Loop (002)" in done.out
    assert "twins" not in done.out
    assert [row["chance"] for row in rows("out/marks.csv").values()] == ["4", ""]

    assert grade("-o", "out", "--marks", "out/marks.csv").status == 0
    assert Pdf(Path("out/Ada-Right-001.pdf")).pages[1:] == [*Pdf(ada).pages, "Worked by hand"]
    assert Pdf(Path("out/Bo-Loop-002.pdf")).pages[1:] == Pdf(bo).pages + Pdf(second_try).pages


@pytest.mark.slow
def test_a_handout_or_a_word_file_is_left_to_a_person_and_gets_no_zero(course, project):
    source = project.assignment(TEMPLATE, HEAD + KEY, CONFIG)
    project.write("roster.csv", "Name,ID\nAda Right,001\nBo Loop,002\nCy Word,003\n")
    handout = build(source, edition="handout").data
    with zipfile.ZipFile(course.folder / "all.zip") as uploads:
        ada = uploads.read("rightada_11_91_report.pdf")
    with zipfile.ZipFile("all.zip", "w") as archive:
        archive.writestr("rightada_11_1_report.pdf", ada)
        archive.writestr("rightada_11_2_sheet.pdf", handout)
        archive.writestr("loopbo_12_1_sheet.pdf", handout + b"% written on by hand")
        archive.writestr("wordcy_13_1_report.docx", b"PK")
    grade("-o", "out")
    ada, bo, cy = rows("out/marks.csv").values()
    assert [row["chance"] for row in (ada, bo, cy)] == ["4", "", ""]
    assert "no results: Bo Loop (002) must be marked by hand" in bo["Status"]
    assert "not a PDF: all.zip:wordcy_13_1_report.docx" in cy["Status"]


@pytest.mark.slow
def test_an_edited_draft_is_kept(course):
    with chdir(course.folder):
        Path("edited").mkdir()
        for file in Path("draft").iterdir():
            Path("edited", file.name).write_bytes(file.read_bytes())
        edit(Path("edited/marks.csv"), "Ada Right,4", "Ada Right,3")
        grade("-o", "edited")
        assert rows("edited/marks.csv")["001"]["chance"] == "3"
        assert Path("edited/marks-new.csv").read_bytes() == Path("draft/marks.csv").read_bytes()


def test_a_starter_that_is_filled_in_gets_its_marks(project):
    project.assignment(TEMPLATE, HEAD + KEY, CONFIG)
    project.write("roster.csv", "Name,ID\nAda Right,001\n")
    command("batch", "a", "--roster", "roster.csv", "--edition", "starter", "-o", "out")
    with zipfile.ZipFile(next(Path("out").glob("*.zip"))) as starter:
        starter.extractall("ada")
    source = next(Path("ada").rglob("assignment.yaml"))
    source.with_name("simulation.py").write_text(HEAD + IN_A_LOOP)
    with zipfile.ZipFile("all.zip", "w") as archive:
        archive.writestr("work.pdf", build(source, draft=True).data)
    grade("-o", "draft")
    row = rows("draft/marks.csv")["001"]
    assert (row["chance"], row["average"], row["Status"]) == ("4", "6", "")


ROSTER = """\
Name,ID,Username
"Núñez, Ana María",1001,a_nunez
Sam Lee,1002,slee
Sam Lee,1003,slee2
"""


@pytest.mark.parametrize(
    ("name", "owners"),
    [
        ("nunezanamaria_LATE_77_88_hw.pdf", {"1001"}),
        ("leesam_77_88_hw.pdf", {"1002", "1003"}),
        ("nobody_1002_88_hw.pdf", set()),  # Canvas's number is not the school's
        ("Ana María Núñez_52_assignsubmission_file_/Sam Lee.pdf", {"1001"}),
        ("Ana María Núñez_52_assignsubmission_file/hw.pdf", {"1001"}),
        ("4417-2290 - Ana María Núñez - Jan 15, 2027 926 PM/hw.pdf", {"1001"}),
        ("HW_1_a_nunez_attempt_2027-01-15-10-20-30_hw.pdf", {"1001"}),
        ("HW 1_slee2_attempt_2027-01-15-10-20-30_hw.pdf", {"1003"}),
        ("4417-2290 - Ana María Núñez - Jan 15, 2027 1020 AM - my - hw.pdf", {"1001"}),
        ("Sam-Lee-1003.pdf", {"1003"}),
    ],
)
def test_a_sites_file_name_says_whose_it_is(project, name, owners):
    students = read_roster(project.write("roster.csv", ROSTER))
    assert Register(students).owners_of(name, None) == owners


def test_a_moodle_groups_number_is_not_taken_for_a_students(project):
    header = "Identifier,Full name,Email address,Grade,Last modified (grade)\n"
    roster = project.write("roster.csv", header + "Participant 52,Sam Lee,s@example.org,,-\n")
    register = Register(read_roster(roster))
    assert register.owners_of("Participant_52_assignsubmission_file/a.pdf", None) == {
        "s@example.org"
    }
    assert register.owners_of("Team B_52_assignsubmission_file/a.pdf", None) == set()


def test_a_record_tells_namesakes_apart(project):
    register = Register(read_roster(project.write("roster.csv", ROSTER)))
    assert register.owners_of("leesam_77_88_hw.pdf", Contents("", id="1003")) == {"1003"}


@pytest.mark.parametrize(
    ("name", "litter"),
    [
        (unicodedata.normalize("NFD", "hw/Ana María Núñez.pdf").encode(), "__MACOSX/hw/._a.pdf"),
        ("hw\\Ana María Núñez.PDF".encode("cp850"), "hw/Thumbs.db"),
    ],
    ids=["macOS", "Windows"],
)
def test_a_name_with_accents_is_read_from_each_systems_zip(project, name, litter):
    stand_in = "?" * len(name)  # zipfile itself would mark the name as UTF-8
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr(stand_in, b"work")
        archive.writestr(litter, b"")
    path = project.write("all.zip", file.getvalue().replace(stand_in.encode(), name))
    [upload], _ = find_uploads([path], set())
    assert upload.read() == b"work"
    register = Register(read_roster(project.write("roster.csv", ROSTER)))
    assert register.owners_of(upload.name, None) == {"1001"}


def test_a_zip_past_its_limit_or_damaged_is_listed(project, monkeypatch):
    monkeypatch.setattr(limits, "ZIP_BYTES", 10)
    with zipfile.ZipFile("big.zip", "w") as archive:
        archive.writestr("a.pdf", b"x" * 11)
    project.write("cut.zip", b"PK")
    project.write("a.pdf", b"")
    uploads, faults = find_uploads([Path()], set())
    assert [upload.label for upload in uploads] == ["a.pdf"]
    assert "over the limit of 10 bytes" in faults["big.zip"]
    assert "damaged" in faults["cut.zip"]
