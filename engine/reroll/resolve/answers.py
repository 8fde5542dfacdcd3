"""Each problem has a heading with an answer under it, and each required section is there."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from reroll.document import nodes as n
from reroll.document.plain import is_blank, plain_text
from reroll.document.tree import child_lists, find, rewrite, walk
from reroll.errors import Fault, Place, nearest, suggest
from reroll.resolve import problems
from reroll.resolve.hiding import solutions
from reroll.source.formats.marked_code import MarkedCode
from reroll.source.job import Job


def check_answers(document: n.Document, job: Job) -> n.Document:
    parts = [node for node in walk(document) if isinstance(node, n.Heading | n.Div)]
    document = replace(document, answered=_answered(document, MarkedCode(job)))
    document = document.with_errors(list(_misnamed(parts, job)))
    if job.config.page_per_problem:
        document = _on_own_pages(document)
    if job.request.edition == "handout":
        return document
    omissions = list(_omissions(document, job))
    return document.with_faults(omissions, is_lenient=job.request.draft)


def _answered(document: n.Document, code: MarkedCode) -> frozenset[str]:
    answered = set()
    problem, problem_level = None, 0
    for part in find(n.Parent, document):
        is_marked = solutions.is_solution(part) and not is_blank(*part.children)
        if isinstance(part, n.Heading) and (name := problems.answered_under(part)):
            problem, problem_level = name, part.level
        elif problem and (is_marked or code.has(part.place, *solutions.MARKS)):
            answered.add(problem)
        elif isinstance(part, n.Heading) and part.level <= problem_level:
            problem = None
    return frozenset(answered)


def _misnamed(parts: list[n.Heading | n.Div], job: Job) -> Iterator[Fault]:
    names = [problem.id for problem in job.config.problems]
    for part in parts:
        if isinstance(part, n.Heading):
            name = problems.answered_under(part)
        else:
            name = part.attributes.values.get("problem")
            if _is_misspelt_answer(part):
                yield Fault("unknown div", part.place, "did you mean `::: answer`?")
        if name is not None and name not in names:
            hint = suggest(name, names) or "list it under `problems`"
            yield Fault(f"the config has no problem `{name}`", part.place, hint)


def _is_misspelt_answer(div: n.Div) -> bool:
    classes = div.attributes.classes
    if "answer" in classes or "given" in classes:
        return False
    return any(nearest(name, ["answer"], cutoff=0.8) for name in classes)


def _omissions(document: n.Document, job: Job) -> Iterator[Fault]:
    """What the config demands and the report lacks."""
    or_draft = "" if job.request.draft else ", or build with --draft"
    headings = list(find(n.Heading, document))
    titles = {plain_text(heading).casefold() for heading in headings}
    for index, section in enumerate(job.config.sections):
        if section.casefold() not in titles:
            hint = f"add the heading `# {section}`"
            yield Fault(f"the section “{section}” is missing", job.place("sections", index), hint)
    places: dict[str | None, Place] = {
        problems.answered_under(heading): heading.place for heading in headings
    }
    for index, problem in enumerate(job.config.problems):
        if problem.id in document.hidden_problems:
            continue
        message = f"problem `{problem.id}` has no answer"
        if problem.id not in places:
            hint = f"add a heading that ends in {{#prb-{problem.id}}}{or_draft}"
            yield Fault(message, job.place("problems", index), hint)
        elif problem.id not in document.answered:
            hint = f"put the answer between `::: answer` and `:::`{or_draft}"
            yield Fault(message, places[problem.id], hint)


def _on_own_pages(document: n.Document) -> n.Document:
    """A page starts at each problem, or at a heading just above it, which would be left behind."""
    starts = set()
    for parent in walk(document):
        for siblings in child_lists(parent):
            for above, node in pairwise((None, *siblings)):
                if isinstance(node, n.Heading) and problems.answered_under(node):
                    first = above if isinstance(above, n.Heading) else node
                    starts.add(first.attributes.id)

    def on_new_page(heading: n.Heading) -> n.Node:
        return heading.with_class("new-page") if heading.attributes.id in starts else heading

    return rewrite(document, n.Heading, on_new_page)
