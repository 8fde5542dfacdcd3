"""Remove unused content from a notebook or a bibliography before a PDF attaches it.

What is left builds the same pages, and is unchanged if it is cleaned again.
"""

import base64
import codecs
import json
import re
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from reroll.source.formats.notebook import title_block
from reroll.source.image_metadata import without_metadata
from reroll.text.decoding import decode

if TYPE_CHECKING:
    from reroll.source.job import Job

_UTF_16 = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_ENTRY_START = re.compile(rb"(?m)^(?=[ \t]*@\w+\s*[{(])")
_ENTRY = re.compile(rb"\s*@(\w+)\s*[{(]\s*([^\s,{}]*)")
_CROSS_REFERENCE = re.compile(rb"(?i)\b(?:crossref|xref|xdata)\s*=\s*[{\"]([^}\"]*)")
# `@*` cites all. Code may make up a key after an `@`, or in a `\cite{…}`.
_ANY_KEY = re.compile(
    rb"""@\*|(?:[\[;\s-]|f["'])@[\w:.-]*[{%`]|@[\w:.-]*\\?["']\s*[+~,]|cite\w*\{[\w:.-]*[{%*`]"""
)


def without_unused_content(job: "Job", name: str, data: bytes) -> bytes:
    """A file under `data:` is left whole, as the code may read any part of it."""
    if name in job.data:
        return data
    if name == job.source and job.dialect.has_cells:
        return _notebook(decode(data, name), job.request.stored_outputs)
    libraries = [job.locate(reference) for reference in job.config.bibliography]
    if name not in libraries:
        return data
    others = (other for other in job.files if other not in libraries)
    texts = [without_unused_content(job, other, job.files[other]) for other in others]
    texts += [text.encode(errors="replace") for text in job.request.overrides.values()]
    if any(text.startswith(_UTF_16) for text in (data, *texts)):  # it cannot be searched as bytes
        return data
    texts = [text for text in texts if b"\0" not in text]  # the others are pictures and the like
    return _without_uncited(data, texts, [job.files[library] for library in libraries])


def _notebook(text: str, keeps_outputs: bool) -> bytes:
    """Without old outputs, metadata, or pictures that were pasted and then deleted."""
    notebook = json.loads(text)
    metadata = notebook.get("metadata", {})
    notebook["metadata"] = {
        key: _only(metadata[key] or {}, "name", "display_name", "language")
        for key in ("kernelspec", "language_info")
        if key in metadata
    } | title_block(metadata)
    for sheet in notebook.get("worksheets", [notebook]):  # format 3 has the cells in these
        sheet["cells"] = [_cell(cell, keeps_outputs) for cell in sheet["cells"]]
    return json.dumps(notebook, indent=1, sort_keys=True).encode() + b"\n"


def _only(entries: dict[str, Any], *keys: str) -> dict[str, Any]:
    return {key: entries[key] for key in keys if key in entries}


def _cell(cell: dict[str, Any], keeps_outputs: bool) -> dict[str, Any]:
    kept = _only(cell, "cell_type", "id", "source", "input", "level", "language")
    metadata = cell.get("metadata", {})
    kept["metadata"] = _only(metadata, "tags", "raw_mimetype", "format", "mystnb")
    if metadata.get("id") == "view-in-github":  # by which Colab's badge is known
        kept["metadata"]["id"] = metadata["id"]
    if cell["cell_type"] == "code":
        kept["outputs"] = cell.get("outputs", []) if keeps_outputs else []
        kept["execution_count"] = cell.get("execution_count") if keeps_outputs else None
        return kept
    source = "".join(cell["source"]).replace("%20", " ")
    for name, forms in (cell.get("attachments") or {}).items():
        if f"attachment:{name.replace('%20', ' ')}" in source:
            pictures = {kind: _picture("".join(data)) for kind, data in forms.items()}
            kept.setdefault("attachments", {})[name] = pictures
    return kept


def _picture(encoded: str) -> str:
    try:
        return base64.b64encode(without_metadata(base64.b64decode(encoded))).decode()
    except ValueError:
        return encoded  # It is damaged, which is reported where it is shown.


def _without_uncited(library: bytes, texts: Iterable[bytes], libraries: Iterable[bytes]) -> bytes:
    """The entries that the texts may cite, and those to which such entries refer."""
    text = b"\n".join(texts).replace(b"\\n", b" ").lower()  # a notebook spells its line ends
    if _ANY_KEY.search(text):
        return library
    everything = [entry for data in libraries for entry in _entries(data)]
    wanted = {key for _, key, _ in everything if _may_cite(text, key)}
    pending = set(wanted)
    while pending:
        holders = b"".join(entry for _, key, entry in everything if key in pending)
        named = b",".join(_CROSS_REFERENCE.findall(holders)).lower()
        pending = set(named.replace(b",", b" ").split()) - wanted
        wanted |= pending
    return b"".join(
        entry
        for kind, key, entry in _entries(library)
        if key in wanted or kind in (b"string", b"preamble")
    )


def _entries(library: bytes) -> list[tuple[bytes, bytes, bytes]]:
    """The kind, key and text of each, without comments."""
    library = re.sub(rb"(?m)^[ \t]*%.*\n?", b"", library.removeprefix(b"\xef\xbb\xbf"))
    return [
        (start[1].lower(), start[2].lower(), entry)
        for entry in _ENTRY_START.split(library)
        if (start := _ENTRY.match(entry)) and start[1].lower() != b"comment"
    ]


def _may_cite(text: bytes, key: bytes) -> bool:
    """As `@key`, or in a `\\cite`. A key that is not ASCII may be spelt in another encoding."""
    if not key.isascii():
        return True
    opening = rb"(?:@\{?|cite\w*\*?(?:\[[^\]]*\])*\{(?:[^{}]*[,\s])?)"
    return key in text and bool(re.search(opening + re.escape(key) + rb"(?![a-z0-9])", text))
