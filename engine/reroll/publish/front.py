"""What the cover, the contents and the score table say, whichever writer sets them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal

from reroll.document import nodes as n
from reroll.document.plain import plain_text
from reroll.document.tree import find, repeatable, rewrite_all
from reroll.errors import Place
from reroll.resolve.formal.contents import is_contents
from reroll.resolve.images import pictures
from reroll.source.config.model import Problem
from reroll.source.formats.page_setup import toc_depth
from reroll.source.job import Job
from reroll.text.points import format_change, format_points, round_points


@dataclass(frozen=True)
class Entry:
    """A line of the contents."""

    level: int
    anchor: str
    number: str
    title: n.Nodes


@dataclass(frozen=True)
class Score:
    number: int | str  # empty for extra or lost points
    title: n.Nodes
    anchor: str | None
    points: str
    mark: str
    comment: str
    unanswered: bool


def plain_title(job: Job, document: n.Document) -> str:
    return plain_text(*document.title) or job.name


def author_names(job: Job, document: n.Document) -> tuple[str, ...]:
    """As plain text, and without their IDs."""

    def without_id(span: n.Span) -> n.Node | n.Nodes:
        return () if "author-id" in span.attributes.classes else span

    names = (plain_text(*rewrite_all((author,), n.Span, without_id)) for author in document.authors)
    return tuple(names) or job.config.author


def is_crowded(job: Job, document: n.Document) -> bool:
    """Whether the roomy cover would need two pages."""
    config, title = job.config, plain_title(job, document)
    # Roughly the height in points of the parts that vary.
    height = len(title) + len(plain_text(*document.subtitle)) / 3
    height += 24 * len(author_names(job, document)) + 40 * (float(config.fontsize) - 11)
    if config.logo:
        height += 78
    if document.control:
        height += 60 + len(config.document.classification) / 3
    return height > 190 or len(title) > 110


def due(job: Job) -> str:
    if job.request.edition != "handout":
        return ""
    return job.printed_date(job.config.due)


def logo(job: Job) -> n.Picture | None:
    if not job.config.logo:
        return None
    image = pictures.load(job, job.config.logo, Place(job.source))
    ratio = pictures.check(image, job.config.logo, job.place("logo"))
    return n.Picture(job.place("logo"), name=job.words["logo"], image=image, ratio=ratio)


def contents(job: Job, document: n.Document) -> list[Entry]:
    if not job.config.toc or job.request.edition != "report":
        return []
    if any(map(is_contents, find(n.Div, *document.body))):
        return []  # A \tableofcontents has put them in the body.
    return [
        Entry(heading.level, heading.attributes.id, heading.lead, repeatable(heading.children))
        for heading in find(n.Heading, document)
        if heading.level <= toc_depth(job) and "unlisted" not in heading.attributes.classes
    ]


def scores(job: Job, document: n.Document) -> list[Score]:
    """None, unless some problem is worth points."""
    config = job.config
    if all(problem.points is None for problem in config.problems):
        return []
    targets = {target.attributes.id: target for target in find(n.Target, document)}
    found = []
    for number, problem in enumerate(config.problems, start=1):
        target = targets.get(f"prb-{problem.id}")
        score = Score(
            number=number,
            title=repeatable(target.children) if isinstance(target, n.Heading) else (),
            anchor=target.attributes.id if target else None,
            points=format_points(problem.points),
            mark=format_points(config.marks.get(problem.id)),
            comment=config.comments.get(problem.id, ""),
            unanswered=job.request.edition == "report" and problem.id not in document.answered,
        )
        found.append(score)
    for reason, change in config.adjustments.items():
        title = (n.Text(job.place("adjustments"), reason),)
        found.append(Score("", title, None, "", format_change(change), "", unanswered=False))
    return found


def total_points(job: Job) -> str:
    return format_points(points_possible(job.config.problems))


def total_mark(job: Job) -> str:
    config = job.config
    return format_points(points_earned(config.problems, config.marks, config.adjustments))


def points_possible(problems: Sequence[Problem]) -> Decimal:
    return sum((round_points(problem.points) for problem in problems if problem.points), Decimal(0))


def points_earned(
    problems: Sequence[Problem], marks: Mapping[str, Decimal], adjustments: Mapping[str, Decimal]
) -> Decimal | None:
    """A student's total, or None until every problem that is worth points has a mark.

    `problems` are those that the student was shown. A mark for any other does not count.
    """
    counted = [marks[problem.id] for problem in problems if problem.id in marks]
    if not counted or any(problem.points and problem.id not in marks for problem in problems):
        return None
    # Add the marks as they are printed, so that a reader can check the sum.
    total = sum(map(round_points, [*counted, *adjustments.values()]), Decimal(0))
    return max(total, Decimal(0))
