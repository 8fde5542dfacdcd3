"""What the config says of a problem."""

from reroll.document import nodes as n
from reroll.source.job import Job


def answered_under(heading: n.Heading) -> str | None:
    """The id of the problem whose heading this is."""
    label = heading.attributes.id
    return label.removeprefix("prb-") if label.startswith("prb-") else None


def number_of(job: Job, name: str) -> str:
    names = [problem.id for problem in job.config.problems]
    return str(names.index(name) + 1) if name in names else "?"


def worth(job: Job, name: str) -> str:
    for problem in job.config.problems:
        if problem.id == name and problem.points is not None:
            word = "one_point" if problem.points == 1 else "many_points"
            return job.words.fill(word, count=f"{problem.points.normalize():f}")
    return ""
