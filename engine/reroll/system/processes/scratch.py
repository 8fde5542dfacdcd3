"""A scratch folder owns the temporary files and the processes of one command or one worker."""

import os
import secrets
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from reroll.system import portable
from reroll.system.processes import cleanup

_own: list["Scratch"] = []  # this process's, if something will clear it whatever happens
_numbers = count(1)


class Scratch:
    def __init__(self, folder: str, guard: "subprocess.Popen[bytes] | None" = None) -> None:
        self.folder = folder
        self._guard = guard

    @classmethod
    def new(cls) -> "Scratch":
        """Make it inside this process's scratch folder, or else start a guard to remove it."""
        if _own:
            # A short name, as multiprocessing puts a socket here and its path has a limit.
            scratch = cls(os.path.join(_own[-1].folder, str(next(_numbers))))
        else:
            folder = os.path.join(_temporary_folder(), f"reroll-{secrets.token_hex(4)}")
            scratch = cls(folder, _start_guard(folder))
        with suppress(OSError):  # a command that needs no temporary file can do without
            os.mkdir(scratch.folder, 0o700)
        return scratch

    @property
    def variables(self) -> dict[str, str]:
        """The environment that marks a new process as belonging to this folder."""
        names = (
            ("TMPDIR", "TEMP", "TMP", "JOBLIB_TEMP_FOLDER") if os.path.isdir(self.folder) else ()
        )
        return dict.fromkeys((cleanup.MARK, *names), self.folder)

    def clear(self) -> None:
        cleanup.end_processes(self.folder)
        self.remove()

    def remove(self) -> None:
        """Call this only after its processes have ended."""
        shutil.rmtree(self.folder, ignore_errors=True)
        if self._guard and self._guard.returncode is None:
            self._guard.kill()
            self._guard.communicate()

    def remove_if_killed(self, path: Path) -> None:
        if self._guard and self._guard.stdin:
            with suppress(OSError):
                self._guard.stdin.write(os.fsencode(path).hex().encode() + b"\n")


def adopt_inherited() -> None:
    """A worker uses the folder that its caller made and will remove."""
    _own.append(Scratch(os.environ[cleanup.MARK]))


def remove_if_killed(path: Path) -> None:
    if _own:
        _own[-1].remove_if_killed(path)


@contextmanager
def guarded() -> Iterator[None]:
    """Workers and libraries' temporary files are gone afterwards, even if this is killed."""
    scratch, usual = Scratch.new(), tempfile.tempdir
    _own.append(scratch)
    if os.path.isdir(scratch.folder):
        tempfile.tempdir = scratch.folder
    try:
        yield
    finally:
        tempfile.tempdir = usual
        _own.pop().clear()


def _temporary_folder() -> str:
    try:
        return tempfile.gettempdir()
    except FileNotFoundError:  # every candidate is full or read-only
        return os.devnull  # under which no folder can be made


def _start_guard(folder: str) -> "subprocess.Popen[bytes]":
    return subprocess.Popen(
        [sys.executable, "-P", "-S", cleanup.__file__, folder],
        bufsize=0,
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        **portable.outliving_the_terminal(),
    )
