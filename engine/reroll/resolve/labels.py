"""Spell labels one way, refuse one that is used twice, and give every heading its own."""

import re
from collections import Counter
from dataclasses import replace

from reroll.document import nodes as n
from reroll.document.labels import canonical
from reroll.document.plain import plain_text
from reroll.document.tree import find, rewrite, rewrite_all
from reroll.errors import Fault, Place
from reroll.source.job import Job


def give_labels(document: n.Document, job: Job) -> n.Document:
    """The author's labels come first. A generated label that clashes gets a suffix."""
    places: dict[str, Place] = {}
    errors: list[Fault] = []
    used_twice: set[str] = set()
    repeats: Counter[str] = Counter()

    def authors_own(target: n.Target) -> n.Node:
        label = canonical(target.attributes.id)
        if not label:
            return target
        if label in places:
            hint = f"it is also at line {places[label].line}; rename one"
            errors.append(Fault(f"the label `{label}` is used twice", target.place, hint))
            used_twice.add(label)
            return with_fresh_label(target, label)  # references lead to the first
        places[label] = target.place
        return target if label == target.attributes.id else target.with_id(label)

    def with_fresh_label(target: n.Target, stem: str) -> n.Node:
        label = stem
        while label in places:
            repeats[stem] += 1
            label = f"{stem}-{repeats[stem]}"
        places[label] = target.place
        return target.with_id(label)

    def ours(target: n.Target) -> n.Node:
        return with_fresh_label(target, target.attributes.id) if target.attributes.id else target

    def named(heading: n.Heading) -> n.Node:
        return heading if heading.attributes.id else with_fresh_label(heading, _slug(heading))

    def doubted(reference: n.Reference) -> n.Node | n.Nodes:
        """Its number may be the wrong one of the two, and the reader should see that."""
        if canonical(reference.label) not in used_twice:
            return reference
        place = reference.place
        trace = n.Span(place, (n.Text(place, f"{reference.label}?"),), n.styled_as("stand-in"))
        return reference, n.Text(place, " "), trace

    written = rewrite(replace(document, appendices=()), n.Target, authors_own)
    appendices = rewrite_all(document.appendices, n.Target, ours)
    document = replace(written, appendices=appendices)
    document = rewrite(document, n.Heading, named)
    if used_twice:
        document = rewrite(document, n.Reference, doubted)
    return document.with_faults(errors, is_lenient=job.dialect.forgives_faults)


def targets(document: n.Document) -> dict[str, n.Target]:
    found = find(n.Target, document)
    return {target.attributes.id: target for target in found if target.attributes.id}


def _slug(heading: n.Heading) -> str:
    """Pandoc's identifier for a heading that was given none."""
    slug = re.sub(r"[^\w.-]", "", plain_text(heading).lower().replace(" ", "-"))
    from_first_letter = re.sub(r"^[\W\d_]+", "", slug)
    return from_first_letter.replace("prb-", "prb_", 1) or "section"
