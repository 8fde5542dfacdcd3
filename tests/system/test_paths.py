"""The rules of Windows and macOS, tried on whichever system runs the tests."""

import ntpath
import os
import posixpath
import unicodedata
from functools import partial

import pytest
from PIL import Image

from reroll.classes.rosters.roster import Student, file_stem
from reroll.errors import Place
from reroll.source.job import Request
from reroll.source.load import load_job
from reroll.source.sources import Sources, locate
from reroll.system import paths
from reroll.workflows import new
from reroll.workflows.build import destination
from support import Pdf, build, refusal, reroll


@pytest.mark.parametrize(
    "typed", [r"C:\Users\ann\a.png", "c:/Users/ann/a.png", r"\\server\ann\a.png", r"~\ann\a.png"]
)
def test_an_absolute_path_leaves_only_its_last_part_in_a_name(typed):
    top, folder, file = locate(typed, "configs/a.yaml").split("/")
    assert (top, file) == ("external", "a.png")
    assert "ann" not in folder


def test_a_drive_with_no_slash_is_one_only_on_windows():
    assert paths.is_absolute("C:a.csv", ntpath)
    assert not paths.is_absolute("C:a.csv", posixpath)
    assert not paths.is_absolute(r"..\data\a.csv", ntpath)


@pytest.mark.parametrize(
    "address", [r"C:\Users\ann\dot.png", "C:/Users/ann/dot.png", r"\\server\ann\dot.png"]
)
def test_an_image_on_a_drive_or_a_server_is_shown_and_its_folder_is_not(
    project, monkeypatch, address
):
    Image.new("RGB", (9, 9)).save(project.folder / "stored.png")
    real_path = Sources._path

    def on_that_drive(sources, reference, name):
        if ntpath.normpath(reference) == ntpath.normpath(address):
            return project.folder / "stored.png"
        return real_path(sources, reference, name)

    monkeypatch.setattr(Sources, "_path", on_that_drive)
    report = build(project.write("doc.md", f"# A\n\n![]({address})\n"))
    assert sorted(report.record.hashes) == ["doc.md", locate(address, "")]
    assert Pdf(report.data).alts == ["dot.png"]


@pytest.mark.parametrize(
    ("path", "name"),
    [
        (r"c:\WORK\data\a.csv", "data/a.csv"),
        ("C:/work/data/a.csv", "data/a.csv"),
        (r"C:\workshop\a.csv", "../workshop/a.csv"),
        (r"D:\work\a.csv", None),
        (r"\\server\share\a.csv", None),
        (r"\\.\nul", None),
    ],
)
def test_a_windows_path_becomes_a_name_with_slashes(path, name):
    assert paths.name_from(r"C:\work", path, ntpath) == name
    assert paths.is_inside(r"C:\work", path, ntpath) == (name == "data/a.csv")


def test_a_folder_may_end_in_either_slash_on_windows():
    assert paths.names_a_folder("out/", ntpath)
    assert paths.names_a_folder("out\\", ntpath)
    assert not paths.names_a_folder("out\\", posixpath)


@pytest.mark.parametrize(
    "name", ["CON", "a/nul.tar.gz", "Com1 .py", "aux/a.py", "a.", ".. /a", "C:a", "a:b", r"..\a"]
)
def test_names_that_windows_cannot_hold(name):
    assert "Windows" in paths.name_fault(name, ntpath)
    assert paths.name_fault(name, posixpath) is None


def test_new_refuses_a_device_on_windows(project, monkeypatch):
    monkeypatch.setattr(new, "name_fault", partial(paths.name_fault, system=ntpath))
    assert "keeps the name `con` for a device" in refusal(new.new, "con", None)
    assert len(new.new("console", None)) == 3


def test_students_files_are_legal_and_distinct_on_any_disk():
    typed = [
        "Con",
        "NUL",
        "Ann Lee",
        "ann lee",
        "ANN LEE",
        "Ann Lee.",
        "Zoë",
        "Zoe\u0308",
        "C:",
        "..",
    ]
    students = [Student(text, text, Place(""), has_id=False) for text in typed]
    students += [Student(text, "Aux", Place(""), has_id=True) for text in [*typed, "con"]]
    files = [f"{file_stem(student)}.pdf" for student in students]
    assert [file for file in files if paths.name_fault(file, ntpath)] == []
    assert len({unicodedata.normalize("NFD", file).casefold() for file in files}) == len(files)


def test_a_path_is_spelt_in_the_case_that_the_disk_has(project):
    stored = project.write("Configs/Dice.yaml", "")
    assert str(paths.as_on_disk(project.folder / "configs/DICE.yaml")) == str(stored)
    assert str(paths.as_on_disk(stored)) == str(stored)


def test_wildcards_are_expanded_only_for_windows(project):
    for name in ("[1]b.pdf", "[1]a.pdf", "1c.pdf"):
        project.write(name, "")
    assert paths.expand_wildcards("[1]*.pdf", ntpath) == ["[1]a.pdf", "[1]b.pdf"]
    assert paths.expand_wildcards("none*.pdf", ntpath) == ["none*.pdf"]
    assert paths.expand_wildcards("*.pdf", posixpath) == ["*.pdf"]


def test_no_output_replaces_a_source_under_another_of_its_names(project):
    source = project.write("doc.md", "# A")
    os.link(source, "other.md")  # as DOC.md is, on a disk that ignores case
    job = load_job(source, Request())
    assert "would replace a source" in refusal(destination, job, "other.md")


def test_a_project_reached_through_a_link_names_its_files_as_usual(project):
    project.write("real/listed.txt", "1")
    project.write("real/data/unlisted.txt", "2")
    project.write(
        "real/doc.md",
        """
        ---
        data: [listed.txt]
        ---
        ```{python}
        from pathlib import Path
        print(Path("listed.txt").read_text(), Path("data/unlisted.txt").resolve().read_text())
        ```
        """,
    )
    (project.folder / "link").symlink_to("real", target_is_directory=True)
    report = build(project.folder / "link/doc.md")
    assert [fault.message for fault in report.warnings] == ["the code reads data/unlisted.txt"]


@pytest.mark.slow
def test_a_console_that_is_not_utf8_gets_escapes(project):
    done = reroll("build", "李.md", env={"PYTHONIOENCODING": "cp437"})
    assert done.returncode == 2
    assert r"no assignment or file `\u674e.md`" in done.stderr
