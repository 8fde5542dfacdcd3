"""Make .venv hold reroll and one file of pinned requirements. Quick when there is nothing to do."""

import compileall
import fcntl
import hashlib
import os
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / ".venv"
PYTHON = str(VENV / "bin" / "python")
BUNDLE = ROOT / "engine" / "reroll" / "resolve" / "mathjax.js"


def main(requirements: str) -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("reroll needs Python 3.11 or later: make PYTHON=python3.12 ...")
    inputs = [
        ROOT / "pyproject.toml",
        *sorted(ROOT.glob("requirements*.txt")),
        *sorted(ROOT.glob("mathjax/*.*")),
    ]
    state = hashlib.sha256(
        os.fsencode(ROOT) + b"".join(path.read_bytes() for path in inputs)
    ).hexdigest()
    ready, stamp = VENV / f"ready-{state[:16]}", VENV / f"has-{requirements}"
    with open(__file__) as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # two makes at once
        is_sound = ready.exists() and BUNDLE.exists() and os.path.exists(PYTHON)
        if is_sound and stamp.exists():
            return
        print("Setting up .venv; this takes a minute, once.", file=sys.stderr)
        ready.unlink(missing_ok=True)  # written last, so that a broken set-up starts afresh
        if not is_sound:
            run(
                "on Debian or Ubuntu, install python3-venv",
                sys.executable,
                "-m",
                "venv",
                "--clear",
                str(VENV),
            )
        install = (
            PYTHON,
            "-m",
            "pip",
            "install",
            "--quiet",
            "--disable-pip-version-check",
            "--no-deps",
        )
        run("check the network", *install, "--requirement", str(ROOT / requirements))
        if not is_sound:
            run("check the network", *install, "--editable", str(ROOT))
            # As pip does for a wheel; with PYTHONDONTWRITEBYTECODE every build would compile.
            compileall.compile_dir(ROOT / "engine" / "reroll", quiet=1)
        for done in (stamp, VENV / "has-requirements.txt", ready):
            done.touch()
        if not provide_pango():
            stamp.unlink()
            sys.exit(1)


def run(advice: str, *command: str) -> None:
    if subprocess.run(command, stdout=sys.stderr).returncode:
        sys.exit(f"Set-up failed: {advice}, then run make again.")


def provide_pango() -> bool:
    """Install Pango if that needs no password, and otherwise say how."""
    pango = runpy.run_path(str(ROOT / "engine" / "reroll" / "publish" / "pango.py"))
    if not loads("from weasyprint.text.ffi import harfbuzz_subset as found; assert found"):
        command = pango["command_as_root"]()
        if sys.platform == "darwin" and shutil.which("brew"):
            subprocess.run(["brew", "install", "pango"], stdout=sys.stderr)
        elif command and (os.geteuid() == 0 or shutil.which("sudo")):
            sudo = ["sudo", "--non-interactive"] * (os.geteuid() != 0)
            subprocess.run([*sudo, "sh", "-c", command], stdout=sys.stderr)
        if not loads("import weasyprint"):
            print(
                f"Pango is missing. Run this, then make again:\n  {pango['install_command']()}",
                file=sys.stderr,
            )
            return False
    return True


def loads(code: str) -> bool:
    return not subprocess.run([PYTHON, "-c", code], capture_output=True).returncode


if __name__ == "__main__":
    try:
        main(sys.argv[1])
    except KeyboardInterrupt:
        sys.exit("Set-up was interrupted; run make again to finish it.")
