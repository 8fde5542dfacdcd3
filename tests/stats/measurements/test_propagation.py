"""`propagate` and `bootstrap` of rows against closed forms, and both in a report."""

import hashlib
import math
import os

import numpy as np
import pint
import pytest
from scipy import stats

from reroll import bootstrap, fit, mean, propagate, proportion
from reroll.stats import replications
from reroll.stats.cautions import collecting
from reroll.system.processes.pool import Pool, for_trials
from support import Pdf, build, reroll
from test_docs import follow

X = np.random.default_rng(1).normal(10, 2, 30)
FITTED = fit(X, stats.norm, np.random.default_rng(1))


@pytest.fixture
def rng():
    with collecting():
        yield np.random.default_rng(0)


def test_a_normal_quantile_has_the_noncentral_t_interval(rng):
    found = propagate(lambda rng, x: x.kwds["loc"] + 3 * x.kwds["scale"], {"x": FITTED}, rng)
    factors = stats.nct.ppf([0.025, 0.975], 29, 3 * 30**0.5) / 30**0.5
    low, high = X.mean() + factors * X.std(ddof=1)
    assert found.value == pytest.approx(X.mean() + 3 * X.std())
    assert found.high == pytest.approx(high, abs=0.3 * found.se)
    assert low - 0.6 * found.se < found.low < low + 0.1 * found.se
    assert (found.n, found.caution) == (30, None)


def test_the_error_of_the_simulation_adds_to_that_of_the_measurements(rng):
    found = propagate(lambda rng, x: mean(rng.choice(x, 30)), {"x": X}, rng)
    assert found.se == pytest.approx(X.std() * (2 / 30) ** 0.5, rel=0.1)


def test_an_event_too_rare_to_simulate_has_the_interval_of_a_run_or_a_caution(rng):
    found = propagate(lambda rng, x: proportion(x.rvs(50, rng) > 99), {"x": FITTED}, rng, draws=100)
    assert (found.low, found.high) == (0, proportion([False] * 50).high)
    found = propagate(lambda rng, x: 0.0, {"x": FITTED}, rng, draws=100)
    assert found.half_width is None
    assert "hardly ever varies" in found.caution


def test_an_unbounded_answer_opens_the_interval_and_a_missing_one_is_a_caution(rng):
    def model(rng, x):
        load = x.kwds["loc"] / (X.mean() + 0.3)
        return {name: load if load < 1 else x for name, x in (("a", math.inf), ("b", math.nan))}

    found = propagate(model, {"x": FITTED}, rng, draws=200)
    assert (found["a"].high, found["a"].caution) == (None, None)
    assert found["a"].low < found["a"].value < 1
    assert "has no answer" in found["b"].caution


def test_one_fit_under_two_names_has_one_error(rng):
    inputs = {"a": FITTED, "b": FITTED}
    found = propagate(lambda rng, a, b: a.kwds["loc"] + b.kwds["loc"], inputs, rng)
    assert found.se == pytest.approx(2 * FITTED.params["loc"].se, rel=0.1)


def test_cautions_come_from_the_inputs_the_model_and_the_extremes(rng):
    def caution(model, x):
        return propagate(model, {"x": x}, rng, draws=100).caution

    assert "for `x`, 6 measured" in caution(lambda rng, x: x.rvs(), fit(X[:6], stats.norm, rng))
    assert "too few to resample" in caution(lambda rng, x: x.mean(), X[:9])
    assert "most extreme of `x`" in caution(lambda rng, x: x.max(), X)
    with collecting() as raised:
        assert "correlated" in caution(lambda rng, x: mean(rng.normal(size=500).cumsum()), FITTED)
    assert len(raised) == 1


def test_units_pass_through(rng):
    u = pint.UnitRegistry()
    found = propagate(lambda rng, x: x.mean() ** 2, {"x": X * u.mm}, rng, 1 * u.cm**2, draws=100)
    assert found.value.m_as("mm**2") == pytest.approx(X.mean() ** 2)
    assert found.exact.magnitude == pytest.approx(100)


