"""Without `csl`, Pandoc's formats cite as Pandoc does."""

import shutil
import subprocess

import pytest

from citations.test_csl import CITING, blocks, cited, tidy
from markup.pages import page

LISTED = """\
references:
- id: oak
  type: article-journal
  title: Sums of many dice
  author: [{family: Oak, given: Olga}, {family: Pine, given: Pat}]
  container-title: Sample Letters
  volume: 3
  issue: 2
  page: 5-9
  doi: 10.0000/x
  issued: {year: 2012, month: 3}
- id: yew
  type: book
  title: Odds
  author: [{literal: Yew Society}]
  publisher: Example Press
  issued: {date-parts: [[1999]]}
- {id: ash, type: report, title: Notes, author: [{family: Ash, given: Al}], issued: 2004-05-06}
"""


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("pandoc"), reason="Pandoc is not installed")
def test_citations_and_references_read_as_in_pandoc(project):
    text = CITING + "\n@dice[p. 14], @dice [p. 14], @oak, [@yew; @ash] and @streams.\n"
    ours = blocks(cited(project, text, LISTED + 'nocite: "@edited"').html)
    ours.remove("References")
    command = ["pandoc", "-C", "-f", "markdown", "-t", "plain", "--wrap=none", "doc.qmd"]
    theirs = subprocess.check_output(command, cwd=project.folder, encoding="utf-8")
    assert "\n".join(ours) == "\n".join(map(tidy, theirs.split("\n\n")))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("doc.qmd", "Oak and Pine (2012, 6) and (Yew Society 1999)."),
        ("doc.Rmd", "Oak and Pine (2012, 6) and (Yew Society 1999)."),
        ("doc.md", "Oak and Pine [1, p. 6] and [2]."),
    ],
)
def test_works_in_the_front_matter_need_no_file(project, name, text):
    shown = page(project, f"---\n{LISTED}---\n\n@oak[p. 6] and [@yew].", name)
    assert shown.text.startswith(text)
    assert "Sample Letters" in shown.text


def test_a_work_without_an_id_is_warned_of(project):
    shown = page(project, "---\nreferences: [{title: Odds}]\n---\n\n[@yew]", "doc.qmd")
    assert (2, "a reference without an `id` is left out") in shown.warnings
