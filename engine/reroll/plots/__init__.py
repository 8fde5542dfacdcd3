"""The standard plots of a simulation study. Each draws on `ax`, which you can go on changing."""

from reroll.plots.chains import autocorrelation, trace
from reroll.plots.estimates import intervals, tornado
from reroll.plots.fits import fit, qq
from reroll.plots.runs import convergence, warmup

__all__ = ["autocorrelation", "convergence", "fit", "intervals", "qq", "tornado", "trace", "warmup"]
