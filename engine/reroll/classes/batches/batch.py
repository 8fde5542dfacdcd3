"""Many reports from one assignment: one for each seed, or for each student."""

import json
import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from decimal import Decimal
from fractions import Fraction
from functools import cache, partial
from pathlib import Path
from typing import Any

from reroll import pipeline
from reroll.cache import nearby_digest, why_unrepeatable
from reroll.classes.batches.index import INDEX, Row, index_csv
from reroll.classes.batches.journal import Entry, Journal, only_batch_in, read_entries
from reroll.classes.grading.marks import Marks
from reroll.classes.ledger import JOURNAL, LEDGER, writing_in
from reroll.classes.outbox import Outbox
from reroll.classes.rosters.roster import Student, file_stem
from reroll.classes.starters.starter import starter_zip
from reroll.classes.variants import student_seed, variant_request
from reroll.compute.python.warming import warm_up
from reroll.errors import Fault, ReportError
from reroll.publish.front import points_earned
from reroll.source.config.scalars import as_yaml, resolve
from reroll.source.config.settings import as_cover_text, read_value
from reroll.source.job import Job, Request, digest, file_digest
from reroll.source.load import revise
from reroll.source.versions import installed_versions
from reroll.system import progress
from reroll.system.files import HeldOpen
from reroll.system.footprints import is_lasting, still_hold
from reroll.system.processes.isolation import isolated
from reroll.system.processes.pool import Pool

INDEX_UPDATES = 20  # at most, while a batch runs: one for each report would take quadratic time


@dataclass(frozen=True)
class Order:
    file: str
    request: Request
    student: str = ""
    id: str = ""
    marks: Mapping[str, Decimal | None] = field(default_factory=dict)  # by problem
    is_starter: bool = False  # a zip around the handout
    starter_kind: str | None = None  # of its one file, such as a notebook; None for three files
    adjustments: Mapping[str, Decimal] = field(default_factory=dict)


@dataclass(frozen=True)
class Batch:
    built: int
    current: int  # left as they were
    failures: Mapping[str, ReportError]  # by file
    warnings: Sequence[Fault]
    attached: Sequence[str]  # the sources and data that the PDFs just built carry


@dataclass(frozen=True)
class _Built:
    data: bytes
    scalars: dict[str, Any]
    facts: Mapping[str, str] | None
    warnings: Sequence[Fault]
    shown_params: Sequence[str] = ()
    saved: Sequence[str] = ()
    hidden_problems: Sequence[str] = ()
    attached: Sequence[str] = ()


def orders_for_seeds(job: Job, seeds: Sequence[int]) -> list[Order]:
    orders = []
    for seed in seeds:
        request = replace(job.request, seed=seed)
        orders.append(Order(f"{job.name}-seed-{seed}.pdf", request))
    return orders


def orders_for_class(
    job: Job, students: Sequence[Student], marks: Mapping[str, Marks], attach: bool
) -> list[Order]:
    return [_order_for(job, student, marks.get(student.id), attach) for student in students]


def as_starters(orders: Sequence[Order], kind: str | None) -> list[Order]:
    """Orders for students' handouts, as orders for their starters."""
    return [
        replace(
            order, file=f"{order.file.removesuffix('.pdf')}.zip", is_starter=True, starter_kind=kind
        )
        for order in orders
    ]


def _order_for(job: Job, student: Student, marks: Marks | None, attach: bool) -> Order:
    request = variant_request(job, student_seed(job.seed, student.id))
    shown_id = student.id if student.has_id else ""
    overrides = dict(request.overrides)
    overrides["author"] = as_cover_text(student.name)
    overrides["id"] = as_cover_text(shown_id)
    overrides["attach"] = as_yaml(attach)
    points = {}
    if marks:
        overrides["marks"] = as_yaml(marks.points)
        overrides["comments"] = as_yaml(marks.comments)
        if marks.adjustments:
            overrides["adjustments"] = as_yaml(marks.adjustments)
        for problem in job.config.problems:
            points[problem.id] = marks.points.get(problem.id)
    # Params and overrides are printed, and either may hold the class seed, which is secret.
    params = dict(request.params)
    params.pop("seed", None)
    overrides.pop("seed", None)
    request = replace(request, params=params, overrides=overrides)
    file = f"{file_stem(student)}.pdf"
    adjustments = marks.adjustments if marks else {}
    return Order(file, request, student.name, shown_id, points, adjustments=adjustments)


