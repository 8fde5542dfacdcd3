"""Progress events of long work. The listener decides how to show them."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, NamedTuple, TypeVar

from reroll.errors import Fault

T = TypeVar("T")


class Count(NamedTuple):
    what: str
    done: int
    total: int


class Step(NamedTuple):
    doing: str  # empty once the work has ended


class Note(NamedTuple):
    text: str  # what the cache did about slow code


Event = Count | Step | Note | Fault  # a fault is a warning that should not wait for the end
Listener = Callable[[Event], None]

listener: ContextVar[Listener | None] = ContextVar("listener", default=None)
_doing: ContextVar[str] = ContextVar("doing", default="")
_is_one_of_many: ContextVar[bool] = ContextVar("is_one_of_many", default=False)


def tell(event: Event) -> None:
    if _is_one_of_many.get() and not isinstance(event, Fault):
        return
    if listen := listener.get():
        listen(event)


def advance(what: str, done: int, total: int) -> None:
    tell(Count(what, done, total))


@contextmanager
def step(doing: str) -> Iterator[None]:
    """Report a step. When it ends, the enclosing step is reported again."""
    token = _doing.set(doing)
    tell(Step(doing))
    try:
        yield
    finally:
        _doing.reset(token)
        tell(Step(_doing.get()))


def as_one_task_of_many(function: Callable[..., T], *arguments: Any) -> T:
    """Call a function, and pass on only its warnings: the tasks are counted, not their steps.

    Sending a step to another process can cost more than taking it, so it is dropped at its source.
    """
    token = _is_one_of_many.set(True)
    try:
        return function(*arguments)
    finally:
        _is_one_of_many.reset(token)
