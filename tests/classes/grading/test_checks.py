"""Results against the key, with no PDFs."""

from fractions import Fraction

import numpy as np
import pytest
from scipy.stats import binom, gamma

from reroll import mean, proportion, quantile
from reroll.classes.grading.expectations import _shown_range, expectations, judge
from reroll.classes.grading.keys import FIRST_RUNS, MOST_RUNS, compute_keys
from reroll.compute.serialise import to_json
from reroll.source.job import Request
from reroll.source.load import load_job
from reroll.system.processes.pool import Pool


def key_for(source, jobs=1):
    return compute_keys(load_job(source, Request()), [()], Pool(jobs), 120)[()]


def key_of(program, seed=1):
    rng = np.random.default_rng(seed)
    runs = []
    wanted = FIRST_RUNS
    while True:
        runs += [{"x": to_json(program(rng))} for _ in range(wanted - len(runs))]
        expected = expectations("x", runs, draws=False)
        if wanted == MOST_RUNS or not any(part.wants_more_runs for part in expected):
            return expected
        wanted *= 2


def verdict(expected, answer, tolerance=0):
    return judge("x", expected, {"x": to_json(answer)}, tolerance).verdict


@pytest.mark.parametrize(
    ("low", "high", "number", "shown"),
    [
        (76.5 / 700, 160.5 / 700, 0.32, "from 0.109 to 0.229"),
        (76.5 / 700, 160.5 / 700, 0.1091, "from 0.1093 to 0.2293"),
        (1_000_000.1, 1_000_000.4, 1_000_000.5, "from 1000000.1 to 1000000.4"),
    ],
)
def test_a_comment_shows_a_range_that_the_wrong_number_is_outside(low, high, number, shown):
    assert _shown_range(low, high, number) == shown


PROGRAMS = {
    "dice": lambda rng: mean(rng.integers(1, 7, 2000), exact=3.5),
    "five skewed": lambda rng: mean(rng.exponential(size=5)),
    "lognormal": lambda rng: mean(rng.lognormal(size=30)),
    "jackpot": lambda rng: mean(1000 * (rng.random(200) < 0.002)),
    "rare": lambda rng: proportion(rng.random(500) < 0.001),
    "in clumps": lambda rng: proportion(np.repeat(rng.random(100) < 0.3, 10)),
    "given a six": lambda rng: proportion(rng.random(rng.binomial(600, 1 / 6)) < 0.5),
    "quantile": lambda rng: quantile(rng.exponential(size=200), 0.9, exact=np.log(10)),
}


@pytest.mark.slow
def test_a_thousand_right_submissions_have_at_most_one_failure():
    rng = np.random.default_rng(2)
    keys = {name: key_of(program) for name, program in PROGRAMS.items()}
    verdicts = [
        verdict(keys[name], program(rng)) for name, program in PROGRAMS.items() for _ in range(1000)
    ]
    assert verdicts.count("right") >= len(verdicts) - 1


@pytest.mark.parametrize(("n", "p"), [(10, 0.5), (100, 0.001), (5000, 0.0002), (2000, 0.97)])
@pytest.mark.parametrize("has_exact", [True, False])
def test_a_right_proportion_fails_under_once_in_ten_thousand(n, p, has_exact):
    [part] = key_of(lambda rng: proportion(rng.random(n) < p, exact=p if has_exact else None))
    shares = np.arange(n + 1) / n
    is_outside = (shares < part.band.low) | (shares > part.band.high)
    assert binom.pmf(np.arange(n + 1), n, p)[is_outside].sum() < 1e-4


@pytest.mark.parametrize("n", [3, 20, 2000])
def test_a_right_skewed_mean_fails_under_once_in_ten_thousand(n):
    law = gamma(n, scale=1 / n)
    bands = [key_of(lambda rng: mean(rng.exponential(size=n)), seed)[0].band for seed in range(10)]
    assert np.mean([law.cdf(band.low) + law.sf(band.high) for band in bands]) < 1e-4


def test_an_error_of_the_stated_size_is_caught_whatever_error_is_claimed():
    rng = np.random.default_rng(3)
    key = key_of(PROGRAMS["dice"])
    error = key[0].band.visible_error
    assert error < 9 * 1.71 / 2000**0.5
    answers = [to_json(PROGRAMS["dice"](rng) + error) for _ in range(200)]
    assert [verdict(key, answer) for answer in answers].count("wrong") >= 190
    assert [verdict(key, answer | {"se": 99.0}) for answer in answers].count("right") <= 10


def growth(rng, n=1000, exact=np.e - 1):
    return mean(np.exp(rng.random(n)), exact=exact)


def antithetic(u):
    return (np.exp(u) + np.exp(1 - u)) / 2


def stratified(u):
    return np.exp((np.arange(20) + u.reshape(*u.shape[:-1], -1, 20)) / 20).mean(axis=-1)


BETTER = {  # each turns so many uniform draws into trials
    "antithetic": (500, antithetic),
    "few antithetic": (40, antithetic),
    "control variate": (100, lambda u: np.exp(u) - 1.69 * (u - 0.5)),
    "eight stratified runs": (160, stratified),
    "means of ten": (1000, lambda u: np.exp(u).reshape(len(u), -1, 10).mean(axis=-1)),
    "more trials": (1500, np.exp),
}


