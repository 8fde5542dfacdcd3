"""Set a document's citations in a CSL style, and make its list of references."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from reroll.citations import bibtex
from reroll.citations.csl import processor
from reroll.citations.csl.items import as_item
from reroll.citations.csl.locators import split_locator
from reroll.citations.csl.raised import close_up
from reroll.citations.csl.rich_text import RichText
from reroll.citations.front_matter import ListedWork
from reroll.document import nodes as n
from reroll.document.plain import plain_text
from reroll.document.tree import child_lists, rewrite
from reroll.errors import Fault, Place, ReportError, warn
from reroll.source.citation_style import style_of
from reroll.source.job import Job
from reroll.text.words import Words

_NUMBERED = Path(__file__).with_name("numbered.csl")
_AUTHOR_DATE = Path(__file__).with_name("author_date.csl")
# citeproc's marks for a part that came out empty.
_EMPTY = re.compile(r"\[NO_PRINTED_FORM\]|\[CSL STYLE ERROR[^\]]*\]")


def in_style(
    document: n.Document, job: Job, library: Any, keys: list[str]
) -> tuple[n.Document, n.Node | None]:
    """`keys` are the works to list, in the order in which they are first cited."""
    style = _Style(job, library, keys)
    citations = list(_with_note_numbers(document))
    clusters = [style.clusters(*citation) for citation in citations]
    formatted = style.process([cluster for group in clusters for cluster in group])
    anchors = {work: f"ref-{number}" for number, work in enumerate(formatted.ids, start=1)}
    texts = iter(formatted.citations)
    finished = []
    for (citation, _, is_in_note), group in zip(citations, clusters, strict=True):
        html = _EMPTY.sub("", ", ".join(next(texts) for _ in group)).strip()
        if group and not html:
            warn(Fault("the style prints nothing for this citation", citation.place))
        nodes = RichText(html, citation.place, anchors).nodes
        finished.append(style.finished(citation, nodes, is_in_note))
    for key, work in style.ids.items():
        if anchors and work not in anchors:
            warn(Fault(f"the style prints no entry for `{key}`", job.place("csl")))
    in_order = iter(finished)
    document = close_up(rewrite(document, n.Citation, lambda _: next(in_order)))
    return document, _listed(formatted, anchors, Place(job.source))


class _Style:
    def __init__(self, job: Job, library: Any, keys: list[str]) -> None:
        self.job = job
        self.library = library
        self.ids = {key: f"work-{number}" for number, key in enumerate(keys)}
        self.is_plain_numbers = not job.config.csl and not job.dialect.cites_by_author
        default = _NUMBERED if self.is_plain_numbers else _AUTHOR_DATE
        self.xml = style_of(job) if job.config.csl else default.read_bytes()
        root = ElementTree.fromstring(self.xml)
        self.makes_notes = root.get("class") == "note"
        category = root.find("{*}info/{*}category[@citation-format]")
        kind = "" if category is None else category.get("citation-format")
        is_numbered = kind in ("numeric", "label") or not _cites_by_name(root)
        self.shows_authors = not self.makes_notes and not is_numbered
        # IEEE writes [1, p. 3], [2]. In one pair of brackets, the 2 would read as a page.
        self.splits_at_locators = root.findtext("{*}info/{*}id") == "reroll-ieee"
        is_chosen = ("lang",) in job.places
        lang = job.config.lang if is_chosen else root.get("default-locale", job.config.lang)
        self.locale = processor.locale_for(lang)

    def clusters(self, citation: n.Citation, note: int, is_in_note: bool) -> list[dict[str, Any]]:
        """What citeproc is asked for. A key that no work has is left out."""
        cites = []
        for work in citation.works:
            if work.key in self.library:
                cite: dict[str, Any] = {"id": self.ids[self.library[work.key].key]}
                cite |= {"prefix": work.before, "suffix": work.after}
                if not self.is_plain_numbers:  # this style prints "p. 3" as it was typed
                    cite |= {"suffix": ""} | split_locator(work.after, self.locale)
                cite["suppress-author"] = work.hides_author and (
                    self.shows_authors or self.makes_notes
                )
                cites.append(cite)
        if cites and self.makes_notes and not is_in_note:  # it starts a sentence
            cites[0]["prefix"] = cites[0]["prefix"][:1].upper() + cites[0]["prefix"][1:]
        if self.is_plain_numbers and any(cite["suffix"] for cite in cites):
            for cite in cites[:-1]:  # in [1, p. 3, 2], the 2 would read as a page
                cite["suffix"] += ";"
        properties: dict[str, Any] = {"noteIndex": note if self.makes_notes else 0}
        if citation.names_author and self.shows_authors:
            properties["mode"] = "composite"
        groups = [cites] if cites else []
        if self.splits_at_locators and any(work.after for work in citation.works):
            groups = [[cite] for cite in cites]
        return [{"citationItems": group, "properties": properties} for group in groups]

    def process(self, clusters: list[dict[str, Any]]) -> processor.Formatted:
        words = replace(self.job.words, lang=self.locale)
        if not self.ids:  # no key was found, so there is no need to start citeproc
            return processor.Formatted(citations=[], entries=[], ids=[], hangs=False)
        items = {work: self._item(key, words) | {"id": work} for key, work in self.ids.items()}
        cited = {cite["id"] for cluster in clusters for cite in cluster["citationItems"]}
        uncited = [work for work in items if work not in cited]
        try:
            return processor.process(self.xml, self.locale, items, clusters, uncited)
        except ReportError as error:
            fault = error.faults[0]
            raise ReportError(fault.message, self.job.place("csl"), fault.hint) from None

    def _item(self, key: str, words: Words) -> dict[str, Any]:
        if isinstance(listed := self.library[key], ListedWork):
            return listed.item
        return as_item(self.library, key, words, self.is_plain_numbers)

    def finished(self, citation: n.Citation, nodes: n.Nodes, is_in_note: bool) -> n.Nodes:
        place, first = citation.place, citation.works[0].key
        if citation.names_author and first not in self.library:
            return (n.Text(place, citation.typed),)
        missing = (work for work in citation.works if work.key not in self.library)
        if unknown := [f"{work.before}@{work.key}?{work.after}" for work in missing]:
            nodes += (n.Text(place, f"{' ' if nodes else ''}[{'; '.join(unknown)}]"),)
        if self.makes_notes and not is_in_note:
            nodes = (n.Footnote(place, (n.Paragraph(place, nodes, is_tight=True),)),)
        whole = n.Span(place, nodes, n.styled_as("citation"))
        is_named = self.shows_authors or (self.makes_notes and is_in_note)
        authors = (
            bibtex.authors(self.library[first], self.job.words) if citation.names_author else ""
        )
        return (n.Text(place, f"{authors}\xa0"), whole) if authors and not is_named else (whole,)


def _cites_by_name(style: ElementTree.Element) -> bool:
    """Whether a citation can print names. A style need not say what kind it is."""
    macros = {macro.get("name"): macro for macro in style.findall("{*}macro")}
    pending = style.findall("{*}citation/{*}layout")
    while pending:
        part = pending.pop()
        if part.find(".//{*}names") is not None:
            return True
        for call in part.findall(".//*[@macro]"):
            if call.get("macro") in macros:
                pending.append(macros.pop(call.get("macro")))
    return False


def _with_note_numbers(document: n.Document) -> Iterator[tuple[n.Citation, int, bool]]:
    """Each citation, the number of its note if it makes one, and whether it stands in one."""
    count = 0

    def within(node: n.Node, is_in_note: bool) -> Iterator[tuple[n.Citation, int, bool]]:
        nonlocal count
        if isinstance(node, n.Citation | n.Footnote) and not is_in_note:
            count += 1
        if isinstance(node, n.Citation):
            yield node, count, is_in_note
        for children in child_lists(node):
            for child in children:
                yield from within(child, is_in_note or isinstance(node, n.Footnote))

    return within(document, False)


def _listed(formatted: processor.Formatted, anchors: dict[str, str], place: Place) -> n.Node | None:
    """A numbered list if the style numbers its entries as a list can, or else paragraphs."""
    entries = [RichText(html, place, anchors) for html in formatted.entries]
    if not entries:
        return None
    ids = [n.Attributes(anchors[work]) for work in formatted.ids]
    labels = [plain_text(*entry.label).strip() for entry in entries]
    for pattern, classes in (("[{}]", ("references",)), ("{}.", ("references", "decimal"))):
        if labels == [pattern.format(number + 1) for number in range(len(labels))]:
            items = (n.Item(place, entry.nodes, id) for entry, id in zip(entries, ids, strict=True))
            return n.ItemList(place, tuple(items), n.styled_as(*classes), is_ordered=True)
    paragraphs = []
    for entry, attributes in zip(entries, ids, strict=True):
        label = (*entry.label, n.Text(place, " ")) if entry.label else ()
        paragraphs.append(n.Paragraph(place, (*label, *entry.nodes), attributes))
    listed = n.Div(place, tuple(paragraphs), n.styled_as("references"))
    return listed.with_class("hanging") if formatted.hangs or any(labels) else listed
