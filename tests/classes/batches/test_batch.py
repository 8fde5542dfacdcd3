import csv
import json
import shlex
from contextlib import chdir
from pathlib import Path

import pytest

from reroll.classes.batches.batch import orders_for_class
from reroll.classes.batches.journal import only_batch_in
from reroll.classes.rosters.roster import read_roster
from reroll.classes.variants import student_seed
from reroll.source.job import Request
from reroll.source.load import load_job
from reroll.source.record import NAME
from support import IS_WINDOWS, Pdf, Project, build, refusal
from workflows.dice import command, dice, edit

CLASS_SEED = 918273645546372819
ROSTER = "Name,ID\nZoë O'Quill,007\n=Bo Nimbus,456\n"
MARKS = "ID,ones,Feedback\n007,7.5,Check the variance.\n456,3.25,Come and see me.\n"
ZOE = "Zoë-O-Quill-007.pdf"


def index(folder):
    with open(Path(folder, "index.csv"), encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def batch(*options):
    return command("batch", "a", "--jobs", 1, *options)


def everything_in(pdf):
    return " ".join([pdf.text, *(data.decode() for data in pdf.attachments.values())])


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("class"))
    dice(project)
    project.write("roster.csv", ROSTER)
    project.write("marks.csv", MARKS)
    with chdir(project.folder):
        done = batch("--roster", "roster.csv", "--marks", "marks.csv")
    assert (done.status, done.out) == (0, "reports/a-graded/index.csv\n")
    return project.folder / "reports/a-graded"


def test_a_students_pdf_has_their_name_and_marks_and_nobody_elses(graded):
    pdf = Pdf(graded / ZOE)
    assert list(pdf.attachments) == [NAME]
    for own in ("Zoë O'Quill", "007", "7.5", "Check the variance."):
        assert own in pdf.text.replace("’", "'")
    for secret in (str(CLASS_SEED), "Nimbus", "3.25", "see me"):
        assert secret not in everything_in(pdf)


def test_the_index_is_an_answer_key_in_which_a_name_is_never_a_formula(graded):
    zoe, bo = index(graded)
    record = json.loads(Pdf(graded / ZOE).attachments[NAME])
    ones, sides = record["results"]["ones"], record["params"]["sides"]
    assert zoe == {
        "student": "Zoë O'Quill",
        "id": "007",
        "seed": str(record["seed"]),
        "sides": str(sides),
        "rolls": "600",
        "file": ZOE,
        "status": "ok",
        "marks": "7.5",
        "marks.ones": "7.5",
        "chance": str(1 / sides),
        "ones": str(ones["value"]),
        "ones.se": str(ones["se"]),
    }
    assert bo["student"] == "'=Bo Nimbus"


@pytest.mark.slow
def test_the_instructor_can_verify_a_graded_pdf(graded):
    done = command("verify", graded / ZOE, "--against", graded.parents[1] / "configs/a.yaml")
    verdict, remarks = done.out.split("the rebuild matches byte for byte\n")
    assert (done.status, verdict.endswith(".pdf: "), "marks" in remarks) == (0, True, True)


@pytest.mark.slow
def test_attached_sources_keep_the_class_secret_and_rebuild_by_the_printed_command(project):
    dice(project)
    project.write("roster.csv", ROSTER)
    project.write("marks.csv", MARKS)
    batch("--roster", "roster.csv", "--marks", "marks.csv", "--attach", "-o", "out")
    pdf = Pdf(Path("out", ZOE))
    assert sorted(pdf.attachments) == ["a.py", "configs/a.yaml", NAME, "templates/a.md"]
    for secret in (str(CLASS_SEED), "Nimbus", "3.25", "see me"):
        assert secret not in everything_in(pdf)
    command("verify", Path("out", ZOE), "--extract", "home")
    with chdir("home"):
        command(*shlex.split(json.loads(pdf.attachments[NAME])["command"])[1:], "-o", "again.pdf")
    assert Path("home/again.pdf").read_bytes() == pdf.data


def test_a_roster_that_the_data_pattern_catches_is_not_handed_out(project):
    dice(project, more_config="data: ['../*.csv']\n")
    project.write("roster.csv", ROSTER)
    message = refusal(batch, "--roster", "roster.csv", "--attach")
    assert message.startswith("roster.csv: every student would get this file")


@pytest.mark.slow
def test_a_handout_has_the_students_params_and_no_answer_or_code(project):
    dice(project)
    project.write("roster.csv", "Name,ID\nZoë O'Quill,007\n")
    batch("--roster", "roster.csv", "--edition", "handout", "--attach")
    [row], pdf = index("reports/a-handout-class"), Pdf(Path("reports/a-handout-class", ZOE))
    assert f"Roll a die of {row['sides']} sides." in pdf.text
    assert list(pdf.attachments) == [NAME]
    batch("--roster", "roster.csv")
    [key] = index("reports/a-class")
    for answer in ("We saw", "integers", "successes", key["ones"]):
        assert answer not in everything_in(pdf)


