"""`reroll build`."""

from argparse import Namespace
from dataclasses import replace
from typing import TYPE_CHECKING

from reroll.cli import console
from reroll.errors import shown_path
from reroll.system.processes import garbage
from reroll.system.processes.workers import Worker
from reroll.workflows import DRAFTING

if TYPE_CHECKING:
    from reroll.workflows.build import Built


def execute(arguments: Namespace) -> int:
    garbage.collect_very_seldom()
    with Worker(*DRAFTING) as worker:  # first, so that both processes import side by side
        from reroll.cli import requests
        from reroll.workflows.build import build_report, output_format

        request = requests.request(arguments)
        request = replace(request, to=output_format(arguments.output, arguments.to))
        pool, cache = requests.pool(arguments), requests.cache(arguments)
        built = build_report(arguments.source, request, arguments.output, pool, cache, worker)
    describe(built)
    console.show(shown_path(built.path))
    return 0


def describe(built: "Built") -> None:
    console.warn(built.warnings)
    if built.attached:
        console.say(f"attached to the PDF: {', '.join(built.attached)}")
