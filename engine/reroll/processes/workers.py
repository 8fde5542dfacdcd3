"""A worker is a warm Python process that runs users' code, one call at a time.

Whatever that code does (exit, hang, crash, print), the caller gets a result or a ReportError.
"""

import os
import pickle
import secrets
import select
import signal
import subprocess
import sys
import tempfile
import threading
import traceback
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from typing import IO, Any, Self, TypeVar

from reroll.errors import ReportError
from reroll.processes import garbage, progress

T = TypeVar("T")

# The order of a set of strings, and of a threaded sum, would otherwise vary between runs.
REPEATABLE = {
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
}


class Worker:
    def __init__(self, *modules: str) -> None:
        """Start the process, which imports `modules` while it waits for its first call."""
        scratch = _scratch_name()
        serving = [
            sys.executable,
            "-P",
            "-c",
            "from reroll.processes.workers import serve; serve()",
        ]
        self._process = subprocess.Popen(
            [*serving, scratch, *modules],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | REPEATABLE,
            start_new_session=True,  # Ctrl-C reaches only the caller, which then stops the worker
        )
        self._guard = _guard(scratch, self._process.pid)
        assert self._process.stdin and self._process.stdout
        self._calls, self._replies = self._process.stdin, self._process.stdout
        self._reason = ""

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
        late = f"stopped at the time limit of {timeout or 0:g} s, which --timeout sets"
        timer = threading.Timer(timeout or 0, self.kill, [late])
        if timeout:
            timer.start()
        # A large call fills the pipe until the worker has finished its imports.
        sender = threading.Thread(target=self._post, args=[pickle.dumps((function, arguments))])
        try:
            sender.start()
            for _ in meanwhile:
                if select.select([self._replies], [], [], 0)[0]:
                    break
            while (reply := pickle.loads(_receive(self._replies)))[0] == "progress":
                progress.advance(*reply[1])
        except EOFError:
            self.stop()
            raise self._death() from None
        finally:
            timer.cancel()
        if reply[0] == "error":
            raise reply[1]
        value: T = reply[1]
        return value

    def _post(self, call: bytes) -> None:
        with suppress(OSError, ValueError):  # the worker has died, which the missing reply tells
            _write(self._calls, call)

    def kill(self, reason: str = "") -> None:
        """End the process and whatever it started. Safe from any thread."""
        self._reason = self._reason or reason
        if self._process.returncode is None:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._process.pid, signal.SIGKILL)

    def stop(self) -> None:
        """End it, and remove its temporary files."""
        self.kill()
        if self._guard.returncode is None:
            self._guard.communicate()
        self._process.wait()
        with suppress(BrokenPipeError):
            self._calls.close()
        self._replies.close()

    def _death(self) -> ReportError:
        if self._reason:
            return ReportError(self._reason)
        status = self._process.returncode
        cause = signal.strsignal(-status) if status < 0 else f"exit status {status}"
        hint = "it may have run out of memory, crashed in a library or called os._exit"
        return ReportError(f"the process running the simulation died ({cause})", hint=hint)


def serve() -> None:
    """The worker's side: answer calls until the caller goes away."""
    calls, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)  # what a simulation prints must not mix with replies, or with `--json`
    # A forked child that held the pipe open would hide this process's death.
    os.register_at_fork(after_in_child=lambda: os.dup2(0, replies.fileno(), inheritable=False))
    _, scratch, *modules = sys.argv
    del sys.argv[1:]
    progress.listener.set(lambda *state: _send(replies, ("progress", state)))
    garbage.collect_seldom()
    _use_scratch(scratch)
    os.environ["TMPDIR"] = scratch  # for the programs that it starts
    for module in modules:
        import_module(module)
    with suppress(EOFError, BrokenPipeError):
        while True:
            reply = _answer(_receive(calls))
            with suppress(OSError, ValueError):  # the code may have closed it
                sys.stdout.flush()
            _send(replies, reply)
            del reply  # an error holds its frames
            garbage.free_last_run()


def _answer(call: bytes) -> tuple[str, object]:
    try:
        function, arguments = pickle.loads(call)
        return "value", function(*arguments)
    except Exception as error:
        passed = error if isinstance(error, ReportError) else RuntimeError(repr(error))
        passed.add_note(f"\nIn the worker:\n{traceback.format_exc()}")
        return "error", passed


@contextmanager
def guarded_temporary_files() -> Iterator[None]:
    """Libraries' temporary files are removed afterwards, even if this process is killed."""
    scratch, usual = _scratch_name(), tempfile.tempdir
    with _guard(scratch):
        _use_scratch(scratch)
        try:
            yield
        finally:
            tempfile.tempdir = usual


def _guard(scratch: str, leader: int | None = None) -> "subprocess.Popen[bytes]":
    """A process that ends a process group and removes a folder, once its input is closed.

    That happens even when the caller is killed outright. A thread in the worker could not do
    this: one long call into a C library would keep it from running.
    """
    kill = f"kill -s KILL -- -{leader}; " if leader else ""
    return subprocess.Popen(
        ["/bin/sh", "-c", f'read _; {kill}rm -rf -- "$0"', scratch],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        env={"PATH": os.environ.get("PATH", "") + os.pathsep + os.defpath},
        start_new_session=True,
    )


def _scratch_name() -> str:
    try:
        folder = tempfile.gettempdir()
    except FileNotFoundError:  # every candidate is full or read-only
        folder = "/tmp"
    return os.path.join(folder, f"reroll-{secrets.token_hex(8)}")


def _use_scratch(scratch: str) -> None:
    with suppress(OSError):  # a command that needs no temporary file can do without
        os.mkdir(scratch, 0o700)
        tempfile.tempdir = scratch


def _send(pipe: IO[bytes], message: object) -> None:
    _write(pipe, pickle.dumps(message))


def _write(pipe: IO[bytes], data: bytes) -> None:
    pipe.write(len(data).to_bytes(8) + data)
    pipe.flush()


def _receive(pipe: IO[bytes]) -> bytes:
    size = int.from_bytes(pipe.read(8))
    data = pipe.read(size)
    if not size or len(data) < size:
        raise EOFError
    return data
