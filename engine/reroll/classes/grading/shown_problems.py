"""Which problems the students were shown. Only those have a number, and count in a total."""

from dataclasses import replace
from functools import partial

from reroll import pipeline
from reroll.errors import ReportError, collecting_warnings, faults_under
from reroll.source.config.model import Problem
from reroll.source.job import Job
from reroll.system.processes.isolation import isolated
from reroll.system.processes.pool import Pool


def split_off_hidden(job: Job, pool: Pool, timeout: float) -> tuple[Job, tuple[Problem, ...]]:
    """The job with only the problems that it shows, and the problems that it hides."""
    if not job.is_sheet:
        return job, ()
    sent = replace(job, detached=bool(pool.scheduler))
    [(_, hidden)] = pool.each(partial(_hidden_ids, sent), [job.source], timeout)
    if isinstance(hidden, ReportError):
        raise hidden
    problems = job.config.problems
    shown = tuple(problem for problem in problems if problem.id not in hidden)
    left_out = tuple(problem for problem in problems if problem.id in hidden)
    return replace(job, config=replace(job.config, problems=shown)), left_out


def _hidden_ids(job: Job, _name: str) -> frozenset[str]:
    """Only the tree knows what is hidden, and it needs the document's code to have run."""
    drafted = isolated(pipeline.draft, job)
    with collecting_warnings(job.root), faults_under(job.root):  # `build` reports the warnings
        document = pipeline.resolved(job, drafted.rendered, drafted.written, for_writing=False)
    return document.hidden_problems
