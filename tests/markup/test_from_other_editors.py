"""Files that were written for GitHub's preview, or for MyST."""

import json

import pytest

from markup.pages import page


@pytest.mark.parametrize("items", ["- a\n- b", "1. a\n2. b", "1. a\n    * b"])
def test_two_items_under_a_line_of_a_md_are_a_list(project, items):
    found = page(project, f"Find:\n{items}")
    assert (found.skeleton, found.warnings) == (page(project, f"Find:\n\n{items}").skeleton, [])
    assert found.skeleton.count("<li>") == 2


def test_a_wrapped_sentence_that_starts_a_line_with_a_dash_is_no_list(project):
    assert page(project, "It is 5\n- 3, which\nis 2.").text == "It is 5 - 3, which is 2."


def test_a_formula_with_a_command_may_end_in_a_space_in_a_md(project):
    found = page(project, r"Let $x \in [0,1] $ cost $5 or $ 6.")
    assert (found.text, found.warnings) == (
        page(project, r"Let $x \in [0,1]$ cost \$5 or \$ 6.").text,
        [],
    )


def test_nested_keys_in_a_notebooks_first_cell_are_front_matter(project):
    sources = ["---\nexports:\n  format: pdf\n---", "Body."]
    cells = [{"cell_type": "markdown", "source": source} for source in sources]
    assert page(project, json.dumps({"cells": cells}), "a.ipynb").text == "Body."
