"""Gather the LaTeX that a document puts in its preamble, as text or in files."""

import re
from typing import Any

from reroll.errors import Place
from reroll.source.config.yaml_reader import Tree
from reroll.source.formats.metadata import as_list, nested
from reroll.source.sources import Sources

_INPUT = re.compile(r"(?m)^[ \t-]*\\(input|usepackage)\{([^{}\n]+)\}")
_RAW_FENCE = re.compile(r"(?m)^[ \t]*```(?:\{=\w+\})?[ \t]*$")


def read_headers(sources: Sources, source: str, tree: Tree) -> list[str]:
    given = tree.value
    texts = [_text(item) for item in as_list(given.get("header_includes"))]
    for key, items in (
        ("include_in_header", given.get("include_in_header")),
        ("includes", nested(given, "includes").get("in_header")),
    ):
        for item in as_list(items):
            texts.append(_included(sources, source, item, tree.place(key)))

    def own_file(command: re.Match[str]) -> str:
        suffix = ".sty" if command[1] == "usepackage" else ".tex"
        name = sources.find(command[2].removesuffix(suffix) + suffix, source)
        return sources.text(name) if name else command[0]

    return [_INPUT.sub(own_file, _RAW_FENCE.sub("", text)) for text in texts if text]


def _included(sources: Sources, source: str, item: Any, place: Place) -> str:
    if isinstance(item, dict) and "file" not in item:
        return _text(item)
    reference = str(item["file"] if isinstance(item, dict) else item)
    if not reference or reference.lower().endswith((".html", ".htm", ".js", ".typ")):
        return ""
    return sources.text(sources.require(reference, source, place))


def _text(item: Any) -> str:
    if not isinstance(item, dict):
        return "\n".join(map(str, as_list(item)))
    if "text" in item:
        return _text(item["text"])
    return "\n".join(f"{key}: {value}" for key, value in item.items())  # TeX with a colon in it
