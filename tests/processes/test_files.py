import os

from reroll.processes.files import write_whole
from support import refusal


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
