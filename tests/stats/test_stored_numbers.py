"""PDFs already handed in rest on these numbers. If one changes, mend the code, not the test."""

import random

import numpy as np
import pytest

from reroll import trials
from reroll.classes.variants import student_seed, variant_request
from reroll.source.job import Request
from reroll.source.load import load_job
from reroll.stats.streams import globals_restored, seed_globals, stream
from reroll.stats.trials import STRETCH


def test_a_named_stream_starts_as_it_always_has():
    assert stream(1, "rolls").integers(1, 7, 10).tolist() == [4, 3, 5, 6, 2, 1, 4, 2, 4, 4]
    assert stream(1, "rolls").random() == 0.38396763720564087
    assert stream(1, "größe").normal() == -0.12996750725458975
    assert stream(2**128 - 1, "rolls").random() == 0.615567152849908


@pytest.mark.parametrize(
    ("distribution", "arguments", "following"),
    [
        ("binomial", (1000, 0.3), 0.2124660935582411),
        ("multinomial", (2, [0.5, 0, 0.5, 0, 0, 0]), 0.5238087447017158),
        ("poisson", (40,), 0.08146135644857067),
        ("hypergeometric", (60, 40, 30), 0.6209394149818069),
        ("negative_binomial", (5, 0.3), 0.2415991511662996),
        ("gamma", (2.5,), 0.40133640698612183),
        ("beta", (2, 3), 0.4205027203747399),
        ("normal", (), 0.3673694913682044),
        ("exponential", (), 0.5319476583722049),
    ],
)
def test_many_draws_leave_the_stream_where_they_always_have(distribution, arguments, following):
    """One candidate rejected otherwise, as by NumPy 2.5's binomial, shifts all that follows."""
    rng = stream(1, "draws")
    getattr(rng, distribution)(*arguments, size=200_000)
    assert rng.random() == following


def test_the_global_generators_start_as_they_always_have():
    with globals_restored():
        assert seed_globals(1, "rolls") == 1830035627
        assert (random.random(), np.random.random()) == (0.21462597007367445, 0.16593531858338284)


def test_trials_are_split_and_seeded_as_they_always_have_been():
    def draw(rng, size):
        return rng.random(size) < np.random.random()

    assert trials(draw, STRETCH + 1000, stream(1, "rolls")).successes == 8122485


def test_a_student_has_the_seed_that_they_always_had():
    assert [student_seed(2026, name) for name in ("029", "29", "zoë")] == [
        291916452,
        1033155291,
        1006974254,
    ]


def test_a_seed_draws_the_variants_that_it_always_drew(project):
    config = "params: {a: 1, b: 1}\nvariants: {a: [1, 2, 3, 4, 5], b: [6, 7, 8]}"
    job = load_job(project.assignment(config=config), Request())
    drawn = ["".join(variant_request(job, seed).params.values()) for seed in range(6)]
    assert drawn == ["37", "28", "17", "28", "17", "16"]
