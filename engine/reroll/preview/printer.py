"""The PDF follows the page, in a process of low priority. Only the latest save's is kept."""

import queue
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from reroll import pipeline
from reroll.cache import store
from reroll.errors import ReportError
from reroll.pipeline import Draft, Report
from reroll.preview.board import Board, Pdf
from reroll.source.job import Job
from reroll.system import portable as system
from reroll.system.files import HeldOpen
from reroll.system.processes.workers import Worker
from reroll.workflows.build import write_report
from reroll.workflows.watch import RETRY_SECONDS, Rebuilt

PAUSE_SECONDS = 0.1  # in which the browser has the machine to itself
# A new worker has to load the typesetter again, so an outdated PDF has this long to finish.
PATIENCE_SECONDS = 3


@dataclass(frozen=True)
class Order:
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
        self._orders: queue.SimpleQueue[Order | None] = queue.SimpleQueue()
        self._is_closed = False
        self._thread = threading.Thread(target=self._work, daemon=True)
        self._thread.start()

    def submit(self, order: Order) -> None:
        self._orders.put(order)

    def close(self) -> None:
        self._is_closed = True
        self._orders.put(None)
        self._thread.join()

    def _is_wanted(self, order: Order) -> bool:
        return self._board.is_latest(order.save) and not self._is_closed

    def _work(self) -> None:
        worker = Worker()
        try:
            while order := self._orders.get():
                if self._is_wanted(order):
                    time.sleep(PAUSE_SECONDS)
                if not worker.alive:
                    worker.stop()
                    worker = Worker()
                if self._is_wanted(order):
                    self._print(worker, order)
        finally:
            worker.stop()

    def _print(self, worker: Worker, order: Order) -> None:
        started = time.monotonic()
        guard = self._ending_if_outdated(worker, order)
        try:
            report = worker.call(_typeset, self._cache, order.job, order.draft, meanwhile=guard)
        except ReportError as error:
            self._fail(order, error)
        except Exception as error:  # or whoever asked for the PDF would wait for ever
            hint = "`reroll build --debug` shows the details to report"
            self._fail(order, ReportError(f"reroll itself failed: {error}", hint=hint))
        else:
            self._deliver(order, report, started)

    def _ending_if_outdated(self, worker: Worker, order: Order) -> Iterator[None]:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not self._is_closed and (self._is_wanted(order) or time.monotonic() < deadline):
            time.sleep(0.05)
            yield
        worker.kill()

    def _fail(self, order: Order, error: ReportError) -> None:
        if self._is_wanted(order):
            self._board.post_error(order.save, str(error))
            self._tell(error)

    def _deliver(self, order: Order, report: Report, started: float) -> None:
        """Try until a viewer lets go of the old PDF, or a save makes the new one stale."""
        pdf = Pdf(order.target.name, report.data)
        has_said = False
        while self._is_wanted(order):
            try:
                built = write_report(order.job, report, order.target)
            except ReportError as error:
                if not has_said:
                    self._board.post_pdf(order.save, pdf, report.warnings, str(error))
                    self._tell(error)
                has_said = True
                if not isinstance(error, HeldOpen):
                    return
                time.sleep(RETRY_SECONDS)
            else:
                self._board.post_pdf(order.save, pdf, built.warnings)
                self._tell(Rebuilt(**vars(built), seconds=time.monotonic() - started))
                return


def _typeset(cache: Path | None, job: Job, draft: Draft) -> Report:
    """Runs in the worker."""
    system.lower_priority()
    with store.using(cache):
        return pipeline.finish(job, draft)
