"""An error or a warning is a place, a message and a hint."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from pathlib import Path

FAULTS_SHOWN = 30


@dataclass(frozen=True, slots=True)
class Place:
    """A line of a file. With no file, `text` names a command-line option instead."""

    file: str
    line: int | None = None
    text: str = ""
    cell: int | None = None

    def __str__(self) -> str:
        if not self.file:
            return self.text
        cell = f":cell {self.cell}" if self.cell else ""
        return f"{shown_path(self.file)}{cell}" + (f":{self.line}" if self.line else "")


@dataclass(frozen=True)
class Fault:
    """One thing that is wrong: an error when it is raised, a warning when given to `warn`."""

    message: str
    place: Place | None = None
    hint: str = ""
    detail: str = ""

    def __str__(self) -> str:
        place = self.place
        lines = [f"{place}: {self.message}" if place else self.message]
        if place and place.line and place.text.strip():
            lines.append(f"{place.line:5} | {shorten(place.text.rstrip(), 160)}")
        lines += [f"  {line}" for line in self.detail.splitlines()]
        if self.hint:
            lines.append(f"  hint: {self.hint}")
        return "\n".join(lines)

    def under(self, root: Path) -> "Fault":
        """The same fault, with its file named from anywhere rather than from `root`."""
        if not (self.place and self.place.file):
            return self
        return replace(self, place=replace(self.place, file=str(root / self.place.file)))


class ReportError(Exception):
    """A report cannot be made. The message says where, why and what to do."""

    def __init__(
        self, message: str, place: Place | None = None, hint: str = "", detail: str = ""
    ) -> None:
        super().__init__(message)
        self.faults: tuple[Fault, ...] = (Fault(message, place, hint, detail),)
        self.warnings: tuple[Fault, ...] = ()  # what the build had gathered when it stopped

    def __str__(self) -> str:
        shown = [str(fault) for fault in self.faults[:FAULTS_SHOWN]]
        if len(self.faults) > FAULTS_SHOWN:
            shown.append(f"and {len(self.faults) - FAULTS_SHOWN} more")
        return "\n".join(shown)


class UsageError(ReportError):
    """The call is wrong, rather than the report."""


def raise_all(faults: Iterable[Fault]) -> None:
    """Raise every fault at once, if there are any."""
    if found := list(faults):
        raise all_at_once(found)


def all_at_once(faults: Iterable[Fault]) -> ReportError:
    """One error that holds the faults in the order of their lines."""

    def position(fault: Fault) -> tuple[str, int, int]:
        place = fault.place or Place("")
        return place.file, place.cell or 0, place.line or 0

    found = sorted(dict.fromkeys(faults), key=position)
    error = ReportError(found[0].message)
    error.faults = tuple(found)
    return error


@contextmanager
def faults_under(root: Path) -> Iterator[None]:
    """Stages name files from the project's root; users need them named from where they stand."""
    try:
        yield
    except ReportError as error:
        error.faults = tuple(fault.under(root) for fault in error.faults)
        raise


@dataclass
class _Collector:
    root: Path
    faults: list[Fault] = field(default_factory=list)


_collector: ContextVar[_Collector | None] = ContextVar("warnings", default=None)


def warn(*faults: Fault) -> None:
    """Add to the warnings of the build that is under way."""
    if collector := _collector.get():
        collector.faults += [fault.under(collector.root) for fault in faults]


def warnings_so_far() -> tuple[Fault, ...]:
    """Each once, in the order that they came."""
    collector = _collector.get()
    return tuple(dict.fromkeys(collector.faults)) if collector else ()


@contextmanager
def collecting_warnings(root: Path, earlier: Iterable[Fault] = ()) -> Iterator[None]:
    """Gather what `warn` is given. An error takes the warnings with it, as they may explain it.

    A build may go on in another process, which starts from the `earlier` warnings.
    """
    token = _collector.set(_Collector(root))
    warn(*earlier)
    try:
        yield
    except ReportError as error:
        warn(*error.warnings)
        error.warnings = warnings_so_far()
        raise
    finally:
        _collector.reset(token)


def nearest(name: str, known: Iterable[str], cutoff: float = 0.7) -> str | None:
    folded = {candidate.lower(): candidate for candidate in known}
    matches = get_close_matches(name.lower()[:100], folded, n=1, cutoff=cutoff)
    return folded[matches[0]] if matches else None


def suggest(name: str, known: Iterable[str]) -> str:
    """A hint for a name that is not among the known ones."""
    names = sorted(known)
    if match := nearest(name, names):
        return f"did you mean `{match}`?"
    return f"the choices are {shorten(', '.join(names), 400)}" if names else ""


def shorten(text: str, length: int = 80) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"


def shown_path(path: str | Path) -> str:
    """A path from the current folder if it lies inside it."""
    return str(path).removeprefix(os.getcwd().rstrip(os.sep) + os.sep)
