"""Read a Jupyter notebook as a list of cells."""

import json
import re
from dataclasses import dataclass, replace
from typing import Any

from reroll import limits
from reroll.errors import Place, ReportError
from reroll.source.config.validation import KEYS, fold
from reroll.source.formats import front_matter
from reroll.source.formats.chunks import TAGS
from reroll.source.formats.metadata import as_list, nested
from reroll.text.decoding import printable
from reroll.text.passage import Passage
from reroll.text.scanner import Rule

_PAPERMILL_TAGS = ("parameters", "injected-parameters")
# A raw cell that names any other format is not for a PDF.
_RAW_FORMATS = ("", "text/latex", "latex", "tex", "pdf", "text/markdown", "markdown")
_MYST_FIGURES = (
    ("image", "width", "out-width"), ("image", "height", "out-height"), ("image", "alt", "fig-alt"),
    ("image", "align", "fig-align"), ("figure", "caption", "fig-cap"), ("figure", "name", "label"),
)  # fmt: skip
_FRONT_MATTER_KEYS = {*KEYS, "authors", "jupyter", "output"}


@dataclass(frozen=True)
class Cell:
    number: int
    kind: str  # code, markdown or raw
    passage: Passage  # of a code cell: the chunk that it stands for, with fences and options
    outputs: Any = None  # as they were saved, and not checked


def read_notebook(name: str, text: str) -> list[Cell]:
    try:
        notebook = json.loads(text)
        language = _language(notebook.get("metadata", {}))
        entries = _from_format_3(notebook) if "worksheets" in notebook else notebook["cells"]
        cells = []
        lines = 0
        for number, entry in enumerate(entries, start=1):
            cells.append(_cell(name, number, entry, language))
            lines += len(cells[-1].passage.places)
            limits.check(lines, limits.DOCUMENT_LINES, "lines in a file", Place(name))
    except json.JSONDecodeError as error:
        hint = "open it in Jupyter and save it again"
        if text.lstrip().startswith("<"):
            hint = "this is a web page; download the notebook itself"
        place = Place(name, error.lineno)
        raise ReportError(f"the notebook is damaged: {error.msg}", place, hint) from None
    except (AttributeError, KeyError, TypeError, ValueError, RecursionError):
        hint = "open it in Jupyter and save it in notebook format 4"
        raise ReportError("this is not a Jupyter notebook", Place(name), hint) from None
    return [cell for cell in cells if cell.passage.text.strip()]


def split(cells: list[Cell]) -> tuple[Passage | None, list[Cell]]:
    """A notebook's front matter, if it has any, and the rest of its cells."""
    if not cells or not _has_front_matter(cells[0]):
        return None, cells
    header, rest = front_matter.split(cells[0].passage)
    return header, [replace(cells[0], passage=rest), *cells[1:]]


def title_block(metadata: Any) -> dict[str, Any]:
    """The title, authors and date in a notebook's own metadata, which nbconvert prints."""
    given = nested(metadata)
    block: dict[str, Any] = {
        key: given[key] for key in ("title", "date") if isinstance(given.get(key), str)
    }
    names = (nested(author).get("name", author) for author in as_list(given.get("authors")))
    block["authors"] = [{"name": name} for name in names if isinstance(name, str) and name]
    return {key: value for key, value in block.items() if value}


def with_title_block(header: Passage | None, name: str, text: str) -> Passage | None:
    """Add what the front matter leaves out and the notebook's metadata has."""
    parts = [header] if header else []
    for key, value in title_block(json.loads(text).get("metadata")).items():
        if not header or not re.search(rf"(?im)^\W?{key.removesuffix('s')}s?\W? *:", header.text):
            line = printable(f"{key}: {json.dumps(value, ensure_ascii=False)}")
            parts.append(Passage.at(Place(name), line))
    return Passage.joined(parts) if parts else None


def _has_front_matter(cell: Cell) -> bool:
    """A cell may also start with a horizontal rule and `Name: …`, which is not front matter."""
    if cell.kind != "markdown":
        return cell.kind == "raw"
    block = re.match(r"(?s)\s*---[ \t\xa0]*\n(.*?)\n(?:---|\.\.\.)", cell.passage.text)
    if not block:
        return False
    keys = re.findall(r"(?m)^([a-z][\w-]*):", block[1])
    has_nested_keys = re.match(r"[a-z][\w-]*: *\n +[a-z][\w-]*:", block[1])
    return bool(has_nested_keys) or any(fold(key) in _FRONT_MATTER_KEYS for key in keys)


