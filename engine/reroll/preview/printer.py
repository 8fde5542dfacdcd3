"""Make the latest save's PDF after its web page, in a process of low priority."""

import queue
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from reroll import pipeline
from reroll.cache import using
from reroll.errors import ReportError
from reroll.pipeline import Draft, Report
from reroll.preview.board import Board, Pdf
from reroll.source.job import Job
from reroll.system import portable
from reroll.system.processes.workers import Worker
from reroll.workflows.watch import Rebuilt, write_with_retries

PAUSE_SECONDS = 0.1  # This lets the browser draw the page before the PDF takes the CPU.
# A new worker has to load the typesetter again, so an outdated PDF has this long to finish.
GRACE_SECONDS = 3


@dataclass(frozen=True)
class PdfTask:
    save: int
    job: Job
    draft: Draft
    target: Path


class Printer:
    def __init__(
        self, board: Board, cache: Path | None, tell: Callable[[Rebuilt | ReportError], None]
    ) -> None:
        self._board = board
        self._cache = cache
        self._tell = tell
        self._tasks: queue.SimpleQueue[PdfTask | None] = queue.SimpleQueue()
        self._is_closed = False
        self._thread = threading.Thread(target=self._work, daemon=True)
        self._thread.start()

    def submit(self, task: PdfTask) -> None:
        self._tasks.put(task)

    def close(self) -> None:
        self._is_closed = True
        self._tasks.put(None)
        self._thread.join()

    def _is_wanted(self, task: PdfTask) -> bool:
        return self._board.is_latest(task.save) and not self._is_closed

    def _work(self) -> None:
        worker = Worker()
        try:
            while task := self._tasks.get():
                if self._is_wanted(task):
                    time.sleep(PAUSE_SECONDS)
                if not worker.alive:
                    worker.stop()
                    worker = Worker()
                if self._is_wanted(task):
                    self._print(worker, task)
        finally:
            worker.stop()

    def _print(self, worker: Worker, task: PdfTask) -> None:
        started = time.monotonic()
        guard = self._ending_if_outdated(worker, task)
        try:
            report = worker.call(_typeset, self._cache, task.job, task.draft, meanwhile=guard)
        except ReportError as error:
            self._fail(task, error)
        except Exception as error:  # or whoever asked for the PDF would wait for ever
            hint = "`reroll build --debug` shows the details to report"
            self._fail(task, ReportError(f"reroll itself failed: {error}", hint=hint))
        else:
            self._deliver(task, report, started)

    def _ending_if_outdated(self, worker: Worker, task: PdfTask) -> Iterator[None]:
        deadline = time.monotonic() + GRACE_SECONDS
        while not self._is_closed and (self._is_wanted(task) or time.monotonic() < deadline):
            time.sleep(0.05)
            yield
        worker.kill()

    def _fail(self, task: PdfTask, error: ReportError) -> None:
        if self._is_wanted(task):
            self._board.post_error(task.save, str(error))
            self._tell(error)

    def _deliver(self, task: PdfTask, report: Report, started: float) -> None:
        def is_stale() -> bool:
            return not self._is_wanted(task)

        if is_stale():
            return
        pdf = Pdf(task.target.name, report.data)
        for outcome in write_with_retries(task.job, report, task.target, started, is_stale):
            if isinstance(outcome, ReportError):
                self._board.post_pdf(task.save, pdf, report.warnings, str(outcome))
            else:
                self._board.post_pdf(task.save, pdf, outcome.warnings)
            self._tell(outcome)


def _typeset(cache: Path | None, job: Job, draft: Draft) -> Report:
    """Runs in the worker."""
    portable.lower_priority()
    with using(cache):
        return pipeline.finish(job, draft)
