"""Messages and progress go to standard error; what was asked for goes to standard output."""

import json
import re
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import IO, Any

from reroll.errors import FAULTS_SHOWN, Fault
from reroll.processes import progress

QUIET_SECONDS = 5  # between lines of progress in a log


def _write(text: str, stream: IO[str]) -> None:
    # A stranger's PDF must not be able to steer the terminal.
    text = re.sub("[\x00-\x08\x0b-\x1f\x7f-\x9f\ufdd0-\ufdef]", "\ufffd", text)
    encoding = getattr(stream, "encoding", None) or "utf-8"
    encodable = text.encode(encoding, "backslashreplace").decode(encoding)
    print(encodable, file=stream, flush=True)


def say(text: str) -> None:
    _write(text, sys.stderr)


def show(text: str) -> None:
    _write(text, sys.stdout)


def show_json(value: object) -> None:
    show(json.dumps(value, indent=2))


def warn(faults: Sequence[Fault]) -> None:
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


class _Meter:
    """A bar on a terminal, and a line now and then anywhere else."""

    def __init__(self) -> None:
        self.bar: Any = None
        self.last = time.monotonic()

    def __call__(self, what: str, done: int, total: int) -> None:
        if not sys.stderr.isatty():
            if done == total or time.monotonic() > self.last + QUIET_SECONDS:
                self.last = time.monotonic()
                say(f"{done:,}/{total:,} {what}")
            return
        if self.bar is None:
            from rich.console import Console
            from rich.progress import Progress

            self.bar = Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)
            self.bar.add_task(what)
            self.bar.start()
        self.bar.update(0, description=f"{done:,}/{total:,} {what}", completed=done, total=total)
        if done == total:
            self.close()

    def close(self) -> None:
        if self.bar:
            self.bar.stop()
        self.bar = None


@contextmanager
def showing_progress() -> Iterator[None]:
    meter = _Meter()
    token = progress.listener.set(meter)
    try:
        yield
    finally:
        meter.close()
        progress.listener.reset(token)
