"""Read .bib files and format their entries, with pybtex."""

import re
from dataclasses import replace
from functools import lru_cache
from typing import Any

from reroll.document import nodes as n
from reroll.errors import Place, ReportError
from reroll.source.job import Job
from reroll.text.decoding import decode
from reroll.text.tex import words

_TEX = re.compile(r"\$[^$\s][^$]*(?<!\s)\$|\\[A-Za-z]+ ?")  # that pybtex leaves in an entry
_BIBTEX_NAMES = {"journaltitle": "journal", "location": "address"}  # of biblatex's fields
_HOMES = ("howpublished", "journal", "booktitle", "publisher", "institution", "organization")
_SYMBOLS = {"ndash": "–", "newblock": " ", "nbsp": "\xa0"}


def read_library(job: Job) -> Any:
    """The entries, by key in any letter case."""
    names = [job.locate(reference) for reference in job.config.bibliography]
    return _parsed(tuple((name, job.files[name]) for name in names)) if names else {}


@lru_cache(maxsize=1)  # a sweep reads the same files under every seed
def _parsed(files: tuple[tuple[str, bytes], ...]) -> Any:
    from pybtex.database.input.bibtex import Parser
    from pybtex.exceptions import PybtexError

    parser = Parser()
    for name, data in files:
        try:
            parser.parse_string(decode(data, name))
        except PybtexError as error:
            place = Place(name, getattr(error, "lineno", None))
            raise ReportError(f"this BibTeX cannot be read: {error}", place) from None
    return parser.data.entries


def authors(entry: Any) -> str:
    people = entry.persons.get("author") or entry.persons.get("editor") or []
    names = [words(" ".join(person.prelast_names + person.last_names)) for person in people]
    return f"{names[0]} et al." if len(names) > 2 else " and ".join(names)


def formatted(library: Any, key: str, place: Place) -> n.Nodes:
    from pybtex.database import BibliographyData, Entry
    from pybtex.exceptions import PybtexError
    from pybtex.style.formatting.unsrt import Style

    entry = library[key]
    fields = _fields(entry)
    published = {"howpublished": ", ".join(fields[name] for name in _HOMES if name in fields)}
    # An entry of a kind that BibTeX lacks, or without a field that it demands, is still listed.
    for kind, given in ((entry.type, fields), ("misc", fields | published)):
        plain = Entry(kind, {name: value for name, value in given.items() if value}, entry.persons)
        try:
            text = Style().format_entry(key, plain, BibliographyData(library)).text
        except (PybtexError, AttributeError, UnicodeError):
            continue
        return _without_tex(_nodes(text, place))
    raise ReportError(f"the reference `{key}` cannot be formatted", hint="check its braces")


def _fields(entry: Any) -> dict[str, str]:
    fields = {name.lower(): value for name, value in entry.fields.items()}
    for biblatex, bibtex in _BIBTEX_NAMES.items():
        if biblatex in fields:
            fields.setdefault(bibtex, fields[biblatex])
    if "date" in fields:
        fields.setdefault("year", fields["date"][:4])
    if "title" in fields:  # braces keep its capitals
        fields["title"] = f"{{{fields['title']}}}"
    return fields


def _nodes(text: Any, place: Place) -> n.Nodes:
    """From pybtex's rich text."""
    from pybtex import richtext

    if isinstance(text, richtext.String):
        return (n.Text(place, text.value),)
    if isinstance(text, richtext.Symbol):
        return (n.Text(place, _SYMBOLS[text.name]),)
    children = tuple(node for part in text.parts for node in _nodes(part, place))
    if isinstance(text, richtext.HRef):
        return (n.Link(place, children, address=text.url),)
    if isinstance(text, richtext.Tag):
        return (n.Styled(place, _without_tex(children), style="emphasis"),)
    return children


def _without_tex(nodes: n.Nodes) -> n.Nodes:
    joined: list[n.Node] = []  # braces in a formula have cut it up
    for node in nodes:
        if isinstance(node, n.Text) and joined and isinstance(last := joined[-1], n.Text):
            joined[-1] = replace(last, text=last.text + node.text)
        else:
            joined.append(node)
    return tuple(
        replace(node, text=_TEX.sub(lambda tex: words(tex[0]), node.text))
        if isinstance(node, n.Text)
        else node
        for node in joined
    )
