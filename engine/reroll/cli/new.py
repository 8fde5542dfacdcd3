"""`reroll new`."""

from argparse import Namespace

from reroll.cli import console
from reroll.workflows.new import new


def execute(arguments: Namespace) -> int:
    for path in new(arguments.name, arguments.sheet):
        console.show(str(path))
    command = f"reroll build {arguments.name}"
    if arguments.sheet:  # its problems have no answers yet
        command += " --draft"
    console.say(f"next: {command}")
    return 0
