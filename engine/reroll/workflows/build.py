"""One report, with the user's code in a worker while this process loads the typesetter."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from reroll import pipeline
from reroll.cache import kept, using
from reroll.errors import Fault
from reroll.source.job import Format, Job, Request
from reroll.source.location import find_source
from reroll.system import paths
from reroll.system.outputs import check_not_input, check_output, write_output
from reroll.system.processes.pool import Pool, for_trials
from reroll.system.processes.workers import Worker
from reroll.workflows import DRAFTING

if TYPE_CHECKING:
    from reroll.pipeline import Draft, Report


@dataclass(frozen=True)
class Built:
    path: Path
    warnings: Sequence[Fault]
    attached: Sequence[str]  # the names of the sources and data that the file carries


def build_report(
    source: str | os.PathLike[str],
    request: Request,
    output: str | None,
    pool: Pool,
    cache: Path | None,
    started: Worker | None = None,
) -> Built:
    """Build and write a report. This uses up the worker, if the caller has `started` one."""
    path = find_source(source)
    check_tools(request)
    with started or Worker(*DRAFTING) as worker, using(cache):
        from reroll.source.load import load_job  # slow to import, so the worker starts first

        job = load_job(path, request, keep=kept)
        target = destination(job, output)
        draft = worker.call(draft_on, pool, cache, job, meanwhile=pipeline.warm_up(job, request.to))
        worker.dismiss()
        check_not_read(target, job, draft)
        return write_report(job, pipeline.finish(job, draft), target)


def write_report(job: Job, report: "Report", target: Path) -> Built:
    moved = write_output(target, report.data, job.root / job.source)
    return Built(target, [*moved, *report.warnings], pipeline.attached_names(job, report))


def draft_on(pool: Pool, cache: Path | None, job: Job) -> "Draft":
    for_trials.set(pool)
    with using(cache):
        return pipeline.draft(job)


def output_format(output: str | None, to: Format | None) -> Format:
    """What was asked for, or else what the output's name implies."""
    name = (output or "").lower()
    if not to and name.endswith(".docx"):
        return "docx"
    return to or ("html" if name.endswith((".html", ".htm")) else "pdf")


def check_tools(request: Request) -> None:
    """A Word file needs Pandoc. If it is missing, say so before running any code."""
    if request.to == "docx":
        from reroll.word import find_pandoc

        find_pandoc()


def destination(job: Job, output: str | None) -> Path:
    target = job.output()
    if output:
        is_folder = paths.names_a_folder(output) or os.path.isdir(output)
        target = Path(output, target.name) if is_folder else Path(output)
    sources = [job.root / name for name in (*job.files, *job.large_files)]
    check_output(target, f".{job.request.to}", sources)
    return target


def check_not_read(target: Path, job: Job, draft: "Draft") -> None:
    """A file that the code reads and the config does not list is known only once it has run."""
    check_not_input(target, [job.root / name for name in draft.unlisted])
