"""A BibTeX entry as CSL's JSON, read as Pandoc reads it."""

import re
from typing import Any

from reroll.citations.csl.titles import marked_up, plain
from reroll.text.words import Words

_TYPES = {
    "article-journal": "article periodical",
    "book": "book mvbook collection proceedings manual reference",
    "chapter": "inbook incollection bookinbook",
    "paper-conference": "inproceedings conference",
    "entry-encyclopedia": "inreference",
    "thesis": "thesis phdthesis mastersthesis",
    "report": "report techreport",
    "manuscript": "unpublished",
    "pamphlet": "booklet",
    "webpage": "online electronic www",
    "software": "software",
    "dataset": "dataset data",
    "patent": "patent",
    "legislation": "standard",
}
_TYPE_OF = {theirs: ours for ours, names in _TYPES.items() for theirs in names.split()}
_THESES = {
    "phdthesis": "phd_thesis",
    "mastersthesis": "masters_thesis",
    "mathesis": "masters_thesis",
}
_PLAIN_FIELDS = {
    "volume": "volume", "edition": "edition", "version": "version", "isbn": "ISBN", "issn": "ISSN",
    "chapter": "chapter-number", "pagetotal": "number-of-pages", "issue": "issue",
    "address": "publisher-place", "location": "publisher-place", "venue": "event-place",
    "shortjournal": "container-title-short", "pubstate": "status",
}  # fmt: skip
_PUBLISHERS = ("school", "institution", "organization", "howpublished", "publisher")
_MONTHS = [month.lower() for month in Words().listed("short_months")]


def as_item(library: Any, key: str, words: Words, is_numbered_style: bool) -> dict[str, Any]:
    """Our numbered style keeps the capitals of a title, and takes only the year from `date`."""
    entry = library[key]
    fields, persons = _own_fields(entry), dict(entry.persons)
    if (parent := fields.get("crossref", "")) in library:
        inherited = _own_fields(library[parent])
        if "title" in inherited:
            inherited.setdefault("booktitle", inherited.pop("title"))
        fields = inherited | fields
        persons = dict(library[parent].persons) | persons
    item: dict[str, Any] = {"type": _TYPE_OF.get(entry.type, "document"), "citation-key": key}
    item |= {ours: plain(fields[name]) for name, ours in _PLAIN_FIELDS.items() if name in fields}
    item |= _titles(fields, words, keeps_case=is_numbered_style)
    item |= _people(persons) | _addresses(fields)
    if is_numbered_style and "date" in fields:
        fields.setdefault("year", fields.pop("date")[:4])
    item["issued"] = read_date(fields["date"]) if "date" in fields else _year_and_month(fields)
    item["accessed"] = read_date(fields.get("urldate", ""))
    item["page"] = re.sub(r"\s*(?:-+|[–—])\s*", "-", plain(fields.get("pages", "")))
    item["publisher"] = "; ".join(plain(fields[name]) for name in _PUBLISHERS if name in fields)
    item["note"] = marked_up(fields.get("note", ""))
    genre = fields.get("type", "")
    thesis = _THESES.get(genre or entry.type)
    item["genre"] = words[thesis] if thesis else plain(genre)
    if item["type"] == "article-journal":
        number = "issue"
    elif item["type"] in ("book", "chapter", "paper-conference"):
        number = "collection-number"
    else:
        number = "number"
    item[number] = plain(fields.get("number", "")) or item.get(number)
    return {name: value for name, value in item.items() if value}


def _own_fields(entry: Any) -> dict[str, str]:
    return {name.lower(): value for name, value in entry.fields.items() if value.strip()}


def _titles(fields: dict[str, str], words: Words, keeps_case: bool) -> dict[str, str]:
    """BibTeX has English titles in title case, and CSL has them in sentence case."""
    language = fields.get("langid", words.lang).lower()
    is_english = language.startswith(("en", "american", "british", "usenglish", "ukenglish"))

    def title(*names: str) -> str:
        parts = (fields[name] for name in names if name in fields)
        return ": ".join(marked_up(part, is_english and not keeps_case) for part in parts)

    journal = marked_up(fields.get("journal") or fields.get("journaltitle", ""))
    short_title = title("shorttitle")
    if not short_title and ":" in title("title", "subtitle"):
        short_title = title("title").partition(":")[0]
    return {
        "title": title("title", "subtitle"),
        "title-short": short_title,
        "container-title": journal or title("booktitle", "booksubtitle"),
        "collection-title": title("series"),
        "event-title": title("eventtitle"),
        "language": "en" if is_english else "und",  # only English is put in title case
    }


def _people(persons: dict[str, Any]) -> dict[str, Any]:
    lists: dict[str, Any] = {}
    with_others = []  # driver.js ends these with et al.
    for role, people in persons.items():
        named = [person for person in people if str(person) != "others"]
        lists[role.lower()] = [_name(person) for person in named]
        if len(named) < len(people):
            with_others.append(role.lower())
    return lists | {"custom": {"others": with_others}}


def _name(person: Any) -> dict[str, Any]:
    parts = {
        "family": person.last_names,
        "given": person.first_names + person.middle_names,
        "dropping-particle": person.prelast_names,
        "suffix": person.lineage_names,
    }
    name = {part: plain(" ".join(names)) for part, names in parts.items() if names}
    return name | {"parse-names": False}


def _addresses(fields: dict[str, str]) -> dict[str, str]:
    def verbatim(name: str) -> str:
        return re.sub(r"\\url\b|\\(?=[_%&#])|[{}]", "", fields.get(name, "")).strip()

    url = verbatim("url")
    archive = fields.get("eprinttype") or fields.get("archiveprefix", "")
    if not url and archive.lower() == "arxiv" and "eprint" in fields:
        url = f"https://arxiv.org/abs/{verbatim('eprint')}"
    return {"URL": url, "DOI": re.sub(r"https?://(dx\.)?doi\.org/", "", verbatim("doi"))}


def read_date(typed: str) -> dict[str, Any]:
    """2001-03-04, a range such as 2001/2003, or words such as "in press"."""
    text = plain(typed)
    if not re.fullmatch(r"\d+(-\d\d?){0,2}(/\d+(-\d\d?){0,2})?", text):
        return {"literal": text} if text else {}
    ends = [[int(part) for part in end.split("-")] for end in text.split("/")]
    shortest = min(map(len, ends))
    return {"date-parts": [end[:shortest] for end in ends]}


def _year_and_month(fields: dict[str, str]) -> dict[str, Any]:
    year, month = plain(fields.get("year", "")), plain(fields.get("month", "")).lower()
    if not year.isdecimal():
        return {"literal": year} if year else {}
    if month[:3] in _MONTHS:
        month = str(_MONTHS.index(month[:3]) + 1)
    is_month = month.isdecimal() and 1 <= int(month) <= 12
    return read_date(f"{year}-{int(month)}" if is_month else year)
