"""Any number of trials in constant memory, with one answer on any number of cores."""

import pickle
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from reroll.errors import ReportError
from reroll.processes import progress
from reroll.processes.pool import Pool, for_trials
from reroll.stats.streams import globals_restored, seed_globals, stream
from reroll.stats.tally import Tally

# Both sizes decide the digits of an answer, so they are part of the stored format.
BLOCK = 2**16  # trials in one call of `draw`; small enough to stay in the processor's cache
STRETCH = 2**24  # trials in one task for a worker

Draw = Callable[[Generator, int], ArrayLike]


@dataclass(frozen=True)
class _Stretch:
    pickled_draw: bytes
    key: int
    start: int
    end: int


def trials(draw: Draw, n: int, rng: Generator) -> Tally:
    """Run `n` trials for `mean` or `proportion`. `draw(rng, size)` gives `size` outcomes."""
    if n < 0 or n != int(n):
        raise ValueError(f"trials() takes a whole number of trials, not {n}")
    n, key = int(n), int(rng.integers(2**63))
    total = Tally()
    for tally in _stretches(draw, key, n, for_trials.get()):
        total += tally
        if n > STRETCH:
            progress.advance("trials", total.n, n)
    return total


def _stretches(draw: Draw, key: int, n: int, pool: Pool) -> Iterator[Tally]:
    """The tally of each stretch, in order, wherever and whenever it was run."""
    done = 0
    if n > STRETCH and (pool.size > 1 or pool.scheduler) and (sent := pickled(draw)):
        tasks = (_Stretch(sent, key, at, min(at + STRETCH, n)) for at in range(0, n, STRETCH))
        early: dict[int, Tally] = {}
        for task, outcome in pool.each(_run_pickled, tasks):
            if isinstance(outcome, ReportError):
                _run(draw, key, task.start, task.end)  # to fail here, with the user's own frames
                raise outcome
            early[task.start] = outcome
            while done in early:
                yield early.pop(done)
                done += STRETCH
    for start in range(done, n, STRETCH):
        yield _run(draw, key, start, min(start + STRETCH, n))


def pickled(value: object) -> bytes | None:
    """A value with the functions and variables that it uses, if a worker can be sent them."""
    import cloudpickle

    try:
        return bytes(cloudpickle.dumps(value))
    except Exception:  # each class refuses in its own way
        return None  # it holds an open file or the like; one core gives the same answer


def _run_pickled(task: _Stretch) -> Tally:
    return _run(pickle.loads(task.pickled_draw), task.key, task.start, task.end)


def _run(draw: Draw, key: int, start: int, end: int) -> Tally:
    # Freeing one large block stops glibc from handing each small one back to the system.
    np.empty(2**24, np.uint8)
    total = Tally()
    with globals_restored():
        seed_globals(key, f"stretch {start // STRETCH}")
        for first in range(start, end, BLOCK):
            size = min(BLOCK, end - first)
            tally = Tally.of(draw(stream(key, f"block {first // BLOCK}"), size))
            if tally.n != size:
                raise ValueError(f"trials() asked `draw` for {size} outcomes and got {tally.n}")
            total += tally
    return total
