import math
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reroll import ReportError
from reroll.errors import raise_all
from reroll.source.config.scalars import as_yaml, resolve
from reroll.source.config.yaml_reader import read_yaml
from reroll.text.decoding import printable
from reroll.text.passage import Passage
from support import refusal


def read(text):
    tree = read_yaml(Passage.of_file("a.yaml", printable(text)))
    raise_all(tree.faults)
    return resolve(tree.value)


@pytest.mark.parametrize(
    ("value", "spellings"),
    [
        (10000, ["10000", "1e4", "1E+4", "1.0e4", "10_000", "10,000", "10 000", "10\u202f000"]),
        (-1234.5, ["-1234.5", "-1,234.5", "−1234.5", "-1.2345e3"]),
        (0.5, ["0.5", ".5", "+.50", "5e-1"]),
        (True, ["true", "True", "TRUE"]),
        (None, ["", "~", "null", "NULL"]),
        (-math.inf, ["-.inf"]),
        ("12", ["'12'", '"12"', "“12”", "‘12’", "!!str 12"]),
        ([1, 200, 300], ["[1, 200, 300]", "[1,200,300]", "[1,\xa0200,\t300]"]),
        ("Project", ["Project # a comment", "Project\xa0"]),
    ],
)
def test_a_value_may_be_spelt_as_people_type_it(value, spellings):
    assert [repr(read(f"a: {text}")["a"]) for text in spellings] == [repr(value)] * len(spellings)


@pytest.mark.parametrize(
    "text", ["029", "no", "1:30", "0,15", "1,00", "1/6", "2026-12-01", "C#", "“Q” and “A”", "٣"]
)
def test_what_is_not_plainly_a_number_stays_as_typed(text):
    assert read(f"a: {text}") == {"a": text}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("b: [1,000, 10,000]", "cannot mark thousands"),
        ("b: [1,500, 2,500]", "cannot mark thousands"),
        ("b: {n: 1,000}", "cannot mark thousands"),
        ("b: Project #2", "put the value in quotes"),
        ("b: #2", "put the value in quotes"),
        ("a: 2", "it is also on line 1"),
        ("b: Dice: a study", "holds `: `"),
        ("b: {{ n }}", "starts with { or ["),
        (r'b: "$\sigma$"', "use single quotes"),
        ("b: *very* good", "quotes"),
        ("b: *bold", "starts with *"),
        ("b: [1, 2\nc: 3", "brackets are closed"),
        ("b: 'open\nc: 3", "not valid YAML"),
        ("--- {b: 1}", "a second YAML document"),
    ],
)
def test_what_yaml_would_misread_is_refused_at_its_line(text, message):
    found = refusal(read, f"a: 1\n{text}\n")
    assert found.startswith("a.yaml:2: ")
    assert message in found


def test_tabs_mixed_with_spaces_are_named_as_the_cause():
    assert "indented with tabs" in refusal(read, "a:\n\tb: 1\n  c: 2")


def test_a_unicode_line_separator_does_not_shift_the_lines():
    assert refusal(read, "a: x\u2028y\u2029\na: 2\nb: 3").startswith("a.yaml:2: repeated key")


def test_a_merge_gives_way_to_the_keys_beside_it():
    assert read("a: &a {x: 1, y: 2}\nb: {y: 3, <<: *a}")["b"] == {"x": 1, "y": 3}


MARKS = st.text(" \t\n\xa0\u2028:,-#&*!|>'\"“”[]{}?%\\019.e_a")
TEXTS = (st.text() | MARKS).map(printable)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | TEXTS,
    lambda inner: st.lists(inner) | st.dictionaries(TEXTS, inner),
    max_leaves=8,
)


@settings(max_examples=300)
@given(VALUES)
def test_any_value_reads_back_from_its_yaml(value):
    assert read(as_yaml(value)) == value


@settings(max_examples=500)
@given(TEXTS)
def test_any_text_gives_our_own_error_or_a_value_that_can_be_passed_on(text):
    value = None
    with suppress(ReportError):
        value = read(f"a: {text}")
    assert as_yaml(read(as_yaml(value))) == as_yaml(value)
