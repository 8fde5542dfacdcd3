"""The folders of `batch` and `grade`: no answer among handouts, no file lost, no false index."""

import json
import os
import shutil
import zipfile
from contextlib import chdir
from pathlib import Path

import pytest

from classes.batches.test_batch import CLASS_SEED, batch, index
from reroll.classes import outbox
from reroll.classes.batches import batch as batches
from reroll.classes.ledger import JOURNAL, LEDGER
from reroll.source.job import file_digest
from reroll.system.processes.pool import Pool
from support import ROOT, Pdf, Project, build, refusal
from workflows.dice import command, dice, edit

RELEASES = ROOT / "tests/releases"
ROSTER = "Name,ID\nAda Example,001\nBo Placeholder,002\n"
ADA, BO = "Ada-Example-001.pdf", "Bo-Placeholder-002.pdf"
CLASS = ("--roster", "roster.csv")
HANDOUTS = (*CLASS, "--edition", "handout")


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def moves(done):
    return [line.partition(", as")[0] for line in done.err.splitlines() if line.startswith("moved")]


def annotate(path):
    data = Path(path).read_bytes() + b"% SECRET note\n"
    Path(path).write_bytes(data)
    return data


@pytest.fixture
def quick(project, monkeypatch):
    """A class whose reports are stand-ins that hold their seed, so that many batches are cheap."""

    def each(pool, function, orders, timeout):
        for order in orders:
            seed = order.request.seed
            yield (
                order,
                batches._Built(f"{order.file} {seed}".encode(), {"twice": 2 * seed}, {}, []),
            )

    monkeypatch.setattr(Pool, "each", each)
    dice(project)
    project.write("roster.csv", ROSTER)
    return project


@pytest.mark.slow
@pytest.mark.parametrize("edition", ["handout", "starter"])
def test_no_file_among_the_handouts_holds_a_secret_and_the_batch_resumes(project, edition):
    code = """
@result
def word(seed):
    if seed == %d:
        raise ValueError("SECRET in an error")
    return open("SECRET-name.txt").read()
"""
    dice(project, code % batches.student_seed(CLASS_SEED, "002"))
    project.write("configs/SECRET-name.txt", "SECRET result")
    project.write("roster.csv", ROSTER)
    options = (*CLASS, "--edition", edition, "-o", "out")
    assert "SECRET in an error" in batch(*options).err
    assert [row["status"] for row in index("out")] == ["ok", "failed"]
    assert list(index("out")[0]) == ["student", "id", "seed", "sides", "file", "status"]
    files = list(contents("out").values())
    for path in Path("out").glob("*.zip"):
        with zipfile.ZipFile(path) as starter:
            files += [starter.read(name) for name in starter.namelist()]
    for pdf in [Pdf(data) for data in files if data.startswith(b"%PDF")]:
        files += [pdf.text.encode(), *pdf.attachments.values()]
    for secret in ("SECRET", str(CLASS_SEED), str(project.folder)):
        assert not any(secret.encode() in data for data in files)
    assert "0 built, 1 up to date, 1 failed" in batch(*options).err


@pytest.mark.slow
@pytest.mark.parametrize("is_edited", [False, True])
def test_the_answers_leave_a_folder_of_handouts_from_1_1(project, is_edited):
    # The path in this journal was changed to /course, as if it came from another machine.
    shutil.copytree(RELEASES / "1.1.0/handouts", project.folder, dirs_exist_ok=True)
    answer = index("out")[0]["ones.se"].encode()
    assert answer in contents("out")[JOURNAL]
    if is_edited:
        edit(Path("out/index.csv"), "Ada Example", "Ada Late")
    old_index = Path("out/index.csv").read_bytes()
    done = command("batch", "dice.qmd", *HANDOUTS, "-o", "out", "--jobs", 1)
    assert done.status == 0
    assert not any(answer in data for data in contents("out").values())
    assert contents("out-backups") == ({"index.backup-1.csv": old_index} if is_edited else {})
    assert len(moves(done)) == is_edited


@pytest.mark.parametrize("stored", ["1.0.0-class/graded", "1.1.0/class/keys", "1.1.0/class/grades"])
@pytest.mark.parametrize("place", ["out", "out/inner"])
def test_handouts_do_not_join_the_keys_or_marks_of_a_release(quick, stored, place):
    shutil.copytree(RELEASES / stored, place)
    assert "students must not see out" in refusal(batch, *HANDOUTS, "-o", "out")
    assert contents("out") == contents(RELEASES / stored)


@pytest.mark.parametrize("to", ["pdf", "html"])
def test_handouts_do_not_join_a_key_that_was_built_alone(quick, to):
    Path("out").mkdir()
    Path(f"out/a.{to}").write_bytes(build(Path("configs/a.yaml"), to).data)
    assert f"must not see out{os.sep}a.{to}" in refusal(batch, *HANDOUTS, "-o", "out")


