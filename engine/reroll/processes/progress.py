"""Long work says how far it is; whoever listens decides how to show that."""

from collections.abc import Callable
from contextvars import ContextVar

listener: ContextVar[Callable[[str, int, int], None] | None] = ContextVar("listener", default=None)


def advance(what: str, done: int, total: int) -> None:
    if listen := listener.get():
        listen(what, done, total)
