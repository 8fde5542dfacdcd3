"""Tell installed code from a user's own."""

import os
import site
import sys
import sysconfig
from collections.abc import Sequence
from pathlib import Path

from reroll.system.paths import is_same_file

# A virtual environment, or reroll itself, may lie inside the project.
_FOLDERS = (
    *(sysconfig.get_path(kind) for kind in ("stdlib", "platstdlib", "purelib", "platlib")),
    os.path.join(sys.base_exec_prefix, "DLLs"),  # Python's own compiled modules, on Windows
    site.getusersitepackages(),
    str(Path(__file__).parents[1]),
)


def spellings(folders: Sequence[str], search_path: Sequence[str]) -> tuple[str, ...]:
    """Modules are named as on the search path, where Homebrew's links or the case may differ."""
    same = [entry for entry in search_path if any(is_same_file(entry, each) for each in folders)]
    real = [os.path.realpath(folder) for folder in folders]
    absolute = filter(os.path.isabs, [*folders, *real, *same])
    return tuple(dict.fromkeys(folder + os.sep for folder in absolute))


LIBRARIES = spellings(_FOLDERS, sys.path)


def is_library(module: object) -> bool:
    file = getattr(module, "__dict__", {}).get("__file__")
    return isinstance(file, str) and file.startswith(LIBRARIES)
