"""Set the citations and list the works: in a CSL style, or numbered as they are first cited."""

import re
from dataclasses import replace
from typing import Any

from reroll.citations import bibtex
from reroll.document import nodes as n
from reroll.document.labels import canonical
from reroll.document.plain import plain_text
from reroll.document.tree import find, rewrite
from reroll.errors import Fault, Place, suggest, warn
from reroll.resolve.labels import targets
from reroll.source.job import Job
from reroll.text.words import Words

_OWN_HEADINGS = (
    "references", "bibliography", "works cited", "literature cited", "reference",
    "literaturverzeichnis", "quellen", "bibliographie", "bibliografía", "bibliografia",
)  # fmt: skip


def tell_citations_from_references(document: n.Document, job: Job) -> n.Document:
    """A key that starts like a label is cited if a work has it, and nothing has that label."""
    if next(find(n.ReferenceOrCitation, document), None) is None:
        return document
    library = bibtex.read_library(job)
    labels = {canonical(label) for label in targets(document)}

    def is_a_work(key: str) -> bool:
        is_listed = key in library.entries or key.lower() in library.damage
        return is_listed and canonical(key[0].lower() + key[1:]) not in labels

    def chosen(both: n.ReferenceOrCitation) -> n.Node | n.Nodes:
        return both.citation if all(map(is_a_work, both.labels)) else both.children

    return rewrite(document, n.ReferenceOrCitation, chosen)


def cite_works(document: n.Document, job: Job) -> n.Document:
    uncited = re.findall(r"@(\*|\w+(?:[-:.+/]\w+)*)", str(job.metadata.get("nocite", "")))
    if not uncited and next(find(n.Citation, document), None) is None:
        return document
    library = bibtex.read_library(job)
    entries = library.entries
    numbers: dict[str, int] = {}  # by key
    errors: list[Fault] = []

    def count(key: str, place: Place) -> None:
        if key.lower() in library.damage:
            errors.append(library.damage[key.lower()])
        if key.lower() in library.blemishes:
            warn(library.blemishes[key.lower()])
        if key in entries:
            numbers.setdefault(entries[key].key, len(numbers) + 1)
        else:
            hint = suggest(key, entries) or "name a .bib file under `bibliography`"
            errors.append(Fault(f"no reference has the key `{key}`", place, hint))

    for citation in find(n.Citation, document):
        for work in citation.works:
            count(work.key, citation.place)
    for key in entries if "*" in uncited else uncited:
        count(key, job.place("nocite"))
    document = document.with_faults(errors, is_lenient=job.dialect.forgives_faults)
    if job.config.csl and numbers:
        from reroll.citations.csl.styled import in_style

        document, works = in_style(document, job, entries, list(numbers))
        return _with_list(document, works, job.words) if works else document
    document = rewrite(document, n.Citation, lambda c: _in_brackets(c, entries, numbers, job.words))
    if not numbers:
        return document
    place = Place(job.source)
    items = tuple(
        n.Item(place, bibtex.formatted(entries, key, place), n.Attributes(f"ref-{number}"))
        for key, number in numbers.items()
    )
    works = n.ItemList(place, items, n.styled_as("references"), is_ordered=True)
    return _with_list(document, works, job.words)


def _in_brackets(
    citation: n.Citation, library: Any, numbers: dict[str, int], words: Words
) -> n.Nodes:
    place = citation.place
    separator = "; " if any(work.after for work in citation.works) else ", "
    text = "["
    if citation.names_author and citation.works[0].key not in library:
        return (n.Text(place, citation.typed),)  # it may well be someone's handle
    if citation.names_author:
        text = f"{bibtex.authors(library[citation.works[0].key], words)}\xa0["
    nodes: list[n.Node] = []
    for work in citation.works:
        nodes.append(n.Text(place, text + work.before))
        if work.key in library:
            number = numbers[library[work.key].key]
            nodes.append(n.Link(place, (n.Text(place, str(number)),), address=f"#ref-{number}"))
        else:
            nodes.append(n.Text(place, f"@{work.key}?"))
        text = work.after + separator
    return *nodes, n.Text(place, text.removesuffix(separator) + "]")


def _with_list(document: n.Document, works: n.Node, words: Words) -> n.Document:
    """It goes in the div `#refs`, or else at the end of the body."""

    def filled(div: n.Div) -> n.Node:
        return replace(div, children=(works, *div.children)) if div.attributes.id == "refs" else div

    if (with_div := rewrite(document, n.Div, filled)) is not document:
        return with_div
    headings = list(find(n.Heading, *document.body))
    own_headings = (*_OWN_HEADINGS, words["references"].lower())
    if headings and plain_text(headings[-1]).lower() in own_headings:
        return replace(document, body=(*document.body, works))
    title = (n.Text(works.place, words["references"]),)
    heading = n.Heading(works.place, title, n.styled_as("unnumbered"), level=1)
    return replace(document, body=(*document.body, heading, works))
