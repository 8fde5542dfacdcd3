"""The cache's folder: a file for each key. Whatever goes wrong with it is only a miss."""

import hashlib
import os
import pickle
import re
import socket
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import Any, TypeVar

from reroll import limits
from reroll.errors import ReportError
from reroll.system.files import write_whole
from reroll.system.processes.memory import cached_across_forks

T = TypeVar("T")

_PACKAGE = Path(__file__).parents[1]
_PATH = tuple(sys.path)  # before any report's code adds to it
_CHECKSUM_BYTES = 32
# An entry, or a half-written one. The folder may hold other files too.
_OURS = re.compile(r"[0-9a-f]{64}(\.\w+)?|\.[0-9a-f]{40}\.[\w-]+\.reroll")


class Uncacheable(Exception):
    """A step cannot be cached. The message tells the user why."""


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.has_grown = False

    def get(self, key: str) -> Any:
        """None if there is no such entry, or it is damaged."""
        path = self._path(key)
        try:
            data = memoryview(path.read_bytes())
            content = data[_CHECKSUM_BYTES:]
            if data[:_CHECKSUM_BYTES] != _checksum(path, content):
                return None
            with suppress(OSError):
                os.utime(path)  # it is now the last to be thrown out
            return pickle.loads(content)
        except Exception:  # unpickling raises all kinds
            return None

    def put(self, key: str, value: object) -> None:
        content = pickle.dumps(value, pickle.HIGHEST_PROTOCOL)
        if len(content) > limits.CACHE_BYTES // 4:
            return
        path = self._path(key)
        with suppress(OSError, ReportError):  # a full disk, or one that cannot be written
            self.folder.mkdir(0o700, parents=True, exist_ok=True)
            write_whole(path, _checksum(path, content) + content, durable=False)
            self.has_grown = True

    def trim(self) -> None:
        """Throw out what was used longest ago. That includes what a killed build half wrote."""
        with suppress(OSError):
            entries = [entry for entry in os.scandir(self.folder) if _OURS.fullmatch(entry.name)]
            entries.sort(key=lambda entry: entry.stat().st_mtime, reverse=True)
            size = 0
            for count, entry in enumerate(entries, start=1):
                size += entry.stat().st_size
                if size > limits.CACHE_BYTES or count > limits.CACHE_ENTRIES:
                    with suppress(OSError):  # Windows keeps one that another build is reading
                        os.remove(entry)

    def _path(self, key: str) -> Path:
        text = _installation(sys.executable) + key
        return self.folder / hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()


current: ContextVar[Store | None] = ContextVar("store", default=None)


def usual_folder() -> Path:
    if own := os.environ.get("REROLL_CACHE"):
        return Path(own).expanduser().absolute()
    import platformdirs

    return platformdirs.user_cache_path("reroll", appauthor=False)


@contextmanager
def using(folder: Path | None) -> Iterator[None]:
    """Outside such a block, or with None, nothing is kept and nothing is taken from the cache."""
    store = Store(folder) if folder else None
    token = current.set(store)
    try:
        yield
    finally:
        current.reset(token)
        if store and store.has_grown:
            store.trim()


def kept(function: Callable[..., T], *arguments: object) -> T:
    """Call a function of ours through the cache. The `repr` of the arguments is the key."""
    store = current.get()
    if store is None:
        return function(*arguments)
    key = f"{function.__module__}.{function.__qualname__}{arguments!r}"
    value: T = store.get(key)
    if value is None:
        value = function(*arguments)
        store.put(key, value)
    return value


def _checksum(path: Path, content: bytes | memoryview) -> bytes:
    """It covers the file's name too, so that a renamed entry counts as damaged."""
    checksum = hashlib.sha256(path.name.encode())
    checksum.update(content)
    return checksum.digest()


@cached_across_forks
def _installation(python: str) -> str:
    """A hash of what is installed here. Every key includes it."""
    # Another machine that shares this home folder may round its sums otherwise.
    facts = [python, sys.version, socket.gethostname(), *_libraries(), *_own_files()]
    return hashlib.sha256(repr(facts).encode(errors="surrogatepass")).hexdigest()


def _libraries() -> Iterator[str]:
    """An installer writes a folder such as numpy-2.4.6.dist-info anew each time."""
    for folder in _PATH:
        with suppress(OSError):
            for name in sorted(os.listdir(folder)):
                if name.endswith((".dist-info", ".egg-info")):
                    yield f"{name} {os.stat(os.path.join(folder, name)).st_mtime_ns}"


def _own_files() -> Iterator[str]:
    """reroll may be run from a clone, where it changes and its version does not."""
    for folder, subfolders, names in os.walk(_PACKAGE):
        subfolders[:] = sorted(set(subfolders) - {"__pycache__"})
        for name in sorted(names):
            status = os.stat(os.path.join(folder, name))
            yield f"{name} {status.st_size} {status.st_mtime_ns}"
