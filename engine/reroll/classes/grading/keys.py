"""The answer key for each distinct set of params, from the instructor's code under many seeds."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from reroll.classes.grading.expectations import ABSENT, Expectation, expectations, part_at
from reroll.classes.rosters.roster import Student
from reroll.classes.variants import student_seed, variant_request
from reroll.errors import ReportError, suggest
from reroll.source.job import Job
from reroll.source.load import revise
from reroll.source.record import steps_to
from reroll.system import progress
from reroll.system.processes.isolation import isolated
from reroll.system.processes.pool import Pool

FIRST_RUNS = 16
MOST_RUNS = 256
TASKS_IN_A_ROUND = 4  # for each key
FEWEST_IN_A_TASK = 8  # runs

Variant = tuple[tuple[str, str], ...]  # params by name, as YAML


@dataclass(frozen=True)
class Key:
    params: Mapping[str, Any]  # as a record has them
    expected: Mapping[str, Sequence[Expectation]]  # by the name in `check`


@dataclass(frozen=True)
class _Task:
    variant: Variant
    names: tuple[str, ...]  # from `check`
    numbers: range  # of its runs


@dataclass(frozen=True)
class _Runs:
    params: Mapping[str, Any]
    results: list[dict[str, Any]]
    random_names: set[str]


@dataclass
class _PartialKey:
    """A key whose runs are still coming in."""

    pending: list[str]  # the checks that need more runs
    params: Mapping[str, Any] = field(default_factory=dict)
    results: dict[int, dict[str, Any]] = field(default_factory=dict)  # by the run's number
    random_names: set[str] = field(default_factory=set)
    expected: dict[str, list[Expectation]] = field(default_factory=dict)

    def add(self, numbers: range, runs: _Runs) -> None:
        self.params = runs.params
        self.results.update(zip(numbers, runs.results, strict=True))
        self.random_names |= runs.random_names

    def update_expectations(self) -> None:
        runs = [self.results[number] for number in sorted(self.results)]
        for name in list(self.pending):
            is_random = steps_to(name)[0] in self.random_names
            self.expected[name] = expectations(name, runs, is_random)
            if not any(part.wants_more_runs for part in self.expected[name]):
                self.pending.remove(name)


def variant_of(job: Job, student: Student) -> Variant:
    request = variant_request(job, student_seed(job.seed, student.id))
    return tuple(sorted(request.params.items()))


def checked_names(job: Job) -> list[str]:
    names = [name for problem in job.config.problems for name in problem.check]
    return list(dict.fromkeys(names))


def compute_keys(
    job: Job, variants: Sequence[Variant], pool: Pool, timeout: float
) -> dict[Variant, Key | ReportError]:
    """Double each check's runs until its sampling error is well known."""
    drafts = {variant: _PartialKey(checked_names(job)) for variant in variants}
    failures: dict[Variant, ReportError] = {}
    unfinished = dict(drafts)
    numbers = range(FIRST_RUNS)
    while unfinished and numbers.stop <= MOST_RUNS:
        tasks = list(_tasks(unfinished, numbers))
        waiting = (task for task in tasks if task.variant not in failures)
        outcomes = pool.each(partial(_in_a_worker, job), waiting, timeout)
        for done, (task, outcome) in enumerate(outcomes, start=1):
            if isinstance(outcome, ReportError):
                failures.setdefault(task.variant, outcome)
            else:
                drafts[task.variant].add(task.numbers, outcome)
            progress.advance(f"parts of the keys, to {numbers.stop} seeds", done, len(tasks))
        for variant, draft in list(unfinished.items()):
            if variant not in failures:
                draft.update_expectations()
            if variant in failures or not draft.pending:
                del unfinished[variant]
        numbers = range(numbers.stop, 2 * numbers.stop)
    keys = {variant: Key(draft.params, draft.expected) for variant, draft in drafts.items()}
    return {**keys, **failures}


def _tasks(drafts: Mapping[Variant, _PartialKey], numbers: range) -> Iterator[_Task]:
    """Split each key's runs into tasks, in the same way for any number of cores."""
    size = max(len(numbers) // TASKS_IN_A_ROUND, FEWEST_IN_A_TASK)
    for variant, draft in drafts.items():
        for start in range(numbers.start, numbers.stop, size):
            yield _Task(variant, tuple(draft.pending), range(start, start + size))


def _in_a_worker(job: Job, task: _Task) -> _Runs:
    return isolated(_run_task, revise(job, replace(job.request, params=dict(task.variant))), task)


def _run_task(job: Job, task: _Task) -> _Runs:
    from reroll.compute.serialise import params_json, to_json

    wanted = {str(steps_to(name)[0]) for name in task.names}
    if not wanted:
        return _Runs(params_json(job), [{} for _ in task.numbers], set())
    runs = []
    for number in task.numbers:
        seeded = job.with_seed(student_seed(job.seed, f"\nkey {number}"))
        found, random_names, choices = _results(seeded, wanted, checks_all=number == 0)
        results = {name: to_json(found[name], abridge=True) for name in found if name in wanted}
        _require(job, task.names, results, choices)
        runs.append(results)
    return _Runs(params_json(job), runs, random_names)


def _require(job: Job, names: Sequence[str], results: dict[str, Any], choices: list[str]) -> None:
    for index, problem in enumerate(job.config.problems):
        for name in problem.check:
            if name in names and part_at(results, steps_to(name)) == ABSENT:
                place = job.place("problems", index, "check")
                place = replace(place, file=str(job.root / place.file))
                raise ReportError(f"the key has no result `{name}`", place, suggest(name, choices))


def _results(
    job: Job, wanted: set[str], checks_all: bool
) -> tuple[dict[str, Any], set[str], list[str]]:
    """Run only what `wanted` needs. Return the results, the random ones' names and all names."""
    from reroll.compute.simulation import Simulation
    from reroll.compute.values import compute
    from reroll.compute.workspace import workspace
    from reroll.stats.cautions import collecting

    with workspace(job) as space, collecting():
        if job.document.chunks:
            values = compute(job, space, draws=False)
            simulation, found, names = values.simulation, values.results, list(values.results)
        else:
            simulation = Simulation(job, space.root, checks_all)
            names = [name for name, role in simulation.roles.items() if not role.is_figure]
            found = {name: simulation.result(name) for name in names if name in wanted}
    return found, set(filter(simulation.takes_rng, wanted)), names
