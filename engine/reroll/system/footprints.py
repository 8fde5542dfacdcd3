"""The files and variables that code read or wrote. The cache, `watch` and `batch` use this."""

import hashlib
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from reroll.system.processes import cleanup

# A fact is a kind and a name, as in "file:/home/ada/data.csv".
FILE = "file"  # its bytes
ENTRY = "entry"  # whether it is a file, a folder or missing, and where it leads
FOLDER = "folder"  # the names in it
MODULES = "modules"  # the names of the Python files in it
VARIABLE = "variable"  # of the environment


@dataclass
class Footprint:
    facts: dict[str, str] = field(default_factory=dict)  # each as it was when it was first seen
    written: set[str] = field(default_factory=set)  # paths
    appended: set[str] = field(default_factory=set)  # those that it only added to, as to a log
    unknown: str = ""  # why this may not be all, as in "it starts another program"
    effect: str = ""  # what it did to its process, as in "it changes the current folder"

    def add(self, other: "Footprint") -> None:
        for fact, state in other.facts.items():
            if name_in(fact) not in self.written - self.appended:
                self.facts.setdefault(fact, state)
        self.appended |= other.appended - self.written
        self.appended -= other.written - other.appended
        self.written |= other.written
        self.unknown = self.unknown or other.unknown
        self.effect = self.effect or other.effect

    def lasting_facts(self) -> dict[str, str]:
        """The facts, without those about temporary files."""
        return {
            fact: state
            for fact, state in self.facts.items()
            if fact.startswith(VARIABLE) or is_lasting(name_in(fact))
        }

    def paths(self, *kinds: str) -> set[Path]:
        return {Path(name_in(fact)) for fact in self.facts if fact.partition(":")[0] in kinds}


def name_in(fact: str) -> str:
    return fact.partition(":")[2]


def is_lasting(path: str) -> bool:
    scratch = os.environ.get(cleanup.MARK)
    return not scratch or not os.path.realpath(path).startswith(os.path.realpath(scratch))


def still_hold(facts: Mapping[str, str]) -> bool:
    return all(state_of(fact) == state for fact, state in facts.items())


def state_of(fact: str) -> str:
    kind, _, name = fact.partition(":")
    if kind == VARIABLE:  # only its hash, as it may be a secret
        return _digest(repr(os.environ.get(name)))
    try:
        if kind in (FOLDER, MODULES):
            names = sorted(set(os.listdir(name)) - {"__pycache__"})
            return _digest(repr([each for each in names if kind == FOLDER or each.endswith(".py")]))
        if kind == ENTRY and os.path.islink(name):
            return f"a link to {os.readlink(name)}" if os.path.exists(name) else "a broken link"
        if not os.path.isfile(name):
            return "a folder" if os.path.isdir(name) else "missing"
        if kind == ENTRY:
            return "a file"
        with open(name, "rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except (OSError, ValueError):
        return "unreadable"


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()
