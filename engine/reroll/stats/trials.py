"""Any number of trials in constant memory, with one answer on any number of cores."""

import decimal
import io
import pickle
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, redirect_stderr, redirect_stdout
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from reroll.errors import ReportError
from reroll.stats.measured import tally_of
from reroll.stats.streams import globals_restored, position, seed_globals, stream
from reroll.stats.tally import Tally
from reroll.stats.unseeded import unseeded_from
from reroll.system import progress
from reroll.system.processes.pool import Pool, for_trials

# Both sizes decide the digits of an answer, so they are part of the stored format.
BLOCK = 2**16  # trials in one call of `draw`; small enough to stay in the processor's cache
STRETCH = 2**24  # trials in one task for a worker

T = TypeVar("T")
Draw = Callable[[Generator, int], ArrayLike]


@dataclass(frozen=True)
class _Stretch:
    pickled_draw: bytes
    key: int
    start: int
    end: int
    decimals: decimal.Context
    float_errors: Mapping[str, Any]


def trials(draw: Draw, n: int, rng: Generator) -> Tally:
    """Run `n` trials for `mean` or `proportion`. `draw(rng, size)` gives `size` outcomes."""
    if n < 0 or n != int(n):
        raise ValueError(f"trials() takes a whole number of trials, not {n}")
    n, key = int(n), int(rng.integers(2**63))
    total = Tally()
    untouched = position(rng)
    for tally in _stretches(draw, key, n, for_trials.get()):
        if position(rng) != untouched:
            message = "`draw` draws from the `rng` outside it, so its trials share one stream"
            hint = "draw from its own argument, as in `lambda rng, size: rng.random(size)`"
            raise ReportError(message, hint=hint)
        total += tally
        if n > STRETCH:
            progress.advance("trials", total.n, n)
    return total


def _stretches(draw: Draw, key: int, n: int, pool: Pool) -> Iterator[Tally]:
    """The tally of each stretch, in order, wherever and whenever it was run."""
    done = 0
    if n > STRETCH and (pool.size > 1 or pool.scheduler) and (sent := pickled(draw)):
        for tally in _shared_stretches(sent, key, n, pool):
            yield tally
            done += STRETCH
    for start in range(done, n, STRETCH):
        yield _run(draw, key, start, min(start + STRETCH, n))


def _shared_stretches(sent: bytes, key: int, n: int, pool: Pool) -> Iterator[Tally]:
    """The first stretches, for as long as workers can be trusted with them."""
    settings = decimal.getcontext(), np.geterr()
    tasks = (
        _Stretch(sent, key, at, min(at + STRETCH, n), *settings) for at in range(0, n, STRETCH)
    )
    early: dict[int, Tally | ReportError | None] = {}
    done = 0
    with closing(pool.each(_run_pickled, tasks)) as finished:
        for task, outcome in finished:
            early[task.start] = outcome
            while done in early:
                tally = early.pop(done)
                if not isinstance(tally, Tally):
                    return  # what failed there fails here, with the user's own frames
                yield tally
                done += STRETCH


def pickled(value: object) -> bytes | None:
    """A value with the functions and variables that it uses, if a worker can be sent them."""
    import cloudpickle

    try:
        data = bytes(cloudpickle.dumps(value))
    except Exception:  # each class refuses in its own way
        return None  # it holds an open file or the like; one core gives the same answer
    # A worker would put pint's quantities in another registry.
    return None if b"_unpickle_quantity" in data or b"_unpickle_unit" in data else data


def on_a_copy(sent: bytes, use: Callable[[Any], T]) -> T | None:
    """Use a pickled value. None if that changed it or printed, which its sender would miss."""
    value = pickle.loads(sent)
    pickled(value)  # the first pickling of an object leaves a note on its class
    before = pickled(value)
    printed = io.StringIO()
    with redirect_stdout(printed), redirect_stderr(printed):
        outcome = use(value)
    if printed.getvalue() or before is None or pickled(value) != before:
        return None
    return outcome


def _run_pickled(task: _Stretch) -> Tally | None:
    with decimal.localcontext(task.decimals), np.errstate(**task.float_errors):
        return on_a_copy(task.pickled_draw, lambda draw: _run(draw, task.key, task.start, task.end))


def _run(draw: Draw, key: int, start: int, end: int) -> Tally:
    # Freeing one large block stops glibc from handing each small one back to the system.
    np.empty(2**24, np.uint8)
    total = Tally()
    with globals_restored(), unseeded_from(key, f"stretch {start // STRETCH}"):
        seed_globals(key, f"stretch {start // STRETCH}")
        for first in range(start, end, BLOCK):
            size = min(BLOCK, end - first)
            tally = tally_of(draw(stream(key, f"block {first // BLOCK}"), size))
            if tally.n != size:
                raise ValueError(f"trials() asked `draw` for {size} outcomes and got {tally.n}")
            total += tally
    return total
