"""Check a PDF: whether its sources, or the checker's own, give the same report."""

import os
import tempfile
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import reroll.publish.record
from reroll import pipeline
from reroll.compute.serialise import params_json, to_json
from reroll.compute.values import computed
from reroll.errors import Place, ReportError, shorten
from reroll.source.config.scalars import as_yaml, resolve
from reroll.source.config.settings import COVER
from reroll.source.job import Job, Request, digest
from reroll.source.load import load_job
from reroll.source.record import Record
from reroll.source.seed_settings import as_first_release_wrote
from reroll.source.submission import Submission
from reroll.system import paths
from reroll.system.files import write_whole
from reroll.system.processes.workers import Worker
from reroll.text.decoding import decode
from reroll.verify.line_ends import is_same_but_for_line_ends, with_each_line_end
from reroll.verify.pages import page_difference
from reroll.verify.processors import allow_for_processors, sensitivity
from reroll.verify.verdict import Rebuild, Sources, Verdict, has_same_inputs, judge, other_reroll

# Any other key could make the checker's machine read a file or run a template that a PDF chose.
SAFE_KEYS = {*COVER, "today", "seed", "marks", "comments", "attach", "paper", "fontsize", "lang",
            "cover", "toc", "number_sections", "page_per_problem", "appendices", "lof", "lot",
            "document", "revisions", "approvals", "adjustments"}  # fmt: skip


def extract(submission: Submission, folder: Path) -> None:
    """Write the sources inside `folder`, and over nothing."""
    require_sources(submission)
    for name in (submission.record.source, *submission.files):
        if fault := paths.name_fault(name):
            message = f"its source {shorten(name)!r} cannot be written here: {fault}"
            hint = "ask for a PDF that was built with the file renamed"
            raise ReportError(message, Place(str(submission.path)), hint)
    targets = {folder / name: data for name, data in submission.files.items()}
    for target, data in targets.items():
        real_target = Path(os.path.realpath(target))
        if not real_target.is_relative_to(os.path.realpath(folder)):
            raise ReportError("a link here leads out of the folder", Place(str(target)))
        if os.path.lexists(target) and not _holds(target, data):
            raise ReportError("this exists already", Place(str(target)), "extract to a new folder")
    for target, data in targets.items():
        if not os.path.lexists(target):
            write_whole(target, data)
        elif not _holds(target, data):  # it was not there a moment ago
            message = "this disk takes two of the PDF's sources for one file"
            hint = "their names differ only in case or in Unicode form; one must be renamed"
            raise ReportError(message, Place(str(target)), hint)


def require_sources(submission: Submission) -> None:
    if not submission.files:
        names = list(submission.record.hashes)
        raise missing_sources(submission, "this PDF carries no sources", names)


def missing_sources(submission: Submission, message: str, names: Sequence[str]) -> ReportError:
    message += f", only the hashes of {shorten(', '.join(names), 300)}"
    hint = "check it against your own copy with --against SOURCE"
    if not submission.record.attached and submission.record.edition == "report":
        hint += ", or ask for a PDF that was built with `attach: true`"
    return ReportError(message, Place(str(submission.path)), hint)


def _holds(path: Path, data: bytes) -> bool:
    return path.is_file() and is_same_but_for_line_ends(path.read_bytes(), data)


def rebuild_against(submission: Submission, source: Path, timeout: float) -> Verdict:
    record = submission.record
    unsafe = sorted(record.overrides.config.keys() - SAFE_KEYS)
    if unsafe:
        message = f"it was built with --set {shorten(unsafe[0])}, which could replace your sources"
        raise ReportError(message, Place(str(submission.path)), "read its sources with --extract")

    own_job = load_job(source, Request(profiles=record.profiles))
    usual = params_json(own_job)
    variants = to_json(resolve(own_job.config.variants))
    changed = {}
    unexpected = []
    for name, value in record.params.items():
        if name in usual and value != usual[name]:
            changed[name] = as_yaml(value)
            if value not in variants.get(name, ()):
                unexpected.append(f"{name} = {shorten(changed[name])}")

    request = replace(record.request, params=changed | record.overrides.params)
    job = _as_recorded(load_job(source, request), record)
    job = _with_their_line_ends(job, submission)
    job = _with_their_seed_settings(job, own_job, record)
    verdict = compare(submission, partial(_rebuild_in_a_worker, submission, job, timeout))
    if not unexpected:
        return verdict
    note = f"its params are not those of your source: {', '.join(unexpected)}"
    return replace(verdict, notes=[note, *verdict.notes])


def _as_recorded(job: Job, record: Record) -> Job:
    """Copy from the record what a student may change in their config, such as their name."""
    own: dict[str, Any] = {"attach": record.attached}
    if job.dialect.is_config:
        for key in COVER:
            own[key] = str(record.cover.get(key, ""))
        own["author"] = tuple(record.cover.get("author", ()))
        ids = tuple(record.cover.get("author_ids", ()))
        job = replace(job, author_ids=ids if len(ids) == len(own["author"]) else ())
    config = replace(job.config, **own)
    return replace(job, config=config, request=record.request)


