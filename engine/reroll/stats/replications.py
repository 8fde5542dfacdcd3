"""Independent runs of a model, each on its own stream, with one answer on any number of cores.

The answer is that of making the runs here, in order. A worker's runs count only if they left the
model as they found it and printed nothing; from the first that did not, the rest are made here.
"""

import copy
import decimal
import inspect
import math
import pickle
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass
from numbers import Real
from typing import Any, TypeVar, overload

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from reroll.errors import ReportError
from reroll.stats.outcomes import gathered, warn_of_twins
from reroll.stats.streams import globals_restored, position, seed_globals, stream
from reroll.stats.trials import on_a_copy, pickled
from reroll.stats.unseeded import unseeded_from
from reroll.system import progress
from reroll.system.processes.pool import Pool, for_trials

# In seconds. They decide where a run is made, and never what it gives.
TIMED = 0.2  # of runs made here, before judging how long the rest will take
WORTH_SHARING = 2.0  # of runs still to make; starting the workers takes about half a second
TASK = 0.5  # of runs in one task for a worker
BETWEEN_REPORTS = 0.25  # of progress

Name = TypeVar("Name")
Model = Callable[[Generator], Any]
Run = list[Any]  # the outcome of each scenario


@dataclass(frozen=True)
class _Study:
    models: list[Model]
    labels: list[str]  # that tell the scenarios apart in a message
    key: int
    runs: int


@dataclass(frozen=True)
class _Task:
    pickled_study: bytes
    numbers: range  # of its runs
    decimals: decimal.Context
    float_errors: Mapping[str, Any]


@overload
def replicate(model: Mapping[Name, Model], runs: int, rng: Generator) -> dict[Name, Any]: ...
@overload
def replicate(model: Model, runs: int, rng: Generator) -> Any: ...
def replicate(
    model: Model | Mapping[Any, Model], runs: int, rng: Generator
) -> NDArray[Any] | dict[Any, Any]:
    """Call `model(rng)` once a run. Gives an array of outcomes, or a dict of them for a dict.

    A dict of models gives a dict by scenario, all run on the same streams.
    """
    if isinstance(model, Mapping):
        models = list(model.values())
        labels = [f" of the scenario {name!r}" for name in model]
    else:
        models = [model]
        labels = [""]
    _check(models, runs, rng)
    study = _Study(models, labels, int(rng.integers(2**63)), int(runs))
    with globals_restored(), unseeded_from(study.key, "runs"):
        made = list(_with_progress(_all_runs(study, rng), study.runs))
    outcomes = [gathered([run[index] for run in made], label) for index, label in enumerate(labels)]
    if isinstance(model, Mapping):
        warn_of_twins(model, outcomes)
        return dict(zip(model, outcomes, strict=True))
    return outcomes[0]


def _check(models: list[Model], runs: object, rng: object) -> None:
    for model in models:
        if not callable(model):
            message = f"replicate() takes a function of `rng`, not a {type(model).__name__}"
            hint = "pass `model` without calling it, or `lambda rng: model(rng, ...)`"
            raise ReportError(message, hint=hint)
        if inspect.isgeneratorfunction(model):
            message = "replicate() takes a model that returns its outcome, and this one yields"
            hint = "with SimPy, pass a function that makes an Environment, runs it and returns"
            raise ReportError(message, hint=hint)
    if not isinstance(runs, Real) or runs < 0 or runs % 1 != 0:
        raise ValueError(f"replicate() takes a whole number of runs, not {runs!r}")
    if not isinstance(rng, Generator):
        message = f"replicate() takes a NumPy Generator for `rng`, not a {type(rng).__name__}"
        raise ReportError(message, hint="add `rng` to this function's arguments, and pass that")


def _with_progress(runs: Iterator[Run], total: int) -> Iterator[Run]:
    reported = time.monotonic()
    is_shown = False
    for done, run in enumerate(runs, start=1):
        if time.monotonic() - reported > BETWEEN_REPORTS or (is_shown and done == total):
            progress.advance("runs", done, total)
            reported = time.monotonic()
            is_shown = True
        yield run


def _all_runs(study: _Study, outer: Generator) -> Iterator[Run]:
    pool = for_trials.get()
    may_share = pool.size > 1 or bool(pool.scheduler)
    untouched = position(outer)
    began = time.monotonic()
    done = 0
    while done < study.runs:
        run = _run(study, done)
        if position(outer) != untouched:
            message = "the model draws from the `rng` outside it, so its runs share one stream"
            hint = "draw from the model's own argument, as in `lambda rng: model(rng, ...)`"
            raise ReportError(message, hint=hint)
        yield run
        done += 1
        spent = time.monotonic() - began
        left = study.runs - done
        if may_share and left > 1 and spent > TIMED and left * spent / done > WORTH_SHARING:
            may_share = False
            size = min(math.ceil(TASK * done / spent), math.ceil(left / (2 * pool.size)))
            for run in _shared_runs(study, done, size, pool):
                yield run
                done += 1


def _run(study: _Study, number: int) -> Run:
    outcomes = []
    for model, label in zip(study.models, study.labels, strict=True):
        # These names decide the digits of an answer, so they are part of the stored format.
        seed_globals(study.key, f"globals of run {number}")
        try:
            with unseeded_from(study.key, f"run {number}"):
                outcomes.append(_kept(model(stream(study.key, f"run {number}"))))
        except Exception as error:
            error.add_note(f"in run {number + 1:,} of {study.runs:,}{label}")
            raise
    return outcomes


def _kept(outcome: Any) -> Any:
    """A copy, since a model may fill the same list again in its next run."""
    if isinstance(outcome, Mapping):
        return {name: _kept(part) for name, part in outcome.items()}
    if isinstance(outcome, list | np.ndarray):
        return copy.copy(outcome)
    return outcome


def _shared_runs(study: _Study, start: int, size: int, pool: Pool) -> Iterator[Run]:
    """The runs from `start` on, in order, for as long as workers can be trusted with them."""
    pickled_study = pickled(study)
    if pickled_study is None:
        return
    decimals, float_errors = decimal.getcontext(), np.geterr()
    tasks = (
        _Task(pickled_study, range(first, min(first + size, study.runs)), decimals, float_errors)
        for first in range(start, study.runs, size)
    )
    early: dict[int, list[Run] | ReportError | None] = {}
    with closing(pool.each(_run_task, tasks)) as finished:
        for task, outcome in finished:
            early[task.numbers.start] = outcome
            while start in early:
                runs = early.pop(start)
                if not isinstance(runs, list):
                    return  # a run that failed there fails here, with the user's own frames
                yield from runs
                start += size


def _run_task(task: _Task) -> list[Run] | None:
    """The runs, or None if making them here has had effects that the caller would miss."""
    with decimal.localcontext(task.decimals), np.errstate(**task.float_errors):
        runs = on_a_copy(task.pickled_study, lambda study: [_run(study, n) for n in task.numbers])
    pickle.dumps(runs)  # an outcome that cannot be sent is this task's error, not a worker's death
    return runs
