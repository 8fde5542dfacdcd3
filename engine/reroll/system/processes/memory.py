"""Answers that a fork works out and its worker then knows, so that the next fork has them."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar

T = TypeVar("T")

known: dict[tuple[str, str], Any] = {}


def remembered(function: Callable[[str], T]) -> Callable[[str], T]:
    """Like `functools.cache`, for a fact about this machine that no report can change."""

    @wraps(function)
    def recall(argument: str) -> T:
        key = function.__qualname__, argument
        if key not in known:
            known[key] = function(argument)
        answer: T = known[key]
        return answer

    return recall
