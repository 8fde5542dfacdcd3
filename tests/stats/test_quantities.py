"""Samples that carry pint's units."""

import numpy as np
import pint
import pytest

from reroll import difference, mean, replicate, warmup_length

UNITS = pint.UnitRegistry()
LENGTHS = UNITS.Quantity(np.linspace(1, 3, 200), "m")


def test_an_array_gives_its_numbers_and_a_warning_at_the_call():
    with pytest.warns(RuntimeWarning, match="is in meter, and the unit is dropped") as caught:
        assert mean(LENGTHS).value == pytest.approx(2)
    assert [warning.filename for warning in caught] == [__file__]
    with pytest.warns(RuntimeWarning) as caught:
        warmup_length(LENGTHS)
    assert "the series is in meter" in str(caught[0].message)


def test_a_ratio_of_like_units_is_a_plain_number():
    assert mean(LENGTHS / LENGTHS).value == 1
    assert mean([UNITS("1 m") / UNITS("1 mm")] * 2).value == 1000


def test_runs_that_give_quantities_are_told_what_to_do():
    runs = replicate(lambda rng: rng.random() * UNITS.m, 3, np.random.default_rng(1))
    for sample in (runs, list(runs)):
        with pytest.raises(ValueError, match=r"holds quantities in meter; .*m_as"):
            mean(sample)


def test_metres_less_millimetres_is_refused():
    with pytest.raises(ValueError, match="`a` is in meter and `b` in millimeter"):
        difference(LENGTHS, LENGTHS.to("mm"))
