"""Draft one report again and again, and know when anything that it reads is saved."""

import glob
import os
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from reroll import pipeline
from reroll.cache import Stamps, all_nearby_files, read_ahead, using
from reroll.errors import ReportError
from reroll.pipeline import Draft
from reroll.source.job import Job, Request
from reroll.source.load import load_job
from reroll.system import footprints, progress
from reroll.system.footprints import ENTRY, FILE, FOLDER, Footprint
from reroll.system.processes import interrupts
from reroll.system.processes.isolation import forks, isolated
from reroll.system.processes.pool import Pool, for_trials
from reroll.system.processes.workers import Worker
from reroll.workflows import DRAFTING

# Polling a few dozen files is cheap, and works on any disk and with any editor.
POLL_SECONDS = 0.01
WALK_SECONDS = 0.5  # between scans of the nearby files, which a C library may have read
GUARD_SECONDS = 1  # A new worker has to load its libraries again, so a quick run may finish.
MOST_STOPS_FOR_DATA = 2
_WEAVING = "filling in the text"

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
        self._stops_for_data = 0  # since a run last came to its end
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
        with self._stopped_if_useless(job):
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
    def _stopped_if_useless(self, job: Job) -> Iterator[None]:
        """End a run once a save has made it useless, as it may be a loop with no end."""
        done, is_weaving, worker = threading.Event(), threading.Event(), self._worker
        listen = progress.listener.get()
        sources = self._gathered - self._data_files(job) - self.outputs
        # The code may write these itself, and must then be left to finish.
        data = self._data_files(job) if self._stops_for_data < MOST_STOPS_FOR_DATA else set()
        before = {path: self._state(path) for path in sources | data}

        def hear(event: progress.Event) -> None:
            if event == progress.Step(_WEAVING):
                is_weaving.set()
            if listen:
                listen(event)

        def guard() -> None:
            while not done.wait(GUARD_SECONDS):
                saved = {path for path in before if self._state(path) != before[path]}
                if saved & data:
                    self._stops_for_data += 1
                    what = "the data"
                elif saved and (change := self._useless_after(job, is_weaving.is_set())):
                    what = change
                else:
                    continue
                if not done.is_set():
                    worker.kill(f"{what} changed while it was running, so it starts again")
                return

        thread = threading.Thread(target=guard, daemon=True)
        thread.start()
        token = progress.listener.set(hear)
        try:
            yield
            self._stops_for_data = 0
        finally:
            progress.listener.reset(token)
            done.set()
            thread.join()

    def _data_files(self, job: Job) -> set[Path]:
        """Those that are listed, and those that the last run read, other than the job's own."""
        listed = {job.root / name for name in (*job.data, *job.large_files)}
        return (self._inputs() - self._gathered) | (
            listed - set(map(Path, self._footprint.written))
        )

    def _useless_after(self, job: Job, is_weaving: bool) -> str:
        """What has changed, if that makes the run useless. New prose can still use its results."""
        try:
            saved = load_job(self.source, self.request)
        except ReportError:
            return "a source"
        if _code_of(saved) != _code_of(job):
            return "the code"
        if (saved.seed, repr(saved.params)) != (job.seed, repr(job.params)):
            return "the seed or a param"
        has_r = any(chunk.language == "r" for chunk in job.document.chunks)
        will_be_kept = self.cache and not has_r and not is_weaving
        if not will_be_kept and saved.document.templates != job.document.templates:
            return "the text"
        return ""


def _code_of(job: Job) -> object:
    chunks = [(chunk.code.text, chunk.options.eval) for chunk in job.document.chunks]
    return chunks, [job.files[name] for name in job.modules]


def _draft(cache: Path | None, job: Job) -> tuple[Draft | ReportError, Footprint]:
    """Runs in the worker."""
    pipeline.prepare_to_draft(job)
    if cache and forks():
        read_ahead(job)
    return isolated(_attempt, cache, job)


def _attempt(cache: Path | None, job: Job) -> tuple[Draft | ReportError, Footprint]:
    """Record what the code read even if it fails, as editing one of those files may fix it."""
    from reroll.system.recording import recording

    for_trials.set(Pool())
    with recording(Footprint()) as footprint:
        try:
            with using(cache), pipeline.computed_to_weave(job) as values, progress.step(_WEAVING):
                draft = pipeline.draft_from(job, values)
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
