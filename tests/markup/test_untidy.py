"""What hurried authors type."""

import json

import pytest

from markup.pages import fault, page


def notebook(*sources, kind="markdown", **metadata):
    cells = [{"cell_type": kind, "source": text, "metadata": metadata} for text in sources]
    return json.dumps({"cells": cells})


def read(project, text, name):
    return page(project, notebook(text) if name.endswith(".ipynb") else text, name)


@pytest.mark.parametrize("name", ["a.qmd", "a.Rmd", "a.ipynb"])
def test_stars_that_multiply_are_printed(project, name):
    products = "2*3*4, n*p*q, (a+b)*c*d, rate*2*t, .9*.1 + .5*.2"
    assert read(project, products, name).text == products
    emphasis = read(project, "the *n*th, un*believ*able, 2 *big* 3, a**b**c", name)
    assert emphasis.skeleton == (
        "the <em>n</em>th, un<em>believ</em>able, 2 <em>big</em> 3, a<strong>b</strong>c"
    )


@pytest.mark.parametrize("name", ["a.qmd", "a.Rmd", "a.ipynb"])
def test_a_blank_line_in_an_environment_does_not_end_its_formula(project, name):
    found = read(project, "$$\nf=\\begin{cases}\n1 \\\\\n\n0\n\\end{cases}\n$$\n\nEnd.", name)
    assert found.text == r"⟦f=\begin{cases} 1 \\ 0 \end{cases}⟧ End."
    assert found.warnings == []


@pytest.mark.parametrize(("opener", "closer"), [("[", "]{.b}"), ("^[", "]"), ("^[", "")])
def test_spans_and_notes_meet_the_limit_on_nesting(project, opener, closer):
    text = "A.\n\n" + opener * 3000 + "x" + closer * 3000
    assert fault(page, project, text) == ("doc.md", 3, "over the limit of 32 levels of nesting")


def test_many_intervals_and_spans_are_not_nesting(project):
    assert page(project, "[0, 1) [a]{.b} " * 100).text == ("[0, 1) a " * 100).strip()


def test_colabs_badge_is_left_out(project):
    badge = '<a href="https://example.org"><img src="https://example.org/badge.svg"/></a>'
    found = page(project, notebook(badge, id="view-in-github"), "a.ipynb")
    assert (found.text, found.warnings) == ("", [])


def test_a_lost_attachment_is_not_said_to_be_on_the_web(project):
    found = read(project, "![](attachment:a.png)", "a.ipynb")
    assert found.warnings == [(1, "the image `attachment:a.png` is not attached to this cell")]


@pytest.mark.parametrize(("rows", "corner"), [("'r'", "r \\ low"), ("None", "low")])
def test_the_corner_of_a_frame_names_each_level_beside_its_labels(project, rows, corner):
    code = (
        "import pandas as pd\n"
        "columns = pd.MultiIndex.from_tuples([('a', 'b')], names=['top', 'low'])\n"
        f"pd.DataFrame([[1]], pd.Index(['x'], name={rows}), columns)"
    )
    found = page(project, notebook(code, kind="code"), "a.ipynb")
    assert found.rows[:2] == [["top", "a"], [corner, "b"]]


def test_an_empty_document_is_warned_of(project):
    assert [message for _, message in page(project, "\n", "a.qmd").warnings] == [
        "this file is empty"
    ]
