"""Mark the functions of a simulation. A marked function is still a plain function."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar, overload

Function = TypeVar("Function", bound=Callable[..., Any])

ROLE = "_reroll_role"


@dataclass(frozen=True)
class Role:
    is_figure: bool
    width: float | None = None
    height: float | None = None
    keep: bool = False


@overload
def result(function: Function, /) -> Function: ...
@overload
def result(*, keep: bool = False) -> Callable[[Function], Function]: ...
def result(
    function: Function | None = None, /, *, keep: bool = False
) -> Function | Callable[[Function], Function]:
    """Make a function a result: its arguments are filled by name, and it runs once.

    `keep=True` says that it only returns a value, so that the cache may keep it by itself.
    """

    def mark(computing: Function) -> Function:
        setattr(computing, ROLE, Role(is_figure=False, keep=keep))
        return computing

    return mark(function) if function else mark


@overload
def figure(function: Function, /) -> Function: ...
@overload
def figure(
    *, width: float | None = None, height: float | None = None
) -> Callable[[Function], Function]: ...
def figure(
    function: Function | None = None, /, *, width: float | None = None, height: float | None = None
) -> Function | Callable[[Function], Function]:
    """Make a function a figure: it draws on `ax`, or on `fig`. Sizes are in inches."""

    def mark(drawing: Function) -> Function:
        setattr(drawing, ROLE, Role(True, width, height))
        return drawing

    return mark(function) if function else mark
