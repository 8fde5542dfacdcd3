"""Tell installed code from a user's own."""

import os
import site
import sysconfig
from pathlib import Path

# A virtual environment, or reroll itself, may lie inside the project.
_FOLDERS = (
    *(sysconfig.get_path(kind) for kind in ("stdlib", "platstdlib", "purelib", "platlib")),
    site.getusersitepackages(),
    str(Path(__file__).parents[1]),
)
LIBRARIES = tuple(folder + os.sep for folder in _FOLDERS)


def is_library(module: object) -> bool:
    file = getattr(module, "__dict__", {}).get("__file__")
    return isinstance(file, str) and file.startswith(LIBRARIES)
