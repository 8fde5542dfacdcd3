"""What passes between a caller and the process that answers it."""

import pickle
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress
from typing import IO, Any, Literal, NamedTuple

from reroll.errors import ReportError
from reroll.system import portable, progress


class Message(NamedTuple):
    kind: Literal["progress", "value", "error", "end"]
    content: Any = None


def answer(call: Callable[[], object], replies: IO[bytes]) -> None:
    """Make a call, and send its progress and then its outcome."""
    progress.listener.set(lambda event: send(replies, pickle.dumps(Message("progress", event))))
    try:
        reply = pickle.dumps(Message("value", call()))
    except Exception as error:
        passed = error if isinstance(error, ReportError) else RuntimeError(repr(error))
        passed.add_note(f"\nIn the worker:\n{traceback.format_exc()}")
        reply = pickle.dumps(Message("error", passed))
    with suppress(OSError, ValueError):  # the code may have closed it
        sys.stdout.flush()
    send(replies, reply)


def next_message(pipe: IO[bytes]) -> Message:
    data = receive(pipe)
    return pickle.loads(data) if data else Message("end")


def send(pipe: IO[bytes], data: bytes) -> None:
    pipe.write(len(data).to_bytes(8) + data)
    pipe.flush()


def receive(pipe: IO[bytes]) -> bytes | None:
    """None once the other end has gone."""
    size = int.from_bytes(pipe.read(8))
    data = pipe.read(size)
    return data if size and len(data) == size else None


def death(status: int) -> ReportError:
    hint = "it may have run out of memory, crashed in a library or called os._exit"
    cause = portable.cause_of_death(status)
    return ReportError(f"the process running the simulation died ({cause})", hint=hint)
