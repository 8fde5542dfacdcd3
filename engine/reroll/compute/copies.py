"""Copies of values, so that what one piece of code does to its own reaches no other."""

import copy
from collections.abc import Iterable
from typing import Any

from reroll import limits


def own_copy(value: Any, depth: int = 0) -> Any:
    """A copy of the containers in a value; other objects may not bear copying."""
    if not _is_container(type(value)) or depth > limits.NESTING:
        return value
    copied = copy.copy(value)
    if isinstance(value, dict) and _holds_containers(value.values()):
        for key, item in value.items():
            copied[key] = own_copy(item, depth + 1)
    elif isinstance(value, list) and _holds_containers(value):
        for index, item in enumerate(value):
            copied[index] = own_copy(item, depth + 1)
    elif type(value) is tuple and _holds_containers(value):
        copied = tuple(own_copy(item, depth + 1) for item in value)
    return copied


def _holds_containers(items: Iterable[Any]) -> bool:
    kinds = set(map(type, items))  # so that a long flat list costs no loop in Python
    return any(_is_container(kind) for kind in kinds)


def _is_container(kind: type) -> bool:
    is_array = hasattr(kind, "shape") and hasattr(kind, "__len__")
    return is_array or issubclass(kind, list | dict | set | tuple)


def snapshot(value: Any) -> Any:
    """A value as it is now, whatever later chunks do to it."""
    try:
        return copy.deepcopy(value)
    except Exception:  # such as a module, or what holds an open file; copying raises all kinds
        return own_copy(value)
