"""Long work says what it is doing and how far it is; whoever listens decides how to show that."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple

from reroll.errors import Fault


class Count(NamedTuple):
    what: str
    done: int
    total: int


class Step(NamedTuple):
    doing: str  # empty once the work has ended


Event = Count | Step | Fault  # a fault is a warning that should not wait for the end
Listener = Callable[[Event], None]

listener: ContextVar[Listener | None] = ContextVar("listener", default=None)
_doing: ContextVar[str] = ContextVar("doing", default="")


def tell(event: Event) -> None:
    if listen := listener.get():
        listen(event)


def advance(what: str, done: int, total: int) -> None:
    tell(Count(what, done, total))


@contextmanager
def step(doing: str) -> Iterator[None]:
    """Afterwards, the step around this one goes on."""
    token = _doing.set(doing)
    tell(Step(doing))
    try:
        yield
    finally:
        _doing.reset(token)
        tell(Step(_doing.get()))


def for_one_task_of_many() -> Listener:
    """A listener that passes on only warnings, as the tasks are counted and not their steps."""
    listen = listener.get()

    def pass_on(event: Event) -> None:
        if listen and isinstance(event, Fault):
            listen(event)

    return pass_on
