"""The answer key for each distinct set of params, from the instructor's code under many seeds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from reroll.classes.expectations import ABSENT, Expectation, expectations, part_at, steps_to
from reroll.classes.roster import Student
from reroll.classes.variants import student_seed, variant_request
from reroll.errors import ReportError, suggest
from reroll.processes import progress
from reroll.processes.isolation import isolated
from reroll.processes.pool import Pool
from reroll.source.job import Job
from reroll.source.load import revise

FIRST_RUNS = 16
MOST_RUNS = 256

Variant = tuple[tuple[str, str], ...]  # params by name, as YAML


@dataclass(frozen=True)
class Key:
    params: Mapping[str, Any]  # as a record has them
    expected: Mapping[str, Sequence[Expectation]]  # by the name in `check`


def variant_of(job: Job, student: Student) -> Variant:
    request = variant_request(job, student_seed(job.seed, student.id))
    return tuple(sorted(request.params.items()))


def checked_names(job: Job) -> list[str]:
    names = [name for problem in job.config.problems for name in problem.check]
    return list(dict.fromkeys(names))


def compute_keys(
    job: Job, variants: Sequence[Variant], pool: Pool, timeout: float
) -> dict[Variant, Key | ReportError]:
    distinct = list(dict.fromkeys(variants))
    keys: dict[Variant, Key | ReportError] = {}
    for variant, outcome in pool.each(partial(_in_a_worker, job), distinct, timeout):
        keys[variant] = outcome
        progress.advance("keys", len(keys), len(distinct))
    return keys


def _in_a_worker(job: Job, variant: Variant) -> Key:
    return isolated(compute_key, revise(job, replace(job.request, params=dict(variant))))


def compute_key(job: Job) -> Key:
    """Double the runs until every estimate's sampling error is well known."""
    from reroll.compute.serialise import params_json

    runs: list[dict[str, Any]] = []
    random_names: set[str] = set()
    expected: dict[str, list[Expectation]] = {}
    wanted = FIRST_RUNS if checked_names(job) else 0
    while len(runs) < wanted:
        for index in range(len(runs), wanted):
            seed = student_seed(job.seed, f"\nkey {index}")
            results, random_names = _run(job.with_seed(seed))
            runs.append(results)
        for name in checked_names(job):
            expected[name] = expectations(name, runs, steps_to(name)[0] in random_names)
        if any(part.wants_more_runs for parts in expected.values() for part in parts):
            wanted = min(2 * wanted, MOST_RUNS)
    return Key(params_json(job), expected)


def _run(job: Job) -> tuple[dict[str, Any], set[str]]:
    """The checked results, and the names of those that draw random numbers."""
    from reroll.compute.serialise import to_json

    wanted = {str(steps_to(name)[0]) for name in checked_names(job)}
    found, random_names, choices = _results(job, wanted)
    results = {name: to_json(found[name], abridge=True) for name in found if name in wanted}
    for index, problem in enumerate(job.config.problems):
        for name in problem.check:
            if part_at(results, steps_to(name)) == ABSENT:
                place = job.place("problems", index, "check")
                place = replace(place, file=str(job.root / place.file))
                hint = suggest(name, choices)
                raise ReportError(f"the key has no result `{name}`", place, hint)
    return results, random_names


def _results(job: Job, wanted: set[str]) -> tuple[dict[str, Any], set[str], list[str]]:
    """With the names of the random ones, and of all. What is not needed for `wanted` is not run."""
    from reroll.compute.simulation import Simulation
    from reroll.compute.values import compute
    from reroll.compute.workspace import workspace
    from reroll.stats.cautions import collecting

    with workspace(job) as space, collecting():
        if job.document.chunks:
            values = compute(job, space, draws=False)
            simulation, found, names = values.simulation, values.results, list(values.results)
        else:
            simulation = Simulation(job, space.root)
            names = [name for name, role in simulation.roles.items() if not role.is_figure]
            found = {name: simulation.result(name) for name in names if name in wanted}
    return found, set(filter(simulation.takes_rng, wanted)), names
