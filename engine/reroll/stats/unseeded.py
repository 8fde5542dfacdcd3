"""Seed each generator that is made with no seed. What it is given is part of the stored format."""

import hashlib
import itertools
import os
import random
import secrets
import sys
import traceback
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from typing import Any

from numpy.random import bit_generator

from reroll.system.libraries import LIBRARIES

_PASS_IT_ON = ("random", "reroll.compute.provenance", __name__)
_usual_seed = random.Random.seed


@dataclass
class _Scope:
    seed: int
    name: str
    process: int = field(default_factory=os.getpid)
    # Each library has its own count, since it may make a generator only the first time it is used.
    counts: dict[str, Iterator[int]] = field(default_factory=lambda: defaultdict(itertools.count))


_scopes: list[_Scope] = []


@contextmanager
def unseeded_from(seed: int, name: str) -> Iterator[None]:
    """In this block, a generator with no seed gets one from `seed`, `name` and its turn."""
    with ExitStack() as stack:
        if not _scopes:
            for owner, attribute, stand_in in _STAND_INS:
                stack.callback(setattr, owner, attribute, getattr(owner, attribute))
                setattr(owner, attribute, stand_in)
        _scopes.append(_Scope(seed, name))
        stack.callback(_scopes.pop)
        yield


def seed_instance(self: random.Random, a: Any = None, version: int = 2) -> None:
    """In place of `random.Random.seed`."""
    _usual_seed(self, _entropy(256) if a is None else a, version)


def seed_module(a: Any = None, version: int = 2) -> None:
    """In place of `random.seed`."""
    seed_instance(vars(random)["_inst"], a, version)


def _entropy(bits: int) -> int:
    # Forks of one process have the same counts, so they would all draw the same numbers.
    if not _scopes or _scopes[-1].process != os.getpid() or (maker := _maker()) is None:
        return secrets.randbits(bits)
    scope = _scopes[-1]
    text = f"{scope.seed}\n{scope.name}\n{maker}\n{next(scope.counts[maker])}"
    return int.from_bytes(hashlib.shake_256(text.encode()).digest(bits // 8), "little")


def _maker() -> str | None:
    """The library that wants a seed, "" for the user's code, or None if no result depends on it."""
    library = ""
    for frame, _ in traceback.walk_stack(sys._getframe(1)):
        module = frame.f_globals.get("__name__") or ""
        if not frame.f_code.co_filename.startswith((*LIBRARIES, "<frozen")):
            break
        if module in _PASS_IT_ON:
            continue
        if frame.f_code.co_name == "<module>":  # a warm worker does not load a library again
            return None
        if not library:
            library = module.partition(".")[0]
            # These copy a generator, or name temporary files.
            if library in ("copy", "tempfile") or module == "numpy.random._pickle":
                return None
    return library


# Each of NumPy's generators asks `randbits` when it has no seed, whoever makes it.
_STAND_INS: tuple[tuple[Any, str, Any], ...] = (
    (bit_generator, "randbits", _entropy),
    (random.Random, "seed", seed_instance),
    (random, "seed", seed_module),
)
