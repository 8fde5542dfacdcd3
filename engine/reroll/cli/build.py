"""`reroll build`."""

from argparse import Namespace

from reroll.cli import console, requests
from reroll.errors import shown_path
from reroll.workflows.build import build_report, output_format


def execute(arguments: Namespace) -> int:
    request = requests.request(arguments)
    to = output_format(arguments.output, arguments.to)
    pool = requests.pool(arguments)
    path, warnings = build_report(
        arguments.source, request, arguments.output, to, pool, requests.cache(arguments)
    )
    console.warn(warnings)
    console.show(shown_path(path))
    return 0
