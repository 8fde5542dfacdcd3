"""Compute and check a report under many seeds, to find a false sentence or a wrong model."""

import re
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial

from reroll import pipeline
from reroll.compute.serialise import first_difference, leaves, to_json
from reroll.compute.simulation import cover_fields
from reroll.compute.values import warn_of_unlisted_files
from reroll.compute.workspace import compile_file
from reroll.document.plain import plain_text
from reroll.errors import Fault, ReportError, collecting_warnings, faults_under, warnings_so_far
from reroll.source.job import Job
from reroll.source.load import revise
from reroll.stats.calibration import Calibration, calibrate
from reroll.stats.estimates import Estimate
from reroll.stats.quantities import plain, unit_of
from reroll.system import progress
from reroll.system.processes.isolation import forks, isolated
from reroll.system.processes.pool import Pool
from reroll.weave.rendered import Rendered
from reroll.weave.templates import weave
from reroll.workflows.sweep_checks import check_document

SEEDS_WITH_FIGURES = 3
SEEDS_PER_TASK = 25
TEXT = "the report's text"  # compared between two runs, as if it were one more result


@dataclass(frozen=True)
class Failure:
    seed: int
    message: str
    cause: str  # the message without what varies from seed to seed


@dataclass
class Trial:
    seed: int
    estimates: dict[str, Estimate] = field(default_factory=dict)
    units: dict[str, str] = field(default_factory=dict)  # of the estimates that have one
    failure: Failure | None = None
    unrepeatable: list[str] = field(default_factory=list)
    warnings: Sequence[Fault] = ()


@dataclass(frozen=True)
class SeenWarning:
    fault: Fault  # as the first of its seeds gave it
    seeds: list[int]


@dataclass(frozen=True)
class Sweep:
    seeds: int
    failures: list[Failure]
    unrepeatable: list[str]
    estimates: dict[str, list[Estimate]]
    calibrations: dict[str, Calibration]
    warnings: list[SeenWarning]
    units: dict[str, str]

    def label(self, name: str) -> str:
        return f"{name} ({self.units[name]})" if name in self.units else name

    @property
    def passed(self) -> bool:
        is_calibrated = all(calibration.passed for calibration in self.calibrations.values())
        return is_calibrated and not (self.failures or self.unrepeatable)


def sweep(job: Job, seeds: Sequence[int], variants: bool, pool: Pool, timeout: float) -> Sweep:
    job = replace(job, detached=bool(pool.scheduler))
    trials = []
    for trial in _trials(
        partial(_try_seeds, job, seeds[:SEEDS_WITH_FIGURES], variants), seeds, pool, timeout
    ):
        trials.append(trial)
        progress.advance("seeds", len(trials), len(seeds))
    trials.sort(key=lambda trial: trial.seed)
    estimates = defaultdict(list)
    for trial in trials:
        for name, estimate in trial.estimates.items():
            estimates[name].append(estimate)
    return Sweep(
        len(seeds),
        [trial.failure for trial in trials if trial.failure],
        [name for trial in trials for name in trial.unrepeatable],
        estimates,
        {name: calibrate(found, len(estimates)) for name, found in estimates.items()},
        _seen_warnings(trials),
        {name: unit for trial in trials for name, unit in trial.units.items()},
    )


def _seen_warnings(trials: list[Trial]) -> list[SeenWarning]:
    """Warnings that differ between seeds only in their numbers are one warning."""
    seen: dict[tuple[str, int], SeenWarning] = {}
    for trial in trials:
        alike: Counter[str] = Counter()  # within one seed, they are different warnings
        for fault in trial.warnings:
            cause = _cause(fault)
            alike[cause] += 1
            seen.setdefault((cause, alike[cause]), SeenWarning(fault, [])).seeds.append(trial.seed)
    return list(seen.values())


