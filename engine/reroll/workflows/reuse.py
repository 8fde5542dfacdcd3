"""Keep a job's results in a worker, so that `watch` can weave new prose around them."""

import hashlib
from contextlib import suppress

import cloudpickle

from reroll import pipeline
from reroll.compute.mentions import unused_params
from reroll.compute.simulation import cover_fields
from reroll.compute.values import Values, compute
from reroll.compute.workspace import Workspace, workspace
from reroll.errors import ReportError
from reroll.pipeline import Draft
from reroll.processes.pool import Pool, for_trials
from reroll.source.job import Job
from reroll.source.scalars import as_yaml

_kept: list[Values] = []


def recipe_of(job: Job) -> object:
    """All that decides the results, and none of the prose."""
    chunks = [
        (c.language, c.code.text, c.options, c.inline, c.header, c.option_lines)
        for c in job.document.chunks
    ]
    files = [(name, job.files[name]) for name in (*job.modules, *job.data)]
    cover = cover_fields(job) if "report" in repr((files, chunks)) else None
    settings = (
        as_yaml(job.params),
        as_yaml(job.config.execute),
        job.config.today,
        unused_params(job),
    )
    return job.root, job.simulation, job.seed, files, chunks, cover, settings


def redraft(job: Job) -> tuple[Draft | ReportError, Workspace, bool]:
    """The draft, the files that it used, and whether this worker's results can serve again."""
    for_trials.set(Pool())
    space = Workspace(job.root)
    try:
        # Not `computed`: the files that the code opened must be watched even if it fails.
        with workspace(job) as space:
            if _kept:
                values = _kept.pop()
                space.read |= values.workspace.read
                space.written |= values.workspace.written
                values.workspace = space
            else:
                values = compute(job, space)
            before = _fingerprint(values)
            try:
                made = pipeline.draft_from(job, values)
            finally:
                if _fingerprint(values) == before:
                    _kept.append(values)
        return made, space, bool(_kept)
    except ReportError as error:
        return error, space, bool(_kept)


def _fingerprint(values: Values) -> bytes:
    """A template may change what it is given, as by calling a function with its own generator."""
    state = hashlib.sha256()
    for value in (*values.results.values(), *values.simulation.members.values()):
        with suppress(Exception):  # pickling raises all kinds
            state.update(cloudpickle.dumps(value))
    return state.digest()