def batch(job: Job, orders: Sequence[Order], outbox: Outbox, pool: Pool, timeout: float) -> Batch:
    """Build what is missing or stale in the folder. The index is right even after a kill."""
    folder = outbox.folder
    is_handed_out = outbox.kind == "handouts"
    outbox.refuse_inputs([INDEX, *(order.file for order in orders)])
    build = partial(_build, replace(job, detached=bool(pool.scheduler)))
    ready: dict[str, Entry] = {}
    failures: dict[str, ReportError] = {}
    warnings: dict[Fault, None] = {}  # a set that keeps its order
    attached: set[str] = set()

    def write_index() -> None:
        outbox.write(INDEX, index_csv(_rows(job, orders, ready, failures, is_handed_out)))

    with only_batch_in(folder):
        _recognise_old_index(job, orders, outbox)
        journal = Journal(folder, is_handed_out)
        nearby = _nearby_data(job, outbox, journal)
        inputs = _input_hashes(job, orders, nearby)
        for file, entry in journal.entries.items():
            if nearby and entry.inputs == inputs.get(file) and _is_intact(folder, entry):
                ready[file] = entry
        write_index()  # Stale files must not be listed as `ok` while they are rebuilt.
        if is_handed_out:
            with writing_in(folder):  # Releases 1.0 and 1.1 kept the answers in it.
                (folder / JOURNAL).unlink(missing_ok=True)
        stale = [order for order in orders if order.file not in ready]
        outcomes = pool.each(build, stale, timeout) if stale else ()
        between_updates = math.ceil(len(orders) / INDEX_UPDATES)
        try:
            for done, (order, outcome) in enumerate(outcomes, start=1):
                file = order.file
                if isinstance(outcome, ReportError):
                    failures[file] = outcome
                else:
                    outbox.write(file, outcome.data)
                    ready[file] = _entry(file, inputs[file], outcome)
                    journal.add(ready[file])
                    warnings |= dict.fromkeys(outcome.warnings)
                    attached.update(outcome.attached)
                if done % between_updates == 0:
                    with suppress(HeldOpen):  # Someone is looking at it, and may close it in time.
                        write_index()
                progress.advance("reports", done, len(stale))
        finally:
            write_index()
    failed_files = [order.file for order in stale if order.file in failures]
    return Batch(
        built=len(stale) - len(failures),
        current=len(orders) - len(stale),
        failures={file: failures[file] for file in failed_files},
        warnings=list(warnings),
        attached=sorted(attached),
    )


def _recognise_old_index(job: Job, orders: Sequence[Order], outbox: Outbox) -> None:
    """Releases 1.0 and 1.1 stored no hash of the index, so work it out from their journal."""
    folder = outbox.folder
    if (folder / JOURNAL).exists() and not (folder / LEDGER).exists():
        entries = read_entries(folder / JOURNAL)
        outbox.claim(INDEX, index_csv(_rows(job, orders, entries, {}, is_handed_out=False)))


def _nearby_data(job: Job, outbox: Outbox, journal: Journal) -> str | None:
    """A hash of the files that a C library may have read. None if there are too many to check."""
    # What the code saved is new after every run, and one student's marks concern no other.
    saved = {Path(path) for entry in journal.entries.values() for path in entry.saved}
    sheets = set(outbox.inputs) - {job.root / name for name in job.hashes}
    return nearby_digest(job, skip=[*saved, *sheets])


def _entry(file: str, inputs: str, built: _Built) -> Entry:
    output = digest(built.data)
    return Entry(
        file,
        inputs,
        output,
        built.scalars,
        built.facts,
        built.shown_params,
        built.saved,
        built.hidden_problems,
    )


def _input_hashes(job: Job, orders: Sequence[Order], nearby: str | None) -> dict[str, str]:
    """For each file, a hash of all that decides its bytes."""
    common = json.dumps([job.source, job.hashes, installed_versions(), nearby])
    hashes = {}
    for order in orders:
        request = json.dumps([vars(order.request), order.starter_kind], sort_keys=True)
        hashes[order.file] = digest((common + request).encode())
    return hashes


