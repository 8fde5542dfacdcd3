"""How a method says that its sample cannot support it.

The note stays on the result as `caution`, for a template to test, and is also a warning at the
line that called the method.
"""

import inspect
import traceback
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

FEW_RUNS = 10  # under which a method that relies on a large sample gives a caution


@dataclass(frozen=True)
class Caution:
    message: str
    hint: str
    stack: traceback.StackSummary


_collected: ContextVar[list[Caution] | None] = ContextVar("cautions", default=None)


def warn(method: str, reason: str, hint: str) -> str:
    """Warn whoever called `method`. Gives the reason and remedy, for the result's `caution`."""
    message = f"{method}(): {reason}" if method else reason
    # Only the places are needed, and reading each frame's source is slow.
    frames = traceback.walk_stack(inspect.currentframe())
    stack = traceback.StackSummary.extract(frames, lookup_lines=False)
    stack.reverse()
    collected = _collected.get()
    if collected is not None:
        collected.append(Caution(message, hint, stack))
        return f"{reason}; {hint}"
    depth = 1
    for frame, _ in traceback.walk_stack(inspect.currentframe()):
        if not frame.f_globals.get("__name__", "").startswith("reroll.stats."):
            break
        depth += 1
    warnings.warn(f"{message}; {hint}", RuntimeWarning, stacklevel=depth)
    return f"{reason}; {hint}"


def repeat(earlier: list[Caution]) -> None:
    """Pass on what was gathered elsewhere, or in an earlier build."""
    collected = _collected.get()
    if collected is not None:
        collected += earlier
        return
    for caution in earlier:
        warnings.warn(f"{caution.message}; {caution.hint}", RuntimeWarning, stacklevel=2)


@contextmanager
def collecting() -> Iterator[list[Caution]]:
    """Gather cautions for a build to report, instead of issuing them as Python's warnings."""
    cautions: list[Caution] = []
    token = _collected.set(cautions)
    try:
        yield cautions
    finally:
        _collected.reset(token)
