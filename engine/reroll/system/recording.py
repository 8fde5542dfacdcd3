"""Record the footprint of running code, by Python's audit events and a few wrappers."""

import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import wraps
from importlib.util import source_from_cache
from types import FrameType
from typing import Any, TypeVar
from urllib.parse import unquote, urlsplit

from reroll.system.footprints import ENTRY, FILE, FOLDER, MODULES, VARIABLE, Footprint, state_of
from reroll.system.libraries import LIBRARIES
from reroll.system.processes import cleanup
from reroll.system.processes.workers import REPEATABLE

T = TypeVar("T")

ANOTHER_PROGRAM = "it starts another program"
_UNKNOWN = {
    **dict.fromkeys(("subprocess.Popen", "os.system", "os.exec", "os.spawn"), ANOTHER_PROGRAM),
    **dict.fromkeys(("os.fork", "os.posix_spawn", "_winapi.CreateProcess"), ANOTHER_PROGRAM),
    **dict.fromkeys(("socket.connect", "socket.getaddrinfo"), "it uses the network"),
}
_EFFECTS = {
    **dict.fromkeys(("os.putenv", "os.unsetenv"), "it sets an environment variable"),
    "os.chdir": "it changes the current folder",
}
_CHANGES = {"os.remove": 1, "os.rmdir": 1, "os.mkdir": 1, "os.truncate": 1, "os.rename": 2}  # paths
_EVENTS = {"open", "os.listdir", "os.scandir", "sqlite3.connect", *_UNKNOWN, *_EFFECTS, *_CHANGES}
# reroll sets these for each worker.
_OWN_VARIABLES = {
    cleanup.MARK, "TMPDIR", "TEMP", "TMP", "JOBLIB_TEMP_FOLDER", "PYTHONWARNINGS", *REPEATABLE,
}  # fmt: skip

_active: list[Footprint] = []
_here = threading.local()


@contextmanager
def recording(footprint: Footprint) -> Iterator[Footprint]:
    """Recordings can nest. The outer one also records all that the inner one does."""
    with ExitStack() as stack:
        if not _active:
            for owner, name, note in _wrapped_functions():
                stack.callback(setattr, owner, name, getattr(owner, name))
                setattr(owner, name, _noting(getattr(owner, name), note))
        _active.append(footprint)
        stack.callback(_active.pop)
        yield footprint


@contextmanager
def paused() -> Iterator[None]:
    """Stop recording in this thread, while reroll uses files of its own."""
    was_paused = getattr(_here, "is_paused", False)
    _here.is_paused = True
    try:
        yield
    finally:
        _here.is_paused = was_paused


def is_recording() -> bool:
    return bool(_active)


def recorded(function: Callable[..., T], *arguments: Any) -> tuple[T, Footprint]:
    """For a call in another process, whose footprint the caller then hands to `include`."""
    with recording(Footprint()) as footprint:
        return function(*arguments), footprint


def include(other: Footprint) -> None:
    for footprint in _active:
        footprint.add(other)


def note_unknown(reason: str) -> None:
    include(Footprint(unknown=reason))


@paused()
def note_file(path: Any, flags: int = os.O_RDONLY) -> None:
    name = _users_path(path)
    if name is None:
        return
    if name.endswith(".pyc") and "__pycache__" in name:  # it stands for its source
        with suppress(ValueError):
            _note(FILE, source_from_cache(name))
        return
    if "__pycache__" in name:
        return
    if os.path.exists(name) and not os.path.isfile(name) and not os.path.isdir(name):
        note_unknown(f"it uses {name}, which is not a plain file")
    elif not flags & (os.O_WRONLY | os.O_TRUNC):
        _note(FILE, name)
    if flags & (os.O_WRONLY | os.O_RDWR):
        include(Footprint(written={name}, appended={name} if flags & os.O_APPEND else set()))


def _users_path(path: Any) -> str | None:
    """None for a descriptor, or for a library's own file, which its version stands for."""
    if not isinstance(path, str | bytes | os.PathLike) or os.fsdecode(path) == os.devnull:
        return None
    name = os.path.abspath(os.fsdecode(path))
    return None if (name + os.sep).startswith(LIBRARIES) else name