@pytest.mark.slow
def test_an_estimate_as_precise_as_the_keys_fails_under_once_in_ten_thousand():
    """With 60,000 checks and at most one failure, the rate is under 1 in 10,000 (95% bound)."""
    rng = np.random.default_rng(4)
    verdicts = []
    for seed, exact in enumerate([np.e - 1, None] * 5):
        key = key_of(lambda rng, exact=exact: growth(rng, exact=exact), seed)
        for draws, method in BETTER.values():
            trials = method(rng.random((1000, draws)))
            n = trials.shape[1]
            for value, se in zip(trials.mean(1), trials.std(1, ddof=1) / n**0.5, strict=True):
                answer = {"value": value, "se": se, "n": n, "low": 0, "high": 9}
                verdicts.append(judge("x", key, {"x": answer}, 0).verdict)
    assert verdicts.count("right") >= 59_999


@pytest.mark.parametrize(
    ("program", "expected"),
    [
        (lambda rng: mean(antithetic(rng.random(500))), "right"),
        (lambda rng: mean(antithetic(rng.random(500)) + 0.04), "undecided"),  # in the key's range
        (lambda rng: mean(antithetic(rng.random(500)) + 0.2), "wrong"),
        (lambda rng: mean([1.7] * 1000), "undecided"),
        (lambda rng: mean(1.7 + rng.normal(0, 1e-3, 1000)), "undecided"),
        (lambda rng: mean([1.71, 1.72]), "undecided"),
        (lambda rng: growth(rng, 500), "undecided"),
        (lambda rng: growth(rng, 10), "undecided"),
        (lambda rng: growth(rng, 500) + 1, "wrong"),
        (lambda rng: 1.7, "undecided"),
        (lambda rng: 2.7, "wrong"),
        (lambda rng: [growth(rng)], "undecided"),
        (lambda rng: None, "undecided"),
        (lambda rng: to_json(growth(rng)) | {"n": 10**400, "se": "small"}, "undecided"),
    ],
)
def test_an_estimate_is_held_to_its_own_error_and_only_a_wrong_one_gets_zero(program, expected):
    assert verdict(key_of(growth), program(np.random.default_rng(5))) == expected


def test_a_result_of_another_name_is_not_wrong():
    assert judge("x", key_of(lambda _: 4), {"y": 4}, 0).verdict == "undecided"


@pytest.mark.parametrize(
    ("key", "answer", "tolerance", "expected"),
    [
        (Fraction(1, 3), 1 - 2 / 3, 0, "right"),
        (Fraction(1, 3), 0.333, 0, "wrong"),
        (Fraction(1, 3), 0.333, 0.001, "right"),
        (Fraction(1, 10**15), 0.0, 0, "wrong"),
        (0, 0.1 + 0.2 - 0.3, 0, "right"),
        (10**20, 10**20 + 1, 0, "wrong"),
        (1, 10**400, 0, "wrong"),
        (1, float("nan"), 0, "undecided"),
        ([1, 2], (1.0, 2.0), 0, "right"),
        ([1, 2], [1, 2, 2], 5, "undecided"),
        ({"best": "hit"}, {"best": "hit", "more": 1}, 0, "right"),
        ([1, 2], [1, 3], 0, "wrong"),
        ([1, 2], [0, 1, 2], 0, "undecided"),
        ({2: 4, 3: 9}, [4, 9], 0, "undecided"),
        ({"length": 1.0}, {"length": 1.1}, 0.2, "right"),
        ("hit", "stand", 0, "wrong"),
        ("hit", "Hit ", 0, "undecided"),
        (True, "yes", 0, "undecided"),
        (1.5, mean([1.0, 2.1]), 0, "undecided"),
        ({"best": "hit"}, "hit", 0, "undecided"),
        (list(range(3)), {"value": [], "exact": 1}, 0, "undecided"),
    ],
)
def test_an_exact_value_must_match(key, answer, tolerance, expected):
    assert verdict(key_of(lambda _: key), answer, tolerance) == expected


@pytest.mark.slow
def test_a_random_result_that_is_no_estimate_is_left_to_a_person(project):
    code = """
        from reroll import result
        @result
        def bare(rng):
            return rng.random()
        @result
        def steady(bare):
            return bare < 0.999999
    """
    config = "problems: [{id: p, check: [bare, steady]}]"
    key = key_for(project.assignment("Text.", code, config))
    results = {"bare": 0.5, "steady": False}
    assert "not an Estimate" in judge("bare", key.expected["bare"], results, 0).reason
    assert judge("steady", key.expected["steady"], results, 0).verdict == "undecided"

    source = project.assignment("Text.", code, config.replace("bare", "baer"))
    assert "the key has no result `baer`" in str(key_for(source))


@pytest.mark.slow
def test_one_key_is_shared_among_the_cores_and_reruns_only_what_is_unsure(project):
    code = """
        import os
        from reroll import mean, result
        def note(name):
            with open(f"{name}.log", "a") as log:
                print(os.getppid(), file=log)
        @result
        def sure():
            note("sure")
            return 1
        @result
        def unsure(rng):
            note("unsure")
            return mean(rng.normal(size=700))
    """
    source = project.assignment("Text.", code, "problems: [{id: p, check: [sure, unsure]}]")
    shared = key_for(source, jobs=2)
    sure = (source.parent / "sure.log").read_text().split()
    unsure = (source.parent / "unsure.log").read_text().split()
    assert (len(sure), len(set(sure))) == (FIRST_RUNS, 2)
    assert len(unsure) > FIRST_RUNS
    assert shared == key_for(source, jobs=1)
