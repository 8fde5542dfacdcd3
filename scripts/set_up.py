"""Make .venv hold reroll and one file of pinned requirements. Quick when there is nothing to do."""

import compileall
import hashlib
import os
import runpy
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / ".venv"
PYTHON = str(VENV / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python"))
PACKAGE = ROOT / "engine" / "reroll"
BUNDLES = (PACKAGE / "resolve/math/mathjax.js", PACKAGE / "citations/csl/vendor/citeproc.js")
REQUIREMENTS = ("requirements.txt", "requirements-dev.txt")
PIP = (PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--no-deps")
PANGO_LOADS = "import reroll.publish.pdf.weasy"
SUBSETTER_LOADS = f"{PANGO_LOADS}, weasyprint.text.ffi as ffi; assert ffi.harfbuzz_subset"


def main(arguments: list[str]) -> None:
    if not (3, 11) <= sys.version_info < (3, 15):
        sys.exit(
            "reroll needs Python 3.11 to 3.14. Run this with one of those "
            "(make PYTHON=python3.13 ..., or on Windows py -3.13 ...), "
            "or see docs/start/install.md."
        )
    requirements = arguments[0] if arguments else REQUIREMENTS[0]
    if requirements not in REQUIREMENTS or len(arguments) > 1:
        sys.exit(f"usage: set_up.py [{' | '.join(REQUIREMENTS)}]")
    # Two set-ups at once take turns. Of Python's own locks, only SQLite's is on every system.
    with closing(sqlite3.connect(ROOT / ".set-up.lock", timeout=3600)) as lock:
        lock.execute("BEGIN EXCLUSIVE")
        set_up(requirements)


def set_up(requirements: str) -> None:
    inputs = [
        ROOT / "pyproject.toml",
        *sorted(ROOT.glob("requirements*.txt")),
        *sorted(ROOT.glob("mathjax/*.*")),
        *sorted(ROOT.glob("citeproc/*.*")),
    ]
    state = hashlib.sha256(
        os.fsencode(ROOT) + b"".join(path.read_bytes() for path in inputs)
    ).hexdigest()
    ready, stamp = VENV / f"ready-{state[:16]}", VENV / f"has-{requirements}"
    is_sound = ready.exists() and all(map(Path.exists, BUNDLES)) and os.path.exists(PYTHON)
    if is_sound and stamp.exists():
        return
    print("Setting up .venv; this takes a minute, once.", file=sys.stderr)
    ready.unlink(missing_ok=True)  # written last, so that a broken set-up starts afresh
    if not is_sound:
        advice = "close any program that uses .venv"
        if sys.platform == "linux":
            advice = "on Debian or Ubuntu, install python3-venv"
        run(advice, sys.executable, "-m", "venv", "--clear", str(VENV))
    run("check the network", *PIP, "--requirement", str(ROOT / requirements))
    if not is_sound:
        run("check the network", *PIP, "--editable", str(ROOT))
        # As pip does for a wheel; with PYTHONDONTWRITEBYTECODE every build would compile.
        compileall.compile_dir(PACKAGE, quiet=1)
    ready.touch()
    provide_pango()
    for done in (stamp, VENV / "has-requirements.txt"):
        done.touch()


def run(advice: str, *command: str) -> None:
    if subprocess.run(command, stdout=sys.stderr).returncode:
        sys.exit(f"Set-up failed: {advice}, then try again.")


def provide_pango() -> None:
    """Install Pango if that needs no password, and otherwise say how."""
    if loads(SUBSETTER_LOADS):
        return
    installed = runpy.run_path(str(PACKAGE / "system/installed.py"))
    system = installed["this_system"]()
    if sys.platform == "darwin":
        if shutil.which("brew"):
            subprocess.run(["brew", "install", "pango"], stdout=sys.stderr)
    elif sys.platform == "linux":
        command = installed["pango_command_as_root"](system)
        if command and os.geteuid() == 0:
            subprocess.run(["sh", "-c", command], stdout=sys.stderr)
        elif command and shutil.which("sudo"):
            subprocess.run(["sudo", "--non-interactive", "sh", "-c", command], stdout=sys.stderr)
    if not loads(PANGO_LOADS):
        sys.exit(f"Pango is missing. Before you try again,\n  {installed['pango_hint'](system)}")


def loads(code: str) -> bool:
    return not subprocess.run([PYTHON, "-P", "-c", code], capture_output=True).returncode


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit("Set-up was interrupted; run it again to finish it.")
