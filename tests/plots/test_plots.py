import numpy as np
import pytest
from matplotlib.figure import Figure
from scipy import stats

from reroll import mean, plots, sensitivity

RUNS = np.random.default_rng(1).random((6, 40))


@pytest.fixture
def ax():
    return Figure().add_subplot()


def legend(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def test_convergence_ends_at_the_interval_of_the_whole_sample(ax):
    sample = RUNS[0]
    plots.convergence(ax, sample, exact=0.5, level=0.9)
    assert ax.lines[0].get_ydata() == pytest.approx(sample.cumsum() / np.arange(1, 41))
    band = ax.collections[0].get_paths()[0].vertices
    ends = band[band[:, 0] == 40, 1]
    expected = stats.t.interval(0.9, 39, sample.mean(), stats.sem(sample))
    assert (ends.min(), ends.max()) == pytest.approx(expected)
    assert "90% interval" in legend(ax)


def test_welchs_window_narrows_at_the_start_and_stops_short_of_the_end(ax):
    plots.warmup(ax, RUNS, window=3, cut=10)
    expected = [RUNS[:, i - min(i, 3) : i + min(i, 3) + 1].mean() for i in range(37)]
    assert ax.lines[0].get_ydata() == pytest.approx(expected)
    assert "95% interval" in legend(ax)


def test_a_row_says_what_it_lacks_and_its_own_level(ax):
    plots.intervals(ax, {"a": mean(RUNS[0], level=0.9), "b": mean([1]), "c": mean([])})
    names = [label.get_text() for label in ax.get_yticklabels()]
    assert names == ["a (90%)", "b (no interval)", "c (no value)"]
    with pytest.raises(TypeError, match="estimates by name"):
        plots.intervals(ax, {"a": 1.5})


def test_a_tornado_has_its_longest_bar_on_top(ax):
    effects = sensitivity({"weak": RUNS[0], "strong": RUNS[1]}, RUNS[0] - 5 * RUNS[1])
    plots.tornado(ax, dict(reversed(effects.items())))
    assert [bar.get_width() for bar in ax.patches] == [each.value for each in effects.values()]
    assert ax.yaxis_inverted()
