"""Magics that differ from IPython's, since a build must be repeatable and install nothing."""

import ast
import re
import subprocess
import sys
from contextlib import suppress
from typing import Any

import numpy as np

from reroll.compute import outputs
from reroll.errors import ReportError, shorten
from reroll.stats.streams import globals_restored

# They set up the editor or the machine, and show nothing that belongs in a report.
IDLE = (
    "aimport autoreload autosave conda config gui mamba matplotlib micromamba pdb "
    "pinfo pinfo2 pip pip3 tensorflow_version unload_ext uv xmode"
).split()
LEFT_OUT = "debug edit load loadpy pastebin".split()
SCRIPTS = "! bash cmd perl pypy python python2 python3 ruby script sh shell sx system".split()

_INSTALLER = re.compile(
    r"\s*(?:sudo +|\S*python[\d.]* +-m +)?(?:pip[\d.]*|conda|mamba|uv|apt|apt-get)\s"
)
_LOCAL_COMMANDS = "cat cp cut echo grep head ls mkdir sort tail uniq unzip wc".split()


def shell_line(command: str) -> None:
    if _INSTALLER.match(command):
        return
    if not _is_local(command):
        leave_out(shorten(command.strip(), 60))
        return
    done = subprocess.run(
        command,
        shell=True,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        check=False,
    )
    sys.stdout.write(done.stdout.decode(errors="replace"))


def require_local(command: str) -> None:
    if not _is_local(command):
        message = f"a build does not run `{shorten(command)}`, and the code needs its output"
        raise ReportError(message, hint="write it as plain Python")


def _is_local(command: str) -> bool:
    """Whether each of its commands is one of the few that only handle files."""
    if "`" in command or "$(" in command:
        return False
    parts = [part.split() for part in re.split(r"[|;&\n]+", command)]
    return all(words[0] in _LOCAL_COMMANDS for words in parts if words)


def load_extension(shell: Any, name: str) -> None:
    """It may bring magics that the chunks use. One that is absent often serves only the editor."""
    if name != "autoreload":
        with suppress(ImportError):
            shell.extension_manager.load_extension(name)


def leave_out(command: str) -> None:
    if transcript := outputs.current.get():
        transcript.show("omission", f"`{command}` was not run.")


def time(shell: Any, line: str, cell: str, local_ns: dict[str, Any]) -> Any:
    """Run the code and print no times, as they would change the report at each build."""
    if transcript := outputs.current.get():
        transcript.add("notice", "`%time` prints no times in a report; `%timeit` does")
    if cell:
        shell.run_cell(cell)
        return None
    tree = ast.parse(shell.transform_cell(line))
    match tree.body:
        case [ast.Expr(value)]:
            return eval(compile(ast.Expression(value), "<timed>", "eval"), shell.user_ns, local_ns)
    return exec(compile(tree, "<timed>", "exec"), shell.user_ns, local_ns)


def timeit(shell: Any, line: str, cell: str, local_ns: dict[str, Any]) -> Any:
    """How often it loops depends on the machine, so the numbers that it draws are put back."""
    if transcript := outputs.current.get():
        transcript.is_timed = True
        transcript.add("notice", "`%timeit` gives other times at each build, so no rebuild matches")
    values = (shell.user_ns | local_ns).values()
    generators = [value.bit_generator for value in values if isinstance(value, np.random.Generator)]
    states = [generator.state for generator in generators]
    with globals_restored():
        result = shell.find_line_magic("timeit")(line, cell or None, local_ns=local_ns)
    for generator, state in zip(generators, states, strict=True):
        generator.state = state
    return result


TIMERS = {"time": time, "timeit": timeit}
