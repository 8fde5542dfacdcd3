"""What a release stored must open in every later one. Never edit or rebuild tests/releases/."""

import csv
import json
import re
import shutil
import zipfile
from pathlib import Path

import pytest

from reroll.source.record import NAME
from support import ROOT, Pdf, build, reroll
from workflows.dice import command

RELEASES = ROOT / "tests" / "releases"


def record_of(pdf):
    return json.loads(Pdf(pdf).attachments[NAME])


def nearly(value):
    """The last digits of a float may change with the processor."""
    if isinstance(value, dict):
        return {key: nearly(item) for key, item in value.items()}
    if isinstance(value, list):
        return [nearly(item) for item in value]
    return pytest.approx(value, rel=1e-9) if isinstance(value, float) else value


def rows(path):
    def read(cell):
        return float(cell) if re.fullmatch(r"\d+\.\d+", cell) else cell

    with open(path, encoding="utf-8-sig", newline="") as file:
        return [{title: read(cell) for title, cell in row.items()} for row in csv.DictReader(file)]


def copy_of(name, project):
    """Commands write beside their inputs, so they run on a copy."""
    shutil.copytree(RELEASES / name, project.folder, dirs_exist_ok=True)


def test_the_sources_of_1_0_give_the_stored_results_and_words():
    folder = RELEASES / "1"
    stored, report = Pdf(folder / "study.pdf"), build(folder / "study.yaml")
    then = json.loads(stored.attachments[NAME])["results"]
    now = report.whole_record.results
    assert now["totals"] == then["totals"]
    assert now["share"] == pytest.approx(then["share"])
    assert now["prize"] == then["prize"] == {"value": 0.9, "exact": "9/10"}
    for sentence in (
        r"The prize .*? stake",
        r"The mean .*? Figure 1",
        r"In 1,000 rolls .*? 0\.167",
    ):
        assert re.search(sentence, stored.text)[0] in Pdf(report.data).text


def test_the_sources_of_1_1_give_the_stored_results_and_words():
    folder = RELEASES / "1.1.0"
    then = record_of(folder / "study.pdf")
    report = build(folder / "study.yaml", overrides={"attach": "true"})
    now = record_of(report.data)
    assert "skewed" in now["results"]["spread"].pop("caution")  # which 1.1 did not see
    for key in ("seed", "params", "cover", "results"):
        assert now[key] == nearly(then[key])
    stored, text = Pdf(folder / "study.pdf").text, re.sub("† ?", "", Pdf(report.data).text)
    for words in (
        r"R-101 . Revision 01",
        r"By Algorithm 1 .*? see Fig\. 1 and \[1\]",
        r"The spread .*? days",
        r"A\. Author, .*? 2026",
    ):
        assert re.search(words, stored)[0] in text


@pytest.mark.slow
def test_a_caution_that_an_old_release_did_not_give_is_no_accusation():
    folder = RELEASES / "1.1.0"
    checked = reroll("verify", folder / "study.pdf", "--against", folder / "study.yaml")
    assert "INCONCLUSIVE" in checked.stdout
    assert "DIFFERS" not in checked.stdout


@pytest.mark.slow
@pytest.mark.parametrize("release", ["1", "1.1.0"])
def test_a_stored_pdf_is_read_and_gives_back_its_sources(release, tmp_path):
    folder = RELEASES / release
    checked = reroll("verify", folder / "study.pdf", "--extract", tmp_path)
    assert checked.returncode == 0, checked.stderr
    sources = [path for path in folder.glob("study.*") if path.suffix != ".pdf"]
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {
        path.name: path.read_bytes() for path in sources
    }


@pytest.mark.slow
@pytest.mark.parametrize(
    ("release", "folder", "options"),
    [
        ("1.0.0-class", "graded", ["dice.yaml", "--marks", "marks.csv"]),
        # The paths in this journal were changed to /course, as if it came from another machine.
        ("1.1.0/class", "keys", ["dice.qmd"]),
    ],
)
def test_a_batch_goes_on_in_a_stored_folder_with_the_same_seeds_and_variants(
    project, release, folder, options
):
    copy_of(release, project)
    done = command("batch", *options, "--roster", "roster.csv", "-o", folder, "--jobs", 1)
    assert "2 built, 0 up to date, 0 failed" in done.err
    stored = RELEASES / release / folder
    index = rows(stored / "index.csv")
    assert rows(Path(folder, "index.csv")) == nearly(index)
    for row in index:
        then, now = record_of(stored / row["file"]), record_of(Path(folder, row["file"]))
        assert now["seed"] == then["seed"]
        assert now["overrides"]["params"] == then["overrides"]["params"]
        assert now["params"]["sides"] == then["params"]["sides"]
        assert now["params"].items() <= then["params"].items()  # less those that no page shows


