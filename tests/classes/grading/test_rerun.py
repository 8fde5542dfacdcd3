"""With --rerun, a mark comes only from results that the attached code gives."""

import csv
import shutil
import sys
from dataclasses import replace

import pytest

from reroll import pipeline
from reroll.source.job import Request
from reroll.source.load import load_job
from support import Project, refusal
from workflows.dice import command

CONFIG = """\
cover: false
toc: false
appendices: false
problems:
  - {id: chance, points: 4, check: [chance], statement: "How likely is a head?"}
  - {id: heads, points: 6, check: [heads], statement: "Estimate it."}
"""
TEMPLATE = "".join(
    f"## Part {{#prb-{name}}}\n\n::: answer\nIt is {{{{ {name} }}}}.\n:::\n\n"
    for name in ("chance", "heads")
)
RIGHT = """\
import numpy as np
from reroll import proportion, result
@result
def chance():
    return 0.5
@result
def heads(rng):
    return proportion(rng.random(4000) < 0.5)
"""
TYPED = RIGHT.replace("rng.random(4000) < 0.5", "np.arange(4000) < 2007")
WRONG = RIGHT.replace("return 0.5", "return 0.25")
BROKEN = RIGHT.replace("return 0.5", "return 1 / 0")


def hand_in(project, name, code, ran=None, attach=True, versions=None):
    """The pages and the record are from the code that `ran`."""
    own = Project(project.folder / "work" / name)
    config = f"{CONFIG}author: {name}\nattach: {attach}\nseed: {sum(name.encode())}\n"
    made = pipeline.draft(load_job(own.assignment(TEMPLATE, ran or code, config), Request()))
    job = replace(load_job(own.assignment(TEMPLATE, code, config), Request()), versions=versions)
    project.write(f"in/{name}.pdf", pipeline.finish(job, made).data)


def grade(*options):
    return command("grade", "a", "in", "--roster", "roster.csv", "-o", "out", *options)


def sheet():
    with open("out/marks.csv", encoding="utf-8-sig", newline="") as file:
        return {row["Name"]: row for row in csv.DictReader(file)}


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "linux" and not shutil.which("bwrap"), reason="no bubblewrap")
def test_only_what_the_code_gives_earns_a_mark(project):
    expected = {
        "Honest": ("4", "6", ""),
        "Wrong": ("0", "6", ""),
        "Typed": ("4", "", "may be typed"),
        "Forged": ("", "", "rerun differs"),
        "Versions": ("", "", "rerun differs"),
        "Broken": ("", "", "rerun failed"),
        "Bare": ("", "", "no sources"),
    }
    project.assignment(TEMPLATE, RIGHT, CONFIG)
    project.write("roster.csv", "\n".join(["Name", *expected]))
    hand_in(project, "Honest", RIGHT)
    hand_in(project, "Wrong", WRONG)
    hand_in(project, "Typed", TYPED)
    hand_in(project, "Forged", WRONG, ran=RIGHT)
    hand_in(project, "Versions", WRONG, ran=RIGHT, versions={"NumPy": "1.0"})
    hand_in(project, "Broken", BROKEN, ran=RIGHT)
    hand_in(project, "Bare", RIGHT, attach=False)

    assert "--rerun" in grade().err
    assert sheet()["Forged"]["chance"] == "4"
    assert grade("--rerun").status == 0
    for name, (chance, heads, status) in expected.items():
        row = sheet()[name]
        assert (row["chance"], row["heads"]) == (chance, heads), row
        assert status in row["Status"] if status else not row["Status"], row


@pytest.mark.skipif(sys.platform != "linux", reason="tests give --no-sandbox elsewhere")
def test_it_refuses_where_there_is_no_sandbox(project, monkeypatch):
    project.assignment(TEMPLATE, RIGHT, CONFIG)
    project.write("roster.csv", "Name\nAda\n")
    project.write("in/Ada.pdf", "never read")
    monkeypatch.setenv("PATH", str(project.folder))
    assert "there is no sandbox" in refusal(grade, "--rerun")
    assert not (project.folder / "out/marks.csv").exists()
