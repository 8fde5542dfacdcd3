"""A worker is a warm Python process that takes one call at a time.

Whatever the call does (exit, hang, crash, print), the caller gets a result or a ReportError.
"""

import os
import pickle
import queue
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import partial
from importlib import import_module
from typing import Any, Self, TypeVar

from reroll.errors import ReportError
from reroll.system import portable, progress
from reroll.system.processes import cleanup, garbage, interrupts, messages, scratch
from reroll.system.processes.messages import Message

T = TypeVar("T")

# The order of a threaded sum, and of a set of strings, would otherwise vary between runs.
ONE_THREAD = {
    "OPENBLAS_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "VECLIB_MAXIMUM_THREADS": "1",
}
REPEATABLE = {"PYTHONHASHSEED": "0", "PYTHONUTF8": "1", **ONE_THREAD}
# A worker is ended and does not exit, so what multiprocessing then frees was not leaked.
_QUIET_TRACKER = "ignore:resource_tracker"
TICK = 0.2  # seconds; on Windows, Ctrl-C cannot interrupt a wait


class Worker:
    def __init__(self, *modules: str, variables: Mapping[str, str] | None = None) -> None:
        """Start the process, which imports `modules` while it waits for its first call."""
        self._scratch = scratch.Scratch.new()
        filters = ",".join(filter(None, [os.environ.get("PYTHONWARNINGS"), _QUIET_TRACKER]))
        own = REPEATABLE | self._scratch.variables | {"PYTHONWARNINGS": filters}
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()", *modules],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**os.environ, **own, **(variables or {})},
            **portable.deaf_to_ctrl_c(),
        )
        assert self._process.stdin and self._process.stdout
        self._calls, self._replies = self._process.stdin, self._process.stdout
        self._reason = ""
        self._is_stopped = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def call(
        self,
        function: Callable[..., T],
        *arguments: Any,
        timeout: float | None = None,
        meanwhile: Iterable[object] = (),
    ) -> T:
        """Call a function in the worker. Until it replies, take the steps of `meanwhile` here."""
        inbox: queue.SimpleQueue[Message] = queue.SimpleQueue()
        call = pickle.dumps((function, arguments))
        threading.Thread(target=self._exchange_messages, args=[call, inbox], daemon=True).start()
        deadline = time.monotonic() + timeout if timeout else None
        steps = iter(meanwhile)
        while True:
            interrupts.check()
            if deadline and time.monotonic() > deadline:
                self.kill(f"stopped at the time limit of {timeout:g} s, which --timeout sets")
                deadline = None
            if inbox.empty() and next(steps, _DONE) is not _DONE:
                continue
            try:
                message = inbox.get(timeout=TICK)
            except queue.Empty:
                if not self.alive:  # on Windows, a program that it started may hold its pipe open
                    self.kill()
                continue
            if message.kind != "progress":
                value: T = self._outcome(message)
                return value
            progress.tell(message.content)

    def _exchange_messages(self, call: bytes, inbox: "queue.SimpleQueue[Message]") -> None:
        """Runs in a thread, because a large call blocks until the worker starts to read."""
        with suppress(OSError, ValueError):  # the worker has died, which the missing reply tells
            messages.send(self._calls, call)
        try:
            while (message := messages.next_message(self._replies)).kind == "progress":
                inbox.put(message)
        except (OSError, ValueError):  # it was stopped
            message = Message("end")
        except Exception as error:  # a reply that cannot be unpickled raises all kinds
            message = Message("error", error)
        inbox.put(message)

    def _outcome(self, message: Message) -> Any:
        if message.kind == "value":
            return message.content
        if message.kind == "error":
            raise message.content
        progress.tell(progress.Step(""))
        with suppress(subprocess.TimeoutExpired):  # its pipe closes just before it has a status
            self._process.wait(1)
        self.stop()
        raise (
            ReportError(self._reason) if self._reason else messages.death(self._process.returncode)
        )

    def kill(self, reason: str = "") -> None:
        """End the process and whatever it started. Safe from any thread."""
        self._reason = self._reason or reason
        cleanup.end_processes(self._scratch.folder, self._process.pid if self.alive else None)

    def dismiss(self) -> None:
        """Free its memory now, without waiting. It must still be stopped."""
        self._process.kill()

    def stop(self) -> None:
        """End it, and remove its temporary files."""
        if self._is_stopped:
            return
        self.kill()
        self._process.wait()
        self._scratch.remove()
        with suppress(OSError):
            self._calls.close()
        self._replies.close()
        self._is_stopped = True


_DONE = object()


def serve() -> None:
    """The worker's side: answer calls until the caller goes away."""
    calls, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)  # what a simulation prints must not mix with replies, or with `--json`
    portable.keep_from_forks(replies.fileno())
    modules = sys.argv[1:]
    del sys.argv[1:]
    garbage.collect_seldom()
    scratch.adopt_inherited()
    for module in modules:
        import_module(module)
    with suppress(OSError):  # the caller has gone
        while call := messages.receive(calls):
            messages.answer(partial(_unpickle_and_call, call), replies)
            garbage.free_last_run()


def _unpickle_and_call(call: bytes) -> object:
    function, arguments = pickle.loads(call)
    return function(*arguments)