def test_a_stored_starter_builds_with_its_students_seed_and_params(project):
    folder = RELEASES / "1.1.0/class"
    with zipfile.ZipFile(folder / "starter.zip") as starter:
        starter.extractall()
    record = build("Ada-Example-001/assignment.yaml", "html", draft=True).record
    key = record_of(folder / "keys/Ada-Example-001.pdf")
    assert (record.seed, record.params) == (key["seed"], key["params"])


@pytest.mark.slow
def test_a_report_built_now_from_a_stored_starter_is_graded(project):
    copy_of("1.1.0/class", project)
    with zipfile.ZipFile("starter.zip") as starter:
        starter.extractall()
    stubs = Path("Ada-Example-001/simulation.py")
    code = stubs.read_text().replace("return None", "return 1 / sides", 1)
    work = "return proportion(rng.integers(sides, size=rolls) == 0)"
    stubs.write_text(code.replace("return None", work))
    report = build("Ada-Example-001/assignment.yaml", draft=True)
    assert list(Pdf(report.data).attachments) == [NAME]
    project.write("new/report.pdf", report.data)
    command("grade", "dice.qmd", "new", "--roster", "roster.csv", "--jobs", 1, "-o", "marked")
    assert rows("marked/marks.csv")[0]["ones"] == "10"


@pytest.mark.slow
def test_a_stored_submission_gets_its_stored_marks_and_the_stored_draft_is_read(project):
    copy_of("1.1.0/class", project)
    grade = ["grade", "dice.qmd", "handed-in", "--roster", "roster.csv", "--jobs", 1]
    draft = RELEASES / "1.1.0/class/grades/marks.csv"
    assert command(*grade, "-o", "grades").status == 0
    assert not Path("grades/marks-new.csv").exists()  # the ledger shows that nobody edited it
    for marks in (rows(draft), rows("grades/marks.csv")):
        assert [(row["ID"], row["ones"], row["why"]) for row in marks] == [
            ("001", "5", ""),
            ("002", "", ""),
        ]

    assert command(*grade, "-o", "grades", "--marks", draft).status == 0
    returned = Pdf(Path("grades/Ada-Example-001.pdf")).pages
    assert "Your chance is 0.2, and the key has 0.25." in returned[0]
    assert returned[1:] == Pdf(Path("handed-in/report.pdf")).pages


def shaped_like(now, then):
    """`now` without the keys that were added after `then` was stored."""
    if isinstance(now, dict) and isinstance(then, dict):
        return {key: shaped_like(now[key], then[key]) for key in then if key in now}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return list(map(shaped_like, now, then))
    return now


@pytest.mark.slow
@pytest.mark.parametrize(
    "words",
    ["run study.yaml", "sweep study.yaml --seeds 1-4 --jobs 1", "verify study.pdf"],
)
def test_json_output_keeps_its_stored_keys_and_values(project, words):
    copy_of("1.1.0", project)
    name, *options = words.split()
    then = json.loads((RELEASES / f"1.1.0-outputs/{name}.json").read_bytes())
    now = json.loads(command(name, *options, "--json").out)
    assert shaped_like(now, then) == nearly(then)


@pytest.mark.slow
def test_stored_marks_give_the_stored_gradebook(project):
    copy_of("1.1.0/class", project)
    stored = RELEASES / "1.1.0-outputs"
    sheets = ["--roster", stored / "canvas.csv", "--marks", stored / "marks.csv"]
    sheets += ["--column", "Dice"]  # this roster has no column for it
    assert command("grade", "dice.qmd", "handed-in", *sheets, "-o", "back", "--jobs", 1).status == 0
    # Its last row is a blank, which Canvas would take as clearing a grade.
    *then, blank = (stored / "gradebook.csv").read_bytes().splitlines(keepends=True)
    assert blank.endswith(b",\r\n")
    assert Path("back/gradebook.csv").read_bytes() == b"".join(then)


@pytest.mark.slow
def test_a_stored_handout_opens_and_its_student_is_asked_the_same_question(project):
    copy_of("1.1.0/handouts", project)
    stored, new = Path("out/Ada-Example-001.pdf"), Path("new/Ada-Example-001.pdf")
    [opened] = json.loads(command("verify", stored, "--json").out)["pdfs"]
    options = ["--roster", "roster.csv", "--edition", "handout", "--jobs", 1]
    assert command("batch", "dice.qmd", *options, "-o", "new").status == 0
    assert opened["record"]["edition"] == "handout"
    assert opened["record"]["seed"] == record_of(new)["seed"] == 1362741873
    for pdf in (stored, new):
        assert "Roll a die of 4 sides 3500 times." in Pdf(pdf).text
