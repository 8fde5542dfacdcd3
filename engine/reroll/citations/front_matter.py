"""Read the works that a document lists under `references`, in Pandoc's form of CSL."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from reroll.citations.csl.items import read_date
from reroll.errors import Fault, warn
from reroll.source.formats.metadata import as_list
from reroll.source.job import Job

_PEOPLE = ("author", "editor", "translator", "container-author")
_NAME_PARTS = ("family", "given", "literal", "suffix", "dropping-particle", "non-dropping-particle")
_DATES = ("issued", "accessed", "original-date", "event-date")
_IN_CAPITALS = ("doi", "url", "isbn", "issn")


@dataclass(frozen=True)
class ListedWork:
    key: str
    item: dict[str, Any]  # CSL's JSON


def listed_works(job: Job) -> Iterator[ListedWork]:
    for fields in as_list(job.metadata.get("references")):
        if isinstance(fields, dict) and _is_text(fields.get("id")):
            item = dict(_field(str(name), value) for name, value in fields.items())
            item = {name: value for name, value in item.items() if value}
            yield ListedWork(str(fields["id"]), {"type": "document"} | item)
        else:
            hint = "start each work with `- id: key`, or name a .bib file under `bibliography`"
            warn(Fault("a reference without an `id` is left out", job.place("references"), hint))


def _is_text(value: Any) -> bool:
    return value is not None and not isinstance(value, dict | list)


def _field(name: str, value: Any) -> tuple[str, Any]:
    if name in _PEOPLE:
        return name, [person for given in as_list(value) if (person := _person(given))]
    if name in _DATES:
        return name, _date(value)
    if not _is_text(value):
        return name, None
    if name.lower() in _IN_CAPITALS:
        return name.upper(), str(value)
    if name == "page":
        return name, re.sub("-+", "-", str(value))
    text = re.sub(r"\*(\S[^*]*)\*", r"<i>\1</i>", str(value))
    return name, re.sub(r"\[([^\[\]]*)\]\{\.nocase\}", r'<span class="nocase">\1</span>', text)


def _person(given: Any) -> dict[str, str]:
    if isinstance(given, dict):
        return {part: str(given[part]) for part in _NAME_PARTS if _is_text(given.get(part))}
    return {"literal": str(given)} if _is_text(given) else {}


def _date(given: Any) -> dict[str, Any]:
    """`2001-03`, `year:` with `month:` and `day:`, or `date-parts:`. Two of them are a range."""
    if isinstance(given, dict) and "date-parts" in given:
        ends = as_list(given["date-parts"])
        ends = ends if any(isinstance(end, list) for end in ends) else [ends]
        given = ["-".join(map(str, as_list(end))) for end in ends]
    texts = [_date_as_text(end) for end in as_list(given)]
    return read_date("/".join(texts))


def _date_as_text(given: Any) -> str:
    if not isinstance(given, dict):
        return str(given)
    names = ("year", "month", "day", "literal", "raw")
    return "-".join(str(given[name]) for name in names if given.get(name))
