"""Ctrl-C is remembered, since one that lands in a library's callback or `except` is lost."""

import signal
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

_asked = threading.Event()


@contextmanager
def remembered() -> Iterator[None]:
    """Within this, a request to terminate tidies up as Ctrl-C does."""
    numbers = [signal.SIGTERM]
    if signal.getsignal(signal.SIGINT) is not signal.SIG_IGN:  # as it is for a background job
        numbers.append(signal.SIGINT)
    with ExitStack() as stack:
        stack.callback(_asked.clear)
        for number in numbers:
            stack.callback(signal.signal, number, signal.signal(number, _interrupt))
        yield


def check() -> None:
    """For a loop that waits."""
    if _asked.is_set() and threading.current_thread() is threading.main_thread():
        raise KeyboardInterrupt


def _interrupt(*_: object) -> None:
    _asked.set()
    raise KeyboardInterrupt
