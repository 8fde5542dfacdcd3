"""Numbers that keep the caution of the estimate that they came from, so that a page can mark them.

A `caution` holds one reason on each line.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from html import escape
from typing import Any


@dataclass
class Noticed:
    """What some code did with numbers that have a caution."""

    cautions: list[str] = field(default_factory=list)  # of those that became text or plain floats
    # Each estimate that was compared, with what, and whether its interval settles the comparison.
    comparisons: list[tuple[Any, Any, bool]] | None = None


_watchers: ContextVar[tuple[Noticed, ...]] = ContextVar("watchers", default=())


@contextmanager
def noticing(comparisons: bool = False) -> Iterator[Noticed]:
    noticed = Noticed(comparisons=[] if comparisons else None)
    token = _watchers.set((*_watchers.get(), noticed))
    try:
        yield noticed
    finally:
        _watchers.reset(token)


def notice(caution: str | None) -> None:
    """A number with this caution is turning into something that cannot keep it."""
    for watcher in _watchers.get() if caution else ():
        watcher.cautions += [each for each in reasons([caution]) if each not in watcher.cautions]


def notice_comparison(estimate: Any, other: Any, is_settled: Callable[[], bool]) -> None:
    for watcher in _watchers.get():
        if watcher.comparisons is not None:
            watcher.comparisons.append((estimate, other, is_settled()))


def reasons(cautions: Iterable[str | None]) -> tuple[str, ...]:
    lines = (line for caution in cautions if caution for line in caution.split("\n"))
    return tuple(dict.fromkeys(lines))


def with_caution(number: Any, caution: str | None) -> Any:
    """The number with this caution. Anything but a float or an int stays as it is."""
    if isinstance(number, float) and (caution or isinstance(number, CautionedFloat)):
        plain = float.__float__(number)
        return CautionedFloat(plain, caution) if caution else plain
    if caution and type(number) in (int, Count):
        return Count(number, caution)
    return number


class _Cautioned:
    """Arithmetic passes the caution on, and turning into text is noticed."""

    caution: str | None


class CautionedFloat(_Cautioned, float):
    def __new__(cls, number: float, caution: str | None = None) -> "CautionedFloat":
        made = super().__new__(cls, number)
        made.caution = caution
        return made


class Count(_Cautioned, int):
    """A whole number that, like an estimate, has a `caution`."""

    def __new__(cls, number: int, caution: str | None = None) -> "Count":
        count = super().__new__(cls, number)
        count.caution = caution
        return count


class Sentence(str):
    """What `claim` gives. Its `caution` says why a reader should doubt it."""

    caution: str | None = None

    def __str__(self) -> str:
        notice(self.caution)
        return str.__str__(self)

    def __format__(self, specification: str) -> str:
        return format(str(self), specification)

    def _repr_pretty_(self, printer: Any, _: bool) -> None:
        printer.text(str(self))

    def _repr_html_(self) -> str:
        return f"<p>{escape(str(self), quote=False)}</p>"


def _passing_on(operation: Callable[..., Any]) -> Callable[..., Any]:
    def method(*operands: Any) -> Any:
        made = operation(*operands)
        if made is NotImplemented and isinstance(operands[1], float):  # a count with a float
            as_float = getattr(float, operation.__name__)
            made = as_float(int.__float__(operands[0]), *operands[1:])
        cautions = (each.caution for each in operands if isinstance(each, _Cautioned))
        return with_caution(made, "\n".join(reasons(cautions)))

    return method


def _noticed(conversion: Callable[..., Any]) -> Callable[..., Any]:
    def method(number: _Cautioned, *arguments: Any) -> Any:
        notice(number.caution)
        return conversion(number, *arguments)

    return method


def _compared(operation: Callable[..., Any]) -> Callable[..., Any]:
    def method(number: _Cautioned, other: Any) -> Any:
        notice_comparison(number, other, lambda: True)
        return operation(number, other)

    return method


_BINARY = ("add", "sub", "mul", "truediv", "floordiv", "mod", "pow")
_UNARY = ("neg", "pos", "abs", "round", "floor", "ceil", "trunc")
for _kind, _plain in ((CautionedFloat, float), (Count, int)):
    for _name in (*_BINARY, *(f"r{name}" for name in _BINARY), *_UNARY):
        setattr(_kind, f"__{_name}__", _passing_on(getattr(_plain, f"__{_name}__")))
    for _name in ("lt", "le", "gt", "ge"):
        setattr(_kind, f"__{_name}__", _compared(getattr(_plain, f"__{_name}__")))
    for _name in ("repr", "format", "float", "int"):
        setattr(_kind, f"__{_name}__", _noticed(getattr(_plain, f"__{_name}__")))
