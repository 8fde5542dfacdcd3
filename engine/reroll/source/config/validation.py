"""Check a YAML tree against the config's model, and name every fault at its line."""

import operator
import pickle
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import fields
from decimal import Decimal
from functools import cache
from typing import TYPE_CHECKING, Any

from reroll.errors import Fault, ReportError, all_at_once, nearest, raise_all, shorten, suggest
from reroll.source.config import ranges
from reroll.source.config.dates import calendar_day
from reroll.source.config.model import (
    APPENDICES,
    Approval,
    Check,
    Config,
    Control,
    Problem,
    Revision,
)
from reroll.source.config.scalars import Typed, as_yaml, meaning
from reroll.source.config.yaml_reader import Tree
from reroll.text.words import misfits

if TYPE_CHECKING:
    from pydantic import TypeAdapter

KEYS = [key.name for key in fields(Config)]
LISTS = [key.name for key in fields(Config) if key.type == tuple[str, ...]]
OVERALL = "overall"
# Makes a call, or recalls its answer. An unchanged config then needs no pydantic.
Keep = Callable[[Callable[[bytes], Config], bytes], Config]
_MODELS = {"problems": Problem, "document": Control, "revisions": Revision, "approvals": Approval}


def fold(key: str) -> str:
    """`Number-Sections` is `number_sections`."""
    return re.sub(r"[-\s]+", "_", key.strip().lower())


def fold_keys(tree: Tree) -> None:
    """Spell the config's own keys one way, and leave out those with no value."""
    if tree.value is None or tree.value == "":
        tree.value = {}
    if not isinstance(tree.value, dict):
        hint = "write one `key: value` on each line, with a space after the colon"
        raise ReportError("a config is a list of keys and values", tree.place(), hint)
    tree.value = _folded(tree, tree.value, ())
    for key in _MODELS:
        value = tree.value.get(key)
        if isinstance(value, dict) and key != "problems":
            tree.value[key] = _folded(tree, value, (key,))
        for index, item in enumerate(value if isinstance(value, list) else ()):
            if isinstance(item, dict):
                value[index] = _folded(tree, item, (key, index))


def _folded(tree: Tree, entries: dict[str, Any], path: tuple[str | int, ...]) -> dict[str, Any]:
    folded: dict[str, Any] = {}
    for key, value in entries.items():
        if (name := fold(key)) in folded:
            tree.faults.append(Fault(f"repeated key `{key}`", tree.place(*path, key), "keep one"))
        if not (isinstance(value, Typed) and meaning(value) is None):
            folded[name] = value
        if name != key:
            tree.rename((*path, key), name)
    return folded


def validate(tree: Tree, more: list[Fault], keep: Keep = operator.call) -> Config:
    """The config, or all of its faults at once together with `more`."""
    try:
        # As a pickle, because its `repr` does not tell a quoted value from a Typed one.
        config = keep(_as_config, pickle.dumps(_loosened(tree.value)))
    except ValueError as error:
        from pydantic import ValidationError

        if not isinstance(error, ValidationError):
            raise
        found = (_fault(tree, detail) for detail in error.errors())
        raise all_at_once([*tree.faults, *more, *found]) from None
    raise_all([*tree.faults, *more, *_inconsistencies(config, tree)])
    return config


def _as_config(entries: bytes) -> Config:
    return _adapter().validate_python(pickle.loads(entries))


@cache
def _adapter() -> "TypeAdapter[Config]":
    from pydantic import TypeAdapter  # slow, and a worker that only unpickles a Job needs none

    return TypeAdapter(Config)


def _loosened(entries: dict[str, Any]) -> dict[str, Any]:
    """Values as people type them, in the form that the model takes."""
    entries = dict(entries)
    for key in LISTS:
        if isinstance(entries.get(key), str):
            entries[key] = [entries[key]]
    if isinstance(appendices := entries.get("appendices"), str | bool):
        entries["appendices"] = _appendices_named(str(appendices))
    for key in ("revisions", "approvals"):
        if isinstance(entries.get(key), dict):
            entries[key] = [entries[key]]
    if isinstance(entries.get("seed"), Typed):
        entries["seed"] = str(meaning(entries["seed"], Decimal))
    if isinstance(paper := entries.get("paper"), str):
        entries["paper"] = paper.lower().removeprefix("us-").removesuffix("paper").strip()
    if isinstance(size := entries.get("fontsize"), str):
        entries["fontsize"] = size.lower().removesuffix("pt").strip()
    if isinstance(today := entries.get("today"), str):
        entries["today"] = calendar_day(today) or today
    if isinstance(problems := entries.get("problems"), list):
        entries["problems"] = [_with_checks_by_name(problem) for problem in problems]
    return entries


def _appendices_named(word: str) -> list[str]:
    """True is all of them and false none, spelt as for any other switch."""
    from pydantic import TypeAdapter, ValidationError

    try:
        return list(APPENDICES) if TypeAdapter(bool).validate_python(word) else []
    except ValidationError:
        return [word]


def _with_checks_by_name(problem: Any) -> Any:
    """`check` may be one name, a list of names, or names with their options."""
    if not isinstance(problem, dict) or "check" not in problem:
        return problem
    items = problem["check"]
    if not isinstance(items, list):
        items = [items]
    checks: dict[str, Any] = {}
    for item in items:
        if isinstance(item, str):
            checks[str(item)] = {}
        elif isinstance(item, dict):
            for name, options in item.items():
                is_blank = isinstance(options, Typed) and meaning(options) is None
                checks[name] = {} if is_blank else options
        else:
            return problem
    return {**problem, "check": checks}


