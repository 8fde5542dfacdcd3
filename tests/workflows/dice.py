"""A tiny assignment, and ways to run commands on it and to wait for their effects."""

import io
import sys
import time
from contextlib import redirect_stderr, redirect_stdout
from importlib import import_module
from types import SimpleNamespace

import psutil

from reroll.cli.arguments import parse

SIMULATION = """\
from fractions import Fraction
from reroll import proportion, result

@result
def chance(sides):
    return Fraction(1, sides)

@result
def ones(rng, sides, rolls, chance):
    return proportion(rng.integers(sides, size=rolls) == 0, exact=chance)
"""
TEMPLATE = """\
# Results

## Ones {#prb-ones}

::: answer
We saw {{ ones.successes }} ones, each with chance $p = {{ chance }}$.
:::
"""
CONFIG = """\
seed: 918273645546372819
cover: false
toc: false
params: {sides: 6, rolls: 6e2}
variants: {sides: [4, 6, 8, 12, 20]}
problems:
  - {id: ones, points: 10, statement: "Roll a die of {{ sides }} sides."}
"""


def dice(project, more_code="", more_text="", more_config=""):
    return project.assignment(TEMPLATE + more_text, SIMULATION + more_code, CONFIG + more_config)


def command(*words):
    """A command run in this process, which is quicker. A ReportError is left to rise."""
    if sys.platform != "linux" and {"--run", "--rerun"} & set(words):
        words += ("--no-sandbox",)  # there is none, and the code is the test's own
    with redirect_stdout(io.StringIO()) as out, redirect_stderr(io.StringIO()) as err:
        arguments = parse([str(word) for word in words])
        status = import_module(f"reroll.cli.{arguments.command}").execute(arguments)
    return SimpleNamespace(status=status, out=out.getvalue(), err=err.getvalue())


def edit(path, old, new):
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new))


def eventually(condition):
    deadline = time.monotonic() + 120
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return found


def has_ended(process):
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