def _is_intact(folder: Path, entry: Entry) -> bool:
    """Whether the PDF, and all that its code read, are as they were."""
    if file_digest(folder / entry.file) != entry.output:
        return False
    return entry.facts is not None and still_hold(entry.facts)


def _rows(
    job: Job,
    orders: Sequence[Order],
    ready: Mapping[str, Entry],
    failures: Mapping[str, ReportError],
    is_handed_out: bool,
) -> Iterator[Row]:
    usual = {name: as_yaml(value) for name, value in job.params.items()}
    for order in orders:
        scalars = {}
        if order.file in failures and is_handed_out:
            status = "failed"  # An error's message may quote an answer.
        elif order.file in failures:
            status = f"failed: {failures[order.file].faults[0].message}"
        elif order.file in ready:
            status = "ok"
            scalars = {} if is_handed_out else ready[order.file].scalars
        else:
            status = "not built"
        params = {}
        for name, usual_text in usual.items():
            # A param that a handout does not show may be its answer.
            if not is_handed_out or (status == "ok" and name in ready[order.file].shown_params):
                params[name] = _param_cell(order.request.params.get(name, usual_text))
        seed = order.request.seed or 0
        marked = {problem: mark for problem, mark in order.marks.items() if mark is not None}
        hidden = ready[order.file].hidden_problems if order.file in ready else ()
        problems = [problem for problem in job.config.problems if problem.id not in hidden]
        total = points_earned(problems, marked, order.adjustments)
        yield Row(
            order.student, order.id, seed, params, order.file, status, order.marks, total, scalars
        )


@cache
def _param_cell(text: str) -> Any:
    """A number as a number, however it was typed; a list or mapping as its YAML."""
    value = resolve(read_value("-P", "param", text).value)
    return text if isinstance(value, list | dict) else value


def _build(job: Job, order: Order) -> _Built:
    """Runs in a worker, which is reused. The user's code runs in a process of its own."""
    own = revise(job, order.request)
    if order.student or order.id:  # the call may have given the seed of the class
        own = replace(own, private_seeds=(*own.private_seeds, job.seed))
    pipeline.prepare_to_draft(own)
    warm_up(own)
    made, scalars, wrote_files = isolated(_draft, own)
    saved = sorted(filter(is_lasting, made.footprint.written))
    # Another worker may have saved over what this one wrote, so do it again in a folder of its own.
    can_detach = not made.unlisted  # a scratch folder would lack the unlisted files
    if not own.detached and (made.written or (wrote_files and can_detach)):
        return replace(_build(replace(job, detached=True), order), saved=saved)
    report = pipeline.finish(own, made)
    must_rerun = made.footprint.unknown or why_unrepeatable(job, made.footprint)
    facts = None if must_rerun else made.footprint.lasting_facts()
    data = report.data
    if order.is_starter:
        data = starter_zip(own, made, data, order.file.removesuffix(".zip"), order.starter_kind)
    hidden: list[str] = []
    if None in order.marks.values():  # A problem may lack a mark because the report hides it.
        document = pipeline.resolved(own, made.rendered, made.written, for_writing=False)
        hidden = sorted(document.hidden_problems)
    shown, attached = list(report.record.params), pipeline.attached_names(own, report)
    return _Built(data, scalars, facts, report.warnings, shown, saved, hidden, attached)


def _draft(job: Job) -> tuple[pipeline.Draft, dict[str, Any], bool]:
    with pipeline.computed_to_weave(job) as values:
        made = pipeline.draft_from(job, values)
    return made, _scalars(values.results), bool(values.workspace.written)


def _scalars(results: Mapping[str, Any]) -> dict[str, Any]:
    """The results that fit in a cell of the index, by their paths."""
    from reroll.compute.serialise import leaves, to_json
    from reroll.stats.estimates import Estimate
    from reroll.stats.quantities import plain, unit_of

    scalars: dict[str, Any] = {}
    for name, value in results.items():
        for path, part in leaves(name, value):
            if isinstance(part, Estimate):
                scalars[path] = plain(part).value
                scalars[f"{path}.se"] = plain(part).se
                if (unit := unit_of(part)) is not None:
                    scalars[f"{path}.unit"] = f"{unit:D}"
            elif "[" in path:  # the items of a list would make too many columns
                continue
            elif isinstance(part, Fraction):
                scalars[path] = to_json(part)["value"]
            else:
                scalars[path] = to_json(part)
    return scalars