def test_sorting_the_roster_or_adding_a_late_student_changes_nobody(project):
    job = load_job(dice(project), Request())
    rows = [f"Student {letter},{number}" for number, letter in enumerate("ABCDEFGHIJKL", 100)]

    def orders(lines):
        roster = project.write("roster.csv", "\n".join(["Name,ID", *lines]))
        return orders_for_class(job, read_roster(roster, None, []), {}, attach=False)

    early = orders(rows)
    assert orders(["Late Comer,1", *reversed(rows)])[:0:-1] == early
    assert len({order.request.seed for order in early}) == 12
    assert len({order.request.params["sides"] for order in early}) > 2


def test_a_students_seed_is_part_of_the_stored_format():
    # The last 31 bits of what `printf '1\nstudent 007' | sha256sum` prints.
    assert student_seed(1, "007") == 0xF5D18A91 % 2**31


@pytest.mark.parametrize("given", [{"params": {"seed": "31337"}}, {"overrides": {"seed": "31337"}}])
def test_a_class_seed_given_in_the_call_is_not_passed_on(project, given):
    source = project.write("sheet.qmd", "---\nparams: {seed: 1}\n---\nText.")
    students = read_roster(project.write("roster.csv", ROSTER), None, [])
    [zoe, _] = orders_for_class(load_job(source, Request(**given)), students, {}, attach=False)
    assert zoe.request.seed == student_seed(31337, "007")
    assert "31337" not in repr(zoe)


@pytest.mark.slow
def test_a_pdf_of_a_batch_is_that_of_a_single_build_on_any_number_of_cores(project):
    config = dice(project)
    batch("--seeds", "1-3", "-o", "one")
    batch("--seeds", "2-3", "-o", "two", "--jobs", 2)
    for seed in (2, 3):
        single = build(config, seed=seed).data
        assert Path(f"one/a-seed-{seed}.pdf").read_bytes() == single
        assert Path(f"two/a-seed-{seed}.pdf").read_bytes() == single


@pytest.mark.slow
def test_a_failure_a_hang_and_a_killed_worker_stop_no_other_report(project):
    trouble = """
import os, time
@result
def trouble(seed):
    if seed == 1:
        time.sleep(3600)
    if seed == 2:
        os.kill(os.getpid(), 9)
    if seed == 3:
        raise ValueError("no good")
"""
    dice(project, trouble)
    done = batch("--seeds", "1-4", "--jobs", 2, "--timeout", 20)
    statuses = [row["status"] for row in index("reports/a-seeds")]
    assert statuses[0] == "failed: stopped at the time limit of 20 s, which --timeout sets"
    cause = "exit status 9" if IS_WINDOWS else "Killed"
    assert statuses[1].startswith(f"failed: the process running the simulation died ({cause}")
    assert statuses[2:] == ["failed: no good", "ok"]
    assert done.status == 1
    assert done.err.endswith("1 built, 0 up to date, 3 failed\n")
    assert [path.name for path in Path("reports/a-seeds").glob("*.pdf")] == ["a-seed-4.pdf"]


@pytest.mark.slow
def test_only_what_is_missing_or_stale_is_built(project):
    dice(project, "@result\ndef note(): return open('note.txt').read()")
    project.write("configs/note.txt", "first")
    project.write("roster.csv", ROSTER)
    marks = project.write("marks.csv", MARKS)

    def built():
        done = batch("--roster", "roster.csv", "--marks", "marks.csv", "-o", "out")
        return int(done.err.splitlines()[-1].split()[0])

    assert (built(), built()) == (2, 0)
    edit(marks, "3.25", "4")
    assert built() == 1
    Path("out", ZOE).write_bytes(b"cut short")
    with open("out/.reroll-batch.jsonl", "a") as journal:
        journal.write('\n{"file": "cut sh')
    assert built() == 1
    project.write("configs/note.txt", "second")
    assert built() == 2
    assert [row["note"] for row in index("out")] == ["second", "second"]
    edit(project.folder / "templates/a.md", "We saw", "I saw")
    assert built() == 2


def test_two_batches_do_not_share_a_folder(project):
    dice(project)
    with only_batch_in(Path("out")):
        assert "another batch is writing here" in refusal(batch, "--seeds", "1", "-o", "out")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("", "give either --seeds or --roster"),
        ("--seeds 1 --roster r.csv", "give either --seeds or --roster"),
        ("--seeds 1 --seed 0", "--seed goes with --roster"),
        ("--seeds 1 --marks m.csv", "--marks goes with --roster"),
        ("--roster r.csv --marks m.csv --edition handout", "a handout has no marks"),
    ],
)
def test_options_that_do_not_go_together_are_refused(options, message):
    assert refusal(batch, *options.split()) == message
