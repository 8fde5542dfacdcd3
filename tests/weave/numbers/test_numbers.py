import math
import re
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from reroll import Estimate
from reroll.weave.numbers.filters import (
    digits,
    fraction,
    interval,
    money,
    percent,
    plural,
    significant,
    unit,
)
from reroll.weave.placing import as_text

FLOATS = st.floats(allow_nan=False, allow_infinity=False)
FRACTIONS = st.fractions(-(10**9), 10**9, max_denominator=10**6)


def estimate(value, se, exact=None):
    return Estimate(value, se, value - 2 * se, value + 2 * se, 100, exact)


def read(text):
    """The number that a reader takes some text for."""
    assert not re.search(r"-|e|^−[$0.,]*%?$", text)
    text = text.translate(str.maketrans("−⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "--0123456789", ",$%"))
    return Fraction(Decimal(text.replace("\xa0×\xa010", "e")))


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (0.1 + 0.2, "0.3"),
        (-0.0, "0"),
        (np.float32(0.1), "0.1"),
        (np.int64(-1234567), "−1,234,567"),
        (math.pi, "3.142"),
        (9.99996123, "10.00"),
        (1.5e-7, "1.5 × 10⁻⁷"),
        (math.nan, "undefined"),
        (Fraction(-17, 216), "−17/216"),
        (Fraction(10**7, 3 * 10**7 + 1), "0.3333"),
        (estimate(0.421339, 0.0049), "0.421"),
        (estimate(0.421339, 0.0012), "0.4213"),
        (estimate(123456.7, 800), "123,500"),
        (estimate(1.2e-12, 5e-14), "1.20 × 10⁻¹²"),
        (estimate(1e-16, 5e-14), "1 × 10⁻¹⁶"),
        (estimate(1e-17, 0.1), "0.00"),
        (interval(estimate(0.5, 0.1)), "0.30 to 0.70"),
        (interval(estimate(0.5, 0.1001, exact=0.7001)), "0.2998 to 0.7002"),
        (digits(-0.001, 2), "−0.001"),
        (digits(2.675, 2), "2.68"),
        (digits(1e-15, 12), "1 × 10⁻¹⁵"),
        (significant(999.7, 3), "1,000"),
        (percent(Fraction(91, 216), 1), "42.1%"),
        (money(Fraction(-17, 216)), "−$0.08"),
        (money(2), "$2"),
        (money(2.5, symbol="€"), "€2.50"),
        (fraction(1 / 3), "1/3"),
        (fraction(math.inf), "∞"),
        (unit(interval(estimate(0.5, 0.1)), "mm"), "0.30 to 0.70 mm"),
        (plural(1, "die", "dice"), "1 die"),
        (plural(1000, "round"), "1,000 rounds"),
        ([1, 2.5, 3], "1, 2.5 and 3"),
    ],
)
def test_a_value_is_written_as_a_typesetter_would(value, text):
    assert as_text(value).replace("\xa0", " ") == text


@given(FRACTIONS, st.integers(0, 12))
def test_digits_round_half_away_from_zero(value, places):
    size = Fraction(math.floor(abs(value) * 10**places + Fraction(1, 2)), 10**places)
    text = digits(value, places)
    if value and not size:
        assert abs(read(text) / value - 1) <= 0.05
        return
    assert read(text) == (size if value > 0 else -size)
    assert len(text.partition(".")[2]) == places


@given(FLOATS)
def test_any_float_is_right_to_four_figures(value):
    typed = Fraction(Decimal(repr(value)))
    assert abs(read(as_text(value)) - typed) <= abs(typed) * Fraction(501, 10**6)


@given(st.integers(-999_999, 999_999), st.integers(0, 5))
def test_a_number_that_someone_typed_comes_back_without_dust(whole, places):
    assert read(as_text(whole * 0.1**places)) == Fraction(whole, 10**places)


@given(FRACTIONS)
def test_money_and_percentages_mean_their_value(value):
    assert abs(read(money(value)) - value) <= Fraction(1, 200)
    assert abs(read(percent(value, 1)) - 100 * value) <= Fraction(1, 20)


@given(st.floats(-1e6, 1e6), st.floats(1e-8, 1e3))
def test_an_estimate_has_the_digits_that_its_error_supports(value, se):
    text = as_text(estimate(value, se))
    assert abs(read(text) - Fraction(value)) <= se / 7
    if abs(value) < se / 7:  # it may take more digits, so as not to read as 0
        assert read(text) or abs(value) < se * 1e-12
        return
    assert "." not in text or "×" in text or 10 ** -len(text.partition(".")[2]) > se / 36


@given(st.floats(-10, 10), st.floats(0.001, 1), st.floats(1.9, 1.999) | st.floats(2.001, 2.1))
def test_a_printed_interval_agrees_with_its_verdict(value, se, distance):
    result = estimate(value, se, exact=value + distance * se)
    low, high = map(read, as_text(interval(result)).split(" to "))
    assert (low <= result.exact <= high) == result.covers
