"""Draft one report again and again, and know when anything that it reads is saved."""

import glob
import os
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from reroll import pipeline
from reroll.cache import Stamps, all_nearby_files
from reroll.errors import ReportError
from reroll.pipeline import Draft
from reroll.source.job import Job, Request
from reroll.source.load import load_job
from reroll.system import footprints
from reroll.system.footprints import ENTRY, FILE, FOLDER, Footprint
from reroll.system.processes import interrupts
from reroll.system.processes.isolation import isolated
from reroll.system.processes.pool import Pool
from reroll.system.processes.workers import Worker
from reroll.workflows.build import DRAFTING, draft_on

# Polling a few dozen files is cheap, and works on any disk and with any editor.
POLL_SECONDS = 0.01
WALK_SECONDS = 0.5  # between scans of the nearby files, which a C library may have read

State = tuple[object, ...]


class Session:
    """Each draft runs in a process of its own, and takes from the cache what has not changed."""

    def __init__(self, source: Path, request: Request, cache: Path | None) -> None:
        self.source = source
        self.request = request
        self.cache = cache
        self.outputs: set[Path] = set()  # what the caller writes, which is never a change
        self._gathered: set[Path] = {source}
        self._footprint = Footprint()
        self._states: dict[Path, State | None] = {}
        self._job: Job | None = None
        self._nearby: Stamps = {}
        self._next_scan = 0.0
        self._is_repeat = False
        self._worker = Worker(*DRAFTING)

    def close(self) -> None:
        self._worker.stop()

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Wrap one build in this, so that a save during the build triggers another."""
        before = {path: self._state(path) for path in self._inputs()}
        started = time.time_ns()
        try:
            yield
        finally:
            self._states = {}
            for path in self._inputs():
                is_new_since = _saved_since(path, started) and path.is_file()
                self._states[path] = before.get(path, None if is_new_since else self._state(path))
            # If a nearby file changed meanwhile, build again, but only once: the code may write it.
            after = self._scan_nearby()
            changed_meanwhile = self._job is not None and self._differ(self._nearby, after)
            self._is_repeat = changed_meanwhile and not self._is_repeat
            if not self._is_repeat:
                self._nearby = after

    def load(self) -> Job:
        self._gathered = {self.source}
        self._job = None
        self._job = load_job(self.source, self.request, wanted=self._gathered)
        self._nearby = self._scan_nearby()
        return self._job

    def draft(self, job: Job, meanwhile: Iterable[object] = ()) -> Draft:
        if not self._worker.alive:
            self._worker.stop()
            self._worker = Worker(*DRAFTING)
        code = [job.root / name for name in job.modules]
        if job.document.chunks:
            code.append(job.root / job.source)
        with self._killed_on_change(code):
            draft, self._footprint = self._worker.call(_draft, self.cache, job, meanwhile=meanwhile)
        if isinstance(draft, ReportError):
            raise draft
        return draft

    def has_changed(self) -> bool:
        interrupts.check()
        if time.monotonic() > self._next_scan:
            if self._differ(self._nearby, self._scan_nearby()):
                return True
            self._next_scan = time.monotonic() + WALK_SECONDS
        return any(self._state(path) != state for path, state in self._states.items())

    def wait_for_change(self) -> None:
        """Wait until a file changes, and then until the editor has finished writing it."""
        while not self.has_changed():
            time.sleep(POLL_SECONDS)
        last = None
        while (now := [self._state(path) for path in self._states]) != last:
            last = now
            time.sleep(POLL_SECONDS)

    def _scan_nearby(self) -> Stamps:
        job = self._job
        if job is None or not (job.modules or job.document.chunks):
            return {}
        return all_nearby_files(job) or {}

    def _differ(self, before: Stamps, after: Stamps) -> bool:
        ours = {*map(str, self.outputs), *self._footprint.written}
        return any(path not in ours for path, _ in before.items() ^ after.items())

    def _inputs(self) -> set[Path]:
        read = self._footprint.paths(FILE, ENTRY, FOLDER)
        written = set(map(Path, self._footprint.written))
        lasting = {path for path in read if footprints.is_lasting(str(path))}
        return (self._gathered | lasting) - written - self.outputs

    def _state(self, path: Path) -> State:
        if f"{FOLDER}:{path}" in self._footprint.facts:
            pattern = os.path.join(glob.escape(str(path)), "*")
        elif "*" in str(path):
            pattern = str(path)
        else:
            return _file_state(path)
        ours = {*map(str, self.outputs), *self._footprint.written}
        return tuple(sorted(set(glob.glob(pattern, recursive=True)) - ours))

    @contextmanager
    def _killed_on_change(self, code: list[Path]) -> Iterator[None]:
        """Saving the code ends a run of the old code, which may be a loop with no end."""
        done, worker = threading.Event(), self._worker
        before = list(map(_file_state, code))

        def guard() -> None:
            while not done.wait(1):
                if list(map(_file_state, code)) != before:
                    worker.kill("the code changed while it was running, so it starts again")

        threading.Thread(target=guard, daemon=True).start()
        try:
            yield
        finally:
            done.set()


def _draft(cache: Path | None, job: Job) -> tuple[Draft | ReportError, Footprint]:
    """Runs in the worker."""
    pipeline.prepare_to_draft(job)
    return isolated(_attempt, cache, job)


def _attempt(cache: Path | None, job: Job) -> tuple[Draft | ReportError, Footprint]:
    """Record what the code read even if it fails, as editing one of those files may fix it."""
    from reroll.system.recording import recording

    with recording(Footprint()) as footprint:
        try:
            draft = draft_on(Pool(), cache, job)
            return draft, draft.footprint
        except ReportError as error:
            return error, footprint


def _file_state(path: Path) -> State:
    try:
        status = path.stat()
    except (OSError, ValueError):
        return ()
    if path.is_dir():
        return ("a folder",)
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino


def _saved_since(path: Path, moment: int) -> bool:
    try:
        status = path.stat()
    except (OSError, ValueError):
        return False
    return max(status.st_ctime_ns, status.st_mtime_ns) >= moment  # on Windows, ctime is its birth
