"""Read .bib files and format their entries, with pybtex."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any

from reroll.document import nodes as n
from reroll.errors import Fault, Place, ReportError
from reroll.source.job import Job
from reroll.text.decoding import decode
from reroll.text.tex import words
from reroll.text.words import Words

MONTHS = Words().listed("months")
_TEX = re.compile(r"\$[^$\s][^$]*(?<!\s)\$|\\[A-Za-z]+ ?")  # that pybtex leaves in an entry
_ADDRESS = re.compile(r"\\(?:url|(href))\s*\{([^{}]*)\}")
_BIBTEX_NAMES = {"journaltitle": "journal", "location": "address"}  # of biblatex's fields
_HOMES = (
    "howpublished",
    "journal",
    "booktitle",
    "publisher",
    "institution",
    "organization",
    "school",
)
_SYMBOLS = {"ndash": "–", "newblock": " ", "nbsp": "\xa0"}


@dataclass(frozen=True)
class Library:
    """Keys may be in any letter case. A fault counts only if its entry is cited."""

    entries: Any = field(default_factory=dict)
    damage: dict[str, Fault] = field(default_factory=dict)  # by key, in lower case
    blemishes: dict[str, Fault] = field(default_factory=dict)  # what BibTeX only warns of


def read_library(job: Job) -> Library:
    names = [job.locate(reference) for reference in job.config.bibliography]
    return _parsed(tuple((name, job.files[name]) for name in names)) if names else Library()


@lru_cache(maxsize=1)  # a sweep reads the same files under every seed
def _parsed(files: tuple[tuple[str, bytes], ...]) -> Library:
    from pybtex.database.input.bibtex import Parser, UndefinedMacro
    from pybtex.errors import capture
    from pybtex.scanner import PybtexSyntaxError

    months = {spelling: month for month in MONTHS for spelling in (month, month[:3], month[:4])}
    parser = Parser(macros=months)
    library = Library(parser.data.entries)
    for name, data in files:
        for place, key, text in _entries(name, decode(data, name)):
            with capture() as errors:  # pybtex then goes on, as BibTeX does
                parser.parse_string(text)
            for error in errors:
                is_syntax = isinstance(error, PybtexSyntaxError)
                if is_syntax and error.error_context_info[0]:
                    continue  # at an @ in the remarks that follow the entry
                reason = error.args[0]
                if isinstance(error, UndefinedMacro):
                    reason = f"`{reason}` is not defined, and is left out"
                fault = Fault(f"in the reference `{key}`: {reason}", place)
                is_damage = is_syntax and not isinstance(error, UndefinedMacro)
                faults = library.damage if is_damage else library.blemishes
                faults.setdefault(key.lower(), fault)
    return library


def _entries(name: str, text: str) -> Iterator[tuple[Place, str, str]]:
    """The place, key and text of each, so that an unclosed brace in one spoils no other."""
    text = re.sub(r"(?m)^[ \t]*%.*", "", text).replace("\xa0", " ")
    line, seen = 1, set()
    for part in re.split(r"(?m)^(?=[ \t]*@\w+\s*[{(])", text):
        key = re.match(r"\s*@\w+\s*[{(]\s*([^\s,{}]*)", part)
        entry = "".join(part.rpartition("}")[0].split())
        if not entry or entry not in seen:  # some are pasted twice
            yield Place(name, line), key[1] if key else "", part.strip()
        seen.add(entry)
        line += part.count("\n")


def authors(entry: Any, known: Words) -> str:
    people = entry.persons.get("author") or entry.persons.get("editor") or []
    names = [words(" ".join(person.prelast_names + person.last_names)) for person in people]
    if len(names) > 2 or names[1:] == ["others"]:
        return f"{names[0]} et al."
    return f" {known['and']} ".join(names)


def formatted(library: Any, key: str, place: Place) -> n.Nodes:
    from pybtex.database import BibliographyData, Entry
    from pybtex.exceptions import PybtexError
    from pybtex.style.formatting.unsrt import Style

    entry = library[key]
    fields = _fields(entry)
    if (parent := fields.pop("crossref", "")) in library:
        fields = _fields(library[parent]) | fields
    details = [fields[name] for name in (*_HOMES, "volume", "pages") if fields.get(name)]
    published = {"howpublished": ", ".join(details)}
    # An entry of a kind that BibTeX lacks, or without a field that it demands, is still listed.
    for kind, given in ((entry.type, fields), ("misc", fields | published)):
        plain = Entry(kind, {name: value for name, value in given.items() if value}, entry.persons)
        try:
            text = Style().format_entry(key, plain, BibliographyData()).text
        except (PybtexError, AttributeError, UnicodeError):
            continue
        return _with_et_al(_without_tex(_nodes(text, place)), entry)
    raise ReportError(f"the reference `{key}` cannot be formatted", hint="check its braces")


def _with_et_al(nodes: n.Nodes, entry: Any) -> n.Nodes:
    """pybtex prints BibTeX's "and others" as one more name."""
    cut_lists = sum(str(people[-1]) == "others" for people in entry.persons.values() if people)
    changed = []
    for node in nodes:
        if cut_lists and isinstance(node, n.Text):
            text, count = re.subn(
                r"(,?) and others(?:\.|(?=,))", r"\1 et al.", node.text, count=cut_lists
            )
            node = replace(node, text=text)
            cut_lists -= count
        changed.append(node)
    return tuple(changed)


def _fields(entry: Any) -> dict[str, str]:
    fields = {name.lower(): value for name, value in entry.fields.items()}
    for name in fields.keys() - {"url", "doi", "eprint"}:  # a bare % would hide the rest
        fields[name] = _ADDRESS.sub(_spelled_out, fields[name])
        fields[name] = re.sub(r"(?<!\\)%", r"\\%", fields[name])
    if fields.get("title") and fields.get("subtitle"):
        fields["title"] += f": {fields['subtitle']}"
    if re.fullmatch(r"0?[1-9]|1[0-2]", fields.get("month", "")):
        fields["month"] = MONTHS[int(fields["month"]) - 1]
    if "doi" in fields:
        fields["doi"] = re.sub(r"https?://(dx\.)?doi\.org/", "", fields["doi"])
    for biblatex, bibtex in _BIBTEX_NAMES.items():
        if biblatex in fields:
            fields.setdefault(bibtex, fields[biblatex])
    if "date" in fields:
        fields.setdefault("year", fields["date"][:4])
    if "title" in fields:  # braces keep its capitals
        fields["title"] = f"{{{fields['title']}}}"
    return fields


def _spelled_out(address: re.Match[str]) -> str:
    """A `\\url`, safe from TeX's ties and dashes. A `\\href` shows only its words."""
    if address[1]:
        return ""
    return "{" + address[2].replace("~", r"{\textasciitilde}").replace("-", "{-}") + "}"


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
