import json
from pathlib import Path

import pytest

from reroll.source.job import Request
from reroll.source.load import load_job
from support import Pdf, build, refusal
from workflows.dice import command

SHEET = r"""
---
title: "Sheet #4"
author: Ada Quill
date: "`r Sys.Date()`"
output: pdf_document
---
<!-- A note to the marker. -->
```{r include=FALSE}
hidden <- TRUE
```

A spinner has {\bf five} equal parts.

---

## Problem #1 **(3 points)**
Find $x^{{2}}$ for a \$1 bet.

## Problem 2: Long runs [4.5 pts]
Try this:

```{r}
## Problem 9
spin()
```

## Problem 3
(a) Guess. (1 point)
(b) Check. (2 points)
"""


def config_from(project, name, text):
    command("new", "hw", "--from", project.write(name, text))
    return load_job(project.folder / "configs/hw.yaml", Request()).config


@pytest.mark.slow
def test_the_starter_builds_at_once_and_holds_under_other_seeds(project):
    done = command("new", "demo")
    assert done.out.split() == ["configs/demo.yaml", "templates/demo.md", "simulations/demo.py"]
    report = build("configs/demo.yaml")
    assert "share a birthday with chance 50.73%" in Pdf(report.data).text
    assert not report.warnings
    assert command("sweep", "demo", "--seeds", "1-20", "--jobs", 1).status == 0


@pytest.mark.parametrize("people", [1, 2, 365, 366])
def test_the_starter_holds_for_any_size_of_room(project, people):
    command("new", "demo")
    page = build("configs/demo.yaml", "html", params={"people": str(people), "rooms": "10"}).data
    assert (b"better than" in page) == (people > 22)


def test_new_writes_nothing_if_any_of_its_files_exists(project):
    project.write("templates/demo.md", "Mine.")
    assert "templates/demo.md: this exists already" in refusal(command, "new", "demo")
    assert [path.read_text() for path in Path().rglob("*.*")] == ["Mine."]


@pytest.mark.parametrize("name", ["../up", "a b", "", "x.yaml"])
def test_a_name_that_is_not_a_plain_word_is_refused(project, name):
    assert "cannot name an assignment" in refusal(command, "new", name)


def test_a_sheet_gives_its_problems_and_builds_only_as_a_draft(project):
    config = config_from(project, "sheet.Rmd", SHEET)
    assert [problem.points for problem in config.problems] == [3, 4.5, 3]
    assert config.title == "Sheet #4"
    assert config.statement == (
        "A spinner has {\\bf five} equal parts.\n\nThis assignment was set by Ada Quill.\n"
    )
    assert refusal(build, "configs/hw.yaml").count("has no answer") == 3
    text = Pdf(build("configs/hw.yaml", draft=True).data).text
    assert text.count("Not answered yet") == 3
    for words in ("for a $1 bet", "Long runs", "spin()", "10.5"):
        assert words in text
    assert "hidden" not in text


def test_a_plain_text_sheet_keeps_its_lines_and_signs(project):
    config_from(project, "sheet.txt", "Sums\n\n1. Find 2*3*4 and a^b^c.\n# a note\n\n2. Set $x_1$.")
    page = build("configs/hw.yaml", "html", draft=True).data.decode()
    assert "Find 2*3*4 and a^b^c.<br" in page
    assert "# a note" in page
    assert "$x" not in page


def test_a_sheet_with_no_numbered_problems_is_split_at_its_questions(project):
    config = config_from(project, "sheet.txt", "A game.\n\nIs it fair?\n\n2. More\n\nWhy? Say.")
    assert [p.statement for p in config.problems] == ["Is it fair?\n\n2. More\n", "Why? Say.\n"]


def test_a_sheets_first_heading_is_its_title(project):
    config = config_from(project, "sheet.md", "# Homework 3: Coins\n\n## Problem 1\nToss.")
    assert (config.title, config.statement) == ("Homework 3: Coins", "")


def test_a_notebook_is_a_sheet_too(project):
    cell = {"cell_type": "markdown", "metadata": {}, "source": "## Question 1 (5 marks)\nSpin."}
    notebook = {"nbformat": 4, "nbformat_minor": 5, "metadata": {}, "cells": [cell]}
    [problem] = config_from(project, "sheet.ipynb", json.dumps(notebook)).problems
    assert (problem.points, problem.statement) == (5, "Spin.\n")


def test_a_sheet_that_asks_nothing_is_refused(project):
    assert "no problems were found" in refusal(config_from, project, "sheet.md", "Hello.")
    assert not Path("configs").exists()
