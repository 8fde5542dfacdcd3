"""What the sandbox lets code see, as bubblewrap's arguments and an environment.

It starts with nothing. Only the folders of programs, libraries and fonts are added, read-only.
"""

import os
import site
import subprocess
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from reroll import limits
from reroll.system.installed import find_rscript, this_system
from reroll.system.processes import cleanup

PACKAGE = Path(__file__).parents[2]
WRITABLE = "/tmp"

# Never a whole installation: `python -m venv .` makes one of the folder that holds the key.
_INSTALLED = ("bin", "sbin", "lib", "lib32", "lib64", "libexec", "include", "share", "fonts",
              "etc/fonts", "etc/alternatives", "etc/R", "etc/ld.so.cache", "etc/matplotlibrc",
              "var/cache/fontconfig", "conda-meta", "pyvenv.cfg",
              "nix/store")  # fmt: skip
_APART = ("--unshare-all", "--unshare-user", "--disable-userns", "--cap-drop", "ALL",
          "--die-with-parent", "--new-session", "--hostname", "sandbox")  # fmt: skip
_ASK_R = r'cat(R.home(), .libPaths(), sep = "\n")'


def confinement(private: Iterable[Path]) -> tuple[list[str], dict[str, str]]:
    """The arguments and the variables. `private` is hidden even inside a folder that is shown."""
    home = Path.home()
    rscript = find_rscript(this_system())
    r_folders = _r_folders(rscript) if rscript else []
    shown = [*_programs(), *r_folders, *_fonts(home)]
    hidden = {path.resolve() for path in (home, *private)}

    arguments = [*_APART, "--proc", "/proc", "--dev", "/dev"]
    # These are in memory, and go with the sandbox.
    for folder in sorted({WRITABLE, "/dev/shm", str(home)} - {"/"}):
        arguments += ["--size", str(limits.SANDBOX_FILE_BYTES), "--tmpfs", folder]
    arguments += mounts(shown, hidden)
    for link in _links_from(Path(sys.executable)):
        if not any(link.is_relative_to(folder) for folder in shown):
            arguments += ["--symlink", os.readlink(link), str(link)]
    for folder in ("/proc", "/dev", "/"):
        arguments += ["--remount-ro", folder]

    path = [Path(sys.executable).parent, Path("/usr/local/bin"), Path("/usr/bin"), Path("/bin")]
    variables = {
        "HOME": str(home),
        "LANG": "C.UTF-8",
        "TMPDIR": WRITABLE,
        cleanup.MARK: WRITABLE,
        "PATH": os.pathsep.join(map(str, path)),
    }
    if r_folders:
        variables["PATH"] = f"{r_folders[0] / 'bin'}{os.pathsep}{variables['PATH']}"
        variables["R_LIBS"] = os.pathsep.join(map(str, r_folders[1:]))
    if str(PACKAGE.parent) not in site.getsitepackages():
        variables["PYTHONPATH"] = str(PACKAGE.parent)
    return [*arguments, "--chdir", WRITABLE], variables


def mounts(shown: Iterable[Path], hidden: Iterable[Path]) -> list[str]:
    """Each path is laid over those that hold it, so a shown one may be inside a hidden one."""
    sources = {}
    for path in shown:
        if os.path.exists(path):
            sources[path] = sources[path.resolve()] = path.resolve()
    # A link may show one folder under two names.
    covered = {
        place / secret.relative_to(source)
        for secret in hidden
        for place, source in sources.items()
        if secret != source and secret.is_relative_to(source) and os.path.exists(secret)
    }
    arguments = []
    is_shown: dict[Path, bool] = {}
    for place in sorted({*sources, *covered}):
        is_in_view = next((is_shown[each] for each in place.parents if each in is_shown), False)
        is_shown[place] = place in sources
        if place in sources:
            if not is_in_view:
                arguments += ["--ro-bind", str(sources[place]), str(place)]
        elif is_in_view and place.is_dir():
            arguments += ["--size", "4096", "--tmpfs", str(place)]
        elif is_in_view:
            arguments += ["--ro-bind", os.devnull, str(place)]
    return arguments


def _programs() -> Iterator[Path]:
    """The system, Python and its libraries, and reroll without the folder that it lies in."""
    for prefix in ("/", "/usr", "/usr/local", sys.base_prefix, sys.prefix):
        yield from (Path(prefix, name) for name in _INSTALLED)
    yield from map(Path, site.getsitepackages())
    if site.ENABLE_USER_SITE:
        yield Path(site.getusersitepackages())
    yield PACKAGE


def _fonts(home: Path) -> Iterator[Path]:
    """The user's own, and the lists of fonts, which take seconds to make again."""
    for name in (".fonts", ".local/share/fonts", ".config/fontconfig", ".cache/fontconfig"):
        yield home / name
    yield from home.glob(".cache/matplotlib/fontlist-*.json")


def _r_folders(rscript: str) -> list[Path]:
    """R's home, and then its libraries. Empty if R does not start."""
    with suppress(OSError, subprocess.SubprocessError):
        answer = subprocess.check_output(
            [rscript, "--vanilla", "--default-packages=NULL", "-e", _ASK_R],
            stdin=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            timeout=60,
        )
        return [Path(os.fsdecode(line)) for line in answer.splitlines() if line.startswith(b"/")]
    return []


def _links_from(path: Path) -> Iterator[Path]:
    """A virtual environment's Python is a link, which may lead to another."""
    while path.is_symlink():
        yield path
        path = Path(os.path.normpath(path.parent / os.readlink(path)))
