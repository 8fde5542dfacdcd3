"""Each method's coverage on processes with a known answer.

`python tests/stats/test_coverage.py` prints the table of docs/methods.md.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest

import reroll
from reroll.stats.calibration import calibrate
from reroll.stats.cautions import collecting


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


@dataclass
class Case:
    name: str
    estimate: Callable


CASES = [
    Case("`mean`, 30 normal", lambda rng: reroll.mean(rng.normal(size=30), 0)),
    Case("`mean`, 10 exponential", lambda rng: reroll.mean(rng.exponential(size=10), 1)),
    Case("`proportion`, 100 at 0.1", lambda r: reroll.proportion(r.random(100) < 0.1, 0.1)),
    Case("`quantile`, 0.9 of 200", lambda rng: reroll.quantile(rng.random(200), 0.9, 0.9)),
    Case("`difference`, 10 and 30 normal, unequal spreads", welch),
    Case("`difference`, 20 pairs", paired),
    Case("`ratio`, arrivals over hours, 50 runs", rate),
    Case("`ratio`, x² over x, 30 exponential", lambda rng: cycles(rng, 30)),
    Case("`batch_means`, load 0.5, 10,000 waits", lambda r: steady_wait(r, 0.5, 10_000)),
    Case("`batch_means`, load 0.8, 50,000 waits", lambda r: steady_wait(r, 0.8, 50_000)),
    Case("The same after `warmup_length`", steady_wait_after_mser),
    Case("`batch_means`, load 0.9, 2,000 waits", lambda r: steady_wait(r, 0.9, 2_000)),
    Case("`bootstrap`, `np.std` of 100 normal", lambda r: deviation(r, r.normal(size=100))),
    Case("`bootstrap`, `np.std` of 20 exponential", lambda r: deviation(r, r.exponential(size=20))),
    Case("`sensitivity`, 100 normal pairs", correlation),
    Case("`mean` of `runs_needed` runs, pilot of 30", planned),
]


def under_seeds(case, seeds):
    with collecting():
        return [case.estimate(np.random.default_rng(seed)) for seed in range(seeds)]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_an_interval_covers_as_often_as_the_docs_say(case):
    seeds = 200
    page = (Path(__file__).parents[2] / "docs/methods.md").read_text(encoding="utf-8")
    coverage = float(page.split(f"| {case.name} | ")[1].split("%")[0]) / 100
    estimates = under_seeds(case, seeds)
    found = calibrate(estimates, len(CASES))
    luck = 3 * math.sqrt(coverage * (1 - coverage) / seeds)
    assert found.coverage == pytest.approx(coverage, abs=luck)
    assert not found.biased
    if coverage > 0.9:
        assert not any(estimate.caution for estimate in estimates)


if __name__ == "__main__":
    for case in CASES:
        estimates = under_seeds(case, 4000)
        found = calibrate(estimates, 1)
        cautions = sum(1 for estimate in estimates if estimate.caution)
        print(f"| {case.name} | {found.coverage:.1%} | {cautions:,} |", flush=True)
