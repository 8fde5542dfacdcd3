"""The standard plots of a simulation study. Each draws on `ax`, which you can go on changing."""

from reroll.plots.estimates import intervals, tornado
from reroll.plots.runs import convergence, warmup

__all__ = ["convergence", "intervals", "tornado", "warmup"]
