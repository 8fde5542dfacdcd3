"""The commands that install the versions in a PDF's record, for when a verdict is inconclusive.

A stranger wrote the record. So a name is taken only from what is installed here, and a version
only if it is nothing but a version.
"""

import re
from collections.abc import Mapping
from importlib.metadata import PackageNotFoundError, distribution

from reroll.source.record import Record
from reroll.source.versions import LIBRARIES, library_versions

_VERSION = re.compile(r"[0-9]{1,4}(\.[0-9]{1,4}){0,3}((a|b|rc|\.post)[0-9]{1,4})?")


def install_steps(record: Record, imported: Mapping[str, str]) -> list[str]:
    """`imported` has the libraries that the rebuild used."""
    here = library_versions()
    recorded = {
        name: version
        for name, version in (record.libraries | record.versions).items()
        if _VERSION.fullmatch(version)
    }
    python = recorded.get("Python", here["Python"])
    reroll = recorded.get("reroll", here["reroll"])
    steps = []
    if python != here["Python"]:
        steps.append(f"conda create -n reroll-check -c conda-forge python={python} pip pango")
        steps.append("conda activate reroll-check")
    if python != here["Python"] or reroll != here["reroll"]:
        # Never by name: whatever PyPI has under "reroll" is not ours.
        steps.append(f"in the source folder of reroll {reroll}: python -m pip install .")

    used = {name: here[name] for name in LIBRARIES if name != "reroll"}
    if "R" not in imported:  # or else they may be R's packages, which are others on PyPI
        used |= {name: version for name, version in imported.items() if _is_from_an_index(name)}
    wanted = {name: recorded[name] for name in used if name in recorded}
    if wanted and (steps or any(wanted[name] != used[name] for name in wanted)):
        pins = " ".join(f"{name.lower()}=={version}" for name, version in wanted.items())
        steps.append(f"python -m pip install --only-binary :all: {pins}")

    for name, version in imported.items():
        if name not in used and recorded.get(name, version) != version:
            steps.append(f"install {name} {recorded[name]} from where you got {version}")
    return steps


def _is_from_an_index(name: str) -> bool:
    """One that was installed from a folder or a repository may have a namesake on PyPI."""
    try:
        return name != "reroll" and distribution(name).read_text("direct_url.json") is None
    except PackageNotFoundError:
        return False
