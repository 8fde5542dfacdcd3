import decimal
import os
import random
import threading
from fractions import Fraction

import numpy as np
import pytest
import simpy
from scipy import stats

from reroll import replicate, run
from reroll.stats import replications
from reroll.stats.streams import stream
from reroll.system import progress
from reroll.system.processes.pool import Pool, for_trials
from support import refusal


@pytest.fixture
def on_cores(monkeypatch):
    """Replicate as if every model were slow enough to be worth sharing."""
    monkeypatch.setattr(replications, "TIMED", 0)
    monkeypatch.setattr(replications, "WORTH_SHARING", 0)

    def call(jobs, model, runs=12):
        token = for_trials.set(Pool(jobs))
        try:
            return replicate(model, runs, stream(1, "a"))
        finally:
            for_trials.reset(token)

    return call


def test_the_streams_are_those_of_earlier_versions():
    def model(rng):
        child = rng.spawn(1)[0]
        return (
            rng.integers(1000),
            child.integers(1000),
            random.randrange(1000),
            np.random.randint(1000),
        )

    assert replicate(model, 2, stream(1, "a")).tolist() == [
        [271, 733, 991, 466],
        [752, 223, 449, 161],
    ]


def test_more_runs_leave_the_first_as_they_were():
    few, many = (replicate(lambda rng: rng.random(), n, stream(1, "a")) for n in (5, 500))
    assert few.tolist() == many[:5].tolist()
    assert stats.kstest(many, "uniform").pvalue > 0.01


def test_scenarios_share_streams_however_much_each_draws():
    def greedy(rng):
        return rng.random(50)[0] + random.random()

    def frugal(rng):
        return rng.random() + random.random()

    rng = stream(1, "a")
    found = replicate({"greedy": greedy, 2: frugal}, 5, rng)
    alone = replicate(frugal, 5, stream(1, "a"))
    assert found["greedy"].tolist() == found[2].tolist() == alone.tolist()
    assert set(replicate(frugal, 5, rng)).isdisjoint(alone)


def test_outcomes_have_a_row_for_each_run():
    reused = []

    def model(rng):
        reused[:] = rng.random(3)
        ragged = [0] * rng.integers(1, 9)
        return {"series": reused, "ragged": ragged, "mixed": ("a", 1), "exact": Fraction(1, 3)}

    found = replicate(model, 4, stream(1, "a"))
    assert found["series"].shape == (4, 3)
    assert len(np.unique(found["series"])) == 12
    assert found["ragged"].shape == (4,)
    assert found["mixed"].tolist() == [["a", 1]] * 4
    assert found["exact"].tolist() == [Fraction(1, 3)] * 4
    assert replicate(model, 0, stream(1, "a")).shape == (0,)


@pytest.mark.slow
def test_workers_give_the_answer_of_one_core(on_cores):
    class Clock:
        rate = 2

    clock = Clock()

    def model(rng):
        env = simpy.Environment()
        env.timeout(rng.spawn(1)[0].exponential(clock.rate) + random.random() + np.random.random())
        env.run()
        return {"end": env.now, "third": decimal.Decimal(1) / 3, "process": os.getpid()}

    with decimal.localcontext(prec=5):
        alone, shared = on_cores(1, model), on_cores(3, model)
    assert alone["end"].tolist() == shared["end"].tolist()
    assert set(shared["third"]) == {decimal.Decimal("0.33333")}
    assert shared["process"][-1] != os.getpid()


def test_a_quick_model_stays_in_this_process():
    token = for_trials.set(Pool(2))
    assert set(replicate(lambda rng: os.getpid(), 3, stream(1, "a"))) == {os.getpid()}
    for_trials.reset(token)


@pytest.mark.slow
def test_state_that_only_a_late_run_changes_is_kept(on_cores):
    late = on_cores(1, lambda rng: rng.random())[7]

    def study(jobs):
        seen = []

        def model(rng):
            if rng.random() == late:
                seen.append(late)
            return len(seen)

        return on_cores(jobs, model).tolist(), seen

    assert study(2) == study(1) == ([0] * 7 + [1] * 5, [late])


@pytest.mark.slow
def test_nothing_that_a_model_prints_is_lost(on_cores, capsys):
    on_cores(2, lambda rng: print("run") or 1)
    assert capsys.readouterr().out == "run\n" * 12


def test_a_model_that_cannot_be_sent_runs_here(on_cores):
    lock = threading.Lock()
    assert on_cores(2, lambda rng: lock.locked()).tolist() == [False] * 12


@pytest.mark.slow
def test_the_first_run_to_fail_is_named_on_any_number_of_cores(on_cores):
    late = on_cores(1, lambda rng: rng.random())[7]
    with pytest.raises(ZeroDivisionError) as caught:
        on_cores(2, {"a": lambda rng: 1 / float(rng.random() - late)})
    assert caught.value.__notes__ == ["in run 8 of 12 of the scenario 'a'"]


def test_progress_reaches_the_last_run(monkeypatch):
    monkeypatch.setattr(replications, "BETWEEN_REPORTS", -1)
    heard = []
    token = progress.listener.set(heard.append)
    replicate(lambda rng: 1, 2, stream(1, "a"))
    progress.listener.reset(token)
    assert heard == [("runs", 1, 2), ("runs", 2, 2)]


def test_mistakes_are_named():
    outer = stream(1, "a")

    def process(env):
        yield env.timeout(1)

    assert "outside it" in refusal(replicate, lambda _: outer.random(), 3, outer)
    assert "outside it" in refusal(replicate, lambda _: outer.spawn(1)[0].random(), 3, outer)
    assert "without calling it" in refusal(replicate, 0.5, 3, outer)
    assert "yields" in refusal(replicate, process, 3, outer)
    assert "returned nothing" in refusal(replicate, lambda rng: None, 3, outer)
    assert "but run 1 gave the keys" in refusal(replicate, lambda r: {r.random(): 1}, 3, outer)
    assert "Generator" in refusal(replicate, lambda rng: 1, 3, 42)
    for runs in (-1, 2.5, "3", float("nan")):
        with pytest.raises(ValueError, match="whole number of runs"):
            replicate(lambda rng: 1, runs, outer)


def test_an_error_in_a_simpy_process_shows_its_own_line_and_run(project):
    simulation = """
        import simpy
        from reroll import replicate, result

        def customer(env):
            yield env.timeout(1)
            [][0]

        def model(rng):
            env = simpy.Environment()
            env.process(customer(env))
            env.run()

        @result
        def waits(rng):
            return replicate(model, 3, rng)
    """
    message = refusal(run, project.assignment(simulation=simulation))
    assert "a.py:6: IndexError" in message
    assert "called from a.py:11: env.run()" in message
    assert "in run 1 of 3" in message
    assert "replications.py" not in message
