"""A hash of values, with all the user's code and data that can be reached from them.

It is of what things are now, and not of the text that made them. So a comment or a moved function
changes nothing, and a constant that another result has altered does. Libraries count by name.
"""

import dis
import functools
import gc
import hashlib
import pickle
import random
import re
import sys
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from types import BuiltinFunctionType, CodeType, FunctionType, MappingProxyType, ModuleType
from typing import Any

import numpy as np

from reroll.processes.libraries import LIBRARIES, is_library

MEMO = type(functools.cache(len))
# With one of these, code can reach a name that it does not spell.
_LOOKS_AROUND = {
    "globals", "eval", "exec", "__import__", "import_module", "modules", "getsource", "_getframe",
    "currentframe", "__globals__", "__subclasses__",
}  # fmt: skip
_BOOKKEEPING = (
    "__dict__", "__weakref__", "_abc_impl", "__firstlineno__", "__slotnames__", "__signature__",
    "__builtins__", "__spec__", "__loader__", "__warningregistry__", "__annotat", "__pydantic_core",
    "__pydantic_validator", "__pydantic_serializer", "__pydantic_parent", "__pydantic_setattr",
)  # fmt: skip
_PYTHONS_GENERATOR = getattr(random.random, "__self__", None)
_NUMPYS_GENERATOR = getattr(np.random.rand, "__self__", None)
_PLAIN = (bool, int, float, complex, str, bytes, tuple, list, dict, set, frozenset)


class Unknowable(Exception):
    """Something in reach cannot be hashed, such as an open file or a generator."""


@dataclass
class Fingerprint:
    digest: str = ""
    words: set[str] = field(default_factory=set)  # attributes, functions and texts in reach
    memos: list[Any] = field(default_factory=list)  # the functions under functools.cache
    libraries: set[str] = field(default_factory=set)  # top-level modules
    looks_around: bool = False


def fingerprint(*values: object, memos_as_data: Collection[int] = ()) -> Fingerprint:
    """What a memo has stored counts only if its id is in `memos_as_data`."""
    # Without pickle's memo, equal values hash alike whether or not they share parts.
    for allows_cycles in (False, True):
        try:
            return _Hasher(memos_as_data, allows_cycles).hash(values)
        except (RecursionError, ValueError):
            continue
        except Exception as error:  # pickling raises all kinds
            raise Unknowable(str(error)) from error
    raise Unknowable("it is nested too deeply")


def stored_in(memo: Any) -> list[Any]:
    """The arguments and results that functools.cache holds. It has no way to ask for them."""
    held = gc.get_referents(memo)
    return [each for each in held if each is not vars(memo) and not callable(each)]


def _token(_: str) -> None:
    """Stands in a pickle for something that is described apart."""


class _Sink:
    def __init__(self) -> None:
        self.hash = hashlib.sha256()

    def write(self, data: Any) -> None:
        self.hash.update(data.raw() if isinstance(data, pickle.PickleBuffer) else data)


