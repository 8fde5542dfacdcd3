"""Call a function in a new sandbox, within limits.

The code in there can write any reply. So a reply is JSON of a stated type, and never a pickle,
which would run code here as it was read.
"""

import json
import os
import pickle
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any, TypeVar

import psutil
from pydantic import TypeAdapter

from reroll import limits
from reroll.errors import ReportError, UsageError, shorten
from reroll.system import portable
from reroll.system.processes import cleanup, interrupts
from reroll.system.processes.scratch import Scratch
from reroll.system.processes.workers import REPEATABLE
from reroll.system.sandbox.bubblewrap import confinement

T = TypeVar("T")

TICK = 0.1  # seconds between looks at the limits
SECONDS_TO_START = 60
_SERVE = "from reroll.system.sandbox.inside import serve; serve()"
_OR_WITHOUT = "or give --no-sandbox, which lets that code read and delete your files"


@dataclass(frozen=True)
class Sandbox:
    """It holds no process. With no `command`, code has the limits, but runs as the user."""

    command: tuple[str, ...] = ()
    variables: Mapping[str, str] = field(default_factory=dict)

    def call(
        self,
        reply_type: type[T],
        function: Callable[..., T],
        *arguments: Any,
        timeout: float,
        variables: Mapping[str, str] | None = None,
    ) -> T:
        request = pickle.dumps((function, arguments))
        reply = self._run(request, timeout, variables or {})
        try:
            kind, content = json.loads(reply)
            if kind == "error":
                raise ReportError(_printable(str(content)))
            return TypeAdapter(reply_type).validate_python(content)
        except (ValueError, TypeError, RecursionError):
            raise ReportError("the code ended without a result that can be read") from None

    def _run(self, request: bytes, timeout: float, variables: Mapping[str, str]) -> bytes:
        with (
            tempfile.TemporaryFile() as asked,
            tempfile.TemporaryFile() as reply,
            tempfile.TemporaryFile() as printed,
        ):
            asked.write(request)
            asked.seek(0)
            scratch = Scratch.new()
            usual = self.variables if self.command else {**os.environ, **scratch.variables}
            process = subprocess.Popen(
                [*self.command, sys.executable, "-P", "-c", _SERVE],
                stdin=asked,
                stdout=reply,
                stderr=printed,
                env={**usual, **REPEATABLE, **variables},
                **portable.deaf_to_ctrl_c(),
            )
            try:
                _watch(process, printed, timeout)
            finally:
                leader = process.pid if process.poll() is None else None
                cleanup.end_processes(scratch.folder, leader)
                process.wait()
                scratch.remove()
            if process.returncode:
                printed.seek(max(_size(printed) - 1000, 0))
                last_lines = printed.read(1000).decode(errors="replace").strip().splitlines()[-1:]
                cause = portable.cause_of_death(process.returncode)
                raise ReportError(_printable(": ".join([f"it died ({cause})", *last_lines])))
            limits.check(_size(reply), limits.SANDBOX_FILE_BYTES, "bytes in a reply")
            reply.seek(0)
            return reply.read(limits.SANDBOX_FILE_BYTES)


def open_sandbox(private: Iterable[Path]) -> Sandbox:
    """One that has been seen to start. `private` is what the code must never read."""
    program = shutil.which("bwrap") if sys.platform == "linux" else None
    if not program:
        hint = f"on Linux, install bubblewrap (apt-get install bubblewrap); {_OR_WITHOUT}"
        raise UsageError("there is no sandbox for the PDF's code, so nothing was run", hint=hint)
    arguments, variables = confinement(private)
    sandbox = Sandbox((program, *arguments, "--"), variables)
    try:
        sandbox.call(int, os.getpid, timeout=SECONDS_TO_START)
    except ReportError as error:
        hint = f"it needs bubblewrap 0.8 or later, and user namespaces; {_OR_WITHOUT}"
        message = "the sandbox cannot start, so nothing was run"
        raise UsageError(message, hint=hint, detail=error.faults[0].message) from None
    return sandbox


def _watch(process: "subprocess.Popen[bytes]", printed: IO[bytes], timeout: float) -> None:
    """Wait for its end. The system's limits are for each process, and these are for them all."""
    deadline = time.monotonic() + timeout
    leader = psutil.Process(process.pid)
    while process.poll() is None:
        interrupts.check()
        if time.monotonic() > deadline:
            raise ReportError(f"stopped at the time limit of {timeout:g} s, which --timeout sets")
        limits.check(_size(printed), limits.SANDBOX_PRINTED_BYTES, "bytes printed")
        threads = memory = 0
        with suppress(psutil.Error):
            for member in (leader, *leader.children(recursive=True)):
                with suppress(psutil.Error):  # it has just ended
                    threads += member.num_threads()
                    memory += member.memory_info().rss
        limits.check(threads, limits.SANDBOX_THREADS, "processes and threads")
        limits.check(memory, limits.SANDBOX_MEMORY_BYTES, "bytes of memory")
        time.sleep(TICK)


def _size(file: IO[bytes]) -> int:
    return os.fstat(file.fileno()).st_size


def _printable(text: str) -> str:
    """The code chose these words, and they go to a terminal."""
    return "".join(each if each.isprintable() else " " for each in shorten(text, 400))
