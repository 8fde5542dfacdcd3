"""Replace a file with a whole new one, or not at all."""

import glob
import itertools
import os
import re
import secrets
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from reroll.errors import Place, ReportError
from reroll.system import portable
from reroll.system.processes import scratch

LONGEST_NAME = 235  # in bytes, which leaves room for ".backup-N" on every usual disk


class HeldOpen(ReportError):
    """Another program has the file open, and it may be worth trying again."""


def is_device(path: Path) -> bool:
    return os.path.exists(path) and not (os.path.isfile(path) or os.path.isdir(path))


def write_whole(
    path: Path, data: bytes, must_keep_old: Callable[[], bool] = lambda: False, durable: bool = True
) -> Path | None:
    """Write to a temporary file, then rename it. Returns the old file's backup, if one was made.

    `must_keep_old` is called just before the rename. `durable=False` skips the slow precautions
    against a crash, for a caller such as the cache, which checks and tidies its own files.
    """
    if is_device(path):
        _write_to_device(path, data)
        return None
    path = Path(os.path.realpath(path))
    stem = f".{path.name[:40]}."
    partial = path.with_name(f"{stem}{os.getpid()}-{secrets.token_hex(3)}.reroll")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        if durable:
            scratch.remove_if_killed(partial)
        with partial.open("xb") as file:
            file.write(data)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        backup = _replace(partial, path, must_keep_old())  # only once it is closed, for Windows
    except OSError as error:
        hint = "any old file is unchanged; make room, or choose another place with -o"
        raise ReportError(f"cannot be written: {error.strerror}", Place(str(path)), hint) from error
    finally:
        with suppress(OSError):
            partial.unlink()
    if durable:
        _clear_abandoned(path.parent, stem)
    return backup


def move_aside(path: Path) -> Path:
    """Rename hw.pdf to the first of hw.backup-1.pdf, hw.backup-2.pdf, … that is free."""
    stem = path.stem
    while len(os.fsencode(stem + path.suffix)) > LONGEST_NAME and stem:
        stem = stem[:-1]
    for number in itertools.count(1):
        backup = path.with_name(f"{stem}.backup-{number}{path.suffix}")
        with suppress(FileExistsError):
            backup.touch(exist_ok=False)  # This takes the name, so that no other build can.
            break
    try:
        os.replace(path, backup)
    except OSError:
        backup.unlink()
        raise
    return backup


def _write_to_device(path: Path, data: bytes) -> None:
    """Such as /dev/stdout, or NUL, whose real path has no name to put another beside."""
    try:
        path.write_bytes(data)
    except OSError as error:
        hint = "choose another place with -o"
        raise ReportError(f"cannot be written: {error.strerror}", Place(str(path)), hint) from error


def _replace(partial: Path, path: Path, keeps_old: bool) -> Path | None:
    backup = None
    try:
        if keeps_old:
            with suppress(FileNotFoundError):  # Another build has just moved it.
                backup = move_aside(path)
        os.replace(partial, path)
    except OSError as error:
        if backup:
            os.replace(backup, path)
        if not portable.is_held_open(error) or not path.is_file():
            raise
        message = "cannot be replaced, as another program has it open or it is read-only"
        hint = "close it in your viewer, or use one that lets go of it, such as SumatraPDF"
        raise HeldOpen(message, Place(str(path)), hint) from error
    return backup


def _clear_abandoned(folder: Path, stem: str) -> None:
    """Remove temporary files whose writer has died. Each name holds its writer's process id."""
    for partial in folder.glob(f"{glob.escape(stem)}*.reroll"):
        import psutil

        writer = re.search(r"\.(\d{1,9})-\w+\.reroll$", partial.name)
        if not writer or not psutil.pid_exists(int(writer[1])):
            with suppress(OSError):
                partial.unlink()
