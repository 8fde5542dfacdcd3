"""The versions that decide a report's numbers and bytes."""

import platform
import sys
from collections.abc import Iterable, Mapping
from functools import cache
from importlib.metadata import (
    PackageNotFoundError,
    distribution,
    distributions,
    packages_distributions,
    version,
)
from pathlib import PurePosixPath

from reroll.processes.memory import remembered
from reroll.source.job import Job

LIBRARIES = ("reroll", "NumPy", "SciPy", "Matplotlib", "WeasyPrint")


@cache
def library_versions() -> dict[str, str]:
    return {"Python": platform.python_version()} | {name: version(name) for name in LIBRARIES}


def imported_versions(job: Job, modules: Iterable[str]) -> dict[str, str]:
    """The libraries that these top-level modules come from."""
    own = {part for name in job.modules for part in PurePosixPath(name).with_suffix("").parts}
    found: dict[str, str] = {}
    for module in sorted(set(modules) - own - sys.stdlib_module_names - {"reroll"}):
        found |= _libraries_of(module)
    return found


@remembered
def _libraries_of(module: str) -> dict[str, str]:
    try:
        found = [distribution(module)]
    except PackageNotFoundError:  # such as sklearn; this way reads every library's list of files
        found = [distribution(name) for name in sorted(packages_distributions().get(module, []))]
    spelling = {name.lower(): name for name in (*LIBRARIES, "IPython", "SymPy")}
    return {spelling.get(each.name.lower(), each.name): each.version for each in found}


def as_recorded(job: Job, versions: Mapping[str, str]) -> dict[str, str]:
    """A rebuild names the versions of the PDF that it checks, so that the rest can be compared."""
    recorded = {**(job.versions or {}), **job.libraries}
    return {name: recorded.get(name, installed) for name, installed in versions.items()}


def installed_versions() -> list[str]:
    """Of everything, as a simulation may import anything."""
    return sorted({f"{found.name} {found.version}" for found in distributions()})
