"""Many reports from one assignment: one for each seed, or for each student."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from fractions import Fraction
from functools import cache, partial
from pathlib import Path
from typing import Any

from reroll import pipeline
from reroll.classes.index import Row, write_index
from reroll.classes.journal import Entry, Journal
from reroll.classes.marks import Marks
from reroll.classes.roster import Student, file_stem
from reroll.classes.variants import student_seed, variant_request
from reroll.errors import Fault, ReportError
from reroll.processes import progress
from reroll.processes.files import write_whole
from reroll.processes.pool import Pool
from reroll.source.job import Job, Request, digest, file_digest
from reroll.source.load import revise
from reroll.source.scalars import as_yaml, resolve
from reroll.source.settings import as_cover_text, read_value
from reroll.source.versions import installed_versions


@dataclass(frozen=True)
class Order:
    file: str
    request: Request
    student: str = ""
    id: str = ""
    marks: Mapping[str, Decimal | None] = field(default_factory=dict)  # by problem


@dataclass(frozen=True)
class Batch:
    built: int
    current: int  # left as they were
    failures: Mapping[str, ReportError]  # by file
    warnings: Sequence[Fault]


@dataclass(frozen=True)
class _Built:
    data: bytes
    scalars: dict[str, Any]
    unlisted: Mapping[str, str]
    warnings: Sequence[Fault]


def orders_for_seeds(job: Job, seeds: Sequence[int]) -> list[Order]:
    return [Order(f"{job.name}-seed-{seed}.pdf", replace(job.request, seed=seed)) for seed in seeds]


def orders_for_class(
    job: Job, students: Sequence[Student], marks: Mapping[str, Marks], attach: bool
) -> list[Order]:
    return [_order_for(job, student, marks.get(student.id), attach) for student in students]


def _order_for(job: Job, student: Student, marks: Marks | None, attach: bool) -> Order:
    request = variant_request(job, student_seed(job.seed, student.id))
    shown_id = student.id if student.has_id else ""
    own = {
        "author": as_cover_text(student.name),
        "id": as_cover_text(shown_id),
        "attach": as_yaml(attach),
    }
    if marks:
        own |= {"marks": as_yaml(marks.points), "comments": as_yaml(marks.comments)}
    params, overrides = dict(request.params), {**request.overrides, **own}
    for printed in (params, overrides):  # the call may have given the seed of the class
        printed.pop("seed", None)
    request = replace(request, params=params, overrides=overrides)
    points = {p.id: marks.points.get(p.id) for p in job.config.problems} if marks else {}
    return Order(f"{file_stem(student)}.pdf", request, student.name, shown_id, points)


def batch(job: Job, orders: Sequence[Order], folder: Path, pool: Pool, timeout: float) -> Batch:
    """Build what is missing or stale in `folder`, and write its index."""
    common = json.dumps([job.source, job.hashes, installed_versions()])
    inputs = {
        order.file: digest((common + json.dumps(vars(order.request), sort_keys=True)).encode())
        for order in orders
    }
    build = partial(_build, replace(job, detached=bool(pool.scheduler)))
    failures: dict[str, ReportError] = {}
    warnings: dict[Fault, None] = {}
    with Journal(folder) as journal:
        ready = {
            file: entry
            for file, entry in journal.entries.items()
            if entry.inputs == inputs.get(file) and _is_intact(job, folder, entry)
        }
        stale = [order for order in orders if order.file not in ready]
        outcomes = pool.each(build, stale, timeout) if stale else ()
        try:
            for done, (order, built) in enumerate(outcomes, start=1):
                file = order.file
                if isinstance(built, ReportError):
                    failures[file] = built
                else:
                    write_whole(folder / file, built.data)
                    ready[file] = Entry(
                        file, inputs[file], digest(built.data), built.scalars, built.unlisted
                    )
                    journal.add(ready[file])
                    warnings |= dict.fromkeys(built.warnings)
                progress.advance("reports", done, len(stale))
        finally:  # even when interrupted, so that the index never describes a replaced PDF
            write_index(folder / "index.csv", list(_rows(job, orders, ready, failures)))
    in_order = {order.file: failures[order.file] for order in stale if order.file in failures}
    return Batch(len(stale) - len(failures), len(orders) - len(stale), in_order, list(warnings))


def _is_intact(job: Job, folder: Path, entry: Entry) -> bool:
    """Whether the PDF, and the unlisted files that its code read, are as they were."""
    return file_digest(folder / entry.file) == entry.output and all(
        file_digest(job.root / name) == state for name, state in entry.unlisted.items()
    )


def _rows(
    job: Job,
    orders: Sequence[Order],
    ready: Mapping[str, Entry],
    failures: Mapping[str, ReportError],
) -> Iterator[Row]:
    usual = {name: as_yaml(value) for name, value in job.params.items()}
    for order in orders:
        status, scalars = "not built", {}
        if error := failures.get(order.file):
            status = f"failed: {error.faults[0].message}"
        elif entry := ready.get(order.file):
            status, scalars = "ok", entry.scalars
        typed = {name: order.request.params.get(name, text) for name, text in usual.items()}
        params = {name: _param_cell(text) for name, text in typed.items()}
        seed = order.request.seed or 0
        yield Row(order.student, order.id, seed, params, order.file, status, order.marks, scalars)


@cache
def _param_cell(text: str) -> Any:
    """A number as a number, however it was typed; a list or mapping as its YAML."""
    value = resolve(read_value("-P", "param", text).value)
    return text if isinstance(value, list | dict) else value


def _build(job: Job, order: Order) -> _Built:
    """Runs in a worker."""
    from reroll.compute.values import computed

    own = revise(job, order.request)
    with computed(own) as values:
        made = pipeline.draft_from(own, values)
    # Another worker may have saved over what this one wrote, so do it again in a folder of its own.
    if not own.detached and (made.written or (values.workspace.written and not made.unlisted)):
        return _build(replace(job, detached=True), order)
    report = pipeline.finish(own, made)
    return _Built(report.data, dict(_scalars(values.results)), made.unlisted, report.warnings)


def _scalars(results: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    from reroll.compute.serialise import leaves, to_json
    from reroll.stats.estimates import Estimate

    for name, value in results.items():
        for path, part in leaves(name, value):
            if isinstance(part, Estimate):
                yield from ((path, part.value), (f"{path}.se", part.se))
            elif "[" not in path:
                shown = to_json(part)
                yield path, shown["value"] if isinstance(part, Fraction) else shown
