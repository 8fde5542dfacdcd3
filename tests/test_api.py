import json
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import pytest

import reroll
from support import build, refusal
from workflows.dice import dice


def test_run_gives_the_results_as_python_values_and_leaves_the_process_as_it_was(project):
    dice(project)
    results = reroll.run("a", seed=3, params={"sides": 4})
    assert (results["chance"], results["ones"].n) == (Fraction(1, 4), 600)
    assert reroll.run("a", seed=3, params={"sides": 4}) == results
    assert reroll.run("a", seed=4, params={"sides": 4}) != results
    assert Path.cwd() == project.folder


def test_build_writes_what_the_same_call_on_the_command_line_would(project):
    config = dice(project)
    path = reroll.build(config, seed=3, params={"sides": 4}, overrides={"author": "Zoë: O'Neil"})
    assert path == project.folder / "reports/a-seed-3-sides-4.pdf"
    same = build(config, seed=3, params={"sides": "4"}, overrides={"author": "Zoë: O'Neil"})
    assert path.read_bytes() == same.data


@pytest.mark.slow
def test_the_outputs_name_chooses_the_format_and_warnings_are_pythons(project):
    project.assignment(simulation="open('note.txt').close()")
    project.write("configs/note.txt", "")
    with pytest.warns(UserWarning, match="the code reads configs/note.txt"):
        assert b"<html" in reroll.build("a", output="page.html").read_bytes()


def test_a_wrong_call_or_an_exit_is_a_report_error(project):
    project.assignment(simulation="import sys\nsys.exit(3)")
    assert "a.py:2: the code called exit(3)" in refusal(reroll.run, "a")
    assert "not -1" in refusal(reroll.run, "a", seed=-1)
    assert "not odt" in refusal(reroll.build, "a", to="odt")
    assert "the assignments here are a" in refusal(reroll.build, "b")


def test_importing_the_public_names_loads_no_plotting_or_typesetting():
    code = "import sys; from reroll import *; print({'matplotlib', 'weasyprint'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-P", "-c", code], text=True) == "set()\n"


@pytest.mark.slow
def test_build_takes_profiles_and_a_notebooks_stored_outputs(project):
    hidden = "::: {.content-visible when-profile=key}\nEleven.\n:::\n"
    sheet = project.write("a.qmd", f"---\nattach: false\n---\nAdd.\n\n{hidden}")
    assert "Eleven" not in reroll.build(sheet, to="html").read_text()
    for profile in ("key", ["key"]):
        assert "Eleven" in reroll.build(sheet, to="html", profile=profile).read_text()
    saved = {"output_type": "stream", "name": "stdout", "text": "Twelve"}
    cell = {"cell_type": "code", "source": "print(gone)", "outputs": [saved]}
    notebook = project.write("b.ipynb", json.dumps({"cells": [cell]}))
    assert "Twelve" in reroll.build(notebook, to="html", stored_outputs=True).read_text()
