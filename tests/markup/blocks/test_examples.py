"""Pandoc's numbered examples."""

import json

from markup.pages import page


def test_a_label_gives_its_examples_number_above_and_below_it(project):
    typed = "See (@bad).\n\n(@) x\n(@good) y\n\n(@good) is not @bad, or a@good.\n\n(@bad) z"
    made = page(project, typed, "doc.qmd")
    assert made.skeleton == (
        "See (3).<ol><li>x</li><li>y</li></ol>(2) is not 3, or a@good.<ol><li>z</li></ol>"
    )
    assert not made.warnings


def test_a_reference_to_an_equation_starts_no_example(project):
    made = page(project, "$$x$$ {#eq-a}\n\n(@eq-a) holds.")
    assert made.text.endswith("(Equation 1) holds.")


def test_a_cell_that_refers_to_a_later_cells_example_is_warned_of(project):
    cells = [{"cell_type": "markdown", "source": text} for text in ("See (@a).", "(@a) x")]
    made = page(project, json.dumps({"cells": cells}), "doc.ipynb")
    assert made.warnings == [(1, "`@a` is printed as text, since its example comes later")]


def test_a_hidden_example_is_not_counted(project):
    made = page(project, "::: hidden\n(@a) x\n:::\n\n(@b) y\n\nSee (@b), (@a).", "doc.qmd")
    assert made.text == "y See (1), (??)."
    assert "start=" not in made.html
    assert made.warnings == [(7, "the example `a` is hidden")]
