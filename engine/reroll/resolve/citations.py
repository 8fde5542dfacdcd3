"""Number the works in the order in which they are first cited, and list them."""

from dataclasses import replace
from typing import Any

from reroll.document import nodes as n
from reroll.document.plain import plain_text
from reroll.document.tree import find, rewrite
from reroll.errors import Fault, Place, suggest
from reroll.resolve import bibtex
from reroll.source.job import Job

_OWN_HEADINGS = ("references", "bibliography", "works cited")


def cite_works(document: n.Document, job: Job) -> n.Document:
    if next(find(n.Citation, document), None) is None:
        return document
    library = bibtex.read_library(job)
    numbers: dict[str, int] = {}  # by key
    errors: list[Fault] = []

    def numbered(citation: n.Citation) -> n.Nodes:
        for work in citation.works:
            if work.key not in library:
                hint = suggest(work.key, library) or "name a .bib file under `bibliography`"
                errors.append(Fault(f"no reference has the key `{work.key}`", citation.place, hint))
                return ()
            numbers.setdefault(library[work.key].key, len(numbers) + 1)
        return _in_brackets(citation, library, numbers)

    document = rewrite(document, n.Citation, numbered).with_errors(errors)
    place = Place(job.source)
    items = tuple(
        n.Item(place, bibtex.formatted(library, key, place), n.Attributes(f"ref-{number}"))
        for key, number in numbers.items()
    )
    return _with_list(
        document, n.ItemList(place, items, n.styled_as("references"), is_ordered=True)
    )


def _in_brackets(citation: n.Citation, library: Any, numbers: dict[str, int]) -> n.Nodes:
    place = citation.place
    separator = "; " if any(work.after for work in citation.works) else ", "
    text = "["
    if citation.names_author:
        text = f"{bibtex.authors(library[citation.works[0].key])}\xa0["
    nodes: list[n.Node] = []
    for work in citation.works:
        number = numbers[library[work.key].key]
        nodes.append(n.Text(place, text + work.before))
        nodes.append(n.Link(place, (n.Text(place, str(number)),), address=f"#ref-{number}"))
        text = work.after + separator
    return *nodes, n.Text(place, text.removesuffix(separator) + "]")


def _with_list(document: n.Document, works: n.ItemList) -> n.Document:
    """It goes in the div `#refs`, or else at the end of the body."""

    def filled(div: n.Div) -> n.Node:
        return replace(div, children=(works, *div.children)) if div.attributes.id == "refs" else div

    if (with_div := rewrite(document, n.Div, filled)) is not document:
        return with_div
    headings = list(find(n.Heading, *document.body))
    if headings and plain_text(headings[-1]).lower() in _OWN_HEADINGS:
        return replace(document, body=(*document.body, works))
    title = (n.Text(works.place, "References"),)
    heading = n.Heading(works.place, title, n.styled_as("unnumbered"), level=1)
    return replace(document, body=(*document.body, heading, works))
