"""Gather what a document puts in its preamble and around its body, as text or in files."""

import re
from typing import Any, Literal

from reroll.errors import Place
from reroll.source.config.yaml_reader import Tree
from reroll.source.formats.metadata import as_list, nested
from reroll.source.sources import Sources
from reroll.text.passage import Passage

_INPUT = re.compile(r"(?m)^[ \t-]*\\(input|usepackage)\{([^{}\n]+)\}")
_RAW_FORMATS = {"tex": "latex", "html": "html", "htm": "html", "typ": "typst"}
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


def beside_body(
    sources: Sources, source: str, tree: Tree, side: Literal["before", "after"]
) -> list[Passage]:
    """What stands before the body or after it, as Markdown."""
    passages = []
    for key, items in (
        (f"include_{side}", tree.value.get(f"include_{side}")),
        (f"include_{side}_body", tree.value.get(f"include_{side}_body")),
        ("includes", nested(tree.value, "includes").get(f"{side}_body")),
    ):
        for item in filter(None, as_list(items)):
            place = tree.place(key)
            if key == f"include_{side}" or (isinstance(item, dict) and "file" not in item):
                passages.append(Passage.at(place, _text(item)))
            else:
                reference = str(item["file"] if isinstance(item, dict) else item)
                name = sources.require(reference, source, place)
                passages.append(_as_markdown(name, sources.text(name)))
    return passages


def _as_markdown(name: str, text: str) -> Passage:
    passage = Passage.of_file(name, text)
    raw = _RAW_FORMATS.get(name.rpartition(".")[2].lower())
    if not raw:
        return passage
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    start = passage.places[0]
    opening, closing = Passage.at(start, f"{fence}{{={raw}}}"), Passage.at(start, fence)
    return Passage.joined([opening, passage, closing])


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
