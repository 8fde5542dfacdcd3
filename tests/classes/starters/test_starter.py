import json
import zipfile
from pathlib import Path

import pytest

from reroll.classes.starters.starter import data_files
from reroll.classes.variants import student_seed, variant_request
from reroll.source.config.scalars import resolve
from reroll.source.job import Request
from reroll.source.load import load_job
from support import Pdf, build, refusal
from workflows.dice import command

SEED = 918273645546372819
NAME = '"Zoë" {{ x }}: *O/Q* #1'
SHEET = r"""
---
title: Dice
seed: 918 273 645 546 372 819  # SECRET
due: 2027-01-15
data: [rolls.csv]
params: {sides: 6, rolls: 600}
variants: {sides: {from: 4, to: 20, step: 2}}
header-includes: \newcommand{\E}{\mathbb{E}} \newcommand{\other}{SECRET}
problems:
  - {id: chance, points: 2, check: {chance: {tolerance: 0.0137}}}
---

```{python}
#| tags: [parameters]
#| include: false
password = "SECRET"
```

Read **all** of it, for $5 [or so]. <!-- SECRET -->

## The chance {#prb-chance}

A die has `{python} sides` sides. Find $\E[X^{{2}}]$.

(a) First `part`.
(b) Second.

| Face | Pays |
|---|---|
| 1 | 2 |

::: hidden
SECRET
:::

::: answer
```{python}
import matplotlib.pyplot as plt
from reroll import proportion
chance = 1 / sides  # SECRET
plt.plot([1, 2])
first = int(rng.integers(10**6))
```

::: callout-note
SECRET `{python} chance`^[SECRET]
:::
:::

## Ones {#prb-ones points=8 check="ones, twos"}

Roll `{python} rolls` times, from `{python} int(rng.integers(10**6))` on.

```markdown
## Not one {#prb-example}
```

::: {.answer}
```{python}
ones = proportion(rng.integers(sides, size=rolls) == 0)
twos = proportion(rng.integers(sides, size=431) == 0)
print("SECRET")
```
:::
"""


@pytest.fixture
def sheet(project):
    project.write("rolls.csv", "1,2\n")
    project.write("roster.csv", 'Name,ID\n"""Zoë"" {{ x }}: *O/Q* #1",007\n')
    return project.write("dice.qmd", SHEET)


def test_one_document_gives_the_sheet_and_the_key(sheet):
    problems = load_job(sheet, Request(overrides={"marks": "{ones: 3}"})).config.problems
    found = [(problem.id, problem.points, list(problem.check)) for problem in problems]
    assert found == [("chance", 2, ["chance"]), ("ones", 8, ["ones", "twos"])]
    handout = build(sheet, "html", edition="handout").data.decode()
    key = build(sheet, "html").data.decode()
    assert "Due January 15, 2027" in handout
    drawn = handout.partition("times, from ")[2].partition(" on.")[0]
    assert f"times, from {drawn} on." in key
    for answer in ("SECRET", "0.1666", "proportion", "<figure"):
        assert answer not in handout
    assert "SECRET" in key


def test_an_answer_whose_fence_cannot_be_read_stops_the_handout(sheet, project):
    project.write("dice.qmd", SHEET.replace("::: {.answer}", "::: answer to it"))
    assert "this div cannot be read" in refusal(build, sheet, "html", edition="handout")


