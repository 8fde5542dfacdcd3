"""`build`, `run` and `sweep` tell the same warnings, and an error does not lose them."""

import json
import warnings

import pytest

import reroll
from support import refusal
from support import reroll as real_command
from workflows.dice import command

SIMULATION = """
from pathlib import Path
from reroll import mean, result, runs_needed

@result
def note():
    return [Path(__file__).with_name(f"note{n}.txt").read_text() for n in (1, 2)]

@result
def needed(rng, seed):
    return runs_needed(mean(rng.normal(size=3 + seed if seed % 2 else 500)), 0.1)
"""


def assignment(project, template="Text."):
    project.write("note1.txt", "a")
    project.write("note2.txt", "b")
    return project.assignment(template, SIMULATION, "seed: 1")


def told(*words):
    return [line for line in command(*words).err.splitlines() if line.startswith("warning:")]


@pytest.mark.slow
def test_run_and_sweep_give_each_warning_of_a_build_once(project):
    assignment(project)
    built = told("build", "a", "--to", "html")
    for subject in ("runs_needed()", "note1.txt", "note2.txt"):
        assert sum(subject in line for line in built) == 1
    assert told("run", "a") == built
    assert told("sweep", "a", "--seeds", "1-4", "--jobs", 1) == built


@pytest.mark.slow
def test_a_sweep_counts_the_seeds_of_a_warning_even_if_they_fail(project):
    assignment(project, "{% claim seed != 3 %}True.{% endclaim %}")
    done = command("sweep", "a", "--seeds", "1-4", "--jobs", 1, "--json")
    found = json.loads(done.out)["warnings"]
    assert [each["seeds"] for each in found if "runs_needed" in each["message"]] == [2]
    assert done.err.count("in 2 of 4 seeds, such as --seed 1") == 1


@pytest.mark.slow
def test_a_sweep_gives_the_warnings_of_the_text(project):
    project.write("doc.qmd", "See @fig-none, and $\\nosuch$.")
    built = told("build", "doc.qmd", "--to", "html")
    done = command("sweep", "doc.qmd", "--seeds", "1-3", "--jobs", 1, "--json")
    assert [each["seeds"] for each in json.loads(done.out)["warnings"]] == [3, 3]
    assert [line for line in done.err.splitlines() if line.startswith("warning:")] == built
    assert told("run", "doc.qmd") == built


@pytest.mark.slow
@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("{{ 100 * needed | round(1) }}", "takes only `needed`"),
        ("{{ neded }}", "unknown name `neded`"),
        ("{% claim needed < 0 %}Few.{% endclaim %}", "this claim is false"),
    ],
)
def test_run_gives_the_results_of_a_report_whose_text_stops_a_build(project, text, fault):
    assignment(project, text)
    done = command("run", "a", "--json")
    assert done.status == 0 and json.loads(done.out)["results"]["note"] == ["a", "b"]
    assert fault not in done.err
    assert fault in refusal(command, "build", "a")


@pytest.mark.slow
def test_a_false_claim_is_told_after_the_caution_that_explains_it(project):
    assignment(project, "{% claim needed < 0 %}Few are needed.{% endclaim %}")
    done = real_command("build", "a", "--to", "html", cwd=project.folder)
    assert done.returncode == 1
    assert done.stderr.count("runs_needed():") == 1
    assert done.stderr.index("runs_needed():") < done.stderr.index("this claim is false")


@pytest.mark.slow
@pytest.mark.parametrize("function", [reroll.run, reroll.build])
def test_python_is_warned_even_if_the_code_then_fails(project, function):
    source = assignment(project)
    project.write("a.py", SIMULATION + "\n@result\ndef broken(needed): return 1 / 0\n")
    with warnings.catch_warnings(record=True) as caught, pytest.raises(reroll.ReportError):
        warnings.simplefilter("always")
        function(source)
    assert [each.filename for each in caught if "runs_needed" in str(each.message)] == [__file__]
