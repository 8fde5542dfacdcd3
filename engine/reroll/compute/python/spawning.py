"""Let users' code use `multiprocessing` where a new process starts empty.

That is the default on Windows, on macOS and from Python 3.14. Such a process looks a function up
by its module's name, but a simulation and a document's chunks are no modules that it could import.
So each new process is sent their functions and classes, with the globals that those use.
"""

import functools
import io
import pickle
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from multiprocessing import spawn
from types import ModuleType
from typing import Any, NoReturn

import cloudpickle

_CACHED_FUNCTION = type(functools.cache(len))


@contextmanager
def definitions_sent_to_new_processes(*module_names: str) -> Iterator[None]:
    usual = spawn.get_preparation_data

    def with_definitions(name: str) -> dict[str, Any]:
        # The new process must not run the script that called reroll again.
        data = {key: value for key, value in usual(name).items() if "init_main" not in key}
        return data | {"reroll": _Definitions(module_names)}

    spawn.get_preparation_data = with_definitions
    try:
        yield
    finally:
        spawn.get_preparation_data = usual


class _Definitions:
    """A new process unpickles this first, which installs the user's modules there."""

    def __init__(self, module_names: tuple[str, ...]) -> None:
        self.module_names = [name for name in module_names if name in sys.modules]

    def __reduce__(self) -> tuple[Any, ...]:
        modules = {name: _definitions_in(sys.modules[name]) for name in self.module_names}
        return _install, (sys.path, _dumps(modules))  # in one pickle, so that they share globals


def _definitions_in(module: ModuleType) -> dict[str, Any]:
    definitions = {}
    for name, value in list(vars(module).items()):
        if callable(value) and getattr(value, "__module__", None) == module.__name__:
            try:
                _dumps(value)
            except Exception as error:  # pickling raises all kinds
                # Were it left out, a Pool would wait for ever for a process that had died.
                value = functools.partial(
                    _refuse, f"`{name}` cannot go to another process: {error}"
                )
            definitions[name] = value
    return definitions


def _refuse(message: str, /, *_: Any, **__: Any) -> NoReturn:
    raise pickle.PicklingError(message)


def _install(path: list[str], pickled: bytes) -> None:
    sys.path[:] = path
    for name, definitions in pickle.loads(pickled).items():
        vars(sys.modules.setdefault(name, ModuleType(name))).update(definitions)


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, _CACHED_FUNCTION):  # which would be pickled as its name alone
            return _cached, (value.__wrapped__, value.cache_parameters())
        return super().reducer_override(value)


def _cached(function: Callable[..., Any], parameters: dict[str, Any]) -> Callable[..., Any]:
    cache = functools.lru_cache(parameters["maxsize"], parameters["typed"])
    cached: Callable[..., Any] = cache(function)
    return cached


def _dumps(value: object) -> bytes:
    pickled = io.BytesIO()
    _Pickler(pickled).dump(value)
    return pickled.getvalue()
