"""A sweep skips a document that it has seen, and must still end each seed as a build would."""

import pytest

from markup.pages import SQUARE
from reroll import ReportError, pipeline
from reroll.errors import collecting_warnings, warnings_so_far
from reroll.source.job import Request
from reroll.source.load import load_job
from reroll.workflows.sweep_checks import check_document

SEEDS = [1, 2, 4, 3, 4, 10]


def job_of(project, text):
    project.write("a0.svg", SQUARE)
    project.write("doc.md", text)
    return load_job(project.folder / "doc.md", Request())


def ending(check, job):
    drafted = pipeline.draft(job)
    try:
        with collecting_warnings(job.root):
            check(job, drafted.rendered, drafted.written)
            return (), warnings_so_far()
    except ReportError as error:
        return error.faults, error.warnings


@pytest.mark.parametrize(
    "text",
    [
        "# One {#sec-a0}\n\n@sec-aODD",
        "# One {#sec-a0}\n\n# Two {#sec-b}\n\n# Three {#sec-a{{ 1 - (seed == 4) }}}",
        "# Part ODD\n\n[Back](#part-0)",
        "# Part {{ 'one' if seed == 4 else 'two' }}\n\n[Back](#part-two)",
        "![A sketch](aODD.svg) ![](a0.svg)",
        "$$ {{ 'word ' * (200 if seed == 4 else 1) }} \\begin{matrix} x \\end{matrix} $$",
        r"$\newcommand{\a}{ {{- '\\nonsense' if seed == 4 else 'x' }}} \a$",
        "$$ x = 1 \\label{eq-aODD} $$\n\nSee @eq-a0.",
        "::: {.{{ 'hiden' if seed == 4 else 'plain' }}}\nText.\n:::",
        "{% if seed == 4 %}@fig-none{% endif %} Text.",
    ],
)
def test_a_value_that_spoils_one_seed_gives_the_errors_and_warnings_of_a_build(project, text):
    job = job_of(project, text.replace("ODD", "{{ (seed == 4) | int }}") + "\n\nSeed {{ seed }}.")
    swept = {seed: ending(check_document, job.with_seed(seed)) for seed in SEEDS}
    built = {seed: ending(pipeline.resolved, job.with_seed(seed)) for seed in SEEDS}
    assert swept == built
    assert built[4] != built[1] == built[10]


def test_each_branch_is_read_once_and_every_seed_gets_its_warnings(project, monkeypatch):
    text = """
{{ seed }} is {% if seed % 2 %}odd{% else %}even{% endif %}, and $x = {{ 7 }}$ **unclosed.

{{ [[seed, 2 * seed]] | table(["Seed", "Twice"]) }}
"""
    job = job_of(project, text)
    read, resolved = [], pipeline.resolved

    def counted(job, *others, **named):
        read.append(job.seed)
        return resolved(job, *others, **named)

    monkeypatch.setattr(pipeline, "resolved", counted)
    endings = [ending(check_document, job.with_seed(seed)) for seed in range(1, 13)]
    assert read == [1, 2]
    assert endings == [ending(resolved, job.with_seed(seed)) for seed in range(1, 13)]
    assert all(warnings and not errors for errors, warnings in endings)


def test_what_one_job_showed_is_not_trusted_for_another(project):
    assert ending(check_document, job_of(project, "![A sketch](a0.svg)")) == ((), ())
    (project.folder / "a0.svg").write_text("not an image")
    errors, _ = ending(check_document, load_job(project.folder / "doc.md", Request()))
    assert errors
