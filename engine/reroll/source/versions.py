"""The versions that decide a report's numbers and bytes."""

import platform
import re
import sys
from collections.abc import Iterable, Mapping
from functools import cache
from importlib.metadata import (
    Distribution,
    PackageNotFoundError,
    distribution,
    distributions,
    packages_distributions,
)
from pathlib import PurePosixPath

from reroll.source.job import Job
from reroll.system.processes.memory import cached_across_forks

LIBRARIES = ("reroll", "NumPy", "SciPy", "Matplotlib", "WeasyPrint")


@cache
def library_versions() -> dict[str, str]:
    return {"Python": platform.python_version()} | {
        name: _field(distribution(name), "Version") for name in LIBRARIES
    }


def imported_versions(job: Job, modules: Iterable[str]) -> dict[str, str]:
    """The libraries that these top-level modules come from."""
    own = {part for name in job.modules for part in PurePosixPath(name).with_suffix("").parts}
    found: dict[str, str] = {}
    for module in sorted(set(modules) - own - sys.stdlib_module_names - {"reroll"}):
        found |= _libraries_of(module)
    return found


@cached_across_forks
def _libraries_of(module: str) -> dict[str, str]:
    try:
        found = [distribution(module)]
    except PackageNotFoundError:  # such as sklearn; this way reads every library's list of files
        found = [distribution(name) for name in sorted(packages_distributions().get(module, []))]
    spelling = {name.lower(): name for name in (*LIBRARIES, "IPython", "SymPy")}
    versions = {_field(each, "Name"): _field(each, "Version") for each in found}
    return {spelling.get(name.lower(), name): version for name, version in versions.items()}


def _field(library: Distribution, name: str) -> str:
    """Python's own reader parses all of a library's description first, which takes far longer."""
    line = re.search(rf"(?m)^{name}: *(\S+)", library.read_text("METADATA") or "")
    return line[1] if line else str(library.metadata[name])


def as_recorded(job: Job, versions: Mapping[str, str]) -> dict[str, str]:
    """A rebuild names the versions of the PDF that it checks, so that the rest can be compared."""
    recorded = {**(job.versions or {}), **job.libraries}
    return {name: recorded.get(name, installed) for name, installed in versions.items()}


def installed_versions() -> list[str]:
    """List every installed library, as a simulation may import any of them."""
    return sorted({f"{found.name} {found.version}" for found in distributions()})
