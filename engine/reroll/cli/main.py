"""The `reroll` command."""

import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from reroll.cli import console
from reroll.cli.arguments import parse
from reroll.errors import ReportError, UsageError
from reroll.system.processes import garbage, interrupts, scratch
from reroll.system.processes.workers import ONE_THREAD


def run_and_exit() -> NoReturn:
    """Skip the interpreter's tidying up, which frees every object of a layout one by one."""
    status = main()
    sys.stderr.flush()
    os._exit(status)


def main(argv: Sequence[str] | None = None) -> int:
    # This must come before NumPy is imported, which parsing an option can do.
    for name, value in ONE_THREAD.items():
        os.environ.setdefault(name, value)
    arguments = parse(argv)
    garbage.collect_seldom()
    try:
        with interrupts.tracked(), console.showing_progress(), scratch.guarded():
            # Each command's module is loaded alone, as some take a second.
            command = import_module(f"reroll.cli.{arguments.command}")
            status: int = command.execute(arguments)
        sys.stdout.flush()
        return status
    except KeyboardInterrupt:
        console.say("interrupted; no file was left half written")
        return 130
    except BrokenPipeError:  # as in `reroll run chuck | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except Exception as error:
        if arguments.debug:
            raise
        if isinstance(error, OSError):
            console.say(f"{error.filename or 'a file'}: {error.strerror or error}")
            console.say("  hint: check for room, here and in the temporary folder")
            return 1
        if not isinstance(error, ReportError):
            console.say(f"reroll itself failed: {type(error).__name__}: {error}")
            console.say("  hint: --debug shows the details to report")
            return 1
        console.fail(error)
        return 2 if isinstance(error, UsageError) else 1
