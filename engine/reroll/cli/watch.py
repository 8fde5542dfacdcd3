"""`reroll watch`."""

from argparse import Namespace
from contextlib import suppress
from dataclasses import replace

from reroll.cli import console, requests
from reroll.cli.build import describe
from reroll.errors import ReportError, shown_path
from reroll.source.location import find_source
from reroll.system.processes import garbage
from reroll.workflows.build import output_format
from reroll.workflows.watch import Rebuilt, watch


def execute(arguments: Namespace) -> int:
    source = find_source(arguments.source)
    request = requests.request(arguments)
    request = replace(request, to=output_format(arguments.output, arguments.to))
    console.say(f"watching {shown_path(source)}; Ctrl-C stops")
    with suppress(KeyboardInterrupt):
        for outcome in watch(source, request, arguments.output, requests.cache(arguments)):
            tell(outcome)
            garbage.free_last_run()
    return 0


def tell(outcome: Rebuilt | ReportError) -> None:
    if isinstance(outcome, ReportError):
        console.fail(outcome)
    else:
        describe(outcome)
        console.say(f"wrote {shown_path(outcome.path)} in {outcome.seconds:.1f} s")
