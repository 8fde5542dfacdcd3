import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from reroll.cli.arguments import COMMANDS, OPTIONS, parse
from support import ROOT, refusal, reroll
from workflows.dice import command, dice


@pytest.mark.parametrize(
    ("text", "seeds"), [("3", [3]), ("0-2,7, 2", [0, 1, 2, 7]), ("1_000..1_001", [1000, 1001])]
)
def test_seeds_are_lists_and_ranges(text, seeds):
    assert parse(["sweep", "a", "--seeds", text]).seeds == seeds


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("sweep a --seeds 5-1", "not a list of seeds"),
        ("sweep a --seeds 1-1,000", "not a list of seeds"),
        ("sweep a --seeds 1_", "not a list of seeds"),
        ("batch a --seeds 0-100000", "over the limit of 100,000 seeds"),
        ("batch a --seeds 1-99999999999999999999999", "over the limit of 100,000 seeds"),
        ("build a --seed 1.5", "not a whole number"),
        ("build a -P rounds", "not name=value"),
        ("run a --jobs 0", "not a number from 1"),
        ("sweep a --timeout never", "not a number of seconds"),
        ("sweep a --plot p.doc", "does not end in"),
    ],
)
def test_a_wrong_call_exits_with_2_and_says_why(words, message, capsys):
    with pytest.raises(SystemExit, match="2"):
        parse(words.split())
    assert message in capsys.readouterr().err


def test_a_random_seed_is_printed(capsys):
    seed = parse(["build", "a", "--seed", "random"]).seed
    assert capsys.readouterr().err == f"seed: {seed}\n"


def test_the_reference_names_every_command_and_option():
    page = (ROOT / "docs/reference/command-line.md").read_text(encoding="utf-8")
    flags = {name for _, names, _ in OPTIONS for name in names if name.startswith("-")}
    assert flags <= set(re.findall(r"(?<![\w-])--?\w[\w-]*", page))
    assert all(f"reroll {name}" in page for name in COMMANDS)


@pytest.mark.parametrize("words", [["--help"], ["build", "a"], ["run", "a"]])
def test_help_and_a_config_error_load_no_heavy_library(project, words):
    project.assignment(config="titel: x\n")
    code = (
        "import atexit, sys; from reroll.cli.main import main\n"
        "atexit.register(lambda: print({'numpy', 'matplotlib', 'weasyprint'} & {*sys.modules}))\n"
        "main()"
    )
    done = subprocess.run([sys.executable, "-P", "-c", code, *words], capture_output=True)
    assert done.stdout.endswith(b"set()\n")


def test_what_a_simulation_prints_stays_out_of_the_json(project):
    dice(project, "print('hello')")
    done = reroll("run", "a", "--json", "--seed", 7, "-P", "sides=4")
    found = json.loads(done.stdout)
    assert (found["format"], found["seed"], found["params"]) == (1, 7, {"sides": 4, "rolls": 600})
    assert found["results"]["chance"] == {"value": 0.25, "exact": "1/4"}
    assert (done.returncode, done.stderr) == (0, "hello\n")


def test_the_table_has_a_row_for_every_result(project):
    code = "import numpy\n@result\ndef parts(ones): return {'a': numpy.arange(3), 'b': [ones]}"
    dice(project, code)
    rows = [re.split("  +", line) for line in command("run", "a").out.splitlines()[4:]]
    assert [row[0] for row in rows] == ["chance", "ones", "parts.a", "parts.b[0]"]
    assert (rows[0][-1], rows[2][1]) == ("1/6", "[0, 1, 2]")


def test_the_exit_status_tells_a_wrong_call_from_a_failing_report(project):
    project.assignment(config="titel: x\n")
    wrong, failing = reroll("build", "b"), reroll("build", "a")
    assert (wrong.returncode, failing.returncode) == (2, 1)
    assert failing.stderr.startswith("configs/a.yaml:4: unknown key `titel`")


def test_an_output_may_be_a_new_folder_but_not_a_source(project):
    project.assignment()
    assert command("build", "a", "--to", "html", "-o", "site/").out == "site/a.html\n"
    assert "would replace a source" in refusal(command, "build", "a", "-o", "templates/a.md")
    assert Path("templates/a.md").read_text() == "Text."


def test_a_notebook_can_be_run_swept_and_verified(project):
    code = (
        "import random\nfrom reroll import mean\nx = mean([random.random() for _ in range(9)], 0.5)"
    )
    cell = {"cell_type": "code", "metadata": {}, "source": code, "outputs": []}
    project.write("n.ipynb", json.dumps({"nbformat": 4, "metadata": {}, "cells": [cell]}))
    assert json.loads(command("run", "n.ipynb", "--json").out)["results"]["x"]["n"] == 9
    swept = json.loads(command("sweep", "n.ipynb", "--seeds", "1-20", "--jobs", 1, "--json").out)
    assert (swept["passed"], list(swept["estimates"])) == (True, ["x"])
    assert command("build", "n.ipynb", "--set", "attach=true").out == "n.pdf\n"
    assert command("verify", "n.pdf", "--run", "--yes").out.endswith("byte for byte\n")
