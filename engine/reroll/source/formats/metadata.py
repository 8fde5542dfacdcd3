"""A document's metadata: its front matter, which overrides the options of its project."""

import re
from collections.abc import Mapping
from typing import Any

from reroll.errors import nearest
from reroll.source.config.validation import KEYS, fold
from reroll.source.config.yaml_reader import Tree

_SYNONYMS = {
    "authors": "author",
    "papersize": "paper",
    "font_size": "fontsize",
    "table_of_contents": "toc",
    "numbersections": "number_sections",
    "reference_docx": "reference_doc",
}
# Those of our keys that the options of an output format may set.
_FORMAT_KEYS = (
    "toc", "number_sections", "paper", "fontsize", "header_includes", "execute", "bibliography",
    "lof", "lot", "csl", "reference_doc",
)  # fmt: skip
# Where layers add to a list, rather than replace it.
_GATHERED = ("bibliography", "header_includes", "include_in_header", "css")


def merged(layers: list[Tree], to: str = "pdf") -> Tree:
    """One tree with the options of the chosen format at its top. A later layer wins."""
    named = [layer.value for layer in layers if _formats(layer.value)]
    chosen = format_name(named[-1], to) if named else ""
    whole = Tree({}, {(): layers[-1].place()})
    for layer in layers:
        whole.faults += layer.faults
        for key, value in layer.value.items():
            _lay(whole, layer, (key,), value)
        for key, value in _options(layer.value, chosen).items():
            name = _SYNONYMS.get(fold(key), fold(key))
            if name in _FORMAT_KEYS or not nearest(name, KEYS, cutoff=0.8):
                holder = "format" if "format" in layer.value else "output"
                _lay(whole, layer, (holder, chosen, key), value)
                if name != "execute" and (execute := nested(whole.value, "execute")):
                    # A format's `echo` wins over the one for all formats.
                    own = {typed: value for typed in execute if fold(typed) == name}
                    whole.value["execute"] = execute | own
    return whole


def format_name(metadata: Mapping[str, Any], to: str = "pdf") -> str:
    """The Word format for a Word file, or else the format that makes a PDF, or else the first."""
    names = list(_formats(metadata))
    for wanted in ("docx", "latex") if to == "docx" else ("latex",):
        for name in names:
            if _pandoc_name(name) == wanted:
                return name
    return names[0] if names else ""


def pandoc_format(metadata: Mapping[str, Any], to: str) -> str:
    """What knitr is told that it is writing: latex, docx or html."""
    return "docx" if to == "docx" else _pandoc_name(format_name(metadata))


def _pandoc_name(output_format: str) -> str:
    if re.search("pdf|latex|beamer|typst|tufte_handout|tufte_book|rticles::", output_format):
        return "latex"
    return "docx" if re.search("word|docx|odt", output_format) else "html"


def look_up(metadata: Mapping[str, Any], path: str) -> Any:
    """The value at a path such as `course.term`, or None."""
    first, *rest = path.split(".")
    value = metadata.get(_SYNONYMS.get(fold(first), fold(first)))
    for key in rest:
        if isinstance(value, list) and re.fullmatch(r"[1-9]\d{0,5}", key):
            value = value[int(key) - 1] if int(key) <= len(value) else None
        else:
            value = value.get(key) if isinstance(value, dict) else None
    return value


def nested(entries: Any, *keys: str) -> dict[str, Any]:
    for key in keys:
        entries = entries.get(key) if isinstance(entries, dict) else None
    return entries if isinstance(entries, dict) else {}


def as_list(value: Any) -> list[Any]:
    if value is None:
        return []
    return value if isinstance(value, list) else [value]


def laid_over(below: Any, above: Any) -> Any:
    if not (isinstance(below, dict) and isinstance(above, dict)):
        return above
    return below | {key: laid_over(below.get(key), value) for key, value in above.items()}


def _formats(metadata: Mapping[str, Any]) -> dict[str, Any]:
    formats: dict[str, Any] = {}
    for entry in as_list(metadata.get("format", metadata.get("output"))):
        formats |= entry if isinstance(entry, dict) else {str(entry): {}}
    return formats


def _options(metadata: Mapping[str, Any], chosen: str) -> dict[str, Any]:
    return nested(_formats(metadata), chosen)


def _lay(whole: Tree, layer: Tree, path: tuple[str, ...], value: Any) -> None:
    name = _SYNONYMS.get(fold(path[-1]), fold(path[-1]))
    if name in _GATHERED and name in whole.value:
        below = as_list(whole.value[name])
        value = below + [item for item in as_list(value) if item not in below]
    elif name not in ("format", "output", "author"):
        value = laid_over(whole.value.get(name), value)
    whole.value[name] = value
    whole.places[name,] = layer.place(*path)
    for at, place in layer.places.items():
        if at[: len(path)] == path:
            whole.places[name, *at[len(path) :]] = place
    for at, text in layer.texts.items():
        if at[: len(path)] == path:
            whole.texts[name, *at[len(path) :]] = text
