"""An author is a name, or a name with an ID. The config keeps the names, and the job the IDs."""

from typing import Any

from reroll.errors import Fault
from reroll.source.config.scalars import Typed, meaning
from reroll.source.config.validation import fold
from reroll.source.config.yaml_reader import Tree

_HINT = "write an author as a name, or as {name: A. Student, id: 00123}"


def take_author_ids(tree: Tree) -> tuple[str, ...]:
    """Leave only names under `author`. Give an ID for each, or none at all if nobody has one."""
    authors = tree.value.get("author")
    if isinstance(authors, dict):
        authors = [authors]
    if not isinstance(authors, list):
        return ()
    names, ids = [], []
    for index, author in enumerate(authors):
        entries = _entries(tree, index, author) if isinstance(author, dict) else {"name": author}
        names.append(entries.get("name", ""))
        ids.append(entries.get("id", ""))
    tree.value["author"] = names
    return tuple(ids) if any(ids) else ()


def _entries(tree: Tree, index: int, author: dict[str, Any]) -> dict[str, str]:
    entries = {}
    for key, value in author.items():
        place = tree.place("author", index, key)
        if fold(key) not in ("name", "id"):
            tree.faults.append(Fault(f"an author has no key `{key}`", place, _HINT))
        elif not isinstance(value, str):
            tree.faults.append(Fault(f"an author's `{key}` should be text", place, _HINT))
        elif not (isinstance(value, Typed) and meaning(value) is None):
            entries[fold(key)] = str(value)
    if "id" in entries and "name" not in map(fold, author):
        tree.faults.append(Fault("this author has no `name`", tree.place("author", index), _HINT))
    return entries
