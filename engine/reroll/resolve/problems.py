"""Which problems a document has, and the number and points of each."""

from dataclasses import replace

from reroll.document import nodes as n
from reroll.document.tree import find
from reroll.source.job import Job


def answered_under(heading: n.Heading) -> str | None:
    """The id of the problem whose heading this is."""
    label = heading.attributes.id
    return label.removeprefix("prb-") if label.startswith("prb-") else None


def with_headings(document: n.Document) -> set[str]:
    """The ids of the problems that have a heading."""
    return {name for heading in find(n.Heading, document) if (name := answered_under(heading))}


def without_hidden(job: Job, document: n.Document) -> Job:
    """The job with only the problems that this copy shows, for numbers and totals."""
    if not document.hidden_problems:
        return job
    shown = tuple(each for each in job.config.problems if each.id not in document.hidden_problems)
    return replace(job, config=replace(job.config, problems=shown))


def number_of(job: Job, name: str) -> str:
    names = [problem.id for problem in job.config.problems]
    return str(names.index(name) + 1) if name in names else "?"


def worth(job: Job, name: str) -> str:
    for problem in job.config.problems:
        if problem.id == name and problem.points is not None:
            word = "one_point" if problem.points == 1 else "many_points"
            return job.words.fill(word, count=f"{problem.points.normalize():f}")
    return ""
