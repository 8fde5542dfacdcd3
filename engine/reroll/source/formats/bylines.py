"""Authors, their affiliations and the title's thanks, as other tools' front matter has them."""

from collections.abc import Mapping
from typing import Any

from reroll.source.formats.metadata import as_list


def byline(given: Mapping[str, Any], takes_footnotes: bool) -> dict[str, Any]:
    """The config's `author`, `institution` and `title`, where the front matter bears on them."""
    entries: dict[str, Any] = {}
    authors = as_list(given.get("author"))
    affiliations = ["; ".join(_affiliations(author, given)) for author in authors]
    notes = [""] * len(authors)
    if takes_footnotes and len(set(affiliations)) > 1:  # Each author needs their own.
        notes = [thanks_note(text) if text else "" for text in affiliations]
    elif "institution" not in given:
        shared = [text for text in affiliations if text] or _affiliations(given, {})
        if shared:
            entries["institution"] = "; ".join(dict.fromkeys(shared))
    if authors:
        entries["author"] = list(map(_name, authors, notes))
    title, thanks = given.get("title"), given.get("thanks")
    if takes_footnotes and title and thanks and isinstance(title, str) and isinstance(thanks, str):
        entries["title"] = title.rstrip() + thanks_note(thanks)
    return entries


def thanks_note(text: Any) -> str:
    return f"^[{' '.join(str(text).split())}]"


def _affiliations(holder: Any, given: Mapping[str, Any]) -> list[str]:
    """Each is text, or has a name, or refers by its id to one of the document's."""
    if not isinstance(holder, Mapping):
        return []
    listed = [entry for entry in as_list(given.get("affiliations")) if isinstance(entry, dict)]
    by_id = {str(entry.get("id")): entry for entry in listed}
    texts = []
    for key in ("affiliation", "affiliations", "institute"):
        for entry in as_list(holder.get(key)):
            entry = by_id.get(str(entry.get("ref") if isinstance(entry, dict) else entry), entry)
            if isinstance(entry, dict):
                parts = (entry.get("department"), entry.get("name") or entry.get("institution"))
                entry = ", ".join(str(part) for part in parts if part)
            texts.append(" ".join(str(entry).split()))
    return [text for text in texts if text]


def _name(author: Any, note: str) -> Any:
    name = author.get("name", author) if isinstance(author, dict) else author
    if isinstance(name, dict) and (parts := name.keys() & {"given", "family", "literal"}):
        name = " ".join(str(name[p]) for p in ("given", "family", "literal") if p in parts)
    if isinstance(name, dict) and all(isinstance(part, str) for part in name.values()):
        name = ", ".join(f"{key}: {part}" for key, part in name.items())  # as in `- ID: 1234`
    if isinstance(author, dict) and "name" in author and isinstance(name, str):
        name = name + note if note else name
        given = author.get("id", author.get("ID"))
        return {"name": name, "id": given} if isinstance(given, str) else name
    return name
