"""Use pickle to detect changed variables and to store plain data, each with a time limit."""

import dataclasses
import enum
import functools
import hashlib
import io
import pickle
import random
import sys
import time
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from importlib import import_module
from types import CodeType, FunctionType, MappingProxyType, ModuleType, SimpleNamespace
from typing import Any

import numpy as np

from reroll import limits
from reroll.cache.store import Uncacheable

# These are seeded anew for each step.
_GLOBAL_GENERATORS = [getattr(draw, "__self__", None) for draw in (random.random, np.random.rand)]
_DATA_LIBRARIES = {
    "builtins", "collections", "datetime", "dateutil", "decimal", "fractions", "numpy", "pandas",
    "pint", "pyarrow", "reroll", "scipy", "zoneinfo",
}  # fmt: skip
_ATOMS = {int, float, complex, bool, str, bytes, type(None)}
_DEEPEST = 2_000  # calls; pickle's C code would overflow the stack under a far higher limit
_BLOCK_BYTES = 2**24


class Snapshot:
    """A hash of each variable as it is now. A function or a class counts by its name and state."""

    def __init__(self, variables: Mapping[str, Any], own: Collection[str], seconds: float) -> None:
        """`own` are the names of the user's modules."""
        sink = _Sink(seconds)
        hasher = _Hasher(sink, own)
        self.digests: dict[str, str] = {}
        for name, value in variables.items():
            sink.hash = hashlib.sha256()
            with _or_else(f"reroll cannot tell whether `{name}` changes"):
                hasher.dump(value)
            self.digests[name] = sink.hash.hexdigest()
        self.memos = hasher.memos
        # All that the variables hold, numbered alike in any snapshot with these digests.
        self.objects = dict(hasher.memo.copy().values())


def pack(value: object, before: Snapshot, seconds: float) -> bytes:
    """What was there before is stored by its number, so that it comes back as the same object."""
    sink = _Sink(seconds, io.BytesIO())
    with _or_else("its value cannot be stored"):
        _Packer(sink, before).dump(value)
    assert sink.copy
    return sink.copy.getvalue()


def unpack(data: bytes, before: Snapshot) -> Any:
    class Unpacker(pickle.Unpickler):
        def persistent_load(self, number: int) -> Any:
            return before.objects[number]

    with _or_else("its value cannot be restored"):
        return Unpacker(io.BytesIO(data)).load()


@contextmanager
def _or_else(failure: str) -> Iterator[None]:
    limit = sys.getrecursionlimit()
    try:
        sys.setrecursionlimit(min(limit, _DEEPEST))
        yield
    except Exception as error:  # pickling raises all kinds
        reason = "it is nested too deeply" if isinstance(error, RecursionError) else error
        raise Uncacheable(f"{failure}: {reason}") from error
    finally:
        sys.setrecursionlimit(limit)


class _Sink:
    """Copies what is written to it or else hashes it, until its time is up."""

    def __init__(self, seconds: float, copy: io.BytesIO | None = None) -> None:
        self.deadline = time.thread_time() + seconds
        self.hash = hashlib.sha256()
        self.copy = copy

    def write(self, data: Any) -> None:
        view = pickle.PickleBuffer(data).raw()
        for start in range(0, len(view), _BLOCK_BYTES):
            block = view[start : start + _BLOCK_BYTES]
            size = self.copy.tell() + len(block) if self.copy else 0
            if time.thread_time() > self.deadline or size > limits.CACHE_BYTES // 4:
                raise Uncacheable("it is too big")
            (self.copy.write if self.copy else self.hash.update)(block)


