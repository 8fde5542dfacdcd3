"""How often the 95% intervals hold the truth, from 30 measurements of each input.

Run this file as a script for the table in docs/reference/measurements.md.
"""

import math
import sys
from unittest.mock import patch

import numpy as np
import pytest
from scipy import stats
from scipy.special import ndtr

from reroll import fit, propagate
from reroll.stats.cautions import collecting

N = 30
DRAWS = 200  # a fifth of the default, to keep this quick


def quick_fit(*arguments, **fixed):
    """Without the test of fit, which takes most of the time and moves no interval."""
    with patch("reroll.stats.measurements.goodness.p_value", return_value=None):
        return fit(*arguments, **fixed)


def censored_lives(rng):
    lives, stops = rng.weibull(2, N), rng.uniform(0.3, 2, N)
    return stats.CensoredData.right_censored(np.minimum(lives, stops), lives > stops)


def weibull_shape(rng):
    return quick_fit(censored_lives(rng), stats.weibull_min, rng, loc=0).params["c"], 2


def gamma_shape(rng):
    return quick_fit(rng.gamma(3, size=N), stats.gamma, rng, loc=0).params["a"], 3


def tail_of_normals(parts):
    def beyond(rng, **lengths):
        locs, scales = zip(*(each.kwds.values() for each in lengths.values()), strict=True)
        return ndtr((sum(locs) - 3.1 * parts**0.5) / math.hypot(*scales))

    def case(rng):
        fits = {f"x{i}": quick_fit(rng.normal(size=N), stats.norm, rng) for i in range(parts)}
        return propagate(beyond, fits, rng, draws=DRAWS), ndtr(-3.1)

    return case


def weibull_tail(rng):
    life = quick_fit(censored_lives(rng), stats.weibull_min, rng, loc=0)
    found = propagate(lambda rng, life: life.cdf(0.1), {"life": life}, rng, draws=DRAWS)
    return found, -math.expm1(-0.01)


def mean_wait(gaps, services):
    """Lindley's recursion, as a random walk less its lowest point so far."""
    walk = np.cumsum(services - gaps)
    return (walk - np.minimum.accumulate(np.minimum(walk, 0))).mean()


def fitted_queue(rng):
    def wait(rng, gap, service):
        return mean_wait(*(rng.exponential(x.kwds["scale"], 3000) for x in (gap, service)))

    gap, service = (quick_fit(rng.exponential(m, N), stats.expon, rng, loc=0) for m in (1, 0.7))
    return propagate(wait, {"gap": gap, "service": service}, rng, draws=DRAWS), 0.49 / 0.3


def raw_queue(rng):
    def wait(rng, gap, service):
        return mean_wait(rng.choice(gap, 3000), rng.choice(service, 3000))

    inputs = {"gap": rng.exponential(1, N), "service": rng.exponential(0.7, N)}
    return propagate(wait, inputs, rng, draws=DRAWS), 0.49 / 0.3


def raw_tail(parts, z):
    def beyond(rng, **lengths):
        total = sum(x[rng.integers(N, size=4000)] for x in lengths.values())
        return (total > z * parts**0.5).mean()

    def case(rng):
        inputs = {f"x{i}": rng.normal(size=N) for i in range(parts)}
        return propagate(beyond, inputs, rng, draws=DRAWS), ndtr(-z)

    return case


def raw_mean(rng):
    return propagate(lambda rng, x: x.mean(), {"x": rng.normal(size=N)}, rng, draws=DRAWS), 0


CASES = {
    "Weibull shape, censored": weibull_shape,
    "gamma shape": gamma_shape,
    "tail of a normal fit": tail_of_normals(1),
    "tail of four normal fits": tail_of_normals(4),
    "tail of a censored Weibull fit": weibull_tail,
    "queue, two exponential fits": fitted_queue,
    "queue, two samples": raw_queue,
    "tail of a sample": raw_tail(1, 2.33),
    "tail of four samples": raw_tail(4, 2.33),
    "mean of a sample": raw_mean,
}


def shares(case, studies):
    """Of studies that cover, that have a caution, and that miss without one."""
    rows = []
    for seed in range(studies):
        with collecting():
            found, truth = case(np.random.default_rng([seed, 1]))
        covers = found.half_width is not None and found.low <= truth <= found.high
        rows.append([covers, bool(found.caution), not covers and not found.caution])
    return np.mean(rows, axis=0)


@pytest.mark.slow
@pytest.mark.parametrize("name", CASES)
def test_few_intervals_miss_without_a_caution(name):
    # A parameter's interval has no width to spare, so it takes more studies to tell 5% from 10%.
    _, cautioned, silent = shares(CASES[name], 150 if "shape" in name else 60)
    assert silent <= 0.1
    assert cautioned <= 0.1 or "sample" in name


if __name__ == "__main__":
    for name, case in CASES.items():
        if all(word in name for word in sys.argv[2:]):
            print(
                name, *(f"{x:.1%}" for x in shares(case, int(sys.argv[1]))), sep=" | ", flush=True
            )
