"""`verify` between a PDF and a checkout that were made on different systems."""

import json
import ntpath
import shutil
from dataclasses import replace
from functools import partial

import pytest

from reroll.source.submission import read_submission
from reroll.system import paths
from reroll.verify import checking
from reroll.verify.line_ends import is_same_but_for_line_ends
from support import ROOT, build, refusal
from workflows.dice import command, dice

RELEASE = ROOT / "tests/releases/1"


def set_line_ends(folder, end, count=-1):
    for path in folder.rglob("*"):
        if path.suffix in (".py", ".md", ".yaml", ".csv"):
            path.write_bytes(path.read_bytes().replace(b"\r\n", b"\n").replace(b"\n", end, count))


def verdict(pdf, source):
    [found] = json.loads(command("verify", pdf, "--against", source, "--json").out)["pdfs"]
    return found


@pytest.mark.slow
@pytest.mark.parametrize(
    ("theirs", "count", "ours", "attach"),
    [(b"\n", -1, b"\r\n", "false"), (b"\r\n", -1, b"\n", "false"), (b"\r\n", 2, b"\n", "true")],
)
def test_line_ends_make_no_difference(project, theirs, count, ours, attach):
    project.write("a.csv", "n\n1\n2\n")
    source = dice(project, more_config=f"attach: {attach}\ndata: [../a.csv]\n")
    set_line_ends(project.folder, theirs, count)
    project.write("in.pdf", build(source).data)
    set_line_ends(project.folder, ours)
    found = verdict("in.pdf", source)
    assert (found["status"], found["identical"], found["notes"]) == ("matches", True, [])


@pytest.mark.slow
def test_other_changes_still_count(project):
    project.write("a.csv", b"n\r\n1\r\n")
    project.write("a.bin", b"\x00\r\n")
    source = dice(project, more_config="attach: true\ndata: [../a.csv, ../a.bin]\n")
    project.write("in.pdf", build(source).data)
    project.write("a.csv", b"n\n2\n")
    project.write("a.bin", b"\x00\n")
    found = verdict("in.pdf", source)
    assert found["status"] == "differs"
    *in_sources, on_page = found["differences"]
    assert in_sources == [
        "the PDF was made from a different a.bin",
        "the PDF was made from a different a.csv, first at line 2",
    ]
    assert "SHA-256 hash: a.bin" in on_page


@pytest.mark.parametrize(
    ("one", "other"),
    [(b"a\rb", b"ab"), (b"a\r\r\n", b"a\r\n"), (b"a\n", b"a"), (b"%PDF-1\r\n", b"%PDF-1\n")],
)
def test_only_the_ends_of_a_texts_lines_are_excused(one, other):
    assert not is_same_but_for_line_ends(one, other)


@pytest.mark.slow
def test_a_pdf_of_the_first_release_takes_a_checkout_with_crlf(project):
    copy = shutil.copytree(RELEASE, project.folder / "copy")
    before = verdict(copy / "study.pdf", copy / "study.yaml")
    set_line_ends(copy, b"\r\n")
    assert verdict(copy / "study.pdf", copy / "study.yaml") == before
    assert before["status"] != "differs"
    checking.extract(read_submission(copy / "study.pdf"), copy)
    assert b"\r\n" in (copy / "study.py").read_bytes()


@pytest.mark.parametrize("name", ["C:/a.py", "C:a.py", "a.py:stream", ".. /a.py", "data/NUL.csv"])
def test_windows_extracts_nothing_if_a_name_means_something_else(project, monkeypatch, name):
    monkeypatch.setattr(paths, "name_fault", partial(paths.name_fault, system=ntpath))
    submission = read_submission(RELEASE / "study.pdf")
    submission = replace(submission, files=submission.files | {name: b""})
    assert "cannot be written here" in refusal(checking.extract, submission, project.folder / "out")
    assert not (project.folder / "out").exists()


def test_two_sources_that_the_disk_takes_for_one_are_refused(project):
    (project.folder / "data").mkdir()
    if not (project.folder / "DATA").exists():  # a disk that minds case
        (project.folder / "DATA").symlink_to("data")
    files = {"data/a.csv": b"1", "DATA/a.csv": b"2"}
    submission = replace(read_submission(RELEASE / "study.pdf"), files=files)
    assert "for one file" in refusal(checking.extract, submission, project.folder)
    assert (project.folder / "data/a.csv").read_bytes() == b"1"
