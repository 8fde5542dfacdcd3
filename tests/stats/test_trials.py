import random

import numpy as np
import pytest

from reroll import mean, proportion, trials
from reroll.stats.streams import stream
from reroll.stats.trials import BLOCK, STRETCH
from reroll.system.processes.pool import Pool, for_trials


@pytest.mark.slow
def test_any_number_of_workers_gives_one_answer():
    def draw(rng, size):
        return rng.random(size) + np.random.random() + random.random()

    def run(jobs):
        token = for_trials.set(Pool(jobs))
        try:
            return trials(draw, 2 * STRETCH + 5, stream(1, "a"))
        finally:
            for_trials.reset(token)

    alone = run(1)
    assert alone.n == 2 * STRETCH + 5
    assert run(2) == run(3) == alone


@pytest.mark.parametrize("n", [0, 1, BLOCK, 2 * BLOCK + 1])
def test_the_tally_is_that_of_all_that_was_drawn(n):
    drawn = []

    def draw(rng, size):
        drawn.extend(block := rng.random(size))
        return block

    found = mean(trials(draw, n, stream(1, "a")))
    assert found.n == len(set(drawn)) == n
    assert (found.value, found.se) == pytest.approx((mean(drawn).value, mean(drawn).se))


def test_a_count_may_be_a_whole_float():
    found = proportion(trials(lambda rng, size: np.arange(size) < 250, 1e3, stream(1, "a")))
    assert (found.successes, found.n) == (250, 1000)


@pytest.mark.parametrize(("n", "message"), [(-1, "whole"), (2.5, "whole"), (5, "5 outcomes")])
def test_a_wrong_count_is_refused(n, message):
    with pytest.raises(ValueError, match=message):
        trials(lambda rng, size: [1], n, stream(1, "a"))
