"""Where each system keeps Pango, R and Pandoc, and how to install them, and fonts, there.

Set-up runs this file before any library is there, so it imports only Python's own.
"""

import os
import platform
import re
import shutil
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

PANGO_ON_LINUX = {
    "apt-get": "apt-get update && "
    "apt-get install -y libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0",
    "dnf": "dnf install -y pango",
    "pacman": "pacman -S --needed --noconfirm pango",
    "zypper": "zypper install -y libpango-1_0-0 libharfbuzz-subset0",
    "apk": "apk add pango harfbuzz-subset",
}
CONDA_ROUTE = "conda env create -f environment.yml, in reroll's folder"
MAC_PREFIXES = ("opt/homebrew", "usr/local", "opt/local")  # Apple Silicon, Intel, MacPorts


class System(NamedTuple):
    """A computer. Tests describe others than the one that they run on."""

    platform: str  # as sys.platform
    variables: Mapping[str, str]
    root: Path  # "/", or the drive that Windows is on
    python: Path  # where Python is installed; under conda, the environment
    registered_r: Sequence[Path] = ()  # what Windows' registry names

    @property
    def is_conda(self) -> bool:
        return (self.python / "conda-meta").is_dir()

    def which(self, program: str) -> str | None:
        return shutil.which(program, path=self.variables.get("PATH", os.defpath))

    def folders(self, variable: str) -> list[Path]:
        """Those that an environment variable lists."""
        separator = ";" if self.platform == "win32" else ":"
        return [Path(each) for each in self.variables.get(variable, "").split(separator) if each]


def this_system() -> System:
    root = Path(os.environ.get("SYSTEMDRIVE", "") + "/")
    return System(sys.platform, os.environ, root, Path(sys.base_prefix), _registered_r())


def _registered_r() -> list[Path]:
    found: list[Path] = []
    if sys.platform == "win32":
        import winreg

        for hive in (winreg.HKEY_CURRENT_USER, winreg.HKEY_LOCAL_MACHINE):
            try:
                with winreg.OpenKey(hive, r"Software\R-core\R") as key:
                    found.append(Path(winreg.QueryValueEx(key, "InstallPath")[0]))
            except OSError:
                continue
    return found


def pango_folder(system: System) -> Path | None:
    """On Linux it is None: the loader knows the system's folders, and conda's Python its own."""
    if system.platform == "win32":
        library = "*pangoft2-1.0-0.dll"  # MSYS2 starts the name with "lib", and conda does not
        folders = system.folders("WEASYPRINT_DLL_DIRECTORIES")
        folders.append(system.python / "Library/bin")
        folders += [system.root / "msys64" / kind / "bin" for kind in ("ucrt64", "mingw64")]
        folders += system.folders("PATH")
    elif system.platform == "darwin":
        library = "libpangoft2-1.0*.dylib"
        folders = [*system.folders("DYLD_FALLBACK_LIBRARY_PATH"), system.python / "lib"]
        folders += [prefix / "lib" for prefix in _mac_prefixes(system)]
    else:
        return None
    for folder in folders:
        if os.path.isdir(folder) and any(folder.glob(library)):
            return folder.absolute()
    return None


def _mac_prefixes(system: System) -> list[Path]:
    return system.folders("HOMEBREW_PREFIX") + [system.root / name for name in MAC_PREFIXES]


def pango_variables(system: System) -> dict[str, str]:
    """What to set while WeasyPrint is imported. It asks ctypes for each library by name."""
    if system.platform == "linux":
        # For each library name of another system, ctypes would run gcc and ld: a tenth of a build.
        return {"PATH": os.devnull}
    folder = pango_folder(system)
    if not folder:
        return {}
    if system.platform == "darwin":
        # The loader read this at start-up, but ctypes reads it now, and gives it a whole path.
        return {"DYLD_FALLBACK_LIBRARY_PATH": str(folder)}
    # ctypes looks along PATH, where another program's copy of GLib must not come first. The
    # libraries that those need in turn are looked for only in the folders that WeasyPrint adds.
    return {"PATH": str(folder), "WEASYPRINT_DLL_DIRECTORIES": str(folder)}


def fontconfig_variables(system: System) -> dict[str, str]:
    """On Windows, the folder that fontconfig was built for is not where it is installed."""
    is_chosen = "FONTCONFIG_PATH" in system.variables or "FONTCONFIG_FILE" in system.variables
    if system.platform != "win32" or is_chosen:
        return {}
    folder = pango_folder(system)
    if folder and (folder.parent / "etc/fonts/fonts.conf").is_file():
        return {"FONTCONFIG_PATH": str(folder.parent / "etc/fonts")}
    return {}


def pango_command_as_root(system: System) -> str | None:
    if system.platform == "linux":
        for manager, command in PANGO_ON_LINUX.items():
            if system.which(manager):
                return command
    return None


