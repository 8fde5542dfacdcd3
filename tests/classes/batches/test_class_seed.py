import json
import re
from dataclasses import replace
from pathlib import Path

import pytest

from reroll import pipeline
from reroll.classes.batches.class_seed import is_guessable
from reroll.classes.variants import student_seed
from reroll.cli.arguments import parse
from reroll.source.job import Request
from reroll.source.load import load_job
from reroll.source.record import NAME
from support import Pdf, build, refusal
from workflows.dice import command

SEED = "918273645546372819"
SPACED = "918 273 645 546 372 819"
STUDENT = {"seed": 4242, "overrides": {"id": "7", "attach": "true"}}


def attached(source):
    return {
        name: data.decode() for name, data in load_job(source, Request(**STUDENT)).files.items()
    }


@pytest.mark.parametrize(
    ("name", "text", "typed"),
    [
        ("a.md", "---\nSeed: @  # mine\nparams:\n\tnet: {seed: 5}\n---\nseed: 6 {{ net }}", SPACED),
        ("a.md", "---\n{title: é, seed: @, toc: true}\n---\nText", f'"{SEED}"'),
        ("a.Rmd", "---\nparams:\n  seed:\n    label: Seed\n    value: @\n---\nText", SEED),
        ("a.qmd", "```{python}\n#| tags: [parameters]\né = 1; seed = @ # ü\n```\n", hex(int(SEED))),
    ],
)
def test_only_the_seed_is_replaced_however_it_was_typed(project, name, text, typed):
    source = project.write(name, text.replace("@", typed).encode())
    assert attached(source) == {name: text.replace("@", "4242")}


def test_a_projects_options_and_a_notebooks_cells_lose_the_seed_too(project):
    project.write("_quarto.yml", f"seed: {SPACED}\n")
    cells = [
        {"cell_type": "raw", "source": ["---\n", f"seed: {SPACED}\n", "---"]},
        {"cell_type": "code", "metadata": {"tags": ["parameters"]}, "source": f"n=2\nseed={SEED}"},
    ]
    files = attached(project.write("a.ipynb", json.dumps({"cells": cells})))
    assert files["_quarto.yml"] == "seed: 4242\n"
    sources = ["".join(cell["source"]) for cell in json.loads(files["a.ipynb"])["cells"]]
    assert sources == ["---\nseed: 4242\n---", "n=2\nseed=4242"]


@pytest.mark.parametrize(
    "options",
    [
        "seed: &s 55\nparams: {n: *s}",
        "params: {n: &s 55}\nseed: *s",
        "seed: >-\n  55",
        "<<: {seed: 55}",
    ],
)
def test_a_seed_that_cannot_be_replaced_by_itself_is_not_attached(project, options):
    source = project.write("a.qmd", f"---\n{options}\n---\nText")
    assert "cannot be taken out" in refusal(attached, source)
    unattached = Request(seed=4242, overrides={"id": "7", "attach": "false"})
    assert load_job(source, unattached).seed == 4242


@pytest.mark.parametrize(
    ("body", "request_"),
    [(f"<!-- was {SPACED} -->", STUDENT), ("{{ seed }}", {"edition": "handout"})],
)
def test_a_copy_of_the_seed_elsewhere_is_refused(project, body, request_):
    source = project.write("a.md", f"---\nseed: {SEED}\nstatement: '{body}'\n---\nText")
    assert "would give students the seed" in refusal(build, source, "html", **request_)


@pytest.mark.slow
def test_a_handout_for_everyone_is_the_same_under_any_seed_and_verifies(project):
    pdfs = []
    for seed in (1, SEED):
        source = project.write("a.md", f"---\nseed: {seed}\nstatement: Count.\n---\nText")
        pdfs.append(build(source, edition="handout").data)
    assert pdfs[0] == pdfs[1]
    assert "--seed" not in json.loads(Pdf(pdfs[1]).attachments[NAME])["command"]
    Path("h.pdf").write_bytes(pdfs[1])
    assert "byte for byte" in command("verify", "h.pdf", "--against", source).out


@pytest.mark.slow
def test_a_students_pdf_with_sources_as_the_first_release_wrote_them_verifies(project):
    text = "---\nseed: @\n---\nTry `seed = @` too."
    source = project.write("a.md", text.replace("@", "55"))
    job = load_job(source, Request(**STUDENT))
    job = replace(job, files={"a.md": text.replace("@", "4242").encode()})
    Path("s.pdf").write_bytes(pipeline.finish(job, pipeline.draft(job)).data)
    assert "byte for byte" in command("verify", "s.pdf", "--against", source).out


@pytest.mark.parametrize(
    "seed", [0, 2026, 987_351_024, 10**30, 2**127 - 1, int("1234567890" * 3), int("2026" * 6)]
)
def test_a_short_or_patterned_seed_can_be_guessed(seed):
    assert is_guessable(seed)
    assert not is_guessable(int(SEED))


@pytest.mark.slow
def test_a_class_gets_no_handouts_from_a_seed_that_can_be_guessed_unless_it_is_given(project):
    text = "---\nseed: 2026\nstatement: Count.\n---\nText"
    source = project.write("a.md", text)
    project.write("r.csv", "Name,ID\nAnn,1\n")
    call = ("batch", source, "--roster", "r.csv", "--edition", "handout", "--jobs", 1, "-o")
    message = refusal(command, *call, "refused")
    assert "a.md:2" in message
    assert not Path("refused").exists()
    assert command(*call, "kept", "--seed", 2026).status == 0
    [path] = Path("kept").glob("*.pdf")
    assert json.loads(Pdf(path).attachments[NAME])["seed"] == student_seed(2026, "1")
    [line] = re.findall(r"(?m)^ +(seed: \d+)$", message)
    project.write("a.md", text.replace("seed: 2026", line))
    assert command(*call, "pasted").status == 0


def test_a_random_class_seed_cannot_be_guessed():
    assert not is_guessable(parse(["batch", "a", "--seed", "random"]).seed)
