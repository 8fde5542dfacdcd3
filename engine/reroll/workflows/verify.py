"""Check a PDF: its hashes, and whether its sources or the checker's own give the same report."""

import os
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, Literal

from reroll import pipeline
from reroll.compute.serialise import first_difference, params_json, to_json
from reroll.errors import Place, ReportError, shorten
from reroll.processes.files import write_whole
from reroll.processes.workers import Worker
from reroll.source.job import CONFIGS, Job, Request, digest
from reroll.source.load import load_job
from reroll.source.record import Record
from reroll.source.scalars import as_yaml, resolve
from reroll.source.settings import COVER
from reroll.source.submission import Submission
from reroll.source.versions import library_versions
from reroll.workflows.pages import page_difference

# Any other key could make the checker's machine read a file or run a template that a PDF chose.
HARMLESS = {*COVER, "today", "seed", "marks", "comments", "attach", "paper", "fontsize", "lang",
            "cover", "toc", "number_sections", "page_per_problem", "appendices"}  # fmt: skip


@dataclass(frozen=True)
class Verdict:
    status: Literal["matches", "differs", "inconclusive", "not checked"]
    differences: Sequence[str]
    notes: Sequence[str] = ()
    other_versions: Sequence[str] = ()
    rebuilt: bool = False
    identical: bool = False


def check_hashes(submission: Submission) -> Verdict:
    record, files, differences = submission.record, submission.files, []
    for name, recorded in record.hashes.items():
        if name in files and digest(files[name]) != recorded:
            differences.append(f"the attached {name} is not the file that the record names")
        elif name not in files and record.attached:
            differences.append(f"the attachment {name} is missing")
    differences += [
        f"the attachment {name} is not in the record"
        for name in sorted(files.keys() - record.hashes)
    ]
    return Verdict("differs" if differences else "matches", differences)


def extract(submission: Submission, folder: Path) -> None:
    """Write the sources inside `folder`, and over nothing."""
    targets = {folder / name: data for name, data in _sources(submission).items()}
    for target, data in targets.items():
        if not Path(os.path.realpath(target)).is_relative_to(os.path.realpath(folder)):
            raise ReportError("a link here leads out of the folder", Place(str(target)))
        if os.path.lexists(target) and not (target.is_file() and target.read_bytes() == data):
            raise ReportError("this exists already", Place(str(target)), "extract to a new folder")
    for target, data in targets.items():
        write_whole(target, data)


def rebuild_against(submission: Submission, source: Path, timeout: float) -> Verdict:
    record = submission.record
    if unsafe := sorted(record.overrides.config.keys() - HARMLESS):
        message = f"it was built with --set {shorten(unsafe[0])}, which could replace your sources"
        raise ReportError(message, Place(str(submission.path)), "read its sources with --extract")
    own_job = load_job(source, Request())
    usual, variants = params_json(own_job), to_json(resolve(own_job.config.variants))
    changed = {
        name: as_yaml(value)
        for name, value in record.params.items()
        if name in usual and value != usual[name]
    }
    job = load_job(source, replace(record.request, params=changed | record.overrides.params))
    verdict = _compare(submission, _as_recorded(job, record), timeout)
    unasked = [name for name in changed if record.params[name] not in variants.get(name, ())]
    own = ", ".join(f"{name} = {shorten(changed[name])}" for name in unasked)
    notes = [f"its params are not those of your source: {own}"] * bool(own)
    return replace(verdict, notes=[*notes, *verdict.notes])


def _as_recorded(job: Job, record: Record) -> Job:
    """With what a student may type into their copy of a config, such as their name."""
    own: dict[str, Any] = {"attach": record.attached}
    if job.source.lower().endswith(CONFIGS):
        own |= {key: str(record.cover.get(key, "")) for key in COVER}
        own["author"] = tuple(record.cover.get("author", ()))
    return replace(job, config=replace(job.config, **own), request=record.request)


def rebuild_attached(submission: Submission, timeout: float) -> Verdict:
    """This runs a stranger's code, with no sandbox."""
    with tempfile.TemporaryDirectory(prefix="reroll-") as scratch:
        extract(submission, Path(scratch))
        job = load_job(
            Path(scratch, submission.record.source), submission.record.request, submission.files
        )
        return _compare(submission, job, timeout)


def twins(records: Mapping[Path, Record]) -> Iterator[list[Path]]:
    """Groups of PDFs that share a seed and results."""
    groups = defaultdict(list)
    for path, record in records.items():
        if record.results:
            groups[record.seed, repr(record.results)].append(path)
    return (paths for paths in groups.values() if len(paths) > 1)


def _sources(submission: Submission) -> dict[str, bytes]:
    if not submission.files:
        hint = "check it against your own copy with --against SOURCE"
        raise ReportError("this PDF carries no sources", Place(str(submission.path)), hint)
    return submission.files


def _compare(submission: Submission, job: Job, timeout: float) -> Verdict:
    theirs, installed = submission.record, library_versions()
    differences = list(check_hashes(submission).differences)
    notes: list[str] = []
    for name in sorted(theirs.hashes.keys() | job.hashes.keys()):
        if theirs.hashes.get(name) != job.hashes.get(name):
            is_config = name == job.source and name.lower().endswith(CONFIGS)
            (notes if is_config else differences).append(_source_difference(submission, job, name))
    other_versions = [
        f"{name} {shorten(theirs.versions.get(name, 'unknown'), 20)} there, {version} here"
        for name, version in installed.items()
        if theirs.versions.get(name) != version
    ]
    is_tampered = bool(differences)
    # The page lists the versions; to compare the rest of it, list the same ones.
    job = replace(job, versions=theirs.versions)
    with tempfile.TemporaryDirectory(prefix="reroll-") as scratch, Worker() as worker:
        job = replace(job, root=Path(scratch).resolve())
        for name, data in job.files.items():
            write_whole(job.root / name, data)
        ours, identical, on_page = worker.call(_rebuild, job, submission.data, timeout=timeout)
    recorded, rebuilt = (asdict(replace(record, hashes={})) for record in (theirs, ours))
    if found := first_difference("", recorded, rebuilt):
        path, *values = (shorten(str(part)) for part in found)
        differences.append(
            f"the record has {path} = {values[0]}, and the rebuild gives {values[1]}"
        )
    differences += [on_page] if on_page else []
    verdict = Verdict("matches", differences, notes, other_versions, True, identical)
    if not differences:
        return verdict
    is_excused = other_versions and not is_tampered  # no version explains a changed source
    return replace(verdict, status="inconclusive" if is_excused else "differs")


def _source_difference(submission: Submission, job: Job, name: str) -> str:
    if name not in job.files or name not in submission.record.hashes:
        return f"only {'the rebuild' if name in job.files else 'the PDF'} uses the file {name}"
    theirs, ours = submission.files.get(name, b"").splitlines(), job.files[name].splitlines()
    lines = (
        n for n, pair in enumerate(zip(theirs, ours, strict=False), start=1) if pair[0] != pair[1]
    )
    where = f", first at line {line}" if (line := next(lines, None)) else ""
    return f"the PDF was made from a different {name}{where}"


def _rebuild(job: Job, submitted: bytes) -> tuple[Record, bool, str | None]:
    """Runs in a worker, as does the drawing of a stranger's pages."""
    report = pipeline.finish(job, pipeline.draft(job))
    identical = report.data == submitted
    return report.record, identical, None if identical else page_difference(submitted, report.data)
