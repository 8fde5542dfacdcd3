"""Drop what the author hid, before anything counts it or refers to it."""

from dataclasses import replace

from reroll.document import nodes as n
from reroll.document.plain import is_blank
from reroll.document.tree import rewrite
from reroll.resolve import problems
from reroll.resolve.hiding import solutions
from reroll.resolve.hiding.near_misses import near_misses
from reroll.resolve.hiding.styles import empty_what_styles_hide
from reroll.resolve.hiding.unmarked_solutions import UnmarkedSolutions
from reroll.source.formats import conditions
from reroll.source.formats.marked_code import MarkedCode
from reroll.source.job import Job


def drop_hidden(document: n.Document, job: Job) -> n.Document:
    """If the headings declare the problems, a problem whose heading is hidden does not exist."""
    is_handout = job.request.edition == "handout"
    shown = _shown(document, job, drops_answers=is_handout)
    if not job.is_sheet:
        return shown
    hidden = problems.with_headings(document) - problems.with_headings(shown)
    if hidden and is_handout:  # a heading that went with an answer keeps its number in the key
        hidden -= problems.with_headings(_shown(document, job, drops_answers=False))
    return replace(shown, hidden_problems=frozenset(hidden))


def _shown(document: n.Document, job: Job, drops_answers: bool) -> n.Document:
    code = MarkedCode(job)
    unmarked = UnmarkedSolutions(job, code)

    def is_answer(node: n.Node) -> bool:
        if code.has(node.place, *solutions.MARKS):
            return code.has(node.place, "answer") or not code.has(node.place, "given")
        if not isinstance(node, n.Parent):
            return False
        # A mark on "Answer:" alone is meant for the paragraph or the `<details>` that it opens.
        first = next((child for child in node.children if not is_blank(child)), None)
        if isinstance(first, n.Span | n.Element) and solutions.is_solution(first):
            is_summary = isinstance(first, n.Element) and first.tag == "summary"
            if is_summary or (isinstance(node, n.Paragraph) and unmarked.is_label(first)):
                return True
        return solutions.is_solution(node)

    def is_hidden(node: n.Node) -> bool:
        if drops_answers and is_answer(node):
            return True
        if isinstance(node, n.Float) and node.children and all(map(is_hidden, node.children)):
            return True  # or its caption would be printed with nothing above it
        if not isinstance(node, n.Parent):
            return False
        return conditions.is_hidden(job, node.attributes.classes, node.attributes.values)

    def hides_its_section(title: n.Node) -> bool:
        if code.has(title.place, *solutions.MARKS):  # that mark ends with its cell
            return False
        if isinstance(title, n.Element):  # to a browser, `<h2 hidden>` hides only itself
            return drops_answers and is_answer(title)
        return is_hidden(title)

    def shown(siblings: n.Nodes) -> n.Nodes:
        kept: list[n.Node] = []
        hidden_level = 0  # a hidden heading takes its section with it
        for node in siblings:
            level, title = solutions.as_title(node)
            if level and not 0 < hidden_level < level:
                hidden_level = level if hides_its_section(title) else 0
            if not hidden_level and not is_hidden(node):
                kept.append(node)
        return tuple(kept)

    def without_hidden(parent: n.Parent) -> n.Node | n.Nodes:
        if is_hidden(parent):  # in a caption or a title, which are not among the children
            return ()
        kept = shown(parent.children)
        return parent if len(kept) == len(parent.children) else replace(parent, children=kept)

    document = rewrite(replace(document, body=shown(document.body)), n.Parent, without_hidden)
    faults = list(near_misses(document, job))
    if drops_answers:
        faults += unmarked.in_handout(*document.body)
    # `verify` rebuilds a PDF that is already published, so these faults only warn there.
    document = document.with_faults(faults, is_lenient=job.versions is not None)
    return empty_what_styles_hide(document, job)
