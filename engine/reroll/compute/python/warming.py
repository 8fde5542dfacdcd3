"""Do once, in a worker that forks for each report, what every fork would do for itself."""

import sys

from reroll.source.job import Job
from reroll.system.processes.isolation import forks, preload

# What a chunk that names a package will load before it can draw or display anything.
_LOADED_FOR = {"matplotlib": "matplotlib.pyplot", "IPython": "reroll.compute.python.shell"}


def warm_up(job: Job) -> None:
    """None of the user's code runs, and a fork makes the same bytes with or without this."""
    if not forks():
        return
    if not job.modules:  # A module runs first, and may set what a library reads as it loads.
        code = "\n".join(chunk.code.text for chunk in job.document.chunks)
        for package, module in _LOADED_FOR.items():
            if f"import {package}" in code or f"from {package}" in code:
                preload(["reroll.compute.figures", module])  # in the order of a build
    if "matplotlib.figure" in sys.modules:  # by now, or because an earlier fork needed it
        from reroll.compute import figures

        figures.rehearse()
