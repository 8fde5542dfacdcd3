"""A starter as a notebook or one file, from the batch to its marks."""

import csv
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

import reroll
from reroll.classes.variants import student_seed
from support import Pdf, build, refusal
from workflows.dice import command, edit

pytestmark = pytest.mark.slow

SEED = 918273645546372819
NAME = "Zoë *O* {{ x }}"
SHEET = r"""
---
title: Dice & 2*3*4
seed: 918273645546372819
params: {sides: 6, rolls: 4000, names: [a, "1"]}
variants: {sides: [4, 8]}
header-includes: \newcommand{\E}{\mathbb{E}}
---

A die has {{ sides }} sides, and costs \$5. Write \{\{ this \}\} down.

## Ones {#prb-ones points=10 check="chance, ones" check_points=6}

Find $\E[X^{2}]$, and the share of ones in {{ rolls }} rolls.

::: answer
```{python}
from reroll import proportion
chance = 1 / sides  # SECRET
ones = proportion(rng.integers(sides, size=rolls) == 0)
```
:::

## Why {#prb-why points=2}

Say why.

Use {{ names[0] }}.

::: answer
SECRET
:::
"""
CALL = ("batch", "dice.md", "--roster", "roster.csv", "--jobs", 1, "-o", "out")


def filled_in(project, kind):
    project.write("dice.md", SHEET.lstrip())
    project.write("roster.csv", f"Name,ID\n{NAME},007\n")
    assert command(*CALL, "--edition", "starter", "--as", kind).status == 0
    with zipfile.ZipFile(next(Path("out").glob("*.zip"))) as starter:
        starter.extractall("home")
    [source] = Path("home").absolute().glob("*/report.*")
    assert len(list(source.parent.iterdir())) == 4
    for secret in ("SECRET", str(SEED), "variants", "integers"):
        assert secret not in source.read_text("utf-8")
    edit(source, "chance = None", "chance = 1 - (sides - 1) / sides")
    edit(source, "ones = None", "ones = proportion(rng.random(rolls) < chance); print(ones)")
    return source


@pytest.mark.parametrize("kind", ["notebook", "qmd", "md"])
def test_a_filled_in_starter_gets_its_marks(project, kind):
    report = build(filled_in(project, kind), draft=True)
    assert report.record.seed == student_seed(SEED, "007")
    assert report.record.params["names"] == ["a", "1"]
    text = Pdf(report.data).text
    for words in (NAME, "Dice & 2*3*4", "costs $5. Write {{ this }} down.", "Say why."):
        assert words in text
    assert "X^" not in text
    project.write("in/work.pdf", report.data)
    command("grade", "dice.md", "in", "--roster", "roster.csv", "--jobs", 1, "-o", "marks")
    [row] = csv.DictReader(Path("marks/marks.csv").read_text("utf-8-sig").splitlines())
    assert (row["ones.a: checked (6 pts)"], row["ones.b: by hand (4 pts)"]) == ("6", "")
    assert row["Status"] == ""


def test_jupyter_runs_the_notebook_and_gets_the_same_numbers(project):
    path = filled_in(project, "notebook")
    convert = [sys.executable, "-m", "nbconvert", "--to", "markdown", "--execute", "--stdout", path]
    private = {name: str(project.folder / "jupyter") for name in ("IPYTHONDIR", "JUPYTER_DATA_DIR")}
    shown = subprocess.check_output(convert, text=True, env=os.environ | private)
    assert f"    {reroll.run(path)['ones']}\n" in shown


def test_another_kind_replaces_the_starters_and_only_starters_have_one(project):
    filled_in(project, "md")
    assert "1 built" in command(*CALL, "--edition", "starter", "--as", "qmd").err
    assert "--as goes with --edition starter" in refusal(command, *CALL, "--as", "md")