def _trials(
    attempt: partial[list[Trial]], seeds: Sequence[int], pool: Pool, timeout: float
) -> Iterator[Trial]:
    size = min(SEEDS_PER_TASK, len(seeds) // (8 * pool.size) + 1)
    tasks = [seeds[start : start + size] for start in range(0, len(seeds), size)]
    while tasks:
        retries: list[Sequence[int]] = []  # to find which seed of a task hung or crashed
        for task, outcome in pool.each(attempt, tasks, timeout):
            if not isinstance(outcome, ReportError):
                yield from outcome
            elif len(task) == 1:
                yield Trial(task[0], failure=_failure(task[0], outcome))
            else:
                retries += [[seed] for seed in task]
        tasks = retries


def _try_seeds(job: Job, drawn: Sequence[int], variants: bool, seeds: Sequence[int]) -> list[Trial]:
    if forks():
        _warm_up(job)
    trials = [Trial(seed) for seed in seeds]
    for trial in trials:
        own = job.with_seed(trial.seed)
        try:
            if variants:
                from reroll.classes import variant_request  # A plain sweep does not need this part.

                own = revise(job, variant_request(job, trial.seed))
            pipeline.prepare_to_draft(own)
            if trial.seed == drawn[0]:
                trial.unrepeatable = _unrepeatable(own)
            _try(own, trial, trial.seed in drawn)
        except ReportError as error:
            trial.warnings = error.warnings
            trial.failure = _failure(trial.seed, error, own.command if variants else "")
    return trials


def _warm_up(job: Job) -> None:
    """Compile the code, without running it, and spell the date. Otherwise every fork would."""
    # Code that gives a warning or an error is left for each seed to compile, and so to report.
    with warnings.catch_warnings(action="error"), suppress(Exception):
        for name in job.modules:
            compile_file(job, name)
        cover_fields(job)


def _unrepeatable(job: Job) -> list[str]:
    first, second = isolated(_outputs, job), isolated(_outputs, job)
    names = [name for name in first if first_difference(name, first[name], second.get(name))]
    return [name for name in names if name != TEXT] or names  # a result explains the text


def _outputs(job: Job) -> dict[str, object]:
    with pipeline.computed_to_weave(job, draws=False) as values:
        outputs: dict[str, object] = to_json(values.results, abridge=True)
        with suppress(ReportError):  # the seed's own trial reports it
            rendered = weave(job, values)
            outputs[TEXT] = [
                plain_text(node) for node in (*rendered.document.body, *rendered.slots)
            ]
    return outputs


def _try(job: Job, trial: Trial, draws: bool) -> None:
    found, rendered, saved_images, warnings = isolated(_compute_and_weave, job, draws)
    trial.estimates, trial.units = found.estimates, found.units
    with collecting_warnings(job.root, warnings), faults_under(job.root):
        if isinstance(rendered, ReportError):
            raise rendered
        check_document(job, rendered, saved_images)
        trial.warnings = warnings_so_far()


def _compute_and_weave(
    job: Job, draws: bool
) -> tuple[Trial, Rendered | ReportError, dict[str, bytes], Sequence[Fault]]:
    """A seed's estimates count even if one of its sentences is false."""
    with pipeline.computed_to_weave(job, draws) as values:
        found = Trial(job.seed)
        for name, value in values.results.items():
            for path, part in leaves(name, value):
                if isinstance(part, Estimate) and part.exact is not None and part.value is not None:
                    found.estimates[path] = replace(plain(part), exact=float(plain(part).exact))
                    if (unit := unit_of(part)) is not None:
                        found.units[path] = f"{unit:~P}"
        try:
            rendered = weave(job, values)
        except ReportError as error:
            return found, error, {}, warnings_so_far()
        warn_of_unlisted_files(job, values.workspace.unlisted(job))
        return found, rendered, values.workspace.saved_images(), warnings_so_far()


def _failure(seed: int, error: ReportError, command: str = "") -> Failure:
    message = f"{error}\n  see it with: {command}" if command else str(error)
    return Failure(seed, message, _cause(error.faults[0]))


def _cause(fault: Fault) -> str:
    """The place and the message, without the numbers and quotations that vary with the seed."""
    number = r"[-−]?[0-9][0-9.,]*(e[-+]?[0-9]+)?"
    return f"{fault.place}: " + re.sub(rf"(?s)“.*”|{number}", "", fault.message)
