import os
from contextlib import closing

import pytest

from reroll.source.job import Request
from reroll.system.files import write_whole
from reroll.workflows.watch import watch
from support import needs_links, refusal


@needs_links
def test_a_file_is_replaced_through_its_link_and_a_killed_builds_remains_are_cleared(project):
    real = project.write("a.pdf", b"old")
    project.write(".a.pdf.0badf00d.reroll", b"half")
    (link := project.folder / "link.pdf").symlink_to(real)
    write_whole(link, b"new")
    assert real.read_bytes() == b"new"
    assert sorted(os.listdir()) == ["a.pdf", "link.pdf"]


def test_a_place_that_cannot_be_written_is_named_and_nothing_is_left(project):
    (project.folder / "a.pdf").mkdir()
    assert "a.pdf: cannot be written" in refusal(write_whole, project.folder / "a.pdf", b"new")
    assert os.listdir() == ["a.pdf"]


def held_open(monkeypatch, times):
    """Refuse to replace a file, as Windows does while a viewer has it open."""
    replace, refusals = os.replace, iter(range(times))

    def replace_if_free(source, target):
        if next(refusals, None) is not None:
            error = PermissionError(13, "Access is denied")
            error.winerror = 5
            raise error
        replace(source, target)

    monkeypatch.setattr(os, "replace", replace_if_free)


def test_a_pdf_that_a_viewer_holds_is_named_and_left_whole(project, monkeypatch):
    old = project.write("a.pdf", b"old")
    held_open(monkeypatch, 1)
    assert "another program has it open" in refusal(write_whole, old, b"new")
    assert (os.listdir(), old.read_bytes()) == (["a.pdf"], b"old")


@pytest.mark.slow
def test_watch_writes_the_pdf_once_the_viewer_lets_go(project, monkeypatch):
    old = project.write("a.pdf", b"old")
    held_open(monkeypatch, 3)
    with closing(watch(project.write("a.md", "Text."), Request(), None)) as outcomes:
        assert "another program has it open" in str(next(outcomes))
        assert next(outcomes).path == old
    assert old.read_bytes().startswith(b"%PDF")
