import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from markup.pages import page
from reroll import Estimate, ReportError, proportion
from reroll.weave.numbers.filters import (
    digits,
    interval,
    money,
    p_value,
    percent,
    plus_minus,
    scientific,
    significant,
    unit,
)
from reroll.weave.placing import as_text

EVEN = Estimate(3.42, 0.04, 3.34, 3.50, 100)
SKEWED = Estimate(3.42, 0.04, 3.37, 3.53, 100)
NINETY = Estimate(3.42, 0.04, 3.35, 3.49, 100, level=0.9)
NEVER = proportion(np.zeros(200_000, bool))
ALWAYS = proportion(np.ones(200_000, bool))


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (plus_minus(EVEN), "3.42 ± 0.08"),
        (digits(plus_minus(EVEN), 3), "3.420 ± 0.080"),
        (money(plus_minus(EVEN)), "$3.42 ± $0.08"),
        (percent(plus_minus(EVEN / 10)), "34.2% ± 0.8%"),
        (unit(plus_minus(EVEN), "min"), "3.42 ± 0.08 min"),
        (unit(plus_minus(EVEN), "deg"), "3.42° ± 0.08°"),
        (plus_minus(EVEN * 1e-9), "(3.42 ± 0.08) × 10⁻⁹"),
        (significant(plus_minus(EVEN), 2), "3.420 ± 0.080"),
        (plus_minus(SKEWED), "3.42 (+0.11, −0.05)"),
        (plus_minus(Estimate(3.0, 0.4, 3.1, 4.5, 9)), "3.0 (+1.5, +0.1)"),
        (plus_minus(Estimate(3.5, None, 2.5, None, 9)), "3.5 (+∞, −1.0)"),
        (plus_minus(Estimate(3.5, None, None, None, 1)), "3.5 (no interval)"),
        (unit(plus_minus(Estimate(3.5, None, None, None, 1)), "s"), "3.5 s (no interval)"),
        (unit(interval(Estimate(3.5, None, None, None, 1)), "s"), "no interval"),
        (percent(1 - proportion([False] * 1000)), "100%, over 99.62%"),
        (unit(1e6 * proportion([False] * 1000), "ppm"), "0, under 3,800 ppm"),
        (money(1000 * proportion([False] * 1000)), "$0, under $3.8"),
        (p_value(proportion([False] * 100)), "< 0.037"),
        (Estimate(2.443e-7, 1.4e-5, 2e-12, 8.4e-5, 12), "2.4 × 10⁻⁷"),
        (scientific(Estimate(2.443e-7, 1.4e-5, 2e-12, 8.4e-5, 12)), "2.4 × 10⁻⁷"),
        (money(0.004), "$0.004"),
        (percent(0.9997, 1), "99.97%"),
        (digits(interval(EVEN), 0), "3 to 4"),
        (digits(interval(EVEN - 0.2), 0), "3.1 to 3.3"),
        (plus_minus(NINETY), "3.42 ± 0.07 (90% confidence)"),
        (unit(digits(interval(NINETY), 1), "s"), "3.4 to 3.5 s (90% confidence)"),
        (interval(NINETY, level=False), "3.35 to 3.49"),
        (significant(interval(Estimate(2.5, 0.6, 0.4457, 4.554, 4)), 2), "0.45 to 4.6"),
        (scientific(interval(EVEN * 1000)), "3.34 × 10³ to 3.50 × 10³"),
        (NEVER, "0, under 1.9 × 10⁻⁵"),
        (percent(NEVER), "0%, under 0.0019%"),
        (plus_minus(NEVER), "0, under 1.9 × 10⁻⁵"),
        (digits(NEVER, 2), "0.00, under 1.9 × 10⁻⁵"),
        (ALWAYS, "1, over 0.999981"),
        (percent(ALWAYS), "100%, over 99.9981%"),
        (significant(2.1e11, 3), "2.10 × 10¹¹"),
        (scientific(9.996, 3), "1.00 × 10¹"),
        (scientific(-0.00123), "−1.23 × 10⁻³"),
        (scientific(0), "0"),
        (p_value(0.0496), "0.0496"),
        (p_value(0.05), "0.050"),
        (p_value(0.0), "< 0.001"),
        (p_value(0.9999, name="p"), "p > 0.999"),
    ],
)
def test_a_number_says_what_is_known_of_it(value, text):
    assert as_text(value).replace("\xa0", " ") == text


def as_float(text):
    return float(
        text.replace("\xa0×\xa010", "e").translate(str.maketrans("−⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "--0123456789"))
    )


@given(st.floats(-10, 10), st.floats(0.001, 1), st.floats(1.9, 1.999) | st.floats(2.001, 2.1))
def test_a_printed_margin_agrees_with_its_verdict(value, se, distance):
    result = Estimate(value, se, value - 2 * se, value + 2 * se, 100, value + distance * se)
    centre, margin = map(as_float, as_text(plus_minus(result)).split("±"))
    gap = abs(result.exact - centre) - margin
    assert (gap <= 0) == result.covers or abs(gap) < 1e-12


def test_a_p_value_is_a_probability():
    with pytest.raises(ReportError, match="between 0 and 1"):
        p_value(1.2)


def test_each_form_can_be_set_as_math(project):
    code = (
        "```{python}\n#| echo: false\nfrom reroll import Estimate, proportion\n"
        "even = Estimate(3.42, 0.04, 3.35, 3.49, 100, level=0.9)\n"
        "skewed = Estimate(3.42, 0.04, 3.37, 3.53, 100)\nnever = proportion([False] * 100)\n```\n"
    )
    math = r"$2 \times {{ even | plus_minus(false) }}$ ${{ even | interval }}$ "
    math += "${{ skewed | plus_minus }}$ ${{ never }}$ {{ even.level | percent }}"
    read = page(project, code + math)
    assert re.findall("⟦", read.text) == ["⟦"] * 4
    assert read.text.endswith("90%")
    assert as_text(plus_minus(SKEWED)).tex == "3.42^{+0.11}_{-0.05}"