def _note(kind: str, name: str | None) -> None:
    fact = f"{kind}:{name}"
    if name and fact not in _active[-1].facts:
        include(Footprint({fact: state_of(fact)}))


def _audit(event: str, arguments: tuple[Any, ...]) -> None:
    if _active and event in _EVENTS:
        _if_users(_on_event, event, arguments, sys._getframe(1))


def _on_event(event: str, arguments: tuple[Any, ...], caller: FrameType) -> None:
    if event in _UNKNOWN:
        note_unknown(_UNKNOWN[event])
    elif event in _EFFECTS:
        include(Footprint(effect=_EFFECTS[event]))
    elif event == "open":
        note_file(arguments[0], arguments[2])
    elif event == "sqlite3.connect":
        _note_database(os.fsdecode(arguments[0]))
    elif event in _CHANGES:
        paths = arguments[: _CHANGES[event]]
        if event != "os.truncate":  # The others end with the open folder that each path is in.
            paths = tuple(map(_in_open_folder, paths, arguments[-len(paths) :]))
        if event == "os.rename":
            note_file(paths[0])
        for path in paths:
            note_file(path, os.O_WRONLY)
    else:
        seeks_modules = "importlib" in caller.f_globals.get("__name__", "")
        _note(MODULES if seeks_modules else FOLDER, _users_path(arguments[0] or "."))


def _in_open_folder(path: Any, descriptor: int) -> Any:
    """`shutil.rmtree` names each file from its own folder, and not from the current one."""
    try:
        return os.path.join(os.readlink(f"/proc/self/fd/{descriptor}"), os.fsdecode(path))
    except OSError:  # it has no such folder, or the system is not Linux
        return path


def _note_database(address: str) -> None:
    path = address
    if address.startswith("file:"):
        path = unquote(urlsplit(address).path)
        if os.path.splitdrive(path[1:])[0]:  # file:///C:/data.db
            path = path[1:]
    if path and path != ":memory:":
        note_file(path)
        note_file(f"{path}-wal")  # where SQLite keeps the latest changes


def _if_users(note: Callable[..., None], *arguments: Any) -> None:
    if not getattr(_here, "is_paused", False) and _is_for_the_user(sys._getframe(1)):
        with paused():
            note(*arguments)


def _is_for_the_user(frame: FrameType | None) -> bool:
    """Not what a library does as it loads, nor what reroll does to run workers or keep results."""
    is_computing = False
    while frame:
        module, file = frame.f_globals.get("__name__") or "", frame.f_code.co_filename
        if not file.startswith((*LIBRARIES, "<frozen")):
            return True
        if frame.f_code.co_name == "<module>":
            return False
        if module.startswith(("reroll.system", "reroll.cache")) and module != __name__:
            return is_computing
        is_computing = is_computing or module.startswith(("reroll.compute", "reroll.weave"))
        frame = frame.f_back
    return True


def _wrapped_functions() -> Iterator[tuple[Any, str, Callable[..., None]]]:
    """The functions that raise no audit event, each with a function that records its call."""
    for name in ("stat", "lstat", "access", "readlink"):
        yield os, name, _note_entry
    for name in ("exists", "lexists", "isfile", "isdir"):  # in C, on Windows
        yield os.path, name, _note_entry
    yield type(os.environ), "__getitem__", _note_variable
    if starter := sys.modules.get("_posixsubprocess"):  # as multiprocessing and joblib use it
        yield starter, "fork_exec", _note_program


def _noting(function: Callable[..., T], note: Callable[..., None]) -> Callable[..., T]:
    @wraps(function)
    def stand_in(*arguments: Any, **named: Any) -> T:
        if _active and arguments:
            note(*arguments)
        return function(*arguments, **named)

    return stand_in


def _note_entry(path: Any, *_: Any) -> None:
    _if_users(lambda: _note(ENTRY, _users_path(path)))


def _note_program(*_: Any) -> None:
    _if_users(note_unknown, ANOTHER_PROGRAM)


def _note_variable(_: Any, name: Any) -> None:
    # matplotlib reads one for every label, and walking the stack each time would be slow.
    is_noted = f"{VARIABLE}:{name}" in _active[-1].facts
    if str(name) not in _OWN_VARIABLES and not is_noted:
        _if_users(_note, VARIABLE, name)


sys.addaudithook(_audit)