def _fault(tree: Tree, detail: Mapping[str, Any]) -> Fault:
    path = detail["loc"]
    place, key = tree.place(*path), next(str(p) for p in reversed(path) if isinstance(p, str))
    if detail["type"] == "unexpected_keyword_argument":
        model = Check if "check" in path[:-1] else _MODELS.get(path[0], Config)
        known = KEYS if len(path) == 1 else [name.name for name in fields(model)]
        hint = suggest(key, known)
        if isinstance(params := tree.value.get("params"), dict) and key in params:
            hint = f"it is a param: indent it under `params`, or pass -P {key}=…"
        elif len(path) == 1 and not nearest(key, known):
            hint = f"if it is a value for your code, indent it under `params:`; {hint}"
        return Fault(f"unknown key `{key}`", place, hint)
    if detail["type"] == "missing":
        return Fault(f"the key `{key}` is missing here", place, f"add `{key}: …`")
    if path == ("format",) and detail["type"] == "less_than_equal":
        return Fault("this config is in a newer format", place, "upgrade reroll")
    hint = {
        "string_type": "put text that holds `: ` or starts with { or [ in quotes",
        "string_pattern_mismatch": "use letters, digits and hyphens",
        "dict_type": "indent each `name: value` on its own line, with a space after the colon",
        "tuple_type": "start each item on its own line with `- `",
    }.get(detail["type"], "docs/reference/config.md describes each key")
    return Fault(complaint(key, detail), place, hint)


def complaint(name: str, detail: Mapping[str, Any]) -> str:
    """Turn one of pydantic's errors into a message for the user."""
    wanted = re.sub(r"^(Input|String|Value error,) |, (unable to|got a).*", "", detail["msg"])
    for theirs, ours in (
        (r"a valid (tuple|list)", "a list"),
        (r"a valid dictionary|a dictionary or an instance of \w+", "keys with values"),
        ("a valid integer", "a whole number"),
        ("a valid string", "text"),
        ("a valid boolean", "true or false"),
        ("a valid (decimal|number)", "a number"),
    ):
        wanted = re.sub(theirs, ours, wanted)
    given = shorten(as_yaml(detail["input"]))
    if wanted.startswith("should"):
        return f"`{name}` {wanted}, not {given}"
    return f"`{name}` cannot be {given}: {wanted[:1].lower()}{wanted[1:]}"


def _inconsistencies(config: Config, tree: Tree) -> Iterator[Fault]:
    points: dict[str, Decimal | None] = {}
    for index, problem in enumerate(config.problems):
        if problem.id in points:
            place = tree.place("problems", index, "id")
            yield Fault(f"two problems have the id `{problem.id}`", place, "rename one")
        points[problem.id] = problem.points
        if problem.check_points is not None:
            place = tree.place("problems", index, "check_points")
            if not problem.check:
                yield Fault("`check_points` needs a `check`", place, "name the results to compare")
            elif problem.check_points > (problem.points or 0):
                yield Fault("`check_points` is more than `points`", place, "correct one of them")
    for name in config.params:
        if not name.isidentifier():
            hint = "use letters, digits and underscores, as in Python"
            yield Fault(f"`{name}` cannot name a param", tree.place("params", name), hint)
    for name, message, hint in misfits(config.words):
        yield Fault(message, tree.place("words", name), hint)
    for name, values in config.variants.items():
        if not values:
            yield Fault(f"`{name}` has no variants", tree.place("variants", name), "list some")
    for key, names in (("marks", config.marks), ("comments", config.comments.keys() - {OVERALL})):
        for name in set(names) - points.keys():
            yield Fault(f"unknown problem `{name}`", tree.place(key, name), suggest(name, points))
    for name, mark in config.marks.items():
        worth = points.get(name)
        if mark < 0 or (worth is not None and mark > worth):
            yield Fault(f"a mark of {mark} is not from 0 to {worth}", tree.place("marks", name))
    for name, change in config.adjustments.items():
        if abs(change) > 1_000_000:
            yield Fault(f"{change} is too many points", tree.place("adjustments", name))


def json_schema() -> dict[str, Any]:
    """The model for editors. In YAML, text may look like a number, and a list be one item."""
    schema = _adapter().json_schema()
    for model in (schema, *schema["$defs"].values()):
        for name, entry in model["properties"].items():
            entry.pop("title", None)
            if name in LISTS:
                entry |= {"type": ["array", "string"]}
            elif entry.get("type") == "string" and "enum" not in entry:
                entry |= {"type": ["string", "number"]}
    named = {"type": "object", "properties": {"name": {}, "id": {}}, "additionalProperties": False}
    author = schema["properties"]["author"]
    author |= {"type": ["array", "string", "object"], "items": {"anyOf": [author["items"], named]}}
    appendices = schema["properties"]["appendices"]
    appendices["anyOf"] = [{"type": ["array", "boolean"]}, appendices["items"]]
    del appendices["type"]
    check = schema["$defs"]["Problem"]["properties"]["check"]
    check |= {"type": ["object", "array", "string"]}
    variants = schema["properties"]["variants"]
    variants["additionalProperties"] = {"anyOf": [variants["additionalProperties"], ranges.SCHEMA]}
    schema["properties"]["seed"].pop("exclusiveMaximum")
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}
