"""The problems that a document declares in its headings: `## Title {#prb-ID points=5 check=x}`."""

import re
from collections.abc import Iterator
from typing import Any

from reroll.errors import Fault, Place, nearest
from reroll.source.config.scalars import Typed
from reroll.source.config.yaml_reader import Tree, read_yaml
from reroll.source.document import SourceDocument
from reroll.text.attributes import Braces, parse_braces
from reroll.text.passage import Passage

_HEADING = re.compile(
    r"(?m)^(?:[ >]*#{1,6}[ \t].*?(?P<braces>\{BODY\})[ \t#]*$"
    r"|.*?(?P<underlined>\{BODY\})[ \t]*\n[=-]+[ \t]*$)".replace(
        "BODY", r"""(?:[^{}"'\n]|"[^"\n]*"|'[^'\n]*')*"""
    )
)
_KEYS = ("points", "check", "check_points")


def has_statements(options: dict[str, Any]) -> bool:
    """Whether the questions are in the YAML, and so the document is only their answers."""
    problems = options.get("problems")
    entries = problems if isinstance(problems, list) else []
    stated = [entry for entry in entries if isinstance(entry, dict) and entry.get("statement")]
    return bool(stated or options.get("statement"))


def add_problems(tree: Tree, document: SourceDocument) -> None:
    """List each heading's problem, in the document's order, with what the front matter says."""
    listed = {}
    for index, entry in enumerate(tree.value.get("problems", [])):
        listed[entry["id"]] = (dict(entry), tree.place("problems", index))
    problems: dict[str, tuple[dict[str, Any], Place]] = {}
    for typed, place in _braces(document):
        braces = parse_braces(typed)
        name = braces.id.removeprefix("prb-")
        if not name or name == braces.id:
            continue
        entry, _ = listed.get(name, ({"id": name}, place))
        for key, value in _attributes(braces, place, tree):
            if key in entry and entry[key] != value:
                message = f"the front matter gives problem `{name}` other `{key}`"
                tree.faults.append(Fault(message, place, "keep one"))
            entry[key] = value
        problems.setdefault(name, (entry, place))
    if not problems:
        return
    if problems.keys() <= listed.keys():  # a full list keeps its order, and so its numbers
        problems = listed
    problems |= {name: found for name, found in listed.items() if name not in problems}
    tree.value["problems"] = [entry for entry, _ in problems.values()]
    tree.places = {at: place for at, place in tree.places.items() if at[:1] != ("problems",)}
    for index, (_, place) in enumerate(problems.values()):
        tree.places["problems", index] = place


def _attributes(braces: Braces, place: Place, tree: Tree) -> Iterator[tuple[str, Any]]:
    for key, text in braces.pairs:
        if key in ("points", "check_points", "check-points"):
            yield key.replace("-", "_"), Typed(text)
        elif key == "check" and text.startswith(("{", "[")):
            yield key, read_yaml(Passage.at(place, text)).value
        elif key == "check":
            yield key, text.replace(",", " ").split()
        elif meant := nearest(key, _KEYS, cutoff=0.8):
            tree.faults.append(Fault(f"unknown attribute `{key}`", place, f"write `{meant}`"))


def _braces(document: SourceDocument) -> Iterator[tuple[str, Place]]:
    for name in document.body_names():
        yield from _braces_in(document, name)


def _braces_in(document: SourceDocument, name: str) -> Iterator[tuple[str, Place]]:
    """In reading order, through includes, and outside code and comments."""
    template = document.templates[name]
    parts = []
    includes = []
    length = 0
    for piece in template.pieces:
        if piece.kind == "include":
            includes.append((length, str(piece.target)))
        parts.append(piece.text if piece.kind == "prose" else re.sub(".", " ", piece.text))
        length += len(piece.text)
    prose = Passage("".join(parts), template.places)
    for heading in _HEADING.finditer(prose.text):
        while includes and includes[0][0] < heading.start():
            yield from _braces_in(document, includes.pop(0)[1])
        yield heading["braces"] or heading["underlined"], prose.place_at(heading.start())
    for _, included in includes:
        yield from _braces_in(document, included)
