"""Each method's coverage on processes with a known answer.

`python tests/stats/test_coverage.py` prints the table of docs/reference/methods.md.
"""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
from scipy.signal import lfilter

import reroll
from reroll.stats.cautions import collecting

FEW_SEEDS = 1000  # for the slowest methods
SEEDS = 4000  # a coverage is then known to 0.4 points, so 91% cannot pass for 95%


def waits(rng, load, customers):
    """Waits in an M/M/1 queue that starts empty, by Lindley's recursion. Service takes 1."""
    steps = rng.exponential(1, customers) - rng.exponential(1 / load, customers)
    walk = np.cumsum(steps)
    return walk - np.minimum.accumulate(np.minimum(walk, 0))


def steady_wait(rng, load, customers):
    series = waits(rng, load, customers)
    return reroll.batch_means(series, customers // 20, exact=load / (1 - load))


def steady_wait_after_mser(rng):
    series = waits(rng, 0.8, 50_000)
    warmup = reroll.warmup_length(series)
    return reroll.batch_means(series, warmup, exact=4)


def welch(rng):
    return reroll.difference(rng.normal(1, 3, 10), rng.normal(0, 1, 30), exact=1)


def paired(rng):
    shared = rng.exponential(size=20)
    return reroll.difference(shared + rng.normal(1, 1, 20), shared, paired=True, exact=1)


def cycles(rng, n):
    lengths = rng.exponential(size=n)
    return reroll.ratio(lengths**2, lengths, exact=2)


def rate(rng):
    hours = rng.uniform(1, 3, 50)
    return reroll.ratio(rng.poisson(4 * hours), hours, exact=4)


def deviation(rng, sample):
    return reroll.bootstrap(sample, np.std, rng, exact=1, resamples=999)


def correlation(rng):
    x = rng.normal(size=100)
    y = 0.6 * x + 0.8 * rng.normal(size=100)
    return reroll.sensitivity({"x": x}, y, exact={"x": 6 / math.pi * math.asin(0.3)})["x"]


def planned(rng):
    runs = reroll.runs_needed(reroll.mean(rng.normal(size=30)), 0.1)
    return reroll.mean(rng.normal(size=runs), exact=0)


def chain(rng, correlation, n):
    return lfilter([1], [1, -correlation], rng.normal(size=n))


def weighted_tail(rng, centre, spread):
    """The chance that a standard normal exceeds 5, by importance sampling."""
    z = rng.normal(size=10_000)
    x = centre + spread * z
    weights = spread * np.exp((z**2 - x**2) / 2)
    return reroll.mean((x > 5) * weights, exact=math.erfc(5 / math.sqrt(2)) / 2)


def far_quantile(rng):
    def statistic(x, axis=-1):
        return np.sort(x, axis=axis)[..., -2:] @ [0.199, 0.801]  # the 0.999 quantile of 200

    return reroll.bootstrap(rng.normal(size=200), statistic, rng, exact=3.0902, resamples=199)


def chains(rng, correlation, length, centres=(0, 0, 0, 0)):
    rows = [centre + chain(rng, correlation, length) for centre in centres]
    return reroll.batch_means(rows, length // 10, exact=0)


def two_modes(rng):
    """Each chain stays in the mode where it starts. The first two start in different ones."""
    return chains(rng, 0.5, 500, [-3, 3, *rng.choice([-3, 3], 2)])


@dataclass
class Outcome:
    """Whether a decision was right, in the terms of an estimate."""

    covers: bool
    caution: str | None


def at_the_limit(estimate):
    """The truth is just over its limit, which is where a false pass is most likely."""
    found = reroll.requirement(estimate, at_most=estimate.exact * (1 - 1e-9))
    return Outcome(found.verdict != "met", found.caution)


def chosen(samples, means, **options):
    """The first system is the true best. Ties are the hardest case: it leads by next to nothing."""
    found = reroll.best(dict(enumerate(samples)), **options)
    gaps = zip(found.gaps.values(), np.abs(np.subtract(means, means[0])), strict=True)
    all_cover = all(gap.low <= true <= gap.high for gap, true in gaps)
    return Outcome(0 in found.candidates and all_cover, found.caution)


def normal_systems(rng, means, spreads=1, paired=False):
    samples = rng.normal(means, spreads, (20, len(means))).T
    return chosen(samples + paired * rng.normal(0, 3, 20), means, paired=paired)


@dataclass
class Case:
    name: str
    estimate: Callable
    is_ordinary: bool = False

    @property
    def seeds(self):
        return FEW_SEEDS if re.search("`best`|4 chains|0.999 quantile", self.name) else SEEDS


CASES = [
    Case("`mean`, 30 normal", lambda rng: reroll.mean(rng.normal(size=30), 0), True),
    Case("`mean`, 10 exponential", lambda rng: reroll.mean(rng.exponential(size=10), 1)),
    Case("`proportion`, 100 at 0.1", lambda r: reroll.proportion(r.random(100) < 0.1, 0.1), True),
    Case("`quantile`, 0.9 of 200", lambda rng: reroll.quantile(rng.random(200), 0.9, 0.9), True),
    Case("`difference`, 10 and 30 normal, unequal spreads", welch, True),
    Case("`difference`, 20 pairs", paired, True),
    Case("`ratio`, arrivals over hours, 50 runs", rate),
    Case("`ratio`, x² over x, 30 exponential", lambda rng: cycles(rng, 30)),
    Case("`batch_means`, load 0.5, 10,000 waits", lambda r: steady_wait(r, 0.5, 10_000)),
    Case("`batch_means`, load 0.8, 50,000 waits", lambda r: steady_wait(r, 0.8, 50_000)),
    Case("The same after `warmup_length`", steady_wait_after_mser),
    Case("`batch_means`, load 0.9, 2,000 waits", lambda r: steady_wait(r, 0.9, 2_000)),
    Case("`bootstrap`, `np.std` of 100 normal", lambda r: deviation(r, r.normal(size=100))),
    Case("`bootstrap`, `np.std` of 20 exponential", lambda r: deviation(r, r.exponential(size=20))),
    Case("`sensitivity`, 100 normal pairs", correlation, True),
    Case("`mean` of `runs_needed` runs, pilot of 30", planned, True),
    Case("`mean`, 10 normal about 1", lambda r: reroll.mean(r.normal(1, 1, 10), 1), True),
    Case("`mean`, 1,000 normal", lambda r: reroll.mean(r.normal(size=1000), 0), True),
    Case("`mean`, 50 binomial counts", lambda r: reroll.mean(r.binomial(20, 0.4, 50), 8), True),
    Case("`mean`, 100 lognormal", lambda r: reroll.mean(r.lognormal(size=100), math.exp(0.5))),
    Case("`mean`, 1,000 Pareto of index 1.5", lambda r: reroll.mean(r.pareto(1.5, 1000), 2)),
    Case("`mean`, chain of 5,000 at 0.9", lambda r: reroll.mean(chain(r, 0.9, 5000), 0)),
    Case("`mean`, chain of 100 at 0.5", lambda r: reroll.mean(chain(r, 0.5, 100), 0)),
    Case("`mean`, 2,000 waits at load 0.5", lambda r: reroll.mean(waits(r, 0.5, 2000), 1)),
    Case("`proportion`, chain", lambda r: reroll.proportion(chain(r, 0.9, 1000) > 0, 0.5)),
    Case("`quantile`, chain", lambda r: reroll.quantile(chain(r, 0.9, 1000), 0.5, 0)),
    Case(
        "`proportion`, 1,000 at 0.00017", lambda r: reroll.proportion(r.random(1000) < 17e-5, 17e-5)
    ),
    Case("Weights, well aimed", lambda r: weighted_tail(r, 5, 1)),
    Case("Weights, too narrow", lambda r: weighted_tail(r, 5.2, 0.1)),
    Case("Weights, aimed too far", lambda r: weighted_tail(r, 9, 1)),
    Case("Weights, aimed too near to hit", lambda r: weighted_tail(r, 0.5, 1)),
    Case("`bootstrap`, 0.999 quantile of 200", far_quantile),
    Case("`batch_means`, 4 chains of 1,000 at 0.5", lambda r: chains(r, 0.5, 1000)),
    Case("`batch_means`, 4 chains of 500 at 0.99", lambda r: chains(r, 0.99, 500)),
    Case("`batch_means`, 4 chains stuck in two modes", two_modes),
    Case(
        "`requirement`, mean of 30 normal",
        lambda r: at_the_limit(reroll.mean(r.normal(1, 1, 30), 1)),
        True,
    ),
    Case(
        "`requirement`, mean of 30 exponential",
        lambda r: at_the_limit(reroll.mean(r.exponential(size=30), 1)),
    ),
    Case(
        "`requirement`, share of 1,000 at 0.01",
        lambda r: at_the_limit(reroll.proportion(r.random(1000) < 0.01, 0.01)),
    ),
    Case("`best`, 2 tied", lambda r: normal_systems(r, [0, 0])),
    Case("`best`, 9 tied", lambda r: normal_systems(r, [0] * 9)),
    Case("`best`, 9 tied, paired", lambda r: normal_systems(r, [0] * 9, paired=True)),
    Case("`best`, 5 tied, spreads of 1 to 5", lambda r: normal_systems(r, [0] * 5, range(1, 6))),
    Case("`best`, 5 far apart", lambda r: normal_systems(r, [0, -3, -6, -9, -12])),
    Case("`best`, 5 tied, exponential", lambda r: chosen(r.exponential(size=(5, 20)), [1] * 5)),
]


def shares(case):
    """The shares of seeds that cover, that have a caution, and that miss with none."""
    with collecting():
        found = [case.estimate(np.random.default_rng(seed)) for seed in range(case.seeds)]
    covers = np.array([bool(estimate.covers) for estimate in found])
    cautioned = np.array([bool(estimate.caution) for estimate in found])
    return covers.mean(), cautioned.mean(), (~covers & ~cautioned).mean()


@pytest.mark.slow
@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_an_interval_covers_as_the_docs_say_and_seldom_misses_in_silence(case):
    page = (Path(__file__).parents[2] / "docs/reference/methods.md").read_text(encoding="utf-8")
    documented = float(page.split(f"| {case.name} | ")[1].split("%")[0]) / 100
    coverage, cautioned, silent = shares(case)
    assert coverage == pytest.approx(documented, abs=0.01)
    assert silent <= 0.08
    if case.is_ordinary:
        assert cautioned < 0.01


if __name__ == "__main__":
    for case in CASES:
        print(f"| {case.name} |", *(f"{share:.1%} |" for share in shares(case)), flush=True)
