import json

import pytest

from compute.sheets import sheet, shown
from reroll.source.formats.chunks import Options
from reroll.source.job import Request
from reroll.source.load import load_job
from support import refusal


def cell(kind, source, *tags, **more):
    lines = source.splitlines(keepends=True)
    return {"cell_type": kind, "source": lines, "metadata": {"tags": tags}, **more}


def load(project, *cells, **metadata):
    text = json.dumps({"nbformat": 4, "metadata": metadata, "cells": cells})
    return load_job(project.write("a.ipynb", text), Request())


def test_cells_become_front_matter_prose_and_chunks(project):
    job = load(
        project,
        cell("raw", "---\ntitle: Dice\n---"),
        cell("markdown", "![](attachment:a)", attachments={"a": {"image/png": "AA\nBB"}}),
        cell("markdown", "Scratch.", "remove-cell"),
        cell("code", "n = 10", "parameters"),
        cell("code", "n = 99", "injected-parameters"),
        cell("code", "s = '''\n```\n'''", "remove_input", outputs=[{"text": "stale"}]),
    )
    assert (job.config.title, job.params) == ("Dice", {"n": 99})
    cells = [job.document.templates[name] for name in job.document.cells]
    prose = [p.text for t in cells for p in t.pieces if p.kind == "prose"]
    assert "".join(prose).strip() == "![](data:image/png;base64,AABB)"
    _, _, last = job.document.chunks
    assert (last.code.text, last.options) == ("s = '''\n```\n'''", Options(echo=False))
    assert str(last.code.places[2]) == "a.ipynb:cell 6:3"


def test_the_kernel_gives_the_language(project):
    job = load(project, cell("code", "1"), kernelspec={"language": "R"})
    assert job.document.chunks[0].language == "r"


def test_an_error_names_the_cell_and_its_line(project):
    found = refusal(
        load, project, cell("markdown", "A."), cell("code", "#| eval: no\n#| eval: yes")
    )
    assert found.startswith("a.ipynb:cell 2:2: ")
    assert "`eval`" in found.splitlines()[0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{\n"cells": [\n<<<<<<< HEAD', "a.ipynb:3: the notebook is damaged"),
        ('{"metadata": {}, "sheets": []}', "notebook format 4"),
        ('{"metadata": {}, "cells": [1]}', "not a Jupyter notebook"),
        pytest.param("9" * 5000, "not a Jupyter notebook", id="endless number"),
    ],
)
def test_a_damaged_notebook_says_so(project, text, message):
    assert message in refusal(load_job, project.write("a.ipynb", text), Request())


def read(project, *cells):
    text = json.dumps({"nbformat": 4, "metadata": {}, "cells": cells})
    return sheet(project, text, name="a.ipynb")


def test_nothing_in_one_cell_reaches_another(project):
    spaced = cell("markdown", "$$\nx\n~~~\ny\n$$")
    found = read(project, spaced, cell("code", "n = 7"), spaced, cell("code", "n * 6"))
    assert shown(found).endswith("n * 6 42")


def test_a_markdown_cell_runs_only_quartos_inline_code(project):
    text = "`r = 3`, `{python} 2 + 2`\n\n```{python}\nprint(6 * 7)\n```"
    assert shown(read(project, cell("markdown", text))) == "r = 3, 4 print(6 * 7)"


def test_a_markdown_cell_is_front_matter_only_with_a_key_of_front_matter(project):
    assert load(project, cell("markdown", "---\ntitle: Dice\n---")).config.title == "Dice"
    assert "Name: Ann" in shown(read(project, cell("markdown", "---\nName: Ann\n\n---")))


def test_a_div_may_hold_several_cells(project):
    cells = cell("markdown", "::: {.own}\nIn."), cell("code", "1"), cell("markdown", ":::\nOut.")
    assert read(project, *cells).html.endswith("</div><p>Out.</p>")


def test_a_comment_that_draws_a_table_is_not_an_option(project):
    assert shown(read(project, cell("code", "# | a | b |\n1 + 1"))) == "# | a | b | 1 + 1 2"


def test_format_3_is_read(project):
    cells = [
        {"cell_type": "heading", "level": 2, "source": ["Sums"]},
        {"cell_type": "code", "input": ["2 + 3"], "outputs": []},
    ]
    text = json.dumps({"nbformat": 3, "metadata": {}, "worksheets": [{"cells": cells}]})
    found = sheet(project, text, name="a.ipynb")
    assert "Sums</h" in found.html
    assert shown(found).endswith("2 + 3 5")