def test_handouts_and_answers_never_share_a_folder(quick):
    batch(*CLASS, "-o", "keys")
    batch(*HANDOUTS, "-o", "sheets")
    before = contents("keys"), contents("sheets")
    for folder in ("keys", ".", "templates"):
        assert "students must not see" in refusal(batch, *HANDOUTS, "-o", folder)
    for folder in ("sheets", "sheets/keys"):
        assert "is for handing out" in refusal(batch, *CLASS, "-o", folder)
        assert "is for handing out" in refusal(command, "grade", "a", "keys", *CLASS, "-o", folder)
    assert (contents("keys"), contents("sheets")) == before

    for path in Path("keys").glob("[!.]*"):  # as `rm keys/*` does
        path.unlink()
    assert batch(*HANDOUTS, "-o", "keys").status == 0
    assert not any(b"twice" in data for data in contents("keys").values())


@pytest.mark.parametrize("option", ["--edition=starter", "--attach"])
def test_an_index_that_the_data_pattern_catches_is_not_handed_out(quick, option):
    batch(*CLASS)
    dice(quick, more_config="data: ['../reports/*/*.csv']\n")
    message = refusal(batch, *CLASS, option, "-o", "out")
    assert "index.csv: every student would get this file" in message


def test_what_was_changed_or_is_another_s_is_moved_aside_once(quick):
    quick.write(f"out/{BO}", "Bo's own work")
    assert moves(batch(*CLASS, "-o", "out")) == [
        f"moved {Path('out', BO)} to {Path('out/Bo-Placeholder-002.backup-1.pdf')}"
    ]
    notes, table = annotate(f"out/{ADA}"), annotate("out/index.csv")
    assert len(moves(batch(*CLASS, "-o", "out"))) == 2
    assert moves(batch(*CLASS, "-o", "out", "--seed", 77)) == []
    assert {name: data for name, data in contents("out").items() if "backup" in name} == {
        "Bo-Placeholder-002.backup-1.pdf": b"Bo's own work",
        "Ada-Example-001.backup-1.pdf": notes,
        "index.backup-1.csv": table,
    }


def test_the_backup_of_a_handout_is_not_among_the_handouts(quick):
    batch(*HANDOUTS, "-o", "out")
    kept = {}
    for number in (1, 2):
        kept[f"Ada-Example-001.backup-{number}.pdf"] = annotate(f"out/{ADA}")
        assert len(moves(batch(*HANDOUTS, "-o", "out"))) == 1
    assert contents("out-backups") == kept
    assert not any(b"SECRET" in data for data in contents("out").values())


def test_another_assignment_s_files_are_kept_and_a_moved_folder_is_still_ours(quick):
    batch(*CLASS, "-o", "first")
    Path("first").rename("out")
    assert moves(batch(*CLASS, "-o", "out", "--seed", 77)) == []
    shutil.copy("configs/a.yaml", "configs/b.yaml")
    edit(Path("configs/b.yaml"), str(CLASS_SEED), str(CLASS_SEED + 1))
    assert len(moves(command("batch", "b", *CLASS, "-o", "out"))) == 3


def test_a_report_never_replaces_a_source(quick):
    dice(quick, more_config=f"data: [../out/{BO}]\n")
    quick.write(f"out/{BO}", "data")
    assert "this is an input" in refusal(batch, *CLASS, "-o", "out")
    assert contents("out") == {BO: b"data"}


def test_the_index_is_true_and_the_batch_resumes_wherever_it_is_killed(quick, monkeypatch):
    batch(*CLASS, "-o", "out")
    moments = []

    def watched(write):
        """A kill leaves the folder as it is just before or just after some file is replaced."""

        def call(*arguments):
            moments.append(shutil.copytree("out", f"moment-{len(moments)}"))
            backup = write(*arguments)
            moments.append(shutil.copytree("out", f"moment-{len(moments)}"))
            return backup

        return call

    with monkeypatch.context() as patch:
        patch.setattr(outbox, "write_whole", watched(outbox.write_whole))
        batch(*CLASS, "-o", "out", "--seed", 77)
    counts = set()
    for moment in moments:
        vouched = [row for row in index(moment) if row["status"] == "ok"]
        counts.add(len(vouched))
        for row in vouched:
            assert Path(moment, row["file"]).read_text() == f"{row['file']} {row['seed']}"
            assert int(row["twice"]) == 2 * int(row["seed"])
        assert moves(batch(*CLASS, "-o", moment, "--seed", 77)) == []
        for name in ("index.csv", ADA, BO):
            assert file_digest(Path(moment, name)) == file_digest(Path("out", name))
    assert counts == {0, 1, 2}


