"""A project in one file: `new --as`, and what its chunks can do."""

import json
import os
import subprocess
import sys
from pathlib import Path

import nbformat
import numpy as np
import pytest

import reroll
from reroll import claim
from reroll.source.job import Request
from reroll.source.load import load_job
from reroll.weave.placing import as_text
from reroll.workflows.new import new
from support import Pdf, build, refusal
from support import reroll as command

KINDS = ["notebook", "qmd", "md"]
SHEET = """
    # Homework 1

    Fill in {{ this }} form.

    ## Problem 1: Dice (10 points)

    Roll a die.

    ## Problem 2

    Toss a coin.
"""
ESTIMATES = """
from reroll import Estimate, mean, proportion
p = proportion([True] * 45 + [False] * 55)
open_ended = Estimate(0.1, None, None, None, 1)
"""


def chunks(*codes):
    return "".join(f"```{{python}}\n{code.strip()}\n```\n\n" for code in codes)


def page(project, text, name="doc.qmd", **request):
    """The web page, which is quicker to make, and the warnings."""
    built = build(project.write(name, text), to="html", **request)
    return built.data.decode().partition("<body")[2], [str(each) for each in built.warnings]


@pytest.mark.slow
@pytest.mark.parametrize("kind", KINDS)
def test_a_new_file_builds_and_sweeps_cleanly(project, monkeypatch, kind):
    monkeypatch.chdir(project.folder)
    [path] = new("hw", None, kind)
    built = build(path)
    assert "with chance 50.73%" in Pdf(built.data).text
    assert not built.warnings
    swept = command("sweep", path, "--seeds", "1-4", "--json")
    assert (swept.returncode, json.loads(swept.stdout)["warnings"]) == (0, [])
    assert list(json.loads(swept.stdout)["estimates"]) == ["shared"]


@pytest.mark.slow
def test_jupyter_runs_the_new_notebook_and_gets_the_same_numbers(project, monkeypatch):
    monkeypatch.chdir(project.folder)
    [path] = new("hw", None, "notebook")
    nbformat.validate(nbformat.read(path, 4))
    convert = [sys.executable, "-m", "nbconvert", "--to", "markdown", "--execute", "--stdout", path]
    private = {name: str(project.folder / "jupyter") for name in ("IPYTHONDIR", "JUPYTER_DATA_DIR")}
    shown = subprocess.check_output(convert, text=True, env=os.environ | private)
    assert f"    {reroll.run(path)['shared']}\n" in shown
    assert "A match is more likely than not." in shown.split("```")[-5]


@pytest.mark.parametrize("kind", KINDS)
def test_a_sheet_becomes_one_file(project, monkeypatch, kind):
    monkeypatch.chdir(project.folder)
    [path] = new("hw", project.write("sheet.md", SHEET), kind)
    problems = load_job(path.absolute(), Request()).config.problems
    assert [(str(each.id), each.points) for each in problems] == [("1", 10), ("2", None)]
    text = build(path, to="html", draft=True).data.decode()
    assert all(part in text for part in ("Fill in {{ this }} form.", "Dice", "Toss a coin."))


def test_a_new_file_replaces_nothing(project, monkeypatch):
    monkeypatch.chdir(project.folder)
    project.write("hw.qmd", "Mine.")
    assert "exists already" in refusal(new, "hw", None, "qmd")
    assert Path("hw.qmd").read_text() == "Mine."


def test_a_claim_works_in_plain_python():
    assert claim(1 < 2, "It is less.") == "It is less."
    assert "this claim is false: “It is more.”" in refusal(claim, 1 > 2, "It is more.")
    with pytest.raises(TypeError, match="then a sentence"):
        claim("It is more.", 1 > 2)


@pytest.mark.parametrize(
    "text",
    [chunks('claim(p.low > 0.9, "It is sure.")'), '`{python} claim(p.low > 0.9, "It is sure.")`'],
)
def test_a_false_claim_stops_the_build_and_shows_its_values(project, text):
    message = refusal(page, project, chunks(ESTIMATES) + text)
    assert "this claim is false: “It is sure.”" in message
    assert "p.low = 0.356" in message


@pytest.mark.slow
@pytest.mark.parametrize(
    ("condition", "is_marked"),
    [
        ("p < 0.5", True),
        ("not p > 0.5", True),
        ("p < 0.9", False),
        ("p.value < 0.5", False),
        ("p.high < 0.9", False),
        ("open_ended.high < 0.5", True),
    ],
)
def test_a_claim_is_marked_where_a_template_marks_it(project, condition, is_marked):
    for text in (
        f"{{% claim {condition} %}}So.{{% endclaim %}}",
        f'`{{python}} claim({condition}, "So.")`',
        chunks(f'from reroll import claim as say\nprint(say({condition}, "So."))'),
        chunks(f'said = claim({condition}, "So.")') + '`{python} f"{said}"`',
    ):
        html, warnings = page(project, chunks(ESTIMATES) + text, "doc.md")
        assert ("†" in html and "this claim is not shown" in html) == is_marked
        assert ["not shown" in warning for warning in warnings] == [True] * is_marked


