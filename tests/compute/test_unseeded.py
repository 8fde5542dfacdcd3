import random

import numpy as np
import pytest

from cache.builds import HEAD, content, drafted
from compute.sheets import chunk, sheet, shown
from reroll import replicate, run, trials
from reroll.stats import replications
from reroll.stats.streams import stream
from reroll.stats.trials import STRETCH
from reroll.system.processes.pool import Pool, for_trials
from support import refusal

DRAWS = """
import random, numpy as np
from numpy.random import default_rng
from scipy.stats import qmc

def draws():
    random.seed()
    np.random.seed(None)
    made = [default_rng(), default_rng(), np.random.RandomState(), random.Random(), random]
    made += [np.random, np.random.Generator(np.random.Philox())]
    made += [default_rng(np.random.SeedSequence())]
    return [each.random() for each in made] + [float(qmc.Halton(1).random()[0, 0])]

AT_IMPORT = draws()
@result
def first(): return AT_IMPORT + draws()
@result(keep=True)
def second(): return draws()
"""


def test_the_seed_decides_every_generator_and_the_callers_are_left_alone(project):
    source = project.assignment(simulation=HEAD + DRAWS)
    before = random.getstate(), np.random.get_state()[1].tolist(), random.seed, random.Random.seed
    one, again, two = (run(source, seed=seed) for seed in (1, 1, 2))
    assert one == again
    assert len({*one["first"], *one["second"], *two["first"], *two["second"]}) == 54
    after = random.getstate(), np.random.get_state()[1].tolist(), random.seed, random.Random.seed
    assert after == before
    assert np.random.SeedSequence().entropy != np.random.SeedSequence().entropy


def test_the_cache_keeps_them_and_changes_no_number(project, monkeypatch, tmp_path_factory):
    monkeypatch.setenv("REROLL_SLOW_SECONDS", "0")
    code = """
import numpy
def luck(): return numpy.random.default_rng().random()
@result
def x():
    ran("ran x")
    return luck()
"""
    source = project.assignment("{{ x }} {{ luck() }}", HEAD + code)
    cache = tmp_path_factory.mktemp("cache")
    (cold, _), (warm, steps) = drafted(source, cache), drafted(source, cache)
    assert steps == []
    assert content(cold) == content(warm) == content(drafted(source, None)[0])


def test_a_chunks_generator_follows_the_seed(project):
    code = chunk("import numpy\nprint(numpy.random.default_rng().random())")
    one, again, two = (shown(sheet(project, code, seed=seed)) for seed in (1, 1, 2))
    assert one == again != two


def on_cores(jobs, method, *arguments):
    token = for_trials.set(Pool(jobs))
    try:
        return method(*arguments)
    finally:
        for_trials.reset(token)


@pytest.mark.slow
def test_runs_make_the_same_generators_on_any_number_of_cores(monkeypatch):
    monkeypatch.setattr(replications, "TIMED", 0)
    monkeypatch.setattr(replications, "WORTH_SHARING", 0)

    def model(_):
        return np.random.default_rng().random(), random.Random().random()

    alone, shared = (on_cores(jobs, replicate, model, 8, stream(1, "a")) for jobs in (1, 2))
    assert alone.tolist() == shared.tolist()
    assert len(np.unique(alone)) == 16


@pytest.mark.slow
@pytest.mark.parametrize("is_shared", [False, True])
def test_trials_with_a_generator_of_their_own_have_one_answer(is_shared):
    def tally(jobs):
        own = np.random.default_rng(5) if is_shared else None

        def draw(_, size):
            return (own or np.random.default_rng()).random(size) < 0.5

        return on_cores(jobs, trials, draw, STRETCH + 9999, stream(1, "a"))

    assert tally(1) == tally(2)


@pytest.mark.slow
@pytest.mark.parametrize(("jobs", "n"), [(1, 5), (2, STRETCH + 1)])
def test_trials_refuses_the_outer_generator(jobs, n):
    rng = stream(1, "a")
    assert "outside it" in refusal(on_cores, jobs, trials, lambda _, size: rng.random(size), n, rng)
