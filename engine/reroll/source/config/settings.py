"""Apply `-P name=value` and `--set key=value` to a config."""

from collections.abc import Mapping
from typing import Any

from reroll.errors import Fault, Place, ReportError, shorten, suggest
from reroll.source.config.scalars import Typed, as_yaml
from reroll.source.config.validation import KEYS, fold
from reroll.source.config.yaml_reader import Tree, read_yaml
from reroll.source.formats.metadata import laid_over
from reroll.source.job import Request
from reroll.text.decoding import printable
from reroll.text.passage import Passage
from reroll.text.quoting import command_line

# Their values are taken as typed, so that `--set "title=Dice: a study"` needs no more quotes.
COVER = ("title", "subtitle", "author", "id", "course", "assignment", "instructor", "institution",
         "date")  # fmt: skip


def read_value(flag: str, name: str, text: str) -> Tree:
    place = Place("", text=shorten(f"{flag} {name}={text}"))
    tree = read_yaml(Passage.at(place, printable(text)))
    tree.value = Typed("") if tree.value is None else tree.value
    return tree


def apply_overrides(tree: Tree, overrides: Mapping[str, str]) -> None:
    for key, text in overrides.items():
        place = Place("", text=shorten(f"--set {key}={text}"))
        if (name := fold(key)) not in KEYS:
            hint = suggest(key, KEYS)
            if isinstance(params := tree.value.get("params"), dict) and key in params:
                hint = "it is a param: use " + command_line(["-P", f"{key}={text}"])
            tree.faults.append(Fault(f"unknown key `{key}`", place, hint))
            continue
        value = _cover_text(name, text, place) if name in COVER else read_value("--set", key, text)
        tree.value[name] = value.value
        tree.graft(value, name)


def as_cover_text(text: str) -> str:
    """What `--set` must be given for a field of the cover to read `text`."""
    return as_yaml(text) if text[:1] in ('"', "[") else text


def _cover_text(name: str, text: str, place: Place) -> Tree:
    is_yaml = text[:1] == text[-1:] == '"' or (name == "author" and text[:1] + text[-1:] == "[]")
    try:
        if is_yaml:
            return read_value("--set", name, text)
    except ReportError:
        pass  # such as "Q" and "A"
    return Tree(printable(text), {(): place})


def apply_params(tree: Tree, params: dict[str, Any], given: Mapping[str, str]) -> None:
    for name, text in given.items():
        value = read_value("-P", name, text)
        tree.graft(value, "params", name)
        if name in params:
            params[name] = value.value
        else:
            hint = suggest(name, params) or "this report has no params"
            hint = f"use --seed {text}" if name == "seed" else hint
            tree.faults.append(Fault(f"unknown param `{name}`", value.place(), hint))


def as_requested(given: dict[str, Any], request: Request) -> dict[str, Any]:
    """The metadata after `-P` and `--set` are applied."""
    changed: dict[str, Any] = {}
    for key, text in request.overrides.items():
        changed[fold(key)] = Typed(text)
    if request.params:
        params = request.params.items()
        changed["params"] = {name: read_value("-P", name, text).value for name, text in params}
    return dict(laid_over(given, changed))