class _Hasher(pickle.Pickler):
    """Pickles only to make a hash, so its output need not be loadable."""

    def __init__(self, sink: _Sink, own: Collection[str]) -> None:
        super().__init__(sink, pickle.HIGHEST_PROTOCOL)
        self.own = own
        self.memos: dict[str, int] = {}  # how often each functools.cache has had to compute

    def reducer_override(self, value: Any) -> Any:
        kind = type(value)
        if value is str:
            return NotImplemented
        if isinstance(value, ModuleType):
            return _named(value.__name__)
        if _is_registry(value) or any(value is each for each in _GLOBAL_GENERATORS):
            return _named(kind.__name__)
        if isinstance(value, type):
            members = vars(value) if value.__module__ in self.own else {}
            return _named(f"{value.__module__}.{value.__qualname__}", variables_in(members))
        if isinstance(value, FunctionType):
            return self._function(value)
        if callable(value) and "__wrapped__" in getattr(value, "__dict__", ()):
            if hasattr(value, "cache_info") and value.__module__ in self.own:
                self.memos[value.__qualname__] = value.cache_info().misses
            return _named(kind.__name__, value.__wrapped__)
        if isinstance(value, property | functools.cached_property | staticmethod | classmethod):
            return _named(kind.__name__)
        if isinstance(value, MappingProxyType):
            return _named(kind.__name__, dict(value))
        if kind.__module__.startswith("networkx.classes") and hasattr(value, "_adj"):
            # A graph stores each view of itself when it is first looked at.
            return _named(kind.__name__, (value.graph, value._node, value._adj))
        return NotImplemented

    def _function(self, function: FunctionType) -> Any:
        name = f"{function.__module__}.{function.__qualname__}"
        if function.__module__ not in self.own and "<" not in name:
            return _named(name)
        cells = [cell.cell_contents for cell in function.__closure__ or ()]
        state: list[Any] = [
            function.__defaults__,
            function.__kwdefaults__,
            variables_in(vars(function)),
            cells,
        ]
        if "<" in name:  # two lambdas have one name
            code = function.__code__
            constants = [each for each in code.co_consts if not isinstance(each, CodeType)]
            state += [code.co_code, code.co_names, constants]
        return _named(name, state)


class _Packer(pickle.Pickler):
    def __init__(self, sink: _Sink, before: Snapshot) -> None:
        super().__init__(sink, pickle.HIGHEST_PROTOCOL)
        self.numbers = {id(each): number for number, each in before.objects.items()}

    def persistent_id(self, value: Any) -> int | None:
        if type(value) in _ATOMS:
            return None
        if not _is_plain(value) and not _is_registry(value):
            raise Uncacheable(f"a `{type(value).__name__}` is not plain data")
        number = self.numbers.get(id(value))
        if number is None and isinstance(value, set | frozenset):
            items = list(value)
            if list(set(items)) != items:
                raise Uncacheable("a set would come back in another order, so return it sorted")
        return number

    def reducer_override(self, value: Any) -> Any:
        """pint would give a quantity back in another registry than the user's."""
        if type(value).__module__.startswith("pint") and not isinstance(value, type):
            registry = getattr(value, "_REGISTRY", None)
            is_global = id(registry) in self.numbers
            if is_global or registry is _application_registry():
                is_quantity = hasattr(value, "magnitude")
                parts = (value.magnitude, value._units) if is_quantity else (value._units,)
                kind = "Quantity" if is_quantity else "Unit"
                return _in_registry, (registry if is_global else None, kind, parts)
            if hasattr(value, "_REGISTRY"):
                raise Uncacheable("its units are not from a registry that is a global")
        return NotImplemented


def variables_in(namespace: Mapping[str, Any]) -> dict[str, Any]:
    """The variables of a namespace, without the entries that Python adds."""
    return {
        name: value
        for name, value in namespace.items()
        if not name.startswith(("__", "_abc_", "_reroll_"))
    }


def _named(name: str, state: object = None) -> Any:
    """The state is pickled after the name, and so may lead back to it."""
    return str, (name,), state


def _is_plain(value: Any) -> bool:
    """Of the value itself. Pickle goes on to ask about each of its parts."""
    kind = type(value)
    if isinstance(value, type | FunctionType | enum.Enum | SimpleNamespace | pickle.PickleBuffer):
        return True  # pickle refuses a class or a function that it cannot find by its name
    if dataclasses.is_dataclass(kind) or isinstance(value, tuple):
        return kind.__eq__ is not object.__eq__  # type: ignore[comparison-overlap]
    if kind is object or kind.__module__.startswith(("numpy.random", "scipy.stats._distn")):
        return False
    is_compiled_function = kind.__name__ == "cython_function_or_method"
    return is_compiled_function or kind.__module__.partition(".")[0] in _DATA_LIBRARIES


def _is_registry(value: Any) -> bool:
    """Whether it is pint's registry, which changes as it fills its own caches."""
    return type(value).__module__.startswith("pint") and type(value).__name__.endswith("Registry")


def _in_registry(registry: Any, kind: str, parts: tuple[Any, ...]) -> Any:
    return getattr(_application_registry() if registry is None else registry, kind)(*parts)


def _application_registry() -> Any:
    """The registry that pint itself holds, which `pint.Quantity` uses."""
    return import_module("pint").get_application_registry().get()
