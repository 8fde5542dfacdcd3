"""`reroll new`."""

from argparse import Namespace

from reroll.cli import console
from reroll.workflows.new import new


def execute(arguments: Namespace) -> int:
    paths = new(arguments.name, arguments.sheet, arguments.kind)
    for path in paths:
        console.show(str(path))
    command = f"reroll build {paths[0] if arguments.kind else arguments.name}"
    if arguments.sheet:  # its problems have no answers yet
        command += " --draft"
    console.say(f"next: {command}")
    return 0
