"""Read the front matter of Quarto, R Markdown and Pandoc as a config."""

import re
from typing import Any

from reroll.errors import Fault, ReportError, nearest
from reroll.source.chunks import is_r_code
from reroll.source.scalars import Typed
from reroll.source.validation import KEYS, fold
from reroll.source.yaml_reader import Tree
from reroll.text.passage import Passage

_FRONT_MATTER = re.compile(
    r"\s*---[ \t\xa0]*\n(?![ \t]*\n)(.*?\n)?(?:---|\.\.\.)[ \t\xa0]*(\n|\Z)", re.DOTALL
)

_SYNONYMS = {
    "authors": "author",
    "papersize": "paper",
    "font_size": "fontsize",
    "table_of_contents": "toc",
    "numbersections": "number_sections",
}
# What the options of an output format may set.
_FORMAT_KEYS = ("toc", "number_sections", "paper", "fontsize", "header_includes")
_CHUNK_DEFAULTS = ("fig_width", "fig_height", "echo", "warning", "eval")
# Other tools' keys that look like a slip for one of ours, and are not.
_NOT_SLIPS = (
    "bibliographystyle", "link_bibliography", "comment", "dates", "institute", "institutes",
    "instructors", "pointsize", "section", "section_divs", "to", "variant",
)  # fmt: skip


def split(passage: Passage) -> tuple[Passage | None, Passage]:
    """A document's front matter, if it has any, and its body."""
    if not (match := _FRONT_MATTER.match(passage.text)):
        if re.match(r"\s*---[ \t\xa0]*\n[\w-]+:", passage.text):
            hint = "end it with a line of ---"
            raise ReportError("the front matter is never closed", passage.places[0], hint)
        return None, passage
    header = passage.cut(*match.span(1)) if match[1] else None
    return header, passage.cut(match.end(), len(passage.text))


def adopt(tree: Tree) -> None:
    """Keep the keys that mean something here, under reroll's names, and pass over the rest."""
    given: dict[str, Any] = tree.value
    entries: dict[str, Any] = {"cover": False, "toc": False, "number_sections": False}
    execute: dict[str, Any] = {}
    options = _format_options(given.get("output")) | _format_options(given.get("format"))
    formats = "format" if "format" in given else "output"
    for key, value in [*given.items(), *options.items()]:
        name = _SYNONYMS.get(key, key)
        if name in _CHUNK_DEFAULTS:
            execute[name] = value
        elif key not in given and name not in _FORMAT_KEYS:
            continue
        elif name in KEYS:
            entries[name] = value
            tree.places[name,] = tree.place(key if key in given else formats)
        elif key not in _NOT_SLIPS and (meant := nearest(key, KEYS, cutoff=0.8)):
            hint = f"did you mean `{meant}`?"
            tree.faults.append(Fault(f"unknown key `{key}`", tree.place(key), hint))
    for_knitr = _nested(given, "knitr", "opts_chunk")
    execute |= {key: value for key, value in for_knitr.items() if not is_r_code(value)}
    execute |= _nested(given, "execute")
    entries["execute"] = execute
    entries = {name: value for name, value in entries.items() if not _is_theirs(name, value)}
    if "author" in entries:
        entries["author"] = _names(entries["author"])
    if isinstance(params := entries.get("params"), dict):
        entries["params"] = {name: _param(value) for name, value in params.items()}
    tree.value = entries


def _is_theirs(name: str, value: Any) -> bool:
    """Whether one of reroll's keys is being used in another tool's sense."""
    match name:
        case "format":  # Quarto's kind of output
            return not str(value).isdecimal()
        case "layout":  # a web site's
            return not str(value).endswith((".html", ".j2", ".jinja"))
        case "comments":  # its readers'
            services = {"hypothesis", "giscus", "utterances"}
            return not isinstance(value, dict) or bool(value.keys() & services)
        case "fontsize":  # a web page's
            return str(value).endswith(("em", "px", "%"))
    return name == "template"  # Pandoc's, since a document is its own template


def _nested(entries: Any, *keys: str) -> dict[str, Any]:
    for key in keys:
        entries = entries.get(key) if isinstance(entries, dict) else None
    return entries if isinstance(entries, dict) else {}


def _format_options(formats: Any) -> dict[str, Any]:
    """The options of the format that makes a PDF, or else of the first."""
    if not isinstance(formats, dict) or not formats:
        return {}
    chosen = next((name for name in formats if re.search("pdf|typst", name)), next(iter(formats)))
    return {fold(key): value for key, value in _nested(formats, chosen).items()}


def _names(authors: Any) -> list[Any]:
    names = []
    for author in authors if isinstance(authors, list) else [authors]:
        name = author.get("name", author) if isinstance(author, dict) else author
        if isinstance(name, dict) and (parts := name.keys() & {"given", "family", "literal"}):
            name = " ".join(str(name[p]) for p in ("given", "family", "literal") if p in parts)
        names.append(name)
    return names


def _param(value: Any) -> Any:
    """R Markdown may wrap a param with a label for Shiny, and reads yes and no as truth values."""
    if isinstance(value, dict) and "value" in value:
        value = value["value"]
    if isinstance(value, Typed) and value.lower() in ("yes", "no"):
        return Typed(value.lower() == "yes")
    return value