@pytest.mark.parametrize(
    ("model", "inputs", "words"),
    [
        (lambda rng, x: x, {"x": X}, "one number or estimate"),
        (lambda rng, x: None, {"x": X}, "returned nothing"),
        (lambda rng, x: x, {"x": 3}, "the input `x` should be"),
        (lambda rng, x: x, {"x": stats.norm()}, "the input `x` should be"),
        (lambda rng, x: x, [X], "inputs by name"),
    ],
)
def test_what_cannot_be_propagated_is_refused(rng, model, inputs, words):
    with pytest.raises(TypeError, match=words):
        propagate(model, inputs, rng, draws=100)


@pytest.mark.slow
def test_workers_give_the_answer_of_one_core(monkeypatch):
    monkeypatch.setattr(replications, "TIMED", 0)
    monkeypatch.setattr(replications, "WORTH_SHARING", 0)

    def model(rng, x, y):  # `rvs` without `rng` draws from NumPy's global stream
        return {"sum": mean(x.rvs(20) + rng.choice(y, 20)), "process": os.getpid()}

    def on_cores(count):
        token = for_trials.set(Pool(count))
        with collecting():
            found = propagate(model, {"x": FITTED, "y": X}, np.random.default_rng(1), draws=100)
        for_trials.reset(token)
        return found

    alone, shared = on_cores(1), on_cores(2)
    assert alone["sum"] == shared["sum"]
    assert shared["process"].value != os.getpid()


def test_bootstrap_resamples_a_tuple_by_rows(rng):
    times, failed = rng.exponential(5, 60), rng.random(60) < 0.7

    def life(times, failed):
        return times.sum() / len(times[failed == 1])

    found = bootstrap((times, failed), life, np.random.default_rng(1), resamples=999)
    theirs = stats.bootstrap((times, failed), life, paired=True, n_resamples=999, rng=1)
    assert (found.low, found.high) == pytest.approx(theirs.confidence_interval)
    hours = pint.UnitRegistry().hour
    with_unit = bootstrap((times * hours, failed), lambda t, f: t[f].mean(), rng, resamples=100)
    assert with_unit.value == times[failed].mean() * hours
    assert bootstrap(tuple(times), np.mean, rng, resamples=100).value == times.mean()
    with pytest.raises(ValueError, match="columns of one length"):
        bootstrap((times, failed[1:]), life, rng)


SIMULATION = """
import numpy as np
from scipy import stats
from reroll import fit, propagate, result

@result
def bore(rng):
    return fit(np.loadtxt("bores.csv") + np.loadtxt("offset.txt"), stats.norm, rng)

@result
def middle(rng, bore):
    return propagate(lambda rng, x: x.kwds["loc"], {"x": bore}, rng, draws=100)
"""
REPORT = """---
title: Bores
simulation: bores.py
data: [bores.csv, unread.csv]
appendices: [reproducibility]
---

It is {{ bore }}, so {{ middle | digits(2) }}.

{{ bore.params | table }}
"""


@pytest.fixture
def files(project):
    files = {"bores.csv": "\n".join(map(str, X)), "offset.txt": "0", "unread.csv": "1"}
    for name, text in (files | {"bores.py": SIMULATION, "bores.md": REPORT}).items():
        project.write(name, text.encode())
    return files


def test_a_report_names_each_data_file_with_its_hash_even_if_it_is_not_listed(files):
    report = build("bores.md")
    text = Pdf(report.data).text
    for name, data in files.items():
        assert f"{name} {hashlib.sha256(data.encode()).hexdigest()}" in text
    assert f"so {X.mean():.2f}." in text
    assert "It is norm with loc = " in text
    recorded = report.whole_record.results["bore"]
    assert list(recorded) == ["name", "params", "fixed", "n", "aic", "p_value", "caution"]


@pytest.mark.slow
def test_the_cache_keeps_a_fit_and_gives_the_same_report(files, project):
    built = []
    for _ in range(2):
        done = reroll("build", "bores.md", "--to", "html", env={"REROLL_SLOW_SECONDS": "0"})
        built.append((project.folder / "bores.html").read_bytes())
    assert "reus" in done.stderr
    assert built[0] == built[1]


@pytest.mark.slow
def test_the_examples_of_the_reference_page_run(project):
    follow("reference/measurements.md", project)  # which checks what each one prints
