"""Watch the user's code as it runs: what it imports, and where it seeds for itself."""

import builtins
import random
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import wraps
from types import FrameType
from typing import Any

import numpy as np

from reroll.compute.failures import CHUNK_FILE, place_of
from reroll.errors import Place
from reroll.source.job import Job
from reroll.stats.unseeded import seed_instance, seed_module
from reroll.text.decoding import decode

_GENERATORS = ("RandomState", "SeedSequence", "PCG64", "PCG64DXSM", "MT19937", "Philox", "SFC64")
_SEEDED_ALREADY = (
    np.random.Generator,
    np.random.RandomState,
    np.random.BitGenerator,
    np.random.SeedSequence,
)
_SEED_KEYWORDS = ("seed", "entropy", "a", "key")
_FROM_THE_SYSTEM = object()


@dataclass(frozen=True)
class Line:
    """A line of code, known by its text, so that it can be found after other lines are edited."""

    file: str
    text: str
    count: int  # how many lines of the file have this text
    index: int  # which of those lines it is


@dataclass(frozen=True)
class Notes:
    """What one step imported and where it seeded. The cache replays this if it skips the step."""

    imported: frozenset[str]
    seeded: tuple[Line, ...]


@dataclass
class Provenance:
    job: Job
    imported: set[str] = field(default_factory=set)  # top-level modules
    # By file and line, as a loop may pass one a million times.
    seeded: dict[tuple[str, int], Place] = field(default_factory=dict)
    unseeded: dict[tuple[str, int], Place] = field(default_factory=dict)  # by SystemRandom

    def notes(self) -> Notes:
        seeded = tuple(line_at(self.job, *where) for where in self.seeded)
        return Notes(frozenset(self.imported), seeded)

    def is_users(self, frame: FrameType) -> bool:
        name = frame.f_code.co_filename
        return name in self.job.modules or bool(CHUNK_FILE.fullmatch(name))

    def note_seed(self, seed: Any, caller: FrameType, through_libraries: bool) -> None:
        if seed is None or isinstance(seed, _SEEDED_ALREADY):
            return
        if isinstance(seed, int | np.integer) and seed == self.job.seed:
            return
        for frame, line in traceback.walk_stack(caller):
            module = frame.f_globals.get("__name__", "")
            if self.is_users(frame):
                found = self.unseeded if seed is _FROM_THE_SYSTEM else self.seeded
                where = frame.f_code.co_filename, line
                if where not in found and (place := place_of(self.job, *where)):
                    found[where] = place
                return
            # Ignore seeding during an import: a reused worker would not import it again.
            if frame.f_code.co_name == "<module>" or module.startswith("reroll.stats"):
                return
            if not through_libraries and module != "random":
                return


_active: list[Provenance] = []


@contextmanager
def watching(provenance: Provenance) -> Iterator[None]:
    with ExitStack() as stack:
        _active.append(provenance)
        stack.callback(_active.pop)
        for owner, name, stand_in in _STAND_INS:
            stack.callback(setattr, owner, name, getattr(owner, name))
            setattr(owner, name, stand_in)
        yield


@contextmanager
def watching_step(job: Job) -> Iterator[Provenance]:
    """Record one step separately, and then add it to the build's record."""
    _active.append(step := Provenance(job))
    try:
        yield step
    finally:
        _active.pop()
        for whole in _active[-1:]:
            whole.imported |= step.imported
            whole.seeded |= step.seeded
            whole.unseeded |= step.unseeded


def note_import(module: str) -> None:
    _active[-1].imported.add(module)


def replay(notes: Notes) -> bool:
    """Add a cached step's notes to the build's. False if one of its lines is gone."""
    whole = _active[-1]
    seeded = {}
    for line in notes.seeded:
        number = number_of(whole.job, line)
        place = place_of(whole.job, line.file, number)
        if not number or not place:
            return False
        seeded[line.file, number] = place
    whole.imported |= notes.imported
    whole.seeded |= seeded
    return True


def line_at(job: Job, file: str, number: int) -> Line:
    lines = _lines(job, file)
    text = lines[number - 1] if number <= len(lines) else ""
    return Line(file, text, lines.count(text), lines[: number - 1].count(text))


def number_of(job: Job, line: Line) -> int | None:
    lines = enumerate(_lines(job, line.file), start=1)
    numbers = [number for number, text in lines if text == line.text]
    return numbers[line.index] if numbers and len(numbers) == line.count else None


def _lines(job: Job, file: str) -> list[str]:
    if chunk := CHUNK_FILE.fullmatch(file):
        return job.document.chunks[int(chunk[1])].code.text.split("\n")
    return decode(job.files.get(file, b""), file).split("\n")


_real_import = builtins.__import__


def _import(
    name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
) -> Any:
    module = _real_import(name, globals, locals, fromlist, level)
    # A library's C code imports through here too, but with a list for `fromlist`.
    is_statement = not isinstance(fromlist, list)
    if _active and is_statement and level == 0 and _active[-1].is_users(sys._getframe(1)):
        _active[-1].imported.add(name.partition(".")[0])
    return module


def _note(arguments: tuple[Any, ...], named: dict[str, Any], through_libraries: bool) -> None:
    seeds = [*arguments[:1], *(named[key] for key in _SEED_KEYWORDS if key in named), None]
    if _active:
        _active[-1].note_seed(seeds[0], sys._getframe(2), through_libraries)


def _watched(function: Callable[..., Any], through_libraries: bool) -> Callable[..., Any]:
    @wraps(function)
    def call(*arguments: Any, **named: Any) -> Any:
        _note(arguments, named, through_libraries)
        return function(*arguments, **named)

    return call


def _watched_method(method: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(method)
    def call(self: Any, *arguments: Any, **named: Any) -> Any:
        _note(arguments, named, through_libraries=False)
        return method(self, *arguments, **named)

    return call


def _seed_system_random(*_: Any, **__: Any) -> None:
    """SystemRandom ignores any seed, so code that makes one cannot be repeated."""
    _note((_FROM_THE_SYSTEM,), {}, through_libraries=False)


class _StandInClass(type):
    """NumPy's classes cannot be patched. Calling a stand-in notes the seed and makes a real one."""

    def __call__(cls, *arguments: Any, **named: Any) -> Any:
        _note(arguments, named, through_libraries=True)
        if "real" in vars(cls):
            return vars(cls)["real"](*arguments, **named)
        return super().__call__(*arguments, **named)  # The user has subclassed the stand-in.

    def __instancecheck__(cls, instance: Any) -> bool:
        return type.__instancecheck__(vars(cls).get("real", cls), instance)

    def __subclasscheck__(cls, subclass: type) -> bool:
        return type.__subclasscheck__(vars(cls).get("real", cls), subclass)


def _watched_class(name: str) -> type:
    real = getattr(np.random, name)
    return _StandInClass(name, (real,), {"real": real, "__module__": "numpy.random"})


# NumPy is watched through libraries too, for the likes of `sample(random_state=0)`.
_STAND_INS: tuple[tuple[Any, str, Any], ...] = (
    (builtins, "__import__", _import),
    (random, "seed", _watched(seed_module, through_libraries=False)),
    (random.Random, "seed", _watched_method(seed_instance)),
    (random.SystemRandom, "seed", _seed_system_random),
    (np.random, "seed", _watched(np.random.seed, through_libraries=True)),
    (np.random, "default_rng", _watched(np.random.default_rng, through_libraries=True)),
    *((np.random, name, _watched_class(name)) for name in _GENERATORS),
)