class _Hasher(pickle.Pickler):
    def __init__(self, memos_as_data: Collection[int], allows_cycles: bool) -> None:
        self.sink = _Sink()
        super().__init__(self.sink, protocol=4)
        self.fast = not allows_cycles
        self.memos_as_data = memos_as_data
        self.found = Fingerprint()
        self.queue: list[Any] = []  # functions, classes and modules, each described once
        self.numbers: dict[int, int] = {}  # their places in it, by id

    def hash(self, values: object) -> Fingerprint:
        self.dump(values)
        for each in self.queue:  # which grows meanwhile
            self.dump(self._description(each))
        self.found.digest = self.sink.hash.hexdigest()
        return self.found

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, BuiltinFunctionType | FunctionType | type):
            self.found.words.add(value.__name__)  # whatever it was imported as
        if value is _PYTHONS_GENERATOR or value is _NUMPYS_GENERATOR:  # seeded for each step
            self.found.libraries.add("random")
            return _token, (type(value).__name__,)
        if isinstance(value, BuiltinFunctionType):
            self.found.libraries.add(value.__module__ or "builtins")
        if isinstance(value, FunctionType | type | ModuleType | MEMO):
            if _is_librarys(value):
                home = value.__name__ if isinstance(value, ModuleType) else value.__module__
                self.found.libraries.add(home.partition(".")[0])
                return (
                    (_token, (value.__name__,)) if isinstance(value, ModuleType) else NotImplemented
                )
            if id(value) not in self.numbers:
                self.numbers[id(value)] = len(self.queue)
                self.queue.append(value)
            return _token, (str(self.numbers[id(value)]),)
        if isinstance(value, CodeType):
            return _token, (self._code(value),)
        if isinstance(value, property):
            return _token, ((value.fget, value.fset, value.fdel),)
        if isinstance(value, staticmethod | classmethod):
            return _token, ((type(value), value.__func__),)
        if isinstance(value, functools.cached_property):
            return _token, (value.func,)
        if isinstance(value, MappingProxyType):
            return _token, (dict(value),)
        return NotImplemented

    def _description(self, value: Any) -> object:
        if isinstance(value, FunctionType):
            return self._function(value)
        if isinstance(value, MEMO):
            self.found.memos.append(value)
            stored = stored_in(value) if id(value) in self.memos_as_data else None
            return value.cache_parameters(), value.__wrapped__, stored
        if isinstance(value, type):
            return value.__qualname__, type(value), value.__bases__, _members(vars(value))
        return _members(vars(value))

    def _function(self, function: FunctionType) -> object:
        cells = []
        for cell in function.__closure__ or ():
            try:
                cells.append([cell.cell_contents])
            except ValueError:  # it is empty as yet
                cells.append([])
        own = function.__defaults__, function.__kwdefaults__, vars(function), cells
        if _is_librarys(sys.modules.get(function.__globals__.get("__name__", ""))):
            return (
                function.__code__.co_qualname,
                own,
            )  # one that a library made, as a decorator does
        return function.__qualname__, function.__code__, own, self._reached(function)

    def _reached(self, function: FunctionType) -> object:
        codes = list(codes_in(function.__code__))
        names = {name for code in codes for name in code.co_names}
        reached: dict[str, Any] = {}
        for code in codes:
            for step in _steps_with_names(code):
                if step.opname.endswith(("_GLOBAL", "LOAD_NAME", "_GLOBALS")):
                    if step.argval in function.__globals__:
                        reached[step.argval] = function.__globals__[step.argval]
                elif step.opname in ("LOAD_ATTR", "LOAD_METHOD", "IMPORT_FROM"):
                    self.found.words.add(step.argval)
                elif step.opname == "IMPORT_NAME":
                    package = step.argval.partition(".")[0]
                    self.found.words.add(f"import {package}")
                    self.found.libraries.add(package)
                    reached[f"import {package}"] = _users_modules(package)
        if "open" in names:
            self.found.libraries.add("io")
        if names & _LOOKS_AROUND:
            self.found.looks_around = True
            return _members(function.__globals__), _users_modules()
        reached |= _named_in_texts(function, codes)
        libraries = [each for each in reached.values() if isinstance(each, ModuleType)]
        return reached, [_named_settings(library, sorted(names)) for library in libraries]

    def _code(self, code: CodeType) -> object:
        """Without its lines and its file."""
        texts = [each for each in code.co_consts if isinstance(each, str)]
        self.found.words.update(f"'{word}'" for text in texts for word in text.lower().split()[:1])
        arguments = code.co_argcount, code.co_posonlyargcount, code.co_kwonlyargcount
        names = code.co_names, code.co_varnames, code.co_freevars, code.co_cellvars
        return code.co_code, code.co_consts, code.co_flags, code.co_exceptiontable, arguments, names


def codes_in(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from codes_in(constant)


def _named_in_texts(function: FunctionType, codes: list[CodeType]) -> dict[str, Any]:
    """A library may look these up among its caller's globals, as in `query("n > @LIMIT")`."""
    texts = [each for code in codes for each in code.co_consts if isinstance(each, str)]
    words = {
        word for text in texts if text != function.__doc__ for word in re.findall(r"\w+", text)
    }
    named = {
        word: function.__globals__[word] for word in sorted(words & function.__globals__.keys())
    }
    # A label may well be the name of a result or a figure, which nothing calls in this way.
    return _members({word: value for word, value in named.items() if not _has_a_role(value)})


def _has_a_role(value: Any) -> bool:
    return isinstance(value, FunctionType) and "_reroll_role" in vars(value)


@functools.lru_cache(maxsize=1024)
def _steps_with_names(code: CodeType) -> list[dis.Instruction]:
    """Many results reach the same helpers, and reading their code is slow."""
    return [step for step in dis.get_instructions(code) if isinstance(step.argval, str)]


def _members(namespace: Any) -> dict[str, Any]:
    return {name: value for name, value in namespace.items() if not name.startswith(_BOOKKEEPING)}


def _named_settings(library: ModuleType, names: list[str]) -> dict[str, Any]:
    """What the code names in a library and anyone could have set, such as `string.digits`."""
    found = {name: vars(library)[name] for name in names if name in vars(library)}
    return {
        name: value
        for name, value in found.items()
        if type(value) in _PLAIN or (isinstance(value, FunctionType) and not _is_librarys(value))
    }


def _users_modules(prefix: str = "") -> dict[str, ModuleType]:
    loaded = [(name, sys.modules[name]) for name in sorted(sys.modules) if name.startswith(prefix)]
    return {
        name: module
        for name, module in loaded
        if isinstance(module, ModuleType) and name != "__main__" and not _is_librarys(module)
    }


def _is_librarys(value: Any) -> bool:
    """Whether it is a library, or what a library has under that name."""
    if isinstance(value, ModuleType):
        is_built_in = "__file__" not in vars(value) and "__path__" not in vars(value)
        folders = list(vars(value).get("__path__") or ())
        is_namespace = bool(folders) and all(str(each).startswith(LIBRARIES) for each in folders)
        return is_library(value) or is_namespace or (is_built_in and value.__name__ != "__main__")
    home = sys.modules.get(getattr(value, "__module__", None) or "")
    if home is None or not _is_librarys(home):
        return False
    if isinstance(value, type):
        return True
    return functools.reduce(_attribute, value.__qualname__.split("."), home) is value


def _attribute(owner: Any, name: str) -> Any:
    return getattr(owner, name, None)
