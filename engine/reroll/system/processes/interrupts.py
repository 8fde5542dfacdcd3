"""Record each Ctrl-C, because a library's callback or `except` can swallow the exception."""

import signal
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

_asked = threading.Event()


@contextmanager
def tracked() -> Iterator[None]:
    """Record Ctrl-C inside this block, and treat a request to terminate in the same way."""
    numbers = [signal.SIGTERM]
    if signal.getsignal(signal.SIGINT) is not signal.SIG_IGN:  # as it is for a background job
        numbers.append(signal.SIGINT)
    with ExitStack() as stack:
        stack.callback(_asked.clear)
        for number in numbers:
            stack.callback(signal.signal, number, signal.signal(number, _interrupt))
        yield


def check() -> None:
    """Raise KeyboardInterrupt if there was a Ctrl-C. A loop that waits should call this."""
    if _asked.is_set() and threading.current_thread() is threading.main_thread():
        raise KeyboardInterrupt


def _interrupt(*_: object) -> None:
    _asked.set()
    raise KeyboardInterrupt
