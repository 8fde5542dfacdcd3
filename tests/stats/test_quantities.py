"""Samples that carry pint's units."""

import pickle

import numpy as np
import pint
import pytest
from scipy import stats

from reroll import (
    batch_means,
    bootstrap,
    difference,
    mean,
    quantile,
    ratio,
    replicate,
    runs_needed,
    trials,
)
from reroll.classes.grading.expectations import expectations, judge
from reroll.compute.serialise import to_json

u = pint.get_application_registry()
NUMBERS = np.random.default_rng(1).normal(2, 0.1, 400)
INCHES = NUMBERS * u.inch
CELSIUS = u.Quantity(NUMBERS, "degC")


def rng(seed=1):
    return np.random.default_rng(seed)


def parts(estimate):
    return pytest.approx([estimate.value, estimate.se, estimate.low, estimate.high])


def same(one, other):
    return [one.value, one.se, one.low, one.high] == parts(other)


@pytest.mark.parametrize(
    "estimator",
    [
        mean,
        batch_means,
        lambda x: quantile(x, 0.9),
        lambda x: difference(x[:200], x[200:]),
        lambda x: difference(x[:200], x[200:], paired=True),
        lambda x: bootstrap(x, np.std, rng(), resamples=200),
        lambda x: mean(list(x)),
        lambda x: mean(replicate(lambda rng: x[rng.integers(400)], 50, rng())),
        lambda x: mean(trials(lambda rng, size: x[rng.integers(400, size=size)], 70_000, rng())),
    ],
)
def test_an_estimate_of_inches_converts_to_that_of_millimetres(estimator):
    assert same(estimator(INCHES).m_as("mm"), estimator(NUMBERS * 25.4))


def test_mixed_units_are_converted_and_other_dimensions_refused():
    found = mean([1 * u.m, 500 * u.mm, 0], exact=50 * u.cm)
    assert found.value == found.exact == 0.5 * u.m
    assert difference(INCHES, INCHES.to("mm")).value.m_as("mm") == pytest.approx(0, abs=1e-9)
    for sample in ([1 * u.m, 1 * u.s], [1 * u.m, 2]):
        with pytest.raises(ValueError, match="meter"):
            mean(sample)
    with pytest.raises(ValueError, match="`exact` is in second"):
        mean(INCHES, exact=1 * u.s)
    with pytest.raises(ValueError, match="no unit"):
        difference(INCHES, NUMBERS)


def test_a_ratio_and_a_variance_have_their_own_units():
    other = NUMBERS[::-1]
    assert ratio(INCHES, other * u.s).units == u.inch / u.s
    assert same(ratio(INCHES, other * u.mm), ratio(NUMBERS * 25.4, other))
    assert mean([u("1 m") / u("1 mm"), u("3 m") / u("1 mm")]).m_as("").value == 2000
    assert bootstrap(INCHES, np.var, rng(), resamples=200).units == u.inch**2
    with pytest.raises(ValueError, match="drops the sample's unit"):
        bootstrap(INCHES, lambda x: stats.trim_mean(np.asarray(x), 0.1), rng())


def test_temperatures_have_an_offset_and_their_differences_have_none():
    found = mean(CELSIUS)
    assert same(found.m_as("degF"), mean(NUMBERS * 1.8 + 32))
    assert found.se.m_as("K") == pytest.approx(mean(NUMBERS).se)
    assert same((found - u.Quantity(1, "degC")).m_as("K"), mean(NUMBERS - 1))
    rise = difference(CELSIUS, u.Quantity(NUMBERS * 1.8 + 23, "degF"))
    assert rise.value.m_as("K") == pytest.approx(5)
    with pytest.raises(ValueError, match="no meaning"):
        ratio(CELSIUS, CELSIUS)


def test_arithmetic_and_comparison_follow_the_units():
    found = mean(INCHES)
    assert same((100 * u.mm - found).m_as("mm"), mean(100 - NUMBERS * 25.4))
    assert same((2 * found / (4 * u.s)).m_as("inch/s"), mean(NUMBERS / 2))
    assert same((mean(NUMBERS) * u.inch).m_as("mm"), found.m_as("mm"))
    assert 50 * u.mm < found < 52 * u.mm
    assert found > mean(NUMBERS * u.mm) > 0
    assert pickle.loads(pickle.dumps(found)) == found
    with pytest.raises(ValueError, match="plain number"):
        assert found < 52
    with pytest.raises(TypeError):
        found + 1
    assert runs_needed(found, 0.0254 * u.mm) == runs_needed(mean(NUMBERS), 0.001)


def test_a_student_may_answer_in_another_unit():
    def results(seed, unit, scale=1):
        return to_json({"gap": mean(u.Quantity(rng(seed).normal(2, 0.1, 400) * scale, unit))})

    key = expectations("gap", [results(seed, "inch") for seed in range(10)], draws=True)
    answers = [results(20, "mm", 25.4), results(20, "mm"), results(20, "s")]
    assert answers[0]["gap"]["unit"] == "millimeter"
    assert [judge("gap", key, each, 0).verdict for each in answers] == ["right", "wrong", "wrong"]
