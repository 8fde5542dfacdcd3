"""Put in the words that open a div: "Answer.", "Theorem 2.", "Problem 1 (5 points).", "Note"."""

from dataclasses import replace

from reroll.document import nodes as n
from reroll.document.labels import CALLOUTS, NOUNS, kind_of
from reroll.document.plain import is_blank
from reroll.document.tree import find, rewrite
from reroll.resolve import problems
from reroll.source.job import Job
from reroll.text.words import Words

_PROOFS = ("proof", "remark", "solution")
_CALLOUTS = [NOUNS[kind] for kind in CALLOUTS]
_STEPS_KEPT_WHOLE = 12


def add_leads(document: n.Document, job: Job) -> n.Document:
    with_heading = problems.with_headings(document)

    def with_lead(div: n.Div) -> n.Node:
        classes = div.attributes.classes
        if callout := next((name for name in classes if name.startswith("callout-")), None):
            kind = callout.removeprefix("callout-")
            return _callout(div, job.words[kind] if kind in _CALLOUTS else kind.capitalize())
        if kind_of(div.attributes.id) == "alg" or "latex-algorithm" in classes:
            return _algorithm(div)
        if div.noun:
            return _theorem(div)
        if name := div.attributes.values.get("problem"):
            return _question(div, job, name, has_heading=name in with_heading)
        if "answer" in classes:
            return _answer(div, job.words)
        for name in _PROOFS if job.dialect.has_loose_markup else ("proof",):
            if name in classes:
                return _proof(div, job.words[name])
        if "callout" in classes and div.title:
            return _callout(div, "")
        return div

    return rewrite(document, n.Div, with_lead)


def _callout(div: n.Div, noun: str) -> n.Node:
    title = div.title or (n.Text(div.place, noun),)
    if div.number:
        name = f"{div.noun} {div.number}"
        title = (n.Text(div.place, f"{name}: " if div.title else name), *div.title)
    lead = n.Paragraph(div.place, title, n.styled_as("callout-title"))
    return replace(div, children=(lead, *div.children), title=()).with_class("callout")


def _theorem(div: n.Div) -> n.Node:
    place = div.place
    name = n.Styled(place, (n.Text(place, f"{div.noun} {div.number}"),), style="strong")
    if div.title:
        return _run_in(div, name, n.Text(place, " ("), *div.title, n.Text(place, "). "))
    return _run_in(div, name, n.Text(place, ". "))


def _algorithm(div: n.Div) -> n.Node:
    """Its name has a line of its own, which the theme puts between rules."""
    place = div.place
    name = n.Styled(place, (n.Text(place, f"{div.noun} {div.number}."),), style="strong")
    words = (name, n.Text(place, " "), *div.title)
    title = n.Paragraph(place, words, n.styled_as("algorithm-title"))
    div = replace(div, children=(title, *div.children), title=()).with_class("algorithm")
    lines = [line for line in find(n.Paragraph, div) if "step" in line.attributes.classes]
    is_short = len([*find(n.Item, div), *lines]) <= _STEPS_KEPT_WHOLE
    return div.with_class("whole") if is_short else div


def _proof(div: n.Div, noun: str) -> n.Node:
    place = div.place
    name = n.Styled(place, (n.Text(place, noun),), style="emphasis")
    if div.title:
        return _run_in(div, name, n.Text(place, " ("), *div.title, n.Text(place, "). "))
    return _run_in(div, name, n.Text(place, ". "))


def _question(div: n.Div, job: Job, name: str, has_heading: bool) -> n.Node:
    """It links to its answer. In a handout, which has none, it takes the problem's label."""
    place, number = div.place, problems.number_of(job, name)
    noun = job.words["problem"]
    title: n.Node = n.Text(place, f"{noun} {number}")
    if job.request.edition == "handout" and not has_heading:
        div = replace(div, noun=noun, number=number).with_id(f"prb-{name}")
    elif has_heading:
        title = n.Link(place, (title,), address=f"#prb-{name}")
    points = problems.worth(job, name)
    ending = f" ({points}). " if points else ". "
    return _run_in(div, n.Styled(place, (title,), style="strong"), n.Text(place, ending))


def _answer(div: n.Div, words: Words) -> n.Node:
    place = div.place
    if is_blank(*div.children):
        note = n.Text(place, words["not_answered"])
        return replace(div, children=(n.Paragraph(place, (note,), n.styled_as("unanswered")),))
    word = n.Text(place, f"{words['answer']}.")
    lead = n.Styled(place, (word,), n.styled_as("lead"), style="strong")
    return _run_in(div, lead, n.Text(place, " "))


def _run_in(div: n.Div, *lead: n.Node) -> n.Node:
    """The lead starts the first paragraph, or else has a line of its own."""
    children = div.children
    if children and isinstance(first := children[0], n.Paragraph):
        opening = replace(first, children=(*lead, *first.children), is_tight=False)
        children = children[1:]
    else:
        opening = n.Paragraph(div.place, lead, is_tight=True)
    return replace(div, children=(opening, *children), title=())
