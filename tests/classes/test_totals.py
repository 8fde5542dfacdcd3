import csv
from pathlib import Path

import pytest

from support import Pdf
from workflows.dice import command

SHEET = """\
---
title: Dice
appendices: false
---

## One {#prb-one points=9}

::: answer
A sixth.
:::

## Survey {#prb-survey}

::: answer
An hour.
:::
"""


def column(path, title):
    with open(path, encoding="utf-8-sig", newline="") as file:
        return [row[title] for row in csv.DictReader(file)]


@pytest.mark.slow
def test_a_problem_without_points_needs_no_mark_in_any_total(project):
    project.write("dice.qmd", SHEET)
    project.write("roster.csv", "Name,ID\nAda Quill,1\nBo Nimbus,2\n")
    project.write("marks.csv", "ID,one,survey\n1,4.25,\n2,,1\n")
    options = ["--roster", "roster.csv", "--marks", "marks.csv", "--jobs", 1]
    assert command("batch", "dice.qmd", *options, "-o", "keys").status == 0
    assert command("grade", "dice.qmd", "keys", *options, "-o", "grades").status == 0
    assert column("keys/index.csv", "marks") == ["4.25", ""]
    assert column("grades/gradebook.csv", "Dice") == ["4.25"]
    report = Pdf(Path("keys/Ada-Quill-1.pdf")).text
    marks_page = Pdf(Path("grades/Ada-Quill-1.pdf")).pages[0]
    assert report.count("4.25") == marks_page.count("4.25") == 2  # the mark and the total


@pytest.mark.slow
def test_a_hidden_problem_is_in_no_total_and_a_penalty_is_in_every_one(project):
    hidden = "## Old {#prb-old .hidden points=3}\n\nGone.\n\n## One"
    project.write("dice.qmd", SHEET.replace("## One", hidden))
    project.write("roster.csv", "Name,ID\nAda Quill,1\nBo Nimbus,2\n")
    project.write("one.csv", "ID,Q1,old\n1,4.25,\n2,5,3\n")
    project.write("two.csv", "ID,Late penalty\n1,1\n")
    options = ["--roster", "roster.csv", "--marks", "one.csv", "--marks", "two.csv", "--jobs", 1]
    assert command("batch", "dice.qmd", *options, "-o", "keys").status == 0
    assert command("grade", "dice.qmd", "keys", *options, "-o", "grades").status == 0
    totals = ["3.25", "5"]
    assert column("keys/index.csv", "marks") == column("grades/gradebook.csv", "Dice") == totals
    assert "Late penalty −1 Total 9 3.25" in Pdf(Path("keys/Ada-Quill-1.pdf")).text
    assert "Late penalty −1 Total 9 3.25" in Pdf(Path("grades/Ada-Quill-1.pdf")).pages[0]