def pango_hint(system: System) -> str:
    if system.is_conda:
        return "run: conda install -c conda-forge pango"
    if system.platform == "win32":
        msys2 = "pacman -S mingw-w64-ucrt-x86_64-pango"
        return f"use conda ({CONDA_ROUTE}), or install MSYS2 and run in its shell: {msys2}"
    if system.platform == "darwin":
        return f"use conda ({CONDA_ROUTE}), or install Homebrew and run: brew install pango"
    if command := pango_command_as_root(system):
        return f"run: sudo sh -c '{command}'"
    return f"install your system's package of Pango, or use conda ({CONDA_ROUTE})"


def font_hint(system: System, font: str, debian_package: str) -> str:
    if system.platform == "win32":
        return f"install {font} (download it, right-click the file and choose Install)"
    if system.platform == "darwin":
        return f"install {font} (download it, and open the file in Font Book)"
    return f"install {font} (on Debian or Ubuntu, the package {debian_package})"


def find_rscript(system: System) -> str | None:
    if on_path := system.which("Rscript"):
        return on_path
    name = "Rscript"
    homes = system.folders("R_HOME")
    if system.is_conda:
        homes.append(system.python / "lib/R")
    if system.platform == "win32":
        name = "Rscript.exe"
        homes += system.registered_r
        homes += _r_in_program_files(system)
    elif system.platform == "darwin":
        homes.append(system.root / "Library/Frameworks/R.framework/Resources")
        homes += _mac_prefixes(system)
    for home in homes:
        if os.path.isfile(home / "bin" / name):
            return str(home / "bin" / name)
    return None


def _r_in_program_files(system: System) -> list[Path]:
    """The newest first. Without an administrator, R's installer uses the user's own folder."""
    folders = system.folders("PROGRAMFILES")
    folders += [folder / "Programs" for folder in system.folders("LOCALAPPDATA")]
    homes = [home for folder in folders for home in folder.glob("R/R-*")]
    return sorted(homes, key=_version_in_name, reverse=True)


def _version_in_name(home: Path) -> list[int]:
    return [int(number) for number in re.findall("[0-9]+", home.name)]


def r_locale(system: System) -> str:
    """One with UTF-8 and English names that the system is sure to have."""
    locales = {"win32": "English_United States.utf8", "darwin": "en_US.UTF-8"}
    return locales.get(system.platform, "C.UTF-8")


def r_hint(system: System) -> str:
    if system.is_conda:
        return "install R with knitr (conda install -c conda-forge r-knitr)"
    if system.platform in ("win32", "darwin"):
        return 'install R from cran.r-project.org, then knitr (in R: install.packages("knitr"))'
    return "install R with knitr (on Debian or Ubuntu: apt-get install r-cran-knitr)"


def find_pandocs(system: System) -> list[str]:
    """The one on the PATH first, then those that come with conda, Quarto and RStudio."""
    name = "pandoc.exe" if system.platform == "win32" else "pandoc"
    folders = [*system.folders("RSTUDIO_PANDOC"), system.python / "bin"]
    folders.append(system.python / "Library/bin")
    folders += [folder / "Pandoc" for folder in _windows_programs(system)]
    # Quarto has a folder for each kind of processor, and on a Mac it brings both.
    processor = "aarch64" if platform.machine().lower() in ("arm64", "aarch64") else "x86_64"
    for programs in _quarto_programs(system):
        folders += [programs / "tools" / processor, programs / "tools"]
    found = [system.which("pandoc")]
    found += [str(folder / name) for folder in folders if os.path.isfile(folder / name)]
    return list(dict.fromkeys(os.path.abspath(program) for program in found if program))


def _windows_programs(system: System) -> list[Path]:
    own = system.folders("LOCALAPPDATA")
    return [*system.folders("PROGRAMFILES"), *own, *(folder / "Programs" for folder in own)]


def _quarto_programs(system: System) -> list[Path]:
    """The `bin` folder of each Quarto that there may be: its own, and the one in RStudio."""
    if system.platform == "win32":
        inside = ("Quarto", "RStudio/resources/app/bin/quarto", "RStudio/bin/quarto")
        homes = [folder / name for folder in _windows_programs(system) for name in inside]
    elif system.platform == "darwin":
        homes = [system.root / "Applications/quarto"]
        homes.append(system.root / "Applications/RStudio.app/Contents/Resources/app/quarto")
    else:
        homes = [system.root / "opt/quarto"]
        homes.append(system.root / "usr/lib/rstudio/resources/app/bin/quarto")
        homes.append(system.root / "usr/lib/rstudio-server/bin/quarto")
    on_path = system.which("quarto")
    return ([Path(on_path).resolve().parent] if on_path else []) + [home / "bin" for home in homes]


def pandoc_hint(system: System) -> str:
    if system.is_conda:
        return "run: conda install -c conda-forge pandoc"
    commands = {"win32": "winget install JohnMacFarlane.Pandoc", "darwin": "brew install pandoc"}
    command = commands.get(system.platform, "on Debian or Ubuntu: apt-get install pandoc")
    return f"install it from pandoc.org ({command}), or install Quarto or RStudio, which bring it"
