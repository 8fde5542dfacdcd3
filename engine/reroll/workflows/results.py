"""Results only, with no report."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from reroll import limits, pipeline
from reroll.compute.serialise import leaves, members_of, params_json, to_json
from reroll.compute.values import Values, computed, warn_of_unlisted_files
from reroll.errors import Fault, ReportError, faults_under, shorten, warnings_so_far
from reroll.source.job import Job
from reroll.stats.estimates import Estimate
from reroll.stats.quantities import plain, unit_of
from reroll.system.processes.pool import Pool, for_trials
from reroll.weave import checks
from reroll.weave.numbers import writing
from reroll.weave.numbers.writing import Interval
from reroll.weave.templates import weave

FORMAT = 1
MEMBERS_SHOWN = 12
BRIEF_ITEMS = 20  # of a list or mapping that is written in one cell
BRIEF_DEPTH = 3


def compute_results(job: Job, pool: Pool) -> tuple[dict[str, Any], Sequence[Fault]]:
    """The results, and the warnings that a build gives of the settings and the code."""
    token = for_trials.set(pool)
    try:
        with computed(job, draws=False) as values:
            warn_of_unlisted_files(job, values.workspace.unlisted(job))
            return values.results, warnings_so_far()
    finally:
        for_trials.reset(token)


def shown_results(
    job: Job, pool: Pool, as_json: bool
) -> tuple[dict[str, Any] | list[list[str]], Sequence[Fault]]:
    """The results as JSON or as rows, and the warnings of a build, those of the text included."""
    for_trials.set(pool)
    with computed(job, draws=False) as values:
        # First, since a function that the text calls may change a result.
        shown = results_json(job, values.results) if as_json else results_rows(values.results)
        _check_text(job, values)
        warn_of_unlisted_files(job, values.workspace.unlisted(job))
        return shown, warnings_so_far()


def _check_text(job: Job, values: Values) -> None:
    """Gather the text's warnings. Its errors wait for a build, as results come before the text."""
    with suppress(ReportError), faults_under(job.root):
        checks.check_syntax(job)
        checks.check_names(job, values.simulation)
        rendered = weave(job, values)
        pipeline.resolved(job, rendered, values.workspace.saved_images(), for_writing=False)


def results_json(job: Job, results: dict[str, Any]) -> dict[str, Any]:
    params = params_json(job)
    return {"format": FORMAT, "seed": job.seed, "params": params, "results": to_json(results)}


def results_rows(results: dict[str, Any]) -> list[list[str]]:
    """For people: each result's name, value, interval, n and exact value."""
    rows = []
    for name, value in results.items():
        for path, part in _itemised(name, value):
            cells = [str(cell) for cell in _cells(part)]
            rows.append([path, *cells])
    return rows


def _itemised(name: str, value: Any, depth: int = 0) -> Iterator[tuple[str, Any]]:
    """A row for each part of a value that holds estimates, or that has a few named parts."""
    if isinstance(value, Estimate) or depth > limits.NESTING:
        yield name, value
        return
    members = members_of(value)
    has_estimates = any(isinstance(part, Estimate) for _, part in leaves(name, value))
    is_small_result = depth == 0 and len(members or ()) <= MEMBERS_SHOWN
    if members and (has_estimates or is_small_result):
        for key, item in members.items():
            yield from _itemised(f"{name}.{key}", item, depth + 1)
    elif has_estimates:
        for index, item in enumerate(value):
            yield from _itemised(f"{name}[{index}]", item, depth + 1)
    else:
        yield name, value


def _cells(value: Any) -> list[str]:
    if isinstance(value, Estimate):
        unit = "" if unit_of(value) is None else f" {unit_of(value):~P}"
        value = plain(value)
        interval = writing.write(Interval(value)) + unit
        exact = "" if value.exact is None else writing.write(value.exact) + unit
        return [writing.write(value) + unit, interval, writing.write(value.n), exact]
    if writing.is_number(value):
        return [writing.write(value), "", "", _as_fraction(value)]
    return [shorten(_brief(value), 44), "", "", ""]


def _as_fraction(number: Any) -> str:
    """Empty unless a fraction says more than the decimal does."""
    if isinstance(number, float | int):
        return ""
    fraction = writing.fraction(number, 10**12)
    return fraction if "/" in fraction else ""


def _brief(value: Any, depth: int = 0) -> str:
    if writing.is_number(value):
        return writing.write(value).replace(",", "")
    if depth >= BRIEF_DEPTH:
        return str(to_json(value))
    members = members_of(value)
    if members is not None:
        keys = list(members)[:BRIEF_ITEMS]
        pairs = [f"{key}: {_brief(members[key], depth + 1)}" for key in keys]
        return "{" + ", ".join(pairs) + "}"
    is_array = getattr(value, "ndim", 0) > 0
    if is_array or isinstance(value, list | tuple):
        items = [_brief(item, depth + 1) for item in value[:BRIEF_ITEMS]]
        return "[" + ", ".join(items) + "]"
    return str(to_json(value))
