"""A cache that a fork sends back to its worker, so that the next fork inherits it."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar

T = TypeVar("T")

known: dict[tuple[str, str], Any] = {}


def cached_across_forks(function: Callable[[str], T]) -> Callable[[str], T]:
    """Like `functools.cache`, for a fact about this machine that no report can change."""

    @wraps(function)
    def cached(argument: str) -> T:
        key = function.__qualname__, argument
        if key not in known:
            known[key] = function(argument)
        answer: T = known[key]
        return answer

    return cached
