"""Catch what a chunk's subprocesses print, which goes past `sys.stdout` to descriptor 1."""

import codecs
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from reroll import limits
from reroll.system.recording import paused

_MARK = b"\0reroll: read up to here\0"
_MOST_BYTES = 100 * limits.ENDLESS_LINES


class ChildOutput:
    """A pipe, and a thread that empties it so that no child waits for room."""

    def __init__(self) -> None:
        self._reading, self.writing = os.pipe()
        self._unread = bytearray()
        self._is_closed = False
        self._has_more = threading.Condition()
        self._decoder = codecs.getincrementaldecoder("utf-8")(errors="replace")
        self.is_endless = False
        threading.Thread(target=self._read, daemon=True).start()

    def take(self) -> str:
        """All that was printed since the last call. A mark in the pipe shows where that ends."""
        with suppress(OSError):  # The pipe is closed on a child that will not stop.
            os.write(self.writing, _MARK)
        with self._has_more:
            self._has_more.wait_for(lambda: self._is_closed or self._unread.rfind(_MARK) >= 0)
            printed, _, self._unread = self._unread.partition(_MARK)
        return self._decoder.decode(printed)

    def _read(self) -> None:
        while not self.is_endless and (data := os.read(self._reading, 2**16)):
            with self._has_more:
                self._unread += data
                self.is_endless = len(self._unread) > _MOST_BYTES
                self._has_more.notify_all()
        os.close(self._reading)
        with self._has_more:
            self._is_closed = True
            self._has_more.notify_all()


@contextmanager
def caught() -> Iterator[ChildOutput]:
    with paused():
        output, usual = ChildOutput(), os.dup(1)
    os.dup2(output.writing, 1)
    try:
        yield output
    finally:
        os.dup2(usual, 1)
        os.close(usual)
        os.close(output.writing)
        output.writing = -1  # Its number may now be given to another file.
