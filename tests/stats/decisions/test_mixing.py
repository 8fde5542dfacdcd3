import warnings

import numpy as np
import pint
import pytest
from scipy import stats
from scipy.signal import lfilter

from reroll import batch_means
from reroll.stats.cautions import collecting


def chains(correlation, count=4, length=2000):
    noise = np.random.default_rng(2).normal(size=(count, length))
    return lfilter([1], [1, -correlation], noise)


def test_each_chain_loses_its_warmup_and_gives_its_share_of_the_batches():
    rows = chains(0.5, count=3, length=2200)
    found = batch_means(rows, warmup=100)
    means = rows[:, 100:].reshape(21, 300).mean(axis=1)
    assert (found.n, found.caution) == (21, None)
    assert (found.low, found.high) == pytest.approx(
        stats.ttest_1samp(means, 0).confidence_interval()
    )
    assert batch_means(rows.tolist(), warmup=100) == found
    assert batch_means(rows[:1]) == batch_means(rows[0])


def test_the_effective_size_is_near_that_of_theory():
    rows = chains(0.8, length=20_000)
    assert batch_means(rows).effective_n == pytest.approx(80_000 * 0.2 / 1.8, rel=0.1)
    alone = batch_means(rows[0] * pint.get_application_registry().mm)
    assert alone.effective_n == pytest.approx(20_000 * 0.2 / 1.8, rel=0.15)
    assert alone.r_hat is None


@pytest.mark.parametrize(
    "rows",
    [
        chains(0.5) + np.c_[[0, 0, 0, 1]],
        chains(0.5) * np.c_[[1, 1, 1, 3]],
        chains(0.5) + np.linspace(0, 2, 2000),
        np.ones((2, 2000)) * np.c_[[1, 2]],
    ],
    ids=["centres", "spreads", "drift", "stuck"],
)
def test_chains_that_disagree_get_a_caution(rows):
    with pytest.warns(RuntimeWarning, match="the chains disagree"):
        assert batch_means(rows).r_hat > 1.01


def test_chains_in_columns_or_of_unequal_length_are_noticed():
    with pytest.warns(RuntimeWarning, match="put each chain in a row"):
        batch_means(chains(0.5).T)
    with pytest.raises(ValueError, match="differ in length"):
        batch_means([[1.0] * 200, [2.0] * 300])
    for wrong in (3.0, np.array(3.0), {"a": [1, 2]}):
        with pytest.raises(ValueError, match="one outcome for each trial"):
            batch_means(wrong)


@pytest.mark.slow
def test_r_hat_and_the_effective_size_are_arvizs():
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        arviz = pytest.importorskip("arviz")
    for rows in (
        chains(0),
        chains(0.95, length=1001),
        chains(-0.7, count=2),
        chains(0.999, length=300),
        np.exp(chains(0.7)),
        chains(0.5).round(),
        chains(0.5) + np.c_[[0, 0, 0, 5]],
        chains(0.5) * np.c_[[1, 1, 1, 3]],
    ):
        with collecting():
            found, alone = batch_means(rows), batch_means(rows[0])
        assert found.r_hat == pytest.approx(arviz.rhat(rows))
        assert found.effective_n == pytest.approx(arviz.ess(rows, method="mean"))
        assert alone.effective_n == pytest.approx(arviz.ess(rows[:1], method="mean"))
