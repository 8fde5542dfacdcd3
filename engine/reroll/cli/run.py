"""`reroll run`."""

from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path

from reroll.cache import using
from reroll.cli import console, requests
from reroll.errors import Fault
from reroll.source.job import Job
from reroll.source.location import find_source
from reroll.system.processes.pool import Pool
from reroll.system.processes.workers import Worker


def execute(arguments: Namespace) -> int:
    source = find_source(arguments.source)
    with Worker("reroll.workflows.results") as worker:
        from reroll.source.load import load_job  # slow to import, so the worker starts first

        job = load_job(source, requests.request(arguments))
        found, warnings = worker.call(
            _results, job, requests.pool(arguments), requests.cache(arguments), arguments.json
        )
    console.warn(warnings)
    if isinstance(found, dict):
        console.show_json(found)
    else:
        console.show(f"{job.name}, seed {job.seed}\n")
        console.show_table(["Result", "Value", "95% interval", "n", "Exact"], found)
    return 0


def _results(
    job: Job, pool: Pool, cache: Path | None, as_json: bool
) -> tuple[dict[str, object] | list[list[str]], Sequence[Fault]]:
    """Runs in the worker, so that this process need not load NumPy."""
    from reroll.workflows.results import shown_results

    with using(cache):
        return shown_results(job, pool, as_json)