def _with_their_line_ends(job: Job, submission: Submission) -> Job:
    """Our files as the PDF's author had them, where only the line ends differ."""
    files = dict(job.files)
    for name, ours in job.files.items():
        forms = with_each_line_end(ours)
        attached = submission.files.get(name)
        if attached is not None and is_same_but_for_line_ends(attached, ours):
            forms.append(attached)  # which may mix the two kinds
        for form in forms:
            hashes = digest(form), digest(job.as_published(name, form))
            if submission.record.hashes.get(name) in hashes:
                files[name] = form
    return replace(job, files=files)


def _with_their_seed_settings(job: Job, original: Job, record: Record) -> Job:
    """Release 1.0.0 had another way to put a student's seed into the files that it hashed."""
    if record.request.audience != "student":
        return job
    hashed_as = dict(job.hashed_as)
    for name in job.files.keys() & original.files.keys():
        form = original.files[name]
        if name in job.option_files:
            form = as_first_release_wrote(decode(form, name), record.seed).encode()
        if digest(form) == record.hashes.get(name) != job.hashes[name]:
            job = replace(job, files={**job.files, name: form})
            hashed_as.pop(name, None)
    return replace(job, hashed_as=hashed_as)


def twins(records: Mapping[Path, Record]) -> list[list[Path]]:
    """Groups of PDFs that share a seed and results."""
    groups = defaultdict(list)
    for path, record in records.items():
        if record.results:
            groups[record.seed, repr(record.results)].append(path)
    return [paths for paths in groups.values() if len(paths) > 1]


def compare(submission: Submission, rebuild: Callable[..., Rebuild]) -> Verdict:
    """`rebuild` may be given `variables` of the environment, and an `earlier` rebuild's PDF."""
    first = rebuild()
    verdict = judge(submission, first)
    if verdict.status != "differs" or not has_same_inputs(submission, first):
        return verdict
    if list(verdict.differences) == [first.page_difference]:
        # Only the pages differ. A second rebuild shows whether the code itself changes them.
        second = rebuild(earlier=first.data)
        if not second.page_difference:
            return replace(verdict, status="inconclusive", unsteady=True)
        verdict = replace(verdict, differences=[second.page_difference])
    return allow_for_processors(submission, first, verdict, rebuild)


def _rebuild_in_a_worker(
    submission: Submission,
    job: Job,
    timeout: float,
    variables: Mapping[str, str] | None = None,
    earlier: bytes = b"",
) -> Rebuild:
    is_ours = other_reroll(submission.record) is None
    with (
        tempfile.TemporaryDirectory(prefix="reroll-") as scratch,
        Worker(variables=variables) as worker,
    ):
        job = ready_in(Path(scratch), job, submission.record)
        made = worker.call(_rebuild, job, submission.data, is_ours, earlier, timeout=timeout)
    return replace(made, sources=replace(made.sources, files=job.files))


def ready_in(folder: Path, job: Job, record: Record) -> Job:
    """Copy the job's files to an empty folder, to be built there."""
    # The page lists the versions; to compare the rest of it, list the same ones.
    job = replace(job, root=folder.resolve(), versions=record.versions, libraries=record.libraries)
    for name, data in job.files.items():
        write_whole(job.root / name, data)
    for name, file in job.large_files.items():
        file.link_from(job.root / name)
    return job


def _rebuild(job: Job, submitted: bytes, is_ours: bool, earlier: bytes) -> Rebuild:
    """Runs in a worker, as does the drawing of a stranger's pages."""
    made = build(job, is_ours)
    if made.data == submitted:
        return replace(made, identical=True)
    difference = made.page_difference or page_difference(submitted, made.data, earlier)
    return replace(made, page_difference=difference)


def build(job: Job, is_ours: bool) -> Rebuild:
    """A rebuild whose pages are not yet compared. `is_ours`: this release made the PDF."""
    sources = Sources.of(job)
    try:
        draft = pipeline.draft(job)
        report = pipeline.finish(job, draft)
    except ReportError as error:
        if is_ours:
            raise
        # We may refuse a document that another release took. Its results can still be checked.
        refusal = f"this reroll cannot make the pages: {error.faults[0].message}"
        whole = record_alone(job)
        return Rebuild(whole, whole, sources, sensitivity(job, {}), page_difference=refusal)
    return Rebuild(
        report.record,
        report.whole_record,
        sources,
        sensitivity(job, draft.libraries),
        libraries=draft.libraries,
        data=report.data,
    )


def record_alone(job: Job) -> Record:
    with computed(job) as values:
        results = to_json(values.results, abridge=True)
    return reroll.publish.record.record(job, params_json(job), results, {})
