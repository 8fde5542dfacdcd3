"""Many calls at once, on this machine's cores or on a Dask cluster.

Either way an Executor's threads hand each call to a warm Worker, so time limits and crashes are
handled alike in both.
"""

import platform
import time
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from concurrent.futures import (
    FIRST_COMPLETED,
    CancelledError,
    Executor,
    Future,
    ThreadPoolExecutor,
    wait,
)
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cache, partial
from importlib.metadata import distributions
from itertools import islice
from typing import Any, NamedTuple, TypeVar

from reroll.errors import ReportError
from reroll.system import portable, progress, recording
from reroll.system.processes import interrupts
from reroll.system.processes.workers import TICK, Worker

T = TypeVar("T")
Task = TypeVar("Task")

WAIT_FOR_A_WORKER = 10  # seconds; Dask starts a worker again if it crashes
_INSTALLERS = ("pip", "setuptools", "uv", "wheel")  # no answer depends on them


class _OtherLibraries(Exception):
    """A Dask worker has other library versions. This stops all the tasks, not just one."""


class _Runner(NamedTuple):
    executor: Executor
    call: Callable[..., Any]  # what its threads run: it hands one task to a Worker
    slots: int  # how many tasks can run at once
    check: Callable[[], None] = lambda: None  # raises if the tasks can never finish


@dataclass(frozen=True)
class Pool:
    """Where tasks are to run. It holds no processes; `each` starts them and ends them."""

    jobs: int | None = None  # None: all cores
    scheduler: str | None = None

    @property
    def size(self) -> int:
        return self.jobs or portable.usable_cores()

    def each(
        self, function: Callable[[Task], T], tasks: Iterable[Task], timeout: float | None = None
    ) -> Generator[tuple[Task, T | ReportError], None, None]:
        """Each task with its outcome, as they finish. Only a few are in flight at once."""
        waiting = iter(tasks)
        running: dict[Future[T], Task] = {}
        # A file that a task reads counts as read by the code that started the task.
        is_recorded = recording.is_recording()
        call: Callable[[Task], Any] = (
            partial(recording.recorded, function) if is_recorded else function
        )
        with self._runner() as runner:
            while True:
                interrupts.check()
                room = 2 * runner.slots - len(running)
                for task in islice(waiting, room):
                    future = runner.executor.submit(runner.call, call, task, timeout)
                    running[future] = task
                if not running:
                    return
                finished = wait(running, TICK, return_when=FIRST_COMPLETED).done
                if not finished:
                    runner.check()
                for future in finished:
                    task = running.pop(future)
                    outcome: Any = _outcome(future)
                    if is_recorded and not isinstance(outcome, ReportError):
                        outcome, footprint = outcome
                        recording.include(footprint)
                    yield task, outcome

    def _runner(self) -> AbstractContextManager[_Runner]:
        if self.scheduler:
            return _on_cluster(self.scheduler, self.jobs)
        return _on_this_machine(self.size)


@contextmanager
def _on_this_machine(size: int) -> Iterator[_Runner]:
    workers = WorkerPool()
    listener = progress.listener.get()
    with ThreadPoolExecutor(
        size, initializer=progress.listener.set, initargs=(listener,)
    ) as executor:
        try:
            yield _Runner(executor, partial(progress.as_one_task_of_many, workers.call), size)
        finally:
            executor.shutdown(wait=False, cancel_futures=True)
            workers.close()


@contextmanager
def _on_cluster(scheduler: str, jobs: int | None) -> Iterator[_Runner]:
    with _dask_client(scheduler) as client:
        slots = jobs
        if not slots:
            threads = sum(client.nthreads().values())
            slots = max(threads, 4)
        try:
            for theirs in client.run(_installed, on_error="ignore").values():
                _compare_libraries(_installed(), theirs)
            call = partial(_call_on_cluster, _installed())  # a worker may join later
            yield _Runner(client.get_executor(pure=False), call, slots, _worker_watch(client))
        except _OtherLibraries as error:
            hint = "install the same versions on every machine, and start the workers again"
            raise ReportError(f"a Dask worker has other libraries: {error}", hint=hint) from None
        except Exception as error:
            if client.status == "running" and not isinstance(error, CancelledError):
                raise
            hint = "start it again, and repeat this command"
            raise ReportError("the Dask scheduler went away", hint=hint) from error