def forgiving(rule: Rule) -> Rule:
    """The same rule for a notebook cell, in which an unclosed construct is not an error."""

    def close(passage: Passage, start: int) -> int | None:
        try:
            return rule.close(passage, start)
        except ReportError:
            return None

    return replace(rule, close=close)


def _language(metadata: dict[str, Any]) -> str:
    """Colab names the kernel and leaves out its language."""
    kernel = metadata.get("kernelspec") or {}
    language = kernel.get("language") or (metadata.get("language_info") or {}).get("name")
    if not language:
        return "r" if kernel.get("name") == "ir" else "python"
    word = re.match(r"[a-z]+", language.strip().lower())  # of "python3", or "C++17"
    return word[0] if word else "text"


def _from_format_3(notebook: dict[str, Any]) -> list[dict[str, Any]]:
    entries = []
    for sheet in notebook["worksheets"]:
        for entry in sheet["cells"]:
            if entry["cell_type"] == "code":
                entry["source"] = entry.get("input", "")
            elif entry["cell_type"] == "heading":
                words = " ".join("".join(entry["source"]).split())
                marks = "#" * min(entry.get("level", 1), 6)
                entry = {"cell_type": "markdown", "source": f"{marks} {words}"}
            entries.append(entry)
    return entries


def _cell(name: str, number: int, entry: dict[str, Any], language: str) -> Cell:
    source = printable("".join(entry["source"]).replace("\r\n", "\n"))
    metadata, kind = entry.get("metadata", {}), entry["cell_type"]
    options = _options(metadata)
    # Colab adds this cell, with its badge, to a copy that is saved on GitHub. It never shows it.
    is_badge = metadata.get("id") == "view-in-github"
    is_hidden_text = kind != "code" and ("include" in options or "echo" in options)
    raw_format = str(metadata.get("raw_mimetype") or metadata.get("format") or "").lower()
    is_for_others = kind == "raw" and raw_format not in _RAW_FORMATS
    if is_badge or is_hidden_text or (is_for_others and not source.lstrip().startswith("---")):
        return Cell(number, kind, Passage.of_file(name, "", number))
    if kind == "code":
        chunk = _as_chunk(Passage.of_file(name, source, number), language, options)
        return Cell(number, kind, chunk, entry.get("outputs"))
    source = _with_attachments(source, entry.get("attachments") or {})
    return Cell(number, kind, Passage.of_file(name, source, number))


def _options(metadata: dict[str, Any]) -> dict[str, Any]:
    """A cell's tags, and its settings for MyST-NB, as chunk options."""
    tags = [tag.replace("_", "-") for tag in metadata.get("tags", [])]
    options: dict[str, Any] = dict(TAGS[tag] for tag in tags if tag in TAGS)
    if kept := [tag for tag in tags if tag in _PAPERMILL_TAGS]:
        options["tags"] = kept
    myst = nested(metadata, "mystnb")
    for key, option in (("remove_code_source", "echo"), ("remove_code_outputs", "output")):
        if myst.get(key):
            options[option] = False
    for part, key, option in _MYST_FIGURES:
        if value := nested(myst, part).get(key):
            options[option] = str(value)
    return options


def _with_attachments(source: str, attachments: dict[str, Any]) -> str:
    # The longest name first, as `image.png` may be the start of `image.png-2`.
    for file in sorted(attachments, key=len, reverse=True):
        kind, data = next(iter(attachments[file].items()), ("", ""))
        url = f"data:{kind};base64,{''.join(''.join(data).split())}"
        for spelling in (file, file.replace(" ", "%20")):
            source = source.replace(f"attachment:{spelling}", url)
    return source


def _as_chunk(code: Passage, language: str, options: dict[str, Any]) -> Passage:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code.text))])
    opening = [f"{fence}{{{language}}}"]
    for name, value in options.items():
        if not re.search(rf"(?m)^# ?\| *{name}:", code.text):
            opening.append(printable(f"#| {name}: {json.dumps(value, ensure_ascii=False)}"))
    starts_with_bar = re.match(r"# ?\|", code.text)
    if starts_with_bar and not re.match(r"# ?\| *[\w.-]+ *[:=]", code.text):
        opening.append("")  # a comment that draws a table holds no options
    place = Place(code.places[0].file, cell=code.places[0].cell)
    return Passage.joined([Passage.at(place, "\n".join(opening)), code, Passage.at(place, fence)])
