import numpy as np
import pytest
from matplotlib.figure import Figure

from reroll import plots

ROWS = np.random.default_rng(1).normal(size=(2, 50_000))


def test_a_long_trace_is_thinned_but_keeps_its_extremes():
    ax = Figure().subplots()
    plots.trace(ax, ROWS)
    for line, row in zip(ax.lines, ROWS, strict=True):
        steps, values = line.get_data()
        assert len(steps) < 1000
        assert (values == row[steps - 1]).all()
        assert (values.min(), values.max()) == (row.min(), row.max())


def test_autocorrelation_is_the_sum_of_lagged_products():
    ax = Figure().subplots()
    walk = ROWS[0, :200].cumsum()
    plots.autocorrelation(ax, walk, lags=30)
    centred = walk - walk.mean()
    products = np.correlate(centred, centred, "full")[199:230]
    assert ax.lines[0].get_ydata() == pytest.approx(products / products[0])


@pytest.mark.parametrize(
    ("series", "lags", "complaint"),
    [([1] * 9, None, "never changes"), ([1], None, "at least two"), ([1, 2, 4], 3, "from 1 to 2")],
)
def test_what_has_no_autocorrelation_is_refused(series, lags, complaint):
    with pytest.raises(ValueError, match=complaint):
        plots.autocorrelation(Figure().subplots(), series, lags=lags)
