"""The slips of someone who knows Python, and is new to Jinja."""

import numpy as np
import pandas as pd
import pytest

from markup.pages import page
from reroll import ReportError
from reroll.weave.numbers.filters import digits
from reroll.weave.placing import as_text


def refused(project, typed):
    with pytest.raises(ReportError) as caught:
        page(project, typed)
    return caught.value.faults[0]


@pytest.mark.parametrize(
    "typed",
    [
        "2 * 1 | digits(0)",
        "0.25 | percent * 2",
        "1 - 0.25 | percent",
        "1 + 0.25 | money",
        "1 | digits(1) + 2 | digits(1)",
        "2 * 3 | plural('round')",
        "9 | digits(1) < 10 | digits(1)",
    ],
)
def test_a_formatted_number_is_not_calculated_with(project, typed):
    fault = refused(project, "Text.\n\n{{ " + typed + " }}")
    assert fault.place.line == 3 and "in brackets" in fault.hint


@pytest.mark.parametrize("number", [np.int64(2), np.float64(2)])
def test_nor_is_it_by_numpy(number):
    with pytest.raises(ReportError):
        number * digits(1)


def test_a_formatted_number_still_joins_words(project):
    assert page(project, "{{ 'a ' + 0.5 | percent + ' share' }}").text == "a 50% share"


@pytest.mark.parametrize(
    ("typed", "hint"),
    [
        ("{{ seed:.2f }}", "digits(2)"),
        ("{{ len([1]) }}", "x | length"),
        ("{{ 2 ^ 3 }}", "**"),
        ("{% if seed = 1 %}{% endif %}", "=="),
        ("{% if seed %}{% else if 1 %}{% endif %}", "elif"),
        ("{{ [1, 2] | digits(2) }}", "map("),
    ],
)
def test_python_in_a_tag_gets_jinjas_spelling_as_a_hint(project, typed, hint):
    assert hint in refused(project, typed).hint


def test_a_frame_is_not_placed_as_its_column_names():
    with pytest.raises(ReportError, match="DataFrame"):
        as_text(pd.DataFrame({"a": [1]}))


@pytest.mark.parametrize("rows", [[[1, 2], [3, 4]], np.array([[1, 2], [3, 4]])])
def test_the_rows_of_a_matrix_do_not_run_together(rows):
    shown = as_text(rows)
    assert shown == "[1, 2] and [3, 4]"
    assert shown.tex == r"\begin{bmatrix}1 & 2 \\ 3 & 4\end{bmatrix}"


@pytest.mark.parametrize(
    ("typed", "corrected"),
    [
        ("100 * 0.123 | round(1)", "(100 * 0.123) | round(1)"),
        ("1 - 3 | abs", "(1 - 3) | abs"),
        ("1 + 2 / 3.6 | int", "(1 + 2 / 3.6) | int"),
        ("7 // 2.5 | round", "(7 // 2.5) | round"),
        ("7 % -2.5 | round", "(7 % -2.5) | round"),
        ("(100 * 0.123 | round(1))", "(100 * 0.123) | round(1)"),
        ("[1, 9 * (0.5 + 1) | round | int]", "(9 * (0.5 + 1)) | round | int"),
        ("6 / [1, 2] | length | round(1)", "(6 / [1, 2] | length) | round(1)"),
        ("1 if true else 2 * 0.4 | round + 1", "(2 * 0.4) | round"),
        ("2 * 0.5 | string", "(2 * 0.5) | string"),
        ("100 * 0.5 | digits(1)", "(100 * 0.5) | digits(1)"),
        ("1 + 2 is even", "(1 + 2) is even"),
    ],
)
def test_a_filter_that_takes_only_the_last_term_is_refused(project, typed, corrected):
    fault = refused(project, "Text.\n\n{{ " + typed + " }}")
    assert fault.place.line == 3 and f"`{corrected}`" in fault.hint


def test_so_is_one_in_a_statement(project):
    assert "`(2 * 0.4) | round`" in refused(project, "{% set x = 2 * 0.4 | round %}").hint


@pytest.mark.parametrize(
    ("typed", "text"),
    [
        ("(100 * 0.123) | round(1)", "12.3"),
        ("100 * (0.123 | round(1))", "10"),
        ("1.2 | round + 1.3 | round + 1.4 | round", "3"),
        ("6 / [1, 2] | length", "3"),
        ("-2 | abs", "2"),
        ("'a' * 2.5 | int", "aa"),
        ("2 * 3 > 1.4 | round and 'yes'", "yes"),
    ],
)
def test_a_filter_whose_reach_is_plain_is_let_be(project, typed, text):
    read = page(project, "{{ " + typed + " }}")
    assert (read.text, read.warnings) == (text, [])
