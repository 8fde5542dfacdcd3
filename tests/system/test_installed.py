"""Other systems are described by folders laid out as theirs are. None of them is run."""

from ctypes.macholib.dyld import dyld_find

import pytest

from reroll.system import installed
from reroll.system.installed import System
from support import not_on_windows

UNIX_PATHS = not_on_windows("whole path without a colon, which parts the folders of a list")


def system(project, platform, *files, registered_r=(), **variables):
    for name in files:
        project.write(name, "").chmod(0o755)
    variables = {name: str(project.folder / value) for name, value in variables.items()}
    root = project.folder
    return System(platform, {"PATH": ""} | variables, root, root / "python", registered_r)


@UNIX_PATHS
@pytest.mark.parametrize("prefix", ["opt/homebrew", "usr/local", "opt/local", "python"])
def test_on_a_mac_ctypes_is_led_to_pango(project, prefix):
    library = f"{prefix}/lib/libpangoft2-1.0.dylib"
    variables = installed.pango_variables(system(project, "darwin", library))
    assert dyld_find("libpangoft2-1.0.dylib", env=variables) == str(project.folder / library)


def test_condas_pango_comes_before_homebrews_and_apple_silicons_before_intels(project):
    for prefix in ("usr/local", "opt/homebrew", "python"):
        mac = system(project, "darwin", f"{prefix}/lib/libpangoft2-1.0.dylib")
        assert installed.pango_folder(mac) == project.folder / prefix / "lib"


@pytest.mark.parametrize(
    ("prefix", "library"),
    [
        ("python/Library", "pangoft2-1.0-0.dll"),
        ("msys64/ucrt64", "libpangoft2-1.0-0.dll"),
        ("msys64/mingw64", "libpangoft2-1.0-0.dll"),
    ],
)
def test_on_windows_every_library_comes_from_pangos_folder(project, prefix, library):
    files = [f"{prefix}/bin/{library}", f"{prefix}/etc/fonts/fonts.conf", f"other/{library}"]
    windows = system(project, "win32", *files, PATH="other")
    folder = str(project.folder / prefix / "bin")
    expected = {"PATH": folder, "WEASYPRINT_DLL_DIRECTORIES": folder}
    assert installed.pango_variables(windows) == expected
    fonts = str(project.folder / prefix / "etc/fonts")
    assert installed.fontconfig_variables(windows) == {"FONTCONFIG_PATH": fonts}

    chosen = system(project, "win32", WEASYPRINT_DLL_DIRECTORIES="other")
    assert installed.pango_folder(chosen) == project.folder / "other"
    assert installed.fontconfig_variables(system(project, "win32", FONTCONFIG_FILE="own")) == {}


@pytest.mark.parametrize("platform", ["win32", "darwin"])
def test_without_pango_or_r_nothing_is_found_or_set(project, platform):
    bare = system(project, platform)
    assert installed.pango_variables(bare) == installed.fontconfig_variables(bare) == {}
    assert installed.find_rscript(bare) is None


@pytest.mark.parametrize(
    ("platform", "rscript"),
    [
        ("linux", "own/bin/Rscript"),
        ("darwin", "Library/Frameworks/R.framework/Resources/bin/Rscript"),
        ("darwin", "opt/homebrew/bin/Rscript"),
        ("win32", "own/bin/Rscript.exe"),
        ("win32", "registered/bin/Rscript.exe"),
        ("win32", "Program Files/R/R-4.4.1/bin/Rscript.exe"),
        ("win32", "Local/Programs/R/R-4.4.1/bin/Rscript.exe"),
    ],
)
@UNIX_PATHS
def test_rscript_is_found_off_the_path(project, platform, rscript):
    variables = {"R_HOME": "own", "PROGRAMFILES": "Program Files", "LOCALAPPDATA": "Local"}
    registered = [project.folder / "uninstalled", project.folder / "registered"]
    computer = system(project, platform, rscript, registered_r=registered, **variables)
    assert installed.find_rscript(computer) == str(project.folder / rscript)


def test_the_newest_r_in_program_files_is_taken(project):
    files = [f"programs/R/R-{version}/bin/Rscript.exe" for version in ("4.9.3", "4.10.0", "3.6.3")]
    windows = system(project, "win32", *files, PROGRAMFILES="programs")
    assert installed.find_rscript(windows) == str(project.folder / files[1])


@pytest.mark.parametrize(
    ("platform", "words"),
    [
        ("win32", ["MSYS2", "right-click", "install.packages"]),
        ("darwin", ["brew install pango", "Font Book", "install.packages"]),
        ("linux", ["dnf install -y pango", "fonts-symbola", "r-cran-knitr"]),
    ],
)
def test_each_hint_fits_the_system(project, platform, words):
    computer = system(project, platform, "bin/dnf", "bin/dnf.exe", PATH="bin")
    font = installed.font_hint(computer, "Symbola", "fonts-symbola")
    hints = [installed.pango_hint(computer), font, installed.r_hint(computer)]
    assert [word for word, hint in zip(words, hints, strict=True) if word in hint] == words
    assert ("Debian" in " ".join(hints)) == (platform == "linux")

    project.write("python/conda-meta/history", "")
    assert installed.pango_hint(computer) == "run: conda install -c conda-forge pango"
    assert "conda-forge r-knitr" in installed.r_hint(computer)


@UNIX_PATHS
@pytest.mark.parametrize(
    ("platform", "program"),
    [
        ("linux", "opt/quarto/bin/tools/pandoc"),
        ("linux", "usr/lib/rstudio/resources/app/bin/quarto/bin/tools/x86_64/pandoc"),
        ("linux", "python/bin/pandoc"),
        ("darwin", "Applications/RStudio.app/Contents/Resources/app/quarto/bin/tools/pandoc"),
        ("win32", "programs/Quarto/bin/tools/pandoc.exe"),
        ("win32", "programs/RStudio/resources/app/bin/quarto/bin/tools/pandoc.exe"),
    ],
)
def test_pandoc_is_found_inside_what_brings_it(project, monkeypatch, platform, program):
    monkeypatch.setattr("platform.machine", lambda: "AMD64")
    computer = system(project, platform, program, PROGRAMFILES="programs")
    assert installed.find_pandocs(computer) == [str(project.folder / program)]


@UNIX_PATHS
def test_the_pandoc_on_the_path_comes_before_that_of_the_quarto_there(project):
    files = ("bin/quarto", "bin/pandoc", "bin/tools/pandoc")
    found = installed.find_pandocs(system(project, "linux", *files, PATH="bin"))
    assert found == [str(project.folder / name) for name in files[1:]]
