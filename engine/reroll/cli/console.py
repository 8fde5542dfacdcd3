"""Messages and progress go to standard error; what was asked for goes to standard output."""

import json
import re
import sys
import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import IO, Any

from reroll.errors import FAULTS_SHOWN, Fault, ReportError
from reroll.system import portable, progress

QUICK_SECONDS = 2  # code that takes less shows no progress
QUIET_SECONDS = 5  # between lines of progress in a log
TICK_SECONDS = 0.1

# Some warnings are printed before slow code runs. They are not printed again when the build ends.
_warned_early: set[Fault] = set()


def _without_control_codes(text: str, stream: IO[str]) -> str:
    # A stranger's PDF must not be able to steer the terminal.
    text = re.sub("[\x00-\x08\x0b-\x1f\x7f-\x9f\ufdd0-\ufdef]", "\ufffd", text)
    encoding = getattr(stream, "encoding", None) or "utf-8"
    return text.encode(encoding, "backslashreplace").decode(encoding)


def _write(text: str, stream: IO[str]) -> None:
    try:
        print(_without_control_codes(text, stream), file=stream, flush=True)
    except OSError as error:
        if portable.is_broken_pipe(error):
            raise BrokenPipeError from error
        raise


def say(text: str) -> None:
    _write(text, sys.stderr)


def show(text: str) -> None:
    _write(text, sys.stdout)


def show_json(value: object) -> None:
    show(json.dumps(value, indent=2))


def fail(error: ReportError) -> None:
    """The warnings come first, as they may explain the error."""
    warn(error.warnings)
    say(str(error))


def warn(faults: Sequence[Fault]) -> None:
    faults = [fault for fault in faults if fault not in _warned_early]
    _warned_early.clear()
    for fault in faults[:FAULTS_SHOWN]:
        say(f"warning: {fault}")
    if len(faults) > FAULTS_SHOWN:
        say(f"and {len(faults) - FAULTS_SHOWN} more warnings")


def show_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    body = list(rows)
    widths = []
    for column in zip(header, *body, strict=True):
        widths.append(max(len(cell) for cell in column))
    rule = ["-" * width for width in widths]
    for line in (header, rule, *body):
        cells = [cell.ljust(width) for cell, width in zip(line, widths, strict=True)]
        show("  ".join(cells).rstrip())


class _ProgressDisplay:
    """A live line on a terminal, and a line now and then anywhere else."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._closed = threading.Event()
        self._bar: Any = None
        self._doing = ""
        self._count: progress.Count | None = None
        self._started = time.monotonic()
        self._next_line = self._started + QUIET_SECONDS

    def __call__(self, event: progress.Event) -> None:
        with self._lock:
            if isinstance(event, Fault):
                self._warn(event)
            elif isinstance(event, progress.Note):
                self._erase()
                say(f"cache: {event.text}")
            elif isinstance(event, progress.Step):
                self._begin(event.doing)
            else:
                self._advance(event)

    def _warn(self, fault: Fault) -> None:
        if fault not in _warned_early and len(_warned_early) < FAULTS_SHOWN:
            self._erase()
            _warned_early.add(fault)
            say(f"warning: {fault}")

    def _begin(self, doing: str) -> None:
        if not self._doing:
            self._started = time.monotonic()
            self._next_line = self._started + QUICK_SECONDS
        self._doing = doing
        self._count = None
        if not doing:
            self._erase()

    def _advance(self, count: progress.Count) -> None:
        self._count = count
        is_finished = count.done == count.total
        if not self._doing:  # the seeds of a sweep, or the reports of a batch
            self._show(is_due=is_finished)
            if is_finished:
                self._erase()
        if is_finished:
            self._count = None

    def tick(self) -> None:
        """In a thread, since one long call says nothing between its start and its end."""
        while not self._closed.wait(TICK_SECONDS):
            with self._lock, suppress(OSError):
                if self._doing and time.monotonic() > self._started + QUICK_SECONDS:
                    self._show()

    def _show(self, is_due: bool = False) -> None:
        now, count = time.monotonic(), self._count
        parts = [self._doing] if self._doing else []
        if count:
            parts.append(f"{count.done:,}/{count.total:,} {count.what}")
        text = ": ".join(parts)
        if self._doing:
            text = f"[{now - self._started:.0f} s] {text}"
        if sys.stderr.isatty():
            self._draw(text)
        elif is_due or now > self._next_line:
            self._next_line = now + QUIET_SECONDS
            say(text)

    def _draw(self, text: str) -> None:
        if self._bar is None:
            from rich.console import Console
            from rich.progress import BarColumn, Progress, TextColumn, TimeRemainingColumn

            self._bar = Progress(
                TextColumn("{task.description}", markup=False),
                BarColumn(),
                TimeRemainingColumn(),
                console=Console(stderr=True),
                transient=True,
                redirect_stdout=False,
                redirect_stderr=False,
            )
            self._bar.add_task("", total=None)
            self._bar.start()
        task = self._bar.tasks[0]
        task.total = self._count.total if self._count else None  # without one, the bar pulses
        done = self._count.done if self._count else 0
        self._bar.update(
            task.id, description=_without_control_codes(text, sys.stderr), completed=done
        )

    def _erase(self) -> None:
        if self._bar:
            self._bar.stop()
        self._bar = None

    def close(self) -> None:
        self._closed.set()
        with self._lock:
            self._doing = ""
            self._erase()


@contextmanager
def showing_progress() -> Iterator[None]:
    display = _ProgressDisplay()
    token = progress.listener.set(display)
    threading.Thread(target=display.tick, daemon=True).start()
    try:
        yield
    finally:
        display.close()
        _warned_early.clear()
        progress.listener.reset(token)
