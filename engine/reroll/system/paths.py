"""What differs between systems about paths. A job's names use `/` on all of them.

`system` is `ntpath` or `posixpath`, so that each system's rules can be tested on any other.
"""

import glob
import ntpath
import os
import re
from pathlib import Path
from types import ModuleType

StrPath = str | os.PathLike[str]

_DEVICE = re.compile(r"(?i)CON|PRN|AUX|NUL|CONIN\$|CONOUT\$|(COM|LPT)[1-9¹²³]")


def is_absolute(reference: str, system: ModuleType = os.path) -> bool:
    """Whether a path that a user typed starts from a root, a home, a drive or a server."""
    if re.match(r"~?[/\\]|[A-Za-z]:[/\\]", reference):
        return True
    drive, _ = system.splitdrive(reference)  # C:data.csv, elsewhere an ordinary name
    return bool(drive)


def name_from(folder: StrPath, path: StrPath, system: ModuleType = os.path) -> str | None:
    """The relative path from a folder, with `/`. None for another drive or a device."""
    try:
        relative: str = system.relpath(path, folder)
    except ValueError:
        return None
    return relative.replace(system.sep, "/")


def is_inside(folder: StrPath, path: StrPath, system: ModuleType = os.path) -> bool:
    """Compare two absolute paths as text. On Windows, case and kind of slash do not count."""
    start: str = system.normcase(folder).rstrip(system.sep) + system.sep
    whole: str = system.normcase(path)
    return whole.startswith(start)


def is_same_file(one: StrPath, other: StrPath) -> bool:
    """Only the disk knows whether it ignores case or Unicode form, so ask it."""
    try:
        return os.path.samefile(one, other)
    except (OSError, ValueError):
        return False


def as_on_disk(path: Path) -> Path:
    """An absolute path in the disk's own case, so that how it was typed changes no report."""
    found = Path(path.anchor)
    for part in path.parts[1:]:
        found /= _entry_for(found, part)
    return found


def _entry_for(folder: Path, typed: str) -> str:
    try:
        entries = os.listdir(folder)
    except OSError:  # a folder that may be passed through, but not listed
        return typed
    if typed not in entries:
        for entry in entries:
            if entry.casefold() == typed.casefold():
                return entry
    return typed


def names_a_folder(path: str, system: ModuleType = os.path) -> bool:
    return path.endswith((system.sep, "/"))


def name_fault(name: str, system: ModuleType = os.path) -> str | None:
    """Why the system would refuse this file name, or take it for something else."""
    if system is not ntpath:
        return None
    for part in name.split("/"):
        if forbidden := re.search(r'[<>:"\\|?*]', part):
            return f"Windows allows no `{forbidden[0]}` in a file's name"
        if part.endswith((".", " ")):
            return "Windows drops a dot or a space from the end of a file's name"
        stem = part.partition(".")[0].rstrip(" ")
        if _DEVICE.fullmatch(stem):
            return f"Windows keeps the name `{stem}` for a device"
    return None


def expand_wildcards(argument: str, system: ModuleType = os.path) -> list[str]:
    """The shells of Windows leave `*.pdf` for the program to expand."""
    if system is not ntpath:
        return [argument]
    pattern = argument.replace("[", "[[]")  # only * and ? are wild there
    return sorted(glob.glob(pattern)) or [argument]
