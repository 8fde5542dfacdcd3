"""`reroll run`."""

from argparse import Namespace
from pathlib import Path

from reroll.caching import store
from reroll.cli import console, requests
from reroll.processes.pool import Pool
from reroll.processes.workers import Worker
from reroll.source.job import Job
from reroll.source.location import find_source


def execute(arguments: Namespace) -> int:
    source = find_source(arguments.source)
    with Worker("reroll.workflows.results") as worker:
        from reroll.source.load import load_job  # slow to import, so the worker starts first

        job = load_job(source, requests.request(arguments))
        found = worker.call(
            _results, job, requests.pool(arguments), requests.cache(arguments), arguments.json
        )
    if isinstance(found, dict):
        console.show_json(found)
    else:
        console.show(f"{job.name}, seed {job.seed}\n")
        console.show_table(["Result", "Value", "95% interval", "n", "Exact"], found)
    return 0


def _results(
    job: Job, pool: Pool, cache: Path | None, as_json: bool
) -> dict[str, object] | list[list[str]]:
    """Runs in the worker, so that this process need not load NumPy."""
    from reroll.workflows.results import results_json, results_rows

    with store.using(cache):
        return results_json(job, pool) if as_json else results_rows(job, pool)
