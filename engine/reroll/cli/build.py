"""`reroll build`."""

from argparse import Namespace
from dataclasses import replace

from reroll.cli import console, requests
from reroll.errors import shown_path
from reroll.workflows.build import Built, build_report, output_format


def execute(arguments: Namespace) -> int:
    request = requests.request(arguments)
    request = replace(request, to=output_format(arguments.output, arguments.to))
    pool = requests.pool(arguments)
    built = build_report(
        arguments.source, request, arguments.output, pool, requests.cache(arguments)
    )
    describe(built)
    console.show(shown_path(built.path))
    return 0


def describe(built: Built) -> None:
    console.warn(built.warnings)
    if built.attached:
        console.say(f"attached to the PDF: {', '.join(built.attached)}")
