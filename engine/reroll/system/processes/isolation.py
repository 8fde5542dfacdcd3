"""Give users' code a process to itself, so that nothing it does can reach the next report.

On Linux that is a fork of the worker, which takes milliseconds. The worker never runs users' code,
but it imports the libraries that earlier calls needed, so that each fork starts with them loaded.
Elsewhere it is a new worker, which has to import them again.
"""

import gc
import os
import sys
import threading
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout, suppress
from dataclasses import dataclass, field
from importlib import import_module
from io import StringIO
from typing import IO, Any, NoReturn, TypeVar

from reroll.system import portable, progress
from reroll.system.libraries import is_library
from reroll.system.processes import cleanup, memory, messages
from reroll.system.processes.workers import Worker

T = TypeVar("T")

_HAS_CHILDREN = 3  # the exit status of a fork that leaves processes running

# Started as a library was imported. A fork would lack them, and might wait for them for ever.
_libraries_threads: set[threading.Thread] = set()


@dataclass
class _Outcome:
    value: Any
    imported: list[str] = field(default_factory=list)  # libraries that may be loaded in advance
    learnt: dict[tuple[str, str], Any] = field(default_factory=dict)


def isolated(function: Callable[..., T], *arguments: Any) -> T:
    """Call a function in a process that ends with the call. For use inside a worker."""
    if not forks():
        with Worker() as worker:
            return worker.call(function, *arguments)
    outcome = _in_a_fork(lambda: _noting_imports(function, *arguments))
    preload(outcome.imported)
    memory.known.update(outcome.learnt)
    value: T = outcome.value
    return value


def forks() -> bool:
    return portable.can_fork() and not _libraries_threads


def preload(modules: list[str]) -> None:
    threads = set(threading.enumerate())
    with redirect_stdout(StringIO()), redirect_stderr(StringIO()):  # The fork printed these.
        for name in modules:
            with suppress(Exception):  # then the code imports it, and meets the error itself
                import_module(name)
    _libraries_threads.update(set(threading.enumerate()) - threads)


def _noting_imports(function: Callable[..., Any], *arguments: Any) -> _Outcome:
    modules, variables = set(sys.modules), dict(os.environ)
    value = function(*arguments)
    if dict(os.environ) != variables:  # a library may read them as it loads
        return _Outcome(value)
    new = [name for name in list(sys.modules) if name not in modules]
    return _Outcome(value, [name for name in new if is_library(sys.modules[name])], memory.known)


def _in_a_fork(call: Callable[[], _Outcome]) -> _Outcome:
    reading, writing = os.pipe()

    def child() -> NoReturn:
        try:
            gc.freeze()  # or the fork would copy each page as its collector passed
            portable.keep_from_forks(writing)
            with open(writing, "wb", closefd=False) as replies:
                messages.answer(call, replies)
            os._exit(_HAS_CHILDREN if portable.has_children() else 0)
        finally:
            os._exit(1)

    process_id = portable.fork(child)
    os.close(writing)
    with open(reading, "rb") as replies:
        message = _last_message(replies)
    status = portable.wait_for(process_id)
    if status or message.kind == "end":
        cleanup.end_processes(os.environ[cleanup.MARK])
    if message.kind == "end":
        progress.tell(progress.Step(""))
        raise messages.death(status)
    if message.kind == "error":
        raise message.content
    outcome: _Outcome = message.content
    return outcome


def _last_message(replies: IO[bytes]) -> messages.Message:
    while (message := messages.next_message(replies)).kind == "progress":
        progress.tell(message.content)
    return message
