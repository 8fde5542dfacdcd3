"""A batch says what its PDFs carry."""

import pytest

from support import Pdf
from workflows.dice import command


@pytest.mark.slow
def test_a_batch_lists_what_it_attaches(project):
    project.write("d.csv", "1")
    project.write("r.csv", "Name,ID\nAnn Lee,1\n")
    project.write("a.md", "---\ntitle: T\ndata: d.csv\n---\nText.")
    words = "batch", "a.md", "--roster", "r.csv", "--jobs", 1, "-o", "out"
    assert "attached" not in command(*words).err
    assert "attached to the PDFs: a.md, d.csv\n" in command(*words, "--attach").err
    carried = Pdf(project.folder / "out/Ann-Lee-1.pdf").attachments
    assert carried.keys() == {"a.md", "d.csv", "reroll-record.json"}
