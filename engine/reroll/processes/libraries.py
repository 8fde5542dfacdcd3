"""Tell installed code from a user's own."""

import os
import site
import sys
import sysconfig
from collections.abc import Sequence
from pathlib import Path

from reroll.paths import is_same_file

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


# Compiled code can open a file without Python hearing of it. These libraries leave that to Python.
_READ_THROUGH_PYTHON = {
    "numpy", "scipy", "matplotlib", "pandas", "PIL", "kiwisolver", "contourpy", "fontTools",
    "sklearn", "statsmodels", "numba", "llvmlite", "gmpy2", "numexpr", "bottleneck", "pyarrow",
    "pydantic_core", "yaml", "markupsafe", "charset_normalizer", "psutil", "python_calamine",
    "_quickjs", "_cffi_backend", "_brotli", "zopfli", "tornado", "msgpack", "_cyutility",
}  # fmt: skip
_LOADED_BEFORE = set(sys.modules)  # any report's code ran


def unwatched_library() -> str | None:
    """A compiled library that users' code has loaded, and that is not known to be such a one."""
    for name in sorted(sys.modules.keys() - _LOADED_BEFORE):
        file = getattr(sys.modules[name], "__dict__", {}).get("__file__")
        if isinstance(file, str) and file.endswith((".so", ".pyd")):
            # Some put a module at the top level, from inside their own folder.
            homes = {name.partition(".")[0], *Path(file).parts}
            if not homes & _READ_THROUGH_PYTHON and not _is_pythons(name, file):
                return name.partition(".")[0]
    return None


def _is_pythons(name: str, file: str) -> bool:
    is_compiled_python = name.endswith("__mypyc")
    return is_compiled_python or name in sys.stdlib_module_names or "lib-dynload" in file
