import pytest

from reroll import ReportError, pipeline, run
from reroll.source.job import Request
from reroll.source.load import load_job
from support import refusal, reroll

SIMULATION = """
from pathlib import Path
from reroll import result
Path(__file__).with_name("loaded").touch()
LIMIT = 3
def ignore(value):
    return 1
@result
def winnings():
    Path(__file__).with_name("ran").touch()
    return 2
"""


def draft(project, template, config="", **request):
    return pipeline.draft(
        load_job(project.assignment(template, SIMULATION, config), Request(**request))
    )


def faults(project, template, config=""):
    with pytest.raises(ReportError) as caught:
        draft(project, template, config)
    assert not (project.folder / "ran").exists()
    return caught.value.faults


def test_every_syntax_error_comes_before_the_simulation_is_imported(project):
    project.write("templates/part.md", "Fine.\n{{ (1 }}")
    template = (
        "{{ 1 + }}\n{% if 1 = 2 %}\n{{ 1 | monye }}\n{% endif %}\n"
        "{% include 'part.md' %}\n{% for x in [1] %}\nText."
    )
    found = faults(project, template, "abstract: '{{ a b }}'")
    lines = [(fault.place.file.rpartition("a.")[2][-7:], fault.place.line) for fault in found]
    assert lines == [("yaml", 4), ("md", 1), ("md", 2), ("md", 6), ("part.md", 2)]
    assert found[3].message == "this `for` is never closed"
    assert not (project.folder / "loaded").exists()


def test_every_unknown_name_and_filter_comes_before_any_result(project):
    project.write("templates/part.md", "{{ LIMT }}")
    template = (
        "{{ winings }}\n{{ 1 | monye }}\n{% if seed %}{{ other }}{% endif %}\n"
        "{% include 'part.md' %}\n{{ problem_statement() }} {{winnings}}"
    )
    found = faults(project, template, "abstract: '{{ sed }}'\nstatement: '{{ reprot.title }}'")
    assert [(fault.place.line, fault.message, bool(fault.detail)) for fault in found] == [
        (4, "unknown name `sed`", False),
        (5, "unknown name `reprot`", False),
        (1, "unknown name `winings`", False),
        (2, "unknown filter `monye`", False),
        (3, "unknown name `other`", True),
        (5, "`{{winnings}}` needs spaces to be Jinja", False),
        (1, "unknown name `LIMT`", False),
    ]
    assert [fault.hint for fault in found[2:4]] == [
        "did you mean `winnings`?",
        "did you mean `money`?",
    ]


@pytest.mark.parametrize(
    "template",
    [
        "{% macro m() %}{{ nope }}{% endmacro %}{{ m() }}",
        "{% macro m() %}{{ 1 | nope }}{% endmacro %}",
        "{% for x in [1] %}{% endfor %}{{ x }}",
        "{% for x in range(nope) %}{% endfor %}",
        "{% claim nope > 1 %}So.{% endclaim %}",
        "{% if nope %}{% endif %}",
        "{% set x = nope + 1 %}",
        "{{ 1 is nope }}",
        "```{python}\nx = 1\n```\n{{ nope }}",
    ],
)
def test_a_fault_that_every_build_reaches_is_an_error(project, template):
    (fault,) = faults(project, template)
    assert fault.message.startswith("unknown")


@pytest.mark.parametrize(
    "template",
    [
        "{% for a, b in [(1, 2)] %}{{ a }} {{ loop.index }}{% include 'part.md' %}{% endfor %}",
        "{% set b = 1 %}{% include 'part.md' %}",
        "{% with b = 1 %}{{ b }}{% endwith %}",
        "{% macro m(a) %}{{ caller(a) }}{% endmacro %}{% call(c) m(1) %}{{ c }}{% endcall %}",
        "{% from 'macros.md' import m as n %}{% import 'macros.md' as all %}{{ n() }}{{ all.m() }}",
        "{% if extra is defined %}{{ extra }}{% endif %} {{ more | default(1) }}",
        "{% set tally = namespace(n=0) %}{% set tally.n = 1 %}{{ tally.n }}",
        "```{python}\ntotal = 1\n```\n{{ total }}",
        "```{python}\nfrom math import *\n```\n{{ tau }}",
    ],
)
def test_these_names_are_known(project, template):
    project.write("templates/part.md", "{{ b }}")
    project.write("templates/macros.md", "{% macro m() %}{{ LIMIT }}{% endmacro %}")
    assert draft(project, template).warnings == ()


@pytest.mark.parametrize(
    "template",
    [
        "{% if winnings > 5 %}{{ nope }}{% endif %}",
        "{% if winnings > 5 %}{{ 1 | nope }}{% endif %}",
        "{% if winnings > 5 %}{% include 'part.md' %}{% endif %}",
        "{% macro m() %}{{ nope }}{% endmacro %}",
        "{% for x in range(0) %}{{ nope }}{% endfor %}",
        "{{ 1 or nope }}",
        "{{ 1 if winnings else nope }}",
        "{% set unused = nope %}",
        "{{ ignore(nope) }}",
        "{{ nope is none }}",
    ],
)
def test_a_fault_that_is_never_reached_is_a_warning(project, template):
    project.write("templates/part.md", "{{ 1 + }}")
    (warning,) = draft(project, template).warnings
    assert "only if it is reached" in str(warning)


def test_a_fault_in_a_branch_is_an_error_once_it_is_reached(project):
    assert "unknown name `nope`" in refusal(draft, project, "{% if 1 %}{{ nope }}{% endif %}")


def test_a_template_that_is_not_rendered_stops_nothing(project):
    assert draft(project, "{{ 1 + }}", "statement: Roll.", edition="handout").results
    assert draft(project, "Text.", "statement: '{{ nope }}'").results
    assert run(project.assignment("{{ 1 + }} {{ nope }}", SIMULATION)) == {"winnings": 2}


@pytest.mark.slow
@pytest.mark.parametrize("command", ["sweep", "batch"])
def test_many_seeds_fail_before_any_result(project, command):
    done = reroll(command, project.assignment("{{ nope }}", SIMULATION), "--seeds", "1-2")
    assert done.returncode == 1
    assert (done.stdout + done.stderr).count("a.md:1: unknown name `nope`") == 1
    assert not (project.folder / "ran").exists()
