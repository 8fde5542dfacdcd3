"""Run the sources that a PDF carries. They are a stranger's, so even loading them is sandboxed.

The code can say what it likes of its own build. So it never sees the PDF that it must match, and
the comparing is done by other processes.
"""

import re
import tempfile
from base64 import b64decode, b64encode
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from reroll.errors import ReportError
from reroll.source.job import Job
from reroll.source.load import load_job
from reroll.source.submission import Submission
from reroll.system.sandbox.calls import Sandbox
from reroll.verify import checking
from reroll.verify.pages import page_difference
from reroll.verify.verdict import Rebuild, Verdict, other_reroll

_NAME_AND_VERSION = re.compile(r"[\w.-]{1,80} [\w.+!-]{1,80}")


@dataclass(frozen=True)
class _Reply:
    """JSON has no bytes, so the PDF comes beside the rest, in Base64."""

    rebuild: Rebuild
    pdf: str


def rebuild_attached(submission: Submission, sandbox: Sandbox, timeout: float) -> Verdict:
    checking.require_sources(submission)
    if submission.record.too_large:
        message = "this PDF carries no data that was too big to attach"
        raise checking.missing_sources(submission, message, submission.record.too_large)
    return checking.compare(submission, partial(_rebuild, submission, sandbox, timeout))


def results_under(
    seed: int, submission: Submission, sandbox: Sandbox, timeout: float
) -> dict[str, Any]:
    """What the attached code gives with another seed, as a record would have it."""
    sources = replace(submission, data=b"")
    return sandbox.call(dict[str, Any], _results_inside, sources, seed, timeout=timeout)


def _rebuild(
    submission: Submission,
    sandbox: Sandbox,
    timeout: float,
    variables: Mapping[str, str] | None = None,
    earlier: bytes = b"",
) -> Rebuild:
    sources = replace(submission, data=b"", record=replace(submission.record, results={}))
    reply = sandbox.call(_Reply, _rebuild_inside, sources, timeout=timeout, variables=variables)
    try:
        data = b64decode(reply.pdf)
    except ValueError:
        raise ReportError("the code ended without a PDF that can be read") from None
    difference = None
    if data != submission.data:
        pages = submission.data, data, earlier
        difference = sandbox.call(str, _compare_inside, *pages, timeout=timeout) or None
        if not data:  # the reply says why there are no pages
            difference = reply.rebuild.page_difference or difference
    # These are named in the commands that settle a verdict.
    libraries = {
        name: version
        for name, version in reply.rebuild.libraries.items()
        if _NAME_AND_VERSION.fullmatch(f"{name} {version}")
    }
    return replace(
        reply.rebuild,
        identical=data == submission.data,
        page_difference=difference,
        libraries=libraries,
        data=data,
    )


def _compare_inside(submitted: bytes, rebuilt: bytes, earlier: bytes) -> str:
    return page_difference(submitted, rebuilt, earlier) or ""


def _rebuild_inside(submission: Submission) -> Any:
    made = checking.build(_job(submission), is_ours=other_reroll(submission.record) is None)
    entries = {name: value for name, value in vars(made).items() if name != "data"}
    return {"rebuild": entries, "pdf": b64encode(made.data).decode()}


def _results_inside(submission: Submission, seed: int) -> dict[str, Any]:
    return checking.record_alone(_job(submission).with_seed(seed)).results


def _job(submission: Submission) -> Job:
    """Its folders go with the sandbox."""
    record = submission.record
    folder = Path(tempfile.mkdtemp())
    checking.extract(submission, folder)
    job = load_job(folder / record.source, record.request, submission.files)
    # Releases 1.0 and 1.1 attached the sources without being asked.
    job = replace(job, config=replace(job.config, attach=record.attached))
    return checking.ready_in(Path(tempfile.mkdtemp()), job, record)