@pytest.mark.slow
def test_a_starter_is_the_students_own_builds_at_once_and_holds_nothing_of_the_key(sheet):
    arguments = ("batch", sheet, "--roster", "roster.csv", "--edition", "starter", "--jobs", 1)
    assert command(*arguments).status == 0
    command(*arguments, "-o", "again")
    [path] = Path("dice-starter-class").glob("*.zip")
    assert path.read_bytes() == Path("again", path.name).read_bytes()
    with zipfile.ZipFile(path) as archive:
        archive.extractall("home")
    folder = Path("home", path.stem).absolute()
    handout = Pdf(folder / "handout.pdf")
    texts = {f.name: f.read_text("utf-8") for f in folder.iterdir() if f.suffix != ".pdf"}
    everything = json.dumps([texts, handout.text, repr(handout.attachments)])
    for secret in ("SECRET", str(SEED), "918 273", "0.0137", "variants", "integers", "of 431"):
        assert secret not in everything
    assert texts["rolls.csv"] == "1,2\n"
    assert "Problem 1: an exact value." in texts["simulation.py"]
    assert "of 600 trials" in texts["simulation.py"]
    assert "\nnumpy==" in texts["requirements.txt"]
    assert "\nreroll" not in texts["requirements.txt"]

    report = build(folder / "assignment.yaml", draft=True)
    assert "simulation.py" in Pdf(report.data).attachments
    seed = student_seed(SEED, "007")
    sides = int(variant_request(load_job(sheet, Request()), seed).params["sides"])
    assert (report.record.seed, report.record.params) == (seed, {"sides": sides, "rolls": 600})
    assert (report.record.cover["author"], report.record.cover["id"]) == ([NAME], "007")
    assert report.record.results == {"chance": None, "ones": None, "twos": None}
    text = Pdf(report.data).text  # in which a list's markers come apart from its items
    for words in (f"A die has {sides} sides.", "for $5 [or so].", "(b)", "Second.", "Face Pays"):
        assert words in text
    assert "has no answer" in refusal(build, folder / "assignment.yaml")


def test_a_data_pattern_that_catches_the_key_makes_no_starter(sheet, project):
    project.write("dice.qmd", SHEET.replace("[rolls.csv]", "['*.qmd']"))
    call = ("batch", sheet, "--roster", "roster.csv", "--edition", "starter", "--jobs", 1)
    assert "part of the key" in refusal(command, *call)
    assert list(Path().glob("*/*.zip")) == []


@pytest.mark.slow
@pytest.mark.parametrize("name", ["index.csv", "key.pdf", "run.json", "old.txt"])
def test_answers_under_data_make_no_starter_wherever_they_were_copied(project, name):
    text = "---\ndata: ['data/*']\n---\n## A {#prb-a}\n\n::: answer\n4\n:::\n"
    source = project.write("a.md", text)
    project.write("data/students.csv", "student,id,answer\n1,2,3\n")
    assert list(data_files(load_job(source, Request()))) == ["data/students.csv"]
    if name == "index.csv":
        command("batch", source, "--seeds", 1, "--jobs", 1, "-o", "keys")
        content = Path("keys/index.csv").read_bytes()
    elif name == "key.pdf":
        content = build(source).data
    else:
        content = command("run", source, "--json").out if name == "run.json" else text
    project.write(f"data/{name}", content)
    assert f"{name}: every student would get" in refusal(data_files, load_job(source, Request()))


def variants(project, typed):
    source = project.write("a.md", f"---\nparams: {{n: 1}}\nvariants: {{n: {typed}}}\n---\n")
    return resolve(load_job(source, Request()).config.variants["n"])


@pytest.mark.parametrize(
    ("typed", "values"),
    [
        ("{from: -1, to: 2}", [-1, 0, 1, 2]),
        ("{from: 1e3, to: 2500, step: 1_000}", [1000, 2000]),
        ("{from: 0.1, to: 0.3, step: 0.1}", [0.1, 0.2, 0.3]),
        ("[{from: 1, to: 2}]", [{"from": 1, "to": 2}]),
    ],
)
def test_a_range_stands_for_its_values(project, typed, values):
    assert variants(project, typed) == values


@pytest.mark.parametrize(
    "typed",
    [
        "{from: 1}",
        "{from: 2, to: 1}",
        "{from: a, to: 2}",
        "{from: 0.1, to: 0.9}",
        "{from: 1, to: 1e9}",
    ],
)
def test_a_bad_range_is_refused_at_its_line(project, typed):
    message = refusal(variants, project, typed)
    assert "a.md:3" in message
    assert "range" in message
