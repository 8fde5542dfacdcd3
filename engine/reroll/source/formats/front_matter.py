"""Read the front matter of Quarto, R Markdown and Pandoc as a config."""

import re
from collections.abc import Mapping
from typing import Any

from reroll.errors import Fault, ReportError, nearest
from reroll.source.config.scalars import Typed, resolve
from reroll.source.config.validation import KEYS, fold
from reroll.source.config.yaml_reader import Tree
from reroll.source.dialects import Dialect
from reroll.source.formats.bylines import byline
from reroll.source.formats.chunks import is_r_code
from reroll.source.formats.metadata import as_list, format_name, nested, pandoc_format
from reroll.source.formats.r_expressions import Scope
from reroll.text.passage import Passage

_FRONT_MATTER = re.compile(
    r"\s*---[ \t\xa0]*\n(?![ \t]*\n)(.*?\n)?(?:---|\.\.\.)[ \t\xa0]*(\n|\Z)", re.DOTALL
)

_CHUNK_DEFAULTS = (
    "fig_width", "fig_height", "fig_asp", "fig_align", "echo", "warning", "message", "eval",
    "error", "include",
)  # fmt: skip
# Other tools' keys that look like a slip for one of ours, and are not.
_NOT_SLIPS = (
    "bibliographystyle", "link_bibliography", "comment", "dates", "institute", "institutes",
    "instructors", "pointsize", "section", "section_divs", "to", "variant", "word", "keywords",
    "biblio_config", "listings", "subject", "title_meta", "author_meta", "date_meta",
)  # fmt: skip
# Documents have keys of their own that are near these, such as `revision` and `plot`.
_NEAR_OTHERS = ("document", "revisions", "approvals", "lof", "lot", "reference_doc")


def split(passage: Passage) -> tuple[Passage | None, Passage]:
    """A document's front matter, if it has any, and its body."""
    if not (match := _FRONT_MATTER.match(passage.text)):
        if re.match(r"\s*---[ \t\xa0]*\n[\w-]+:", passage.text):
            hint = "end it with a line of ---"
            raise ReportError("the front matter is never closed", passage.places[0], hint)
        return None, passage
    header = passage.cut(*match.span(1)) if match[1] else None
    return header, passage.cut(match.end(), len(passage.text))


def adopt(tree: Tree, dialect: Dialect) -> dict[str, Any]:
    """The keys of a document's metadata that mean something here."""
    given: dict[str, Any] = tree.value
    entries: dict[str, Any] = {"cover": False, "toc": False, "number_sections": False}
    if not dialect.lists_all_code:  # its own tool prints no code that the author hid
        entries["appendices"] = ["reproducibility"]
    if (output := format_name(given)).startswith("bookdown::"):
        entries |= {"number_sections": True, "toc": "pdf" in output}
    execute: dict[str, Any] = {}
    for name, value in given.items():
        is_quartos_output = name == "output" and str(value).lower() in ("false", "asis")
        if name in _CHUNK_DEFAULTS or is_quartos_output:
            execute[name] = value
        elif name in KEYS:
            is_unusable = dialect.forgives_faults and _is_unsupported(name, value)
            if not _has_other_meaning(name, value) and not is_unusable:
                entries[name] = value
        elif name not in _NOT_SLIPS and (meant := nearest(name, KEYS, cutoff=0.8)):
            if meant in _NEAR_OTHERS:
                continue
            hint = f"did you mean `{meant}`?"
            tree.faults.append(Fault(f"unknown key `{name}`", tree.place(name), hint))
    for_knitr = nested(given, "knitr", "opts_chunk")
    execute |= {key: value for key, value in for_knitr.items() if not is_r_code(value)}
    execute |= nested(given, "execute")
    if not is_execution_enabled(given):
        execute["eval"] = False
    entries["execute"] = execute
    entries |= byline(given, dialect.has_markdown_title)
    if isinstance(title := given.get("toc_title"), str) and title:
        entries["words"] = {"contents": title} | nested(entries, "words")
    if isinstance(params := entries.get("params"), dict):
        entries["params"] = {name: _param(value) for name, value in params.items()}
    return entries


def has_markup(text: str) -> bool:
    return bool(re.search(r"[*^~`$\\<\[\n]|\b_|&\w+;|--", text))


def for_title_block(passage: Passage) -> Passage:
    r"""A title or a name, with its `| ` lines kept apart, and LaTeX's `\and` and `\thanks`."""
    text = re.sub(r" *\\and\b", ",", passage.text.rstrip())
    text = text.replace("\\thanks{", "\\footnote{")
    if text.startswith("| "):
        text = re.sub(r"\n\|(?: |$)", "<br>\n", text.removeprefix("| "), flags=re.MULTILINE)
    return Passage(text, passage.places[: text.count("\n") + 1])


def is_execution_enabled(metadata: Mapping[str, Any]) -> bool:
    enabled = nested(metadata, "execute").get("enabled", metadata.get("execute"))
    return str(enabled).lower() != "false"


def _is_unsupported(name: str, value: Any) -> bool:
    """Whether another tool takes this value and our config would refuse it."""
    if name == "words":  # It may be a word count.
        return not isinstance(value, dict)
    if name == "due":
        return not isinstance(value, str)
    patterns = {
        "paper": r"(us-)?(letter|a4) *(paper)?",
        "fontsize": r"((8|9|1[0-3])(\.\d+)?|14) *(pt)?",
        "lang": r"[a-z]{2,3}(-\w+)*",
    }
    return name in patterns and not re.fullmatch(patterns[name], str(value).lower())


def _has_other_meaning(name: str, value: Any) -> bool:
    """Whether one of reroll's keys is being used in another tool's sense."""
    match name:
        case "format":  # In Quarto it is the kind of output.
            return not str(value).isdecimal()
        case "layout":  # A web site names its page layout here.
            return not str(value).endswith((".html", ".j2", ".jinja"))
        case "comments":  # A web site turns on readers' comments here.
            services = {"hypothesis", "giscus", "utterances"}
            return not isinstance(value, dict) or bool(value.keys() & services)
        case "document":  # the author's own, for a template or a shortcode
            return not _has_any(value, "number", "revision", "classification")
        case "lof" | "lot":  # `lot` may name a batch of parts.
            return str(value).lower() not in ("true", "false", "yes", "no")
        case "revisions" | "approvals" if value == []:
            return False
        case "revisions":
            return not any(_has_any(entry, "revision") for entry in as_list(value))
        case "approvals":
            return not any(_has_any(entry, "role") for entry in as_list(value))
        case "reference_doc":  # R Markdown's word for none
            return str(value) == "default"
        case "fontsize":  # A web page has its own units.
            return str(value).endswith(("em", "px", "%"))
    return name == "template"  # It names a Pandoc template, not one of ours.


def _has_any(value: Any, *keys: str) -> bool:
    return isinstance(value, dict) and any(fold(key) in keys for key in value)


def r_scope(metadata: Mapping[str, Any], to: str) -> Scope:
    """The seed is left out, as the call may change it."""
    params = {
        name: resolve(_param(value))
        for name, value in nested(metadata, "params").items()
        if name != "seed" and not str(_param(value)).startswith("!")
    }
    return Scope(params, pandoc_format(metadata, to))


def _param(value: Any) -> Any:
    """R Markdown may wrap a param with a label for Shiny, and reads yes and no as truth values."""
    if isinstance(value, dict) and "value" in value:
        value = value["value"]
    if isinstance(value, Typed) and value.lower() in ("yes", "no"):
        return Typed(value.lower() == "yes")
    return value
