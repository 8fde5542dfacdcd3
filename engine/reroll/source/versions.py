"""The versions that decide a report's numbers and bytes."""

import platform
from functools import cache
from importlib.metadata import distributions, version

LIBRARIES = ("reroll", "NumPy", "SciPy", "Matplotlib", "WeasyPrint")


@cache
def library_versions() -> dict[str, str]:
    return {"Python": platform.python_version()} | {name: version(name) for name in LIBRARIES}


def installed_versions() -> list[str]:
    """Of everything, as a simulation may import anything."""
    return sorted({f"{found.name} {found.version}" for found in distributions()})
