"""Rebuild whenever anything that the report reads is saved."""

import glob
import os
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from reroll import pipeline
from reroll.errors import Fault, ReportError
from reroll.pipeline import Draft, Format
from reroll.processes.files import HeldOpen, write_whole
from reroll.processes.workers import Worker
from reroll.source.job import Job, Request
from reroll.source.load import load_job
from reroll.workflows.build import DRAFTING, destination
from reroll.workflows.reuse import recipe_of, redraft

# Asking after a few dozen files costs nothing, and works on any disk and with any way of saving.
POLL_SECONDS = 0.02
RETRY_SECONDS = 0.3

State = tuple[object, ...]


@dataclass(frozen=True)
class Rebuilt:
    path: Path
    seconds: float
    warnings: Sequence[Fault]


def watch(
    source: Path, request: Request, output: str | None, to: Format
) -> Iterator[Rebuilt | ReportError]:
    """The outcome of each build, for ever."""
    session, changed = _Session(source, request), set[Path]()
    try:
        while True:
            before, started = _states(session.inputs), time.time_ns()
            outcome: Rebuilt | ReportError
            retry = None
            try:
                job = session.load()
                report = pipeline.finish(job, session.draft(job, changed, to), to)
                write = partial(_write, destination(job, output, to), report, started)
                outcome = write()
            except HeldOpen as error:
                outcome, retry = error, write
            except ReportError as error:
                outcome = error
            # A file first met in this build may have been saved since it was read.
            after = {
                path: _state(path) for path in session.inputs if not _saved_since(path, started)
            }
            known = {path: before.get(path, after.get(path)) for path in session.inputs}
            yield outcome
            if retry and (outcome_at_last := _when_free(retry, known)):
                yield outcome_at_last
            changed = _wait_for_change(known)
    finally:
        session.close()


def _write(target: Path, report: pipeline.Report, started: int) -> Rebuilt:
    write_whole(target, report.data)
    return Rebuilt(target, (time.time_ns() - started) / 1e9, report.warnings)


def _when_free(
    write: Callable[[], Rebuilt], known: dict[Path, State | None]
) -> Rebuilt | ReportError | None:
    """Try until the viewer lets go of the old PDF, or a save makes the new one stale."""
    while _states(known) == known:
        time.sleep(RETRY_SECONDS)
        try:
            return write()
        except HeldOpen:
            continue
        except ReportError as error:
            return error
    return None


class _Session:
    """Keeps one worker, and in it the results, for as long as nothing that made them changes."""

    def __init__(self, source: Path, request: Request) -> None:
        self.source, self.request = source, request
        self.gathered: set[Path] = {source}
        self.opened: set[Path] = set()  # by the code
        self.saved: set[Path] = set()
        self.recipe: object = None
        self.worker = Worker(*DRAFTING)
        self.spare: Worker | None = None

    @property
    def inputs(self) -> set[Path]:
        return (self.gathered | self.opened) - self.saved

    def load(self) -> Job:
        self.gathered = {self.source}
        try:
            return load_job(self.source, self.request, wanted=self.gathered)
        except ReportError:
            self.recipe = self.recipe if not self.opened else ()  # their changes go unnoticed now
            raise

    def draft(self, job: Job, changed: set[Path], to: Format) -> Draft:
        recipe = recipe_of(job)
        if self.recipe is not None and (recipe != self.recipe or changed & self.opened):
            self.worker.stop()  # the old code may have changed any library's state
            self.worker, self.spare = self.spare or Worker(*DRAFTING), None
        self.recipe = ()  # until it has succeeded
        code = [
            job.root / name for name in (*job.modules, *[job.source] * bool(job.document.chunks))
        ]
        with _killed_on_change(self.worker, code):
            made, space, is_kept = self.worker.call(
                redraft, job, meanwhile=pipeline.warm_up(job, to)
            )
        self.saved = {Path(os.path.normpath(job.root / name)) for name in space.written}
        self.opened = {Path(os.path.normpath(job.root / name)) for name in space.read} - self.saved
        if not is_kept:  # it may want a file that it looked for and never opened, as NumPy does
            self.opened.add(job.root / job.folder / "*")
        self.recipe = recipe if is_kept else ()
        self.spare = self.spare or Worker(*DRAFTING)
        if isinstance(made, ReportError):
            raise made
        return made

    def close(self) -> None:
        for worker in filter(None, (self.worker, self.spare)):
            worker.stop()


def _state(path: Path) -> State:
    if "*" in path.name or "*" in str(path.parent):
        return tuple(sorted(glob.glob(str(path), recursive=True)))
    try:
        status = path.stat()
    except (OSError, ValueError):
        return ()
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino


def _states(paths: Iterable[Path]) -> dict[Path, State]:
    return {path: _state(path) for path in paths}


def _saved_since(path: Path, moment: int) -> bool:
    return os.path.exists(path) and path.stat().st_ctime_ns >= moment


def _wait_for_change(known: dict[Path, State | None]) -> set[Path]:
    """The paths that changed, once an editor has finished with them."""
    last = None
    while (now := _states(known)) == known or now != last:
        last = now
        time.sleep(POLL_SECONDS)
    return {path for path in known if now[path] != known[path]}


@contextmanager
def _killed_on_change(worker: Worker, code: list[Path]) -> Iterator[None]:
    """Saving the code ends a run of the old code, which may be a loop with no end."""
    done, before = threading.Event(), _states(code)

    def guard() -> None:
        while not done.wait(1):
            if _states(code) != before:
                worker.kill("the code changed while it was running, so it starts again")

    threading.Thread(target=guard, daemon=True).start()
    try:
        yield
    finally:
        done.set()
