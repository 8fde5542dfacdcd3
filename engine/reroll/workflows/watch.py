"""Rebuild whenever anything that the report reads is saved."""

import time
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from reroll import pipeline
from reroll.cache import using
from reroll.errors import ReportError
from reroll.source.job import Job, Request
from reroll.system.files import HeldOpen
from reroll.workflows.build import Built, check_not_read, check_tools, destination, write_report
from reroll.workflows.session import Session

RETRY_SECONDS = 0.3


@dataclass(frozen=True)
class Rebuilt(Built):
    seconds: float


def watch(
    source: Path, request: Request, output: str | None, cache: Path | None = None
) -> Iterator[Rebuilt | ReportError]:
    """The outcome of each build, for ever."""
    check_tools(request)
    with closing(Session(source, request, cache)) as session:
        while True:
            started = time.monotonic()
            try:
                job, report, target = _build(session, output)
            except ReportError as error:
                yield error
            else:
                yield from write_with_retries(job, report, target, started, session.has_changed)
            session.wait_for_change()


def _build(session: Session, output: str | None) -> tuple[Job, pipeline.Report, Path]:
    with session.reading(), using(session.cache):
        job = session.load()
        target = destination(job, output)
        session.outputs.add(target.absolute())
        draft = session.draft(job, pipeline.warm_up(job, job.request.to))
        check_not_read(target, job, draft)
        return job, pipeline.finish(job, draft), target


def write_with_retries(
    job: Job, report: pipeline.Report, target: Path, started: float, is_stale: Callable[[], bool]
) -> Iterator[Rebuilt | ReportError]:
    """Write a report. While a viewer holds the old file open, say so once and keep trying."""
    is_first_try = True
    while is_first_try or not is_stale():
        try:
            built = write_report(job, report, target)
        except HeldOpen as error:
            if is_first_try:
                yield error
        except ReportError as error:
            yield error
            return
        else:
            yield Rebuilt(**vars(built), seconds=time.monotonic() - started)
            return
        is_first_try = False
        time.sleep(RETRY_SECONDS)
