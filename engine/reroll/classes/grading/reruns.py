"""`grade --rerun`: a drafted mark stands only if the PDF's own sources give its results."""

import tempfile
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from reroll.classes.grading.expectations import ABSENT, is_estimate, part_at, shown_name
from reroll.classes.grading.intake import Intake
from reroll.classes.grading.keys import Key
from reroll.classes.grading.uploads import Contents, Upload
from reroll.classes.variants import student_seed
from reroll.errors import ReportError
from reroll.source.job import Job
from reroll.source.record import Steps
from reroll.source.submission import Submission, read_submission
from reroll.system import progress
from reroll.system.processes.pool import Pool
from reroll.system.sandbox.calls import Sandbox

# A count may repeat by chance, so a number is called typed only if all of these seeds repeat it.
OTHER_SEEDS = 6
MOST_RUNS = 16 + OTHER_SEEDS  # in the sandbox, for one PDF


@dataclass(frozen=True)
class _Task:
    upload: Upload
    contents: Contents
    estimates: tuple[Steps, ...]  # the parts of the results that vary in the key


@dataclass(frozen=True)
class _Finding:
    kind: str = ""  # of the notice, if there is one
    reason: str = ""
    is_confirmed: bool = False  # the sources give the recorded results and params
    unchanging: tuple[Steps, ...] = ()


def rerun_reports(
    job: Job,
    keys: Mapping[str, Key | ReportError],
    intake: Intake,
    sandbox: Sandbox,
    pool: Pool,
    timeout: float,
) -> None:
    """Tell `intake` how far each PDF can be trusted, and note why. `keys` are by student ID."""
    reports = {}
    owners = defaultdict(list)
    checks: dict[Upload, dict[Steps, set[str]]] = defaultdict(dict)  # that look at each estimate
    for student, pdfs in intake.pdfs.items():
        key = keys[student]
        for upload, contents in pdfs.items():
            if contents.results and isinstance(key, Key):  # or else no mark comes from it
                reports[upload] = contents
                owners[upload].append(student)
                for name, steps in _estimates(key):
                    checks[upload].setdefault(steps, set()).add(name)

    tasks = [_Task(upload, reports[upload], tuple(checks[upload])) for upload in reports]
    seeds = [student_seed(job.seed, f"\nrerun {number}") for number in range(OTHER_SEEDS)]
    findings = {}
    rerun = partial(_rerun, sandbox, seeds, timeout)
    for task, outcome in pool.each(rerun, tasks, MOST_RUNS * timeout):
        if isinstance(outcome, ReportError):
            outcome = _Finding("rerun failed", outcome.faults[0].message)
        findings[task.upload] = outcome
        progress.advance("PDFs rerun", len(findings), len(tasks))

    for upload, contents in reports.items():
        finding = findings[upload]
        if finding.kind:
            intake.note(finding.kind, f"{upload.label}: {finding.reason}", *owners[upload])
        doubts = {
            name: f"{shown_name(steps)} is the same under other seeds, so it may be typed"
            for steps in finding.unchanging
            for name in checks[upload][steps]
        }
        # A PDF that was changed after its build needs its pages confirmed too.
        is_trusted = finding.is_confirmed and (contents.is_trusted or not finding.kind)
        intake.replace(upload, replace(contents, is_trusted=is_trusted, doubts=doubts))


def _estimates(key: Key) -> Iterator[tuple[str, Steps]]:
    for name, parts in key.expected.items():
        yield from ((name, part.steps) for part in parts if part.band)


def _rerun(sandbox: Sandbox, seeds: Sequence[int], timeout: float, task: _Task) -> _Finding:
    """Runs in a worker, which reads the PDF but leaves its code to the sandbox."""
    from reroll import verify

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "report.pdf")
        path.write_bytes(task.upload.read())
        submission = read_submission(path)
    record = submission.record
    # The marks came from another library's reading of the PDF.
    if (record.results, record.params) != (task.contents.results, task.contents.params):
        return _Finding("rerun differs", "its record can be read in two ways")
    if not submission.files:
        return _Finding("no sources", "it was built without `attach: true`")
    if record.stored_outputs or not record.evaluate:
        return _Finding("rerun failed", "it was built without running its code")

    verdict = verify.check_hashes(submission)
    if not verdict.differences:
        verdict = verify.rebuild_attached(submission, sandbox, timeout)
    # Anyone can write other versions in a record, so they excuse no result and no param.
    if verdict.status == "differs" or not (verdict.results_match and verdict.params_match):
        causes = [*verdict.differences[:1], *verdict.other_versions]
        return _Finding("rerun differs", "; ".join(causes))
    unchanging = _unchanging(task.estimates, submission, seeds, sandbox, timeout)
    if verdict.status == "matches":
        return _Finding(is_confirmed=True, unchanging=unchanging)
    reason = f"its results are confirmed, but {verdict.differences[0]}"
    return _Finding("pages unconfirmed", reason, is_confirmed=True, unchanging=unchanging)


def _unchanging(
    estimates: Sequence[Steps],
    submission: Submission,
    seeds: Sequence[int],
    sandbox: Sandbox,
    timeout: float,
) -> tuple[Steps, ...]:
    from reroll import verify

    recorded = submission.record.results
    same = [steps for steps in estimates if part_at(recorded, steps) != ABSENT]
    for seed in seeds:
        if not same:
            break
        try:
            results = verify.results_under(seed, submission, sandbox, timeout)
        except ReportError as error:
            raise ReportError(f"under another seed: {error.faults[0].message}") from None
        # A result that is gone has not been seen to change.
        same = [
            steps for steps in same if _value(results, steps) in (_value(recorded, steps), ABSENT)
        ]
    return tuple(same)


def _value(results: Mapping[str, Any], steps: Steps) -> Any:
    part = part_at(results, steps)
    return part["value"] if is_estimate(part) else part
