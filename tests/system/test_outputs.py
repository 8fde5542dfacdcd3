import hashlib
import io
import os
import shutil
import zipfile
from pathlib import Path
from xml.dom import minidom

import pypdf
import pytest
from matplotlib.figure import Figure
from PIL import Image

from reroll.system import files
from reroll.system.checksums import checksum_state, with_checksum
from reroll.system.outputs import check_output, write_output
from support import needs_links, not_on_windows, refusal

pytestmark = pytest.mark.usefixtures("project")

OLD, NEW = with_checksum(b"<p>Old</p>", "a"), with_checksum(b"<p>New</p>", "a")
PAGE = Path("hw.html")
READERS = {
    "pdf": lambda file: pypdf.PdfReader(file, strict=True).pages[0].get_contents().get_data(),
    "png": lambda file: (Image.open(file).verify(), Image.open(file).tobytes()),
    "svg": lambda file: minidom.parse(file).documentElement.toxml(),
    "zip": lambda file: zipfile.ZipFile(file).read("inner.html"),
}


def folder():
    return {path.name: path.read_bytes() for path in Path().iterdir() if path.is_file()}


def sample(kind):
    file = io.BytesIO()
    if kind == "zip":
        with zipfile.ZipFile(file, "w") as archive:
            archive.writestr("inner.html", OLD)
    else:
        Figure(figsize=(0.1, 0.1)).savefig(file, format=kind)
    return file.getvalue()


@pytest.mark.parametrize("kind", READERS)
def test_a_checksum_changes_no_content_and_shows_any_edit(kind):
    plain = sample(kind)
    data = with_checksum(plain)
    assert READERS[kind](io.BytesIO(data)) == READERS[kind](io.BytesIO(plain))
    assert checksum_state(data) == "intact"
    assert checksum_state(plain) == ("changed" if kind == "zip" else "missing")
    assert checksum_state(data + b"\n") == "changed"
    png_crc = range(len(data) - 16, len(data) - 12) if kind == "png" else ()
    for at in set(range(len(data))) - set(png_crc):
        edited = data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :]
        assert checksum_state(edited) != "intact"


@pytest.mark.parametrize("old", [OLD, b""])
def test_an_unchanged_output_or_an_empty_file_is_replaced(old):
    PAGE.write_bytes(old)
    assert write_output(PAGE, NEW, Path("hw.md")) == []
    assert folder() == {"hw.html": NEW}


def test_anything_else_is_moved_aside_and_never_over_a_backup():
    for number, old in enumerate([b"Mine", OLD + b"A note"], start=1):
        PAGE.write_bytes(old)
        (line,) = write_output(PAGE, NEW)
        assert str(line).startswith(f"hw.html: moved the file that was here to hw.backup-{number}.")
    assert folder() == {
        "hw.html": NEW,
        "hw.backup-1.html": b"Mine",
        "hw.backup-2.html": OLD + b"A note",
    }


def test_a_read_only_output_is_kept():
    PAGE.write_bytes(OLD)
    PAGE.chmod(0o444)
    assert "read-only" in str(write_output(PAGE, NEW)[0])
    assert folder() == {"hw.html": NEW, "hw.backup-1.html": OLD}


@not_on_windows("long names by default")
def test_the_longest_name_has_a_backup_too():
    path = Path("é" * 125 + ".html")
    path.write_bytes(b"Mine")
    write_output(path, NEW)
    assert sorted(folder().values()) == [NEW, b"Mine"]


def test_a_failed_write_moves_nothing(monkeypatch):
    replace = os.replace

    def fail_for_the_new_file(old, new):
        if str(old).endswith(".reroll"):
            raise OSError(5, "Input/output error")
        replace(old, new)

    PAGE.write_bytes(b"Mine")
    monkeypatch.setattr(files.os, "replace", fail_for_the_new_file)
    assert "cannot be written" in refusal(write_output, PAGE, NEW)
    assert folder() == {"hw.html": b"Mine"}


def test_a_file_that_another_build_moved_first_is_no_fault():
    assert files.write_whole(PAGE, NEW, must_keep_old=lambda: True) is None
    assert folder() == {"hw.html": NEW}


@needs_links
def test_a_link_stays_and_the_file_behind_it_is_moved_aside():
    Path("real.html").write_bytes(b"Mine")
    PAGE.symlink_to("real.html")
    write_output(PAGE, NEW)
    assert PAGE.is_symlink()
    assert folder() == {"hw.html": NEW, "real.html": NEW, "real.backup-1.html": b"Mine"}
    Path("notes.html").symlink_to("notes.md")
    assert ".md file" in refusal(check_output, Path("notes.html"), ".html")


def test_a_device_is_only_written_to():
    check_output(Path(os.devnull), ".pdf")
    assert write_output(Path(os.devnull), NEW) == []


def test_a_table_is_known_by_its_receipt_or_by_its_hash():
    table, copy = Path("index.csv"), Path("copy.csv")
    write_output(table, b"a,1")
    assert write_output(table, b"a,2") == []
    shutil.copy(table, copy)
    assert write_output(copy, b"a,5", known=[hashlib.sha256(b"a,2").hexdigest()]) == []
    shutil.copy(table, "unknown.csv")
    assert write_output(Path("unknown.csv"), b"a,5")
    table.write_bytes(b"a,3")
    assert write_output(table, b"a,4")
    assert Path("index.backup-1.csv").read_bytes() == b"a,3"


def test_without_receipts_the_checksum_tells_reports_apart(project, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(project.write("not-a-folder", "")))
    PAGE.write_bytes(with_checksum(b"<p>Other</p>", "b"))
    assert "another source" in str(write_output(PAGE, OLD, Path("a.md"))[0])
    assert write_output(PAGE, NEW, Path("a.md")) == []


def test_a_suffix_is_refused_only_if_it_names_another_kind():
    for name in ("a.md", "a.Rmd", "a.PY", "a.png", "a.csv", "a.docx", "a.html", "a.pdf.txt"):
        assert "ends in .pdf" in refusal(check_output, Path(name), ".pdf")
    for name in ("a", "a.PDF", "a.v2", "week.1", "a.md.pdf"):
        check_output(Path(name), ".pdf")
    check_output(Path("a.htm"), ".html")
