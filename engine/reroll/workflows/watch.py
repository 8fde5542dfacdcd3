"""Rebuild whenever anything that the report reads is saved."""

import time
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from reroll import pipeline
from reroll.cache import store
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
            try:
                write = _build(session, output)
            except ReportError as error:
                yield error
            else:
                yield from _written(session, write)
            session.wait_for_change()


def _build(session: Session, output: str | None) -> Callable[[], Rebuilt]:
    started = time.monotonic()
    with session.reading(), store.using(session.cache):
        job = session.load()
        target = destination(job, output)
        session.outputs.add(target.absolute())
        made = session.draft(job, pipeline.warm_up(job, job.request.to))
        check_not_read(target, job, made)
        report = pipeline.finish(job, made)
    return partial(_write, job, report, target, started)


def _write(job: Job, report: pipeline.Report, target: Path, started: float) -> Rebuilt:
    built = write_report(job, report, target)
    return Rebuilt(**vars(built), seconds=time.monotonic() - started)


def _written(session: Session, write: Callable[[], Rebuilt]) -> Iterator[Rebuilt | ReportError]:
    """Try until a viewer lets go of the old PDF, or a save makes the new one stale."""
    has_said = False
    while True:
        try:
            outcome = write()
        except HeldOpen as error:
            if not has_said:
                yield error
            has_said = True
        except ReportError as error:
            yield error
            return
        else:
            yield outcome
            return
        time.sleep(RETRY_SECONDS)
        if session.has_changed():
            return