def _worker_watch(client: Any) -> Callable[[], None]:
    """Dask itself would wait for ever for a new worker."""
    last_seen = time.monotonic()

    def check() -> None:
        nonlocal last_seen
        try:
            threads = client.nthreads()
        except OSError as error:
            raise CancelledError from error  # as the tasks will be, with no scheduler
        if threads:
            last_seen = time.monotonic()
        elif time.monotonic() - last_seen > WAIT_FOR_A_WORKER:
            hint = "start `dask worker ADDRESS` again, and repeat this command"
            raise ReportError("the last Dask worker went away", hint=hint)

    return check


@cache
def _installed() -> dict[str, str]:
    versions = {"Python": platform.python_version()}
    with recording.paused():
        for library in distributions():  # in the order in which `import` looks
            facts = library.metadata
            if "Name" in facts and facts["Name"] not in _INSTALLERS:
                versions.setdefault(facts["Name"].lower(), facts["Version"])
    return versions


def _compare_libraries(ours: Mapping[str, str], theirs: Mapping[str, str]) -> None:
    """A library that only one side has cannot change an answer: importing it fails."""
    names = [name for name in sorted(ours) if theirs.get(name, ours[name]) != ours[name]]
    if names:
        raise _OtherLibraries("; ".join(f"{n} {theirs[n]} there, {ours[n]} here" for n in names))


# The pool for `trials` and `replicate`. A report that is one task of many leaves it at one core.
for_trials: ContextVar[Pool] = ContextVar("for_trials", default=Pool(jobs=1))  # noqa: B039


class WorkerPool:
    """Workers that are started when needed, kept warm, and replaced when they die."""

    def __init__(self) -> None:
        self._idle: list[Worker] = []
        self._busy: set[Worker] = set()
        self._closed = False

    def call(self, function: Callable[[Task], T], task: Task, timeout: float | None) -> T:
        try:
            worker = self._idle.pop()
        except IndexError:
            worker = Worker()
        self._busy.add(worker)
        try:
            if self._closed:
                worker.kill()
            quietly = partial(progress.as_one_task_of_many, function)
            return worker.call(quietly, task, timeout=timeout)
        finally:
            if worker.alive and not self._closed:
                self._idle.append(worker)
            else:
                worker.stop()
            self._busy.remove(worker)

    def close(self) -> None:
        self._closed = True
        for worker in list(self._busy):
            worker.kill()
        while self._idle:
            self._idle.pop().stop()


_cluster_workers = WorkerPool()  # lives as long as the Dask worker that imported this module


def _call_on_cluster(
    libraries: Mapping[str, str], function: Callable[[Task], T], task: Task, timeout: float | None
) -> object:
    _compare_libraries(libraries, _installed())
    try:
        return _cluster_workers.call(function, task, timeout)
    except ReportError as error:
        return error  # an outcome, which Dask should not log as its own failure


def _outcome(future: Future[T]) -> T | ReportError:
    try:
        return future.result()
    except ReportError as error:
        return error
    except (CancelledError, _OtherLibraries):  # no fault of the task's
        raise
    except Exception as error:
        return ReportError(f"a worker failed: {type(error).__name__}: {error}")


def _dask_client(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        hint = "install reroll with its `cluster` extra, here and on every worker"
        raise ReportError("--scheduler needs Dask", hint=hint) from None
    try:
        client: Any = Client(address, timeout=10, set_as_default=False)  # type: ignore[no-untyped-call]
        client.wait_for_workers(1, timeout=60)
    except (OSError, ValueError) as error:
        hint = "start `dask scheduler`, and `dask worker ADDRESS` on each machine"
        raise ReportError(f"no Dask cluster answers at {address}: {error}", hint=hint) from None
    return client
