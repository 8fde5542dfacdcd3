"""What is installed here. Every key of the cache includes it."""

import hashlib
import os
import socket
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from reroll.system.processes.memory import remembered

_PACKAGE = Path(__file__).parents[1]
_PATH = tuple(sys.path)  # before any report's code adds to it


def installation() -> str:
    return _digest(sys.executable)


@remembered
def _digest(python: str) -> str:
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
