import math
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pint
import pytest
from IPython.lib.pretty import pretty

from reroll import Estimate, mean, proportion

E = Estimate(2.0, 0.1, 1.8, 2.2, 100, Fraction(21, 10))
UNITS = pint.UnitRegistry()


@pytest.mark.parametrize(
    ("estimate", "text"),
    [
        (Estimate(0.812, 0.0013, 0.809, 0.814, 9), "0.812 (95% interval 0.809 to 0.814)"),
        (Estimate(3.14159, 0.06, 3.02, 3.26, 9, level=0.9), "3.14 (90% interval 3.02 to 3.26)"),
        (Estimate(12345.6, 400, 11561, 13130, 9), "12300 (95% interval 11600 to 13100)"),
        (Estimate(2.5e-9, 5e-10, 1.5e-9, 3.5e-9, 9), "2.5e-09 (95% interval 1.5e-09 to 3.5e-09)"),
        (Estimate(-0.0001, 0.5, -1.1, 1.1, 9), "0.0 (95% interval -1.1 to 1.1)"),
        (Estimate(5, None, 4, None, 9), "5 (95% interval 4 to inf)"),
        (mean([7]), "7 (no interval)"),
        (mean([]), "undefined"),
        (E * UNITS.mm, "2.0 mm (95% interval 1.8 to 2.2 mm)"),
    ],
)
def test_an_estimate_reads_the_same_printed_and_in_jupyter(estimate, text):
    assert str(estimate) == f"{estimate}" == pretty(estimate) == text
    assert repr(estimate).startswith("Estimate(value=")


def test_map_carries_the_value_the_interval_and_the_exact_value():
    rate = replace(E, caution="few runs").map(lambda x: 1 / x)
    assert (rate.value, rate.low, rate.high) == (1 / 2, 1 / 2.2, 1 / 1.8)
    assert (rate.exact, rate.caution, rate.covers) == (Fraction(10, 21), "few runs", True)
    assert rate.se == pytest.approx(0.1 / 2**2, rel=1e-4)
    assert E.map(np.log).exact == pytest.approx(math.log(2.1))


def test_map_keeps_units():
    area = (E * UNITS.mm).map(lambda side: side**2)
    assert area.m_as("cm**2").high == pytest.approx(0.22**2)
    assert (E * UNITS.mm).map(lambda side: side / UNITS.mm).value == 2


def test_an_end_where_the_function_has_no_value_is_open():
    never = proportion([False] * 50)
    wait = never.map(lambda p: 1 / p)
    assert (wait.value, wait.low, wait.high) == (None, 1 / never.high, None)


@pytest.mark.parametrize("function", [lambda x: (x - 2) ** 2, lambda x: 1 / (x - 2.01)])
def test_map_refuses_a_function_that_turns(function):
    with pytest.raises(ValueError, match="only rises or only falls"):
        E.map(function)