def test_a_claim_in_a_result_is_marked(project):
    simulation = ESTIMATES + "from reroll import claim, result\n@result\ndef said():\n"
    config = project.assignment("{{ said }}", simulation + '    return claim(p < 0.5, "So.")')
    built = build(config, to="html")
    assert "†" in built.data.decode()
    assert ["not shown" in str(warning) for warning in built.warnings] == [True]


def test_a_users_own_names_win(project):
    text = chunks("def claim(size):\n    return size * 2\ncode = 'K7'")
    html, _ = page(project, text + "Paid `{python} claim(21)` on {{ code }}.", "doc.md")
    assert "Paid 42 on K7." in html


def test_jinja_in_another_tools_document_is_warned_of(project):
    _, warnings = page(project, "Text.\n\n{% claim 1 > 2 %}No.{% endclaim %} `{% claim x %}`")
    assert len(warnings) == 1
    assert "doc.qmd:3: this claim is not checked" in warnings[0]


def test_dicts_of_estimates_are_results_without_their_text(project):
    code = 'by_size = {2: {"p": p, "file": "/home/me"}}\nsquares = {2: 4}\nnames = {"a": "b"}'
    results = reroll.run(project.write("doc.qmd", chunks(ESTIMATES, code)))
    assert results["by_size"] == {2: {"p": results["p"]}}
    assert results["squares"] == {2: 4}
    assert "names" not in results


def test_a_template_prints_a_function(project):
    simulation = "import functools\n\n@functools.cache\ndef play(n):\n    return n + 7\n\nrate = 1"
    pdf = Pdf(build(project.assignment('{{ code("play") }}', simulation, "appendices: false")).data)
    assert "@functools.cache" in pdf.text and "return n + 7" in pdf.text
    assert "rate" not in pdf.text
    assert "did you mean `play`?" in refusal(
        build, project.assignment('{{ code("ply") }}', simulation)
    )
    assert "marked @result" in refusal(build, project.assignment("{{ rate }}", simulation))


def test_rows_of_numbers_are_a_matrix_in_math():
    rows = [[0.9, -0.1], [2, 0.5]]
    for matrix in (rows, np.array(rows)):
        assert as_text(matrix).tex == r"\begin{bmatrix}0.9 & -0.1 \\ 2 & 0.5\end{bmatrix}"
    assert "matrix" not in as_text([[1, 2], [3]]).tex


def test_an_extension_can_bring_a_magic_that_runs_its_cell(project):
    extension = """
import sys, types
def checked(line, cell):
    print("ran:", get_ipython().run_cell(cell).success)
sys.modules["mine"] = types.ModuleType("mine")
sys.modules["mine"].load_ipython_extension = lambda ip: ip.register_magic_function(checked, "cell")
"""
    text = chunks(extension, "%load_ext mine\n%load_ext absent", "%%checked\nx = 1")
    assert "ran: True" in page(project, text)[0]


@pytest.mark.slow
def test_what_a_subprocess_prints_is_shown_in_its_place(project):
    code = """
import subprocess, sys
print(11 * 11)
subprocess.run([sys.executable, "-c", "print(12 * 12)"])
print(13 * 13)
done = subprocess.run([sys.executable, "-c", "print(14 * 14)"], stdout=sys.stdout)
"""
    assert "121 144 169 196" in project.pdf(chunks(code), "doc.qmd").text


@pytest.mark.slow
def test_a_subprocess_that_never_stops_printing_is_stopped(project):
    child = "while True: print('x' * 100_000)"
    code = f"import subprocess, sys\nsubprocess.run([sys.executable, '-c', {child!r}])"
    assert "printed too much" in refusal(page, project, chunks(code))


def test_a_dict_is_recorded_if_the_pages_show_its_code_and_its_keys(project):
    code = """
squares = {2: 4, 3: 9}
by_size = {size: p for size in range(5, 8)}
pay = {name: 1000 for name in people}
grown = {"a": 1}
"""
    hidden = "#| echo: false\n"
    text = chunks(hidden + ESTIMATES + "people = ['Ann']", code, hidden + "grown['a'] = 7")
    [record] = project.pdf(text, "doc.qmd").attachments.values()
    assert json.loads(record)["results"].keys() == {"squares", "by_size"}


def test_a_draft_may_have_a_param_that_nothing_uses_yet(project):
    config = project.assignment("{{ n }}", config="params: {n: 70, share: 0.01}")
    [warning] = build(config, to="html", draft=True).warnings
    assert warning.message == "nothing uses the param `share` yet"
    assert "unknown key `share`" in refusal(build, config)


def test_a_column_of_intervals_always_has_its_level(project):
    text = chunks(ESTIMATES) + '{{ {"Plain": p} | table(intervals=true) }}'
    assert "95% interval" in page(project, text, "doc.md")[0]
