"""Read .bib files, with pybtex."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any

from reroll.citations.front_matter import ListedWork, listed_works
from reroll.errors import Fault, Place
from reroll.source.job import Job
from reroll.text.decoding import decode
from reroll.text.tex import words
from reroll.text.words import Words

MONTHS = Words().listed("months")


@dataclass(frozen=True)
class Library:
    """Keys may be in any letter case. A fault counts only if its entry is cited."""

    entries: Any = field(default_factory=dict)
    errors: dict[str, Fault] = field(default_factory=dict)  # by key, in lower case
    warnings: dict[str, Fault] = field(default_factory=dict)  # what BibTeX only warns of


def read_library(job: Job) -> Library:
    names = [job.locate(reference) for reference in job.config.bibliography]
    library = _parsed(tuple((name, job.files[name]) for name in names)) if names else Library()
    if listed := list(listed_works(job)):
        from pybtex.utils import OrderedCaseInsensitiveDict

        # As in Pandoc, the front matter wins over a file.
        entries = [*library.entries.items(), *((work.key, work) for work in listed)]
        return replace(library, entries=OrderedCaseInsensitiveDict(entries))
    return library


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
                is_error = is_syntax and not isinstance(error, UndefinedMacro)
                faults = library.errors if is_error else library.warnings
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
    if isinstance(entry, ListedWork):
        people = entry.item.get("author") or entry.item.get("editor") or []
        names = [person.get("family") or person.get("literal", "") for person in people]
    else:
        people = entry.persons.get("author") or entry.persons.get("editor") or []
        names = [words(" ".join(person.prelast_names + person.last_names)) for person in people]
    if len(names) > 2 or names[1:] == ["others"]:
        return f"{names[0]} et al."
    return f" {known['and']} ".join(names)
