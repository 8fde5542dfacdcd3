"""Look up the cited works, format their citations, and add the list of references."""

import re
from dataclasses import replace

from reroll.citations import bibtex
from reroll.citations.csl.styled import in_style
from reroll.document import nodes as n
from reroll.document.labels import canonical
from reroll.document.plain import plain_text
from reroll.document.tree import find, rewrite
from reroll.errors import Fault, Place, suggest, warn
from reroll.source.job import Job
from reroll.text.words import Words

_OWN_HEADINGS = (
    "references", "bibliography", "works cited", "literature cited", "reference",
    "literaturverzeichnis", "quellen", "bibliographie", "bibliografía", "bibliografia",
)  # fmt: skip


def tell_from_references(document: n.Document, job: Job) -> n.Document:
    """A key that starts like a label is cited if a work has it, and nothing has that label."""
    library = bibtex.read_library(job)
    labels = {canonical(target.attributes.id) for target in find(n.Target, document)}

    def is_a_work(key: str) -> bool:
        is_listed = key in library.entries or key.lower() in library.errors
        return is_listed and canonical(key[0].lower() + key[1:]) not in labels

    def chosen(both: n.ReferenceOrCitation) -> n.Node | n.Nodes:
        return both.citation if all(map(is_a_work, both.labels)) else both.children

    return rewrite(document, n.ReferenceOrCitation, chosen)


def cite_works(document: n.Document, job: Job) -> n.Document:
    uncited = re.findall(r"@(\*|\w+(?:[-:.+/]\w+)*)", str(job.metadata.get("nocite", "")))
    library = bibtex.read_library(job)
    entries = library.entries
    keys: list[str] = []  # in the order in which they are cited
    errors: list[Fault] = []

    def look_up(key: str, place: Place) -> None:
        if key.lower() in library.errors:
            errors.append(library.errors[key.lower()])
        if key.lower() in library.warnings:
            warn(library.warnings[key.lower()])
        if key in entries:
            keys.append(entries[key].key)
        else:
            hint = suggest(key, entries) or "name a .bib file under `bibliography`"
            errors.append(Fault(f"no reference has the key `{key}`", place, hint))

    for citation in find(n.Citation, document):
        for work in citation.works:
            look_up(work.key, citation.place)
    for key in entries if "*" in uncited else uncited:
        look_up(key, job.place("nocite"))
    document = document.with_faults(errors, is_lenient=job.dialect.forgives_faults)
    document, works = in_style(document, job, entries, list(dict.fromkeys(keys)))
    return _with_list(document, works, job.words) if works else document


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
