"""Turn a simulation assignment into a formal, reproducible report."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from reroll import plots
    from reroll.api import build, run
    from reroll.compute.decorators import figure, result
    from reroll.errors import ReportError
    from reroll.stats.chains import absorb
    from reroll.stats.comparisons import difference, ratio
    from reroll.stats.decisions.requirements import requirement
    from reroll.stats.decisions.selection import best
    from reroll.stats.estimates import Estimate
    from reroll.stats.estimators import mean, proportion, quantile
    from reroll.stats.measurements.fits import fit
    from reroll.stats.measurements.propagation import propagate
    from reroll.stats.planning import runs_needed
    from reroll.stats.replications import replicate
    from reroll.stats.resampling import bootstrap
    from reroll.stats.sensitivities import sensitivity
    from reroll.stats.steady_state import batch_means, warmup_length
    from reroll.stats.trials import trials
    from reroll.weave.claims import claim

__all__ = [
    "Estimate",
    "ReportError",
    "absorb",
    "batch_means",
    "best",
    "bootstrap",
    "build",
    "claim",
    "difference",
    "figure",
    "fit",
    "mean",
    "plots",
    "propagate",
    "proportion",
    "quantile",
    "ratio",
    "replicate",
    "requirement",
    "result",
    "run",
    "runs_needed",
    "sensitivity",
    "trials",
    "warmup_length",
]

_HOMES = {
    "api": ("build", "run"),
    "compute.decorators": ("figure", "result"),
    "errors": ("ReportError",),
    "stats.chains": ("absorb",),
    "stats.decisions.requirements": ("requirement",),
    "stats.decisions.selection": ("best",),
    "stats.estimates": ("Estimate",),
    "stats.estimators": ("mean", "proportion", "quantile"),
    "stats.comparisons": ("difference", "ratio"),
    "stats.steady_state": ("batch_means", "warmup_length"),
    "stats.resampling": ("bootstrap",),
    "stats.measurements.fits": ("fit",),
    "stats.measurements.propagation": ("propagate",),
    "stats.planning": ("runs_needed",),
    "stats.sensitivities": ("sensitivity",),
    "stats.replications": ("replicate",),
    "stats.trials": ("trials",),
    "weave.claims": ("claim",),
}


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that `reroll --help` does not wait for NumPy.
    if name == "plots":
        return import_module("reroll.plots")
    for home, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"reroll.{home}"), name)
    raise AttributeError(f"module 'reroll' has no attribute {name!r}")
