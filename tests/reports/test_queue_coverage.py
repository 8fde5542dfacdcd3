"""How often each interval of the queue sample covers, from a NumPy model of the same bank.

`python tests/reports/test_queue_coverage.py` prints the figures of docs/reference/methods.md.
"""

import runpy
from pathlib import Path

import numpy as np
import pytest
import yaml
from scipy import stats

ROOT = Path(__file__).parents[2]
CODE = runpy.run_path(ROOT / "engine/simulations/queue.py")
PARAMS = yaml.safe_load((ROOT / "configs/queue.yaml").read_text(encoding="utf-8"))["params"]
POOL = 30_000  # runs, from which each study draws its own
STUDIES = 10_000
LATE = 600  # arrivals after the last that is counted, who may still go ahead of it
LONGEST_LINE = 64


def first_come(free, now, gaps, jobs):
    """Each row of `gaps` and `jobs` is one customer of many runs. Moves `free` and `now` on."""
    waits = np.empty_like(gaps)
    for wait, gap, job in zip(waits, gaps, jobs, strict=True):
        now += gap
        start = np.maximum(now, free[0])
        wait[:] = start - now
        free[0] = start + job
        for i in range(len(free) - 1):  # keep the tellers in the order in which they come free
            free[i], free[i + 1] = np.minimum(*free[i : i + 2]), np.maximum(*free[i : i + 2])
    return waits


def shortest_first(gaps, jobs, tellers, count):
    arrivals, runs = gaps.cumsum(axis=0), gaps.shape[1]
    waits = np.full_like(gaps, np.nan)
    free, clock = np.zeros((runs, tellers)), np.zeros(runs)
    line, who = np.full((runs, LONGEST_LINE), np.inf), np.zeros((runs, LONGEST_LINE), int)
    arrived, live = np.zeros(runs, int), np.arange(runs)
    served = 0
    while len(live):
        teller = free[live].argmin(axis=1)
        clock[live] = np.maximum(clock[live], free[live, teller])
        idle = live[arrived[live] == served]
        clock[idle] = np.maximum(clock[idle], arrivals[served, idle])
        new = live
        while len(new := new[arrivals[arrived[new], new] <= clock[new]]):
            place = line[new].argmax(axis=1)
            assert np.isinf(line[new, place]).all()
            line[new, place], who[new, place] = jobs[arrived[new], new], arrived[new]
            arrived[new] += 1
        place = line[live].argmin(axis=1)
        customer = who[live, place]
        waits[customer, live] = clock[live] - arrivals[customer, live]
        free[live, teller] = clock[live] + line[live, place]
        line[live, place] = np.inf
        served += 1
        if served >= count:
            live = live[np.isnan(waits[:count, live]).any(axis=0)]
    return waits[:count]


def draws(rng, p, customers, runs):
    shape = customers, runs
    return rng.exponential(1 / p["arrival_rate"], shape), rng.exponential(p["service"], shape)


def both_rules(p, gaps, jobs, count):
    runs = gaps.shape[1]
    fifo = first_come(np.zeros((p["tellers"], runs)), np.zeros(runs), gaps[:count], jobs[:count])
    return fifo, shortest_first(gaps, jobs, p["tellers"], count)


def pool_of_runs(rng, p):
    """For each run: the share who wait, and each rule's mean and longest wait."""
    count, parts = p["warmup"] + p["customers"], []
    for _ in range(POOL // 3000):
        waits = both_rules(p, *draws(rng, p, count + LATE, 3000), count)
        fifo, sjf = (each[p["warmup"] :] for each in waits)
        parts.append([(fifo > 0).mean(0), fifo.mean(0), sjf.mean(0), fifo.max(0), sjf.max(0)])
    return np.hstack(parts)


def batches_of_long_runs(rng, p):
    free, now = np.zeros((p["tellers"], STUDIES)), np.zeros(STUDIES)
    first_come(free, now, *draws(rng, p, p["warmup"], STUDIES))
    size = p["runs"] * p["customers"] // 20
    return np.array(
        [first_come(free, now, *draws(rng, p, size, STUDIES)).mean(0) for _ in range(20)]
    )


def covering(studies, truth):
    """The share of the columns whose t interval holds the truth."""
    return np.mean(stats.ttest_1samp(studies, float(truth)).pvalue > 0.05)


def coverages(p):
    """Where there is no formula, the truth is the mean of the pool."""
    rng = np.random.default_rng(1)
    bank = CODE["bank"](p["arrival_rate"], p["service"], p["tellers"])
    chance, fifo, sjf, fifo_longest, sjf_longest = pool_of_runs(rng, p)
    picks = rng.integers(POOL, size=(p["runs"], STUDIES))
    found = {
        "Mean wait, by replications": covering(fifo[picks], bank["wait"]),
        "Mean wait, by batch means": covering(batches_of_long_runs(rng, p), bank["wait"]),
        "Chance of waiting": covering(chance[picks], bank["chance"]),
    }
    for name, change in (("mean", sjf - fifo), ("longest", sjf_longest - fifo_longest)):
        found[f"Change in the {name} wait, paired"] = covering(change[picks], change.mean())
    welch = stats.ttest_ind(sjf[picks] - (sjf - fifo).mean(), fifo[picks], equal_var=False)
    return found | {"Change in the mean wait, as if independent": np.mean(welch.pvalue > 0.05)}


def test_the_model_gives_the_waits_of_the_sample():
    bank = CODE["bank"](PARAMS["arrival_rate"], PARAMS["service"], PARAMS["tellers"])
    arrivals, services = np.random.default_rng(1).spawn(2)
    gaps = arrivals.exponential(bank["gap"], (300 + LATE, 1))
    jobs = services.exponential(bank["service"], (300 + LATE, 1))
    for rule, waits in zip(("fifo", "sjf"), both_rules(PARAMS, gaps, jobs, 300), strict=True):
        assert waits[:, 0] == pytest.approx(
            CODE["simulate"](np.random.default_rng(1), bank, 300, rule)
        )


@pytest.mark.slow
def test_each_interval_covers_as_the_docs_say():
    page = (ROOT / "docs/reference/methods.md").read_text(encoding="utf-8")
    for name, share in coverages(PARAMS).items():
        documented = float(page.split(f"| {name} | ")[1].split("%")[0]) / 100
        assert share == pytest.approx(documented, abs=0.005)
        assert share >= 0.93


if __name__ == "__main__":
    for name, share in coverages(PARAMS).items():
        print(f"| {name} | {share:.1%} |")