def test_a_large_batch_writes_its_index_no_more_often_than_a_small_one(quick):
    batch("--seeds", "1-200", "-o", "out")
    files = [
        json.loads(line)["file"] for line in Path("out", LEDGER).read_text().strip().split("\n")
    ]
    assert files.count("index.csv") == 1 + batches.INDEX_UPDATES
    assert [row["status"] for row in index("out")] == ["ok"] * 200


@pytest.mark.parametrize(
    ("release", "folder", "options"),
    [
        ("1.0.0-class", "graded", ["dice.yaml", "--marks", "marks.csv"]),
        ("1.1.0/class", "keys", ["dice.qmd"]),
    ],
)
def test_only_what_was_changed_in_a_release_s_batch_is_moved(quick, release, folder, options):
    shutil.copytree(RELEASES / release, quick.folder, dirs_exist_ok=True)
    notes = annotate(Path(folder, ADA))
    assert len(moves(command("batch", *options, *CLASS, "-o", folder))) == 1
    assert contents(folder)["Ada-Example-001.backup-1.pdf"] == notes


@pytest.fixture(scope="module")
def returned(tmp_path_factory):
    """A class whose marked PDFs went to a folder inside that of the submissions."""
    project = Project(tmp_path_factory.mktemp("returned"))
    shutil.copytree(RELEASES / "1.1.0/class", project.folder, dirs_exist_ok=True)
    with chdir(project.folder):
        assert grade("--marks", "grades/marks.csv").status == 0
    return project.folder


def grade(*options):
    words = ["dice.qmd", "handed-in", *CLASS, "--jobs", 1, "-o", "handed-in/back"]
    return command("grade", *words, *options)


@pytest.mark.slow
def test_grade_replaces_its_own_files_and_moves_changed_ones_aside(project, returned):
    shutil.copytree(returned, project.folder, dirs_exist_ok=True)
    edit(Path("grades/marks.csv"), "Your chance", "The chance")
    book = annotate("handed-in/back/gradebook.csv")
    assert len(moves(grade("--marks", "grades/marks.csv"))) == 1
    assert "The chance is 0.2" in Pdf(Path("handed-in/back", ADA)).pages[0]

    notes = annotate(Path("handed-in/back", ADA))
    done = grade("--marks", "grades/marks.csv")
    assert (done.status, len(moves(done))) == (0, 1)
    assert "backup" not in done.out  # which is no submission
    assert contents("handed-in/back")["Ada-Example-001.backup-1.pdf"] == notes
    assert contents("handed-in/back")["gradebook.backup-1.csv"] == book


@pytest.mark.slow
def test_grade_never_replaces_a_submission_or_the_roster(project):
    shutil.copytree(RELEASES / "1.1.0/class", project.folder, dirs_exist_ok=True)
    Path("handed-in/report.pdf").rename(Path("handed-in", ADA))
    before = Path("handed-in", ADA).read_bytes()
    done = grade("--marks", "grades/marks.csv", "-o", "handed-in")
    assert (done.status, "this is an input" in done.err) == (1, True)
    assert Path("handed-in", ADA).read_bytes() == before

    roster = shutil.copy("roster.csv", "grades/gradebook.csv")
    options = ["--marks", "grades/marks.csv", "--roster", roster, "-o", "grades"]
    assert "this is an input" in refusal(grade, *options)


@pytest.mark.parametrize("edition", ["handout", "starter"])
def test_a_short_class_seed_must_be_given_in_the_call_and_keeps_its_numbers(quick, edition):
    edit(Path("configs/a.yaml"), str(CLASS_SEED), "2026")
    options = (*CLASS, "--edition", edition, "-o", "out")
    assert "students could guess the class seed" in refusal(batch, *options)
    assert not Path("out").exists()
    batch(*options, "--seed", 2026)
    batch(*CLASS, "-o", "keys")
    assert [row["seed"] for row in index("out")] == [row["seed"] for row in index("keys")]


def test_a_change_to_a_file_that_a_c_library_may_have_read_rebuilds(quick):
    table = quick.write("configs/runs/table.h5", "first")
    batch(*CLASS)
    assert "0 built" in batch(*CLASS).err
    table.write_text("second")
    assert "2 built" in batch(*CLASS).err


@pytest.mark.slow
def test_a_file_that_the_code_saves_does_not_make_the_batch_stale(project):
    dice(project, "@result\ndef log():\n    with open('log.txt', 'w') as file: file.write('x')")
    assert "1 built" in batch("--seeds", "1").err
    assert "0 built" in batch("--seeds", "1").err
