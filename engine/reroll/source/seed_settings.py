"""Put another seed wherever the sources set theirs, and change nothing else."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

from reroll.errors import Place, ReportError
from reroll.source.config.validation import fold
from reroll.source.config.yaml_reader import Extent, KeyPath, read_yaml
from reroll.source.dialects import dialect_of
from reroll.source.document import split_document
from reroll.source.formats import chunks
from reroll.source.job import Job
from reroll.text.decoding import decode
from reroll.text.passage import Passage


class SeedNotReplaceable(ReportError):
    """The seed cannot be edited without changing something else, as with a YAML anchor."""

    def __init__(self, place: Place) -> None:
        message = "the seed of the class cannot be taken out of the attached sources"
        hint = "write it as a plain number on one line, with no anchor or alias, or attach nothing"
        super().__init__(message, place, hint)


def files_with_seed(job: Job, seed: int) -> dict[str, bytes]:
    """Each file that may set the seed, rewritten to set this one."""
    extents: dict[str, list[Extent]] = {}
    for name in job.option_files:
        extents[name] = list(_in_options(job, name))
    for extent in _in_parameter_chunks(job):
        extents.setdefault(extent.place.file, []).append(extent)
    files = {}
    for name, found in extents.items():
        text = decode(job.files[name], name)
        if dialect_of(name).has_cells:
            text = _notebook_with(text, found, seed)
        else:
            text = _text_with(text, found, seed)
        files[name] = text.encode(errors="backslashreplace")
    return files


def _in_options(job: Job, name: str) -> Iterator[Extent]:
    text = decode(job.files[name], name)
    options: Passage | None
    if name != job.source or job.dialect.is_config:
        options = Passage.of_file(name, text)
    else:
        options, _ = split_document(name, text)
    if not options:
        return
    tree = read_yaml(options)
    for path, value in _seed_entries(tree.value):
        if value == "":
            continue
        if path not in tree.extents:  # it is an alias, or merged in, or on several lines
            raise SeedNotReplaceable(tree.place(*path))
        yield tree.extents[path]


def _seed_entries(options: Any) -> Iterator[tuple[KeyPath, Any]]:
    if not isinstance(options, Mapping):
        return
    for key, value in options.items():
        if fold(key) == "seed":
            yield (key,), value
        elif fold(key) == "params" and isinstance(value, Mapping) and "seed" in value:
            if isinstance(value["seed"], Mapping):  # R Markdown's, with a label
                yield (key, "seed", "value"), value["seed"].get("value", "")
            else:
                yield (key, "seed"), value["seed"]


def _in_parameter_chunks(job: Job) -> Iterator[Extent]:
    if job.dialect.is_config:
        return
    for chunk in job.document.chunks:
        if node := chunks.parameters(chunk).get("seed"):
            place = chunk.code.place_of(node.lineno - 1)
            if node.end_lineno != node.lineno:
                raise SeedNotReplaceable(place)
            line = chunk.code.text.split("\n")[node.lineno - 1].encode()  # ast counts bytes
            start = len(line[node.col_offset :].decode())
            end = len(line[node.end_col_offset :].decode())
            yield Extent(place, start, end)


def _text_with(text: str, extents: list[Extent], seed: int) -> str:
    lines = text.split("\n")
    # From left to right, as an extent is measured from the end of its line.
    for extent in sorted(set(extents), key=lambda extent: -extent.start):
        index = (extent.place.line or 1) - 1
        line = lines[index]
        before = line[: len(line) - extent.start]
        after = line[len(line) - extent.end :]
        lines[index] = f"{before}{seed}{after}"
    return "\n".join(lines)


def _notebook_with(text: str, extents: list[Extent], seed: int) -> str:
    original = json.loads(text)
    changed = json.loads(text)
    for number in {extent.place.cell or 0 for extent in extents}:
        found = [extent for extent in extents if extent.place.cell == number]
        if "cells" not in changed:  # format 3
            raise SeedNotReplaceable(found[0].place)
        cell = changed["cells"][number - 1]
        source = "".join(cell["source"]).replace("\r\n", "\n")
        rewritten = _text_with(source, found, seed)
        if rewritten != source:
            cell["source"] = rewritten.splitlines(keepends=True)
    if changed == original:
        return text
    return json.dumps(changed, indent=1, ensure_ascii=False) + "\n"


def as_first_release_wrote(text: str, seed: int) -> str:
    """A file as 1.0.0 hashed it for a student. It is for checking those PDFs, and no new one."""
    number = r"\d+(?:[_,]\d{3})*(?:\.\d+)?(?:[eE]\d+)?[\d_]*"
    setting = r"""\bseed["']?(?:: *int)?\s*[:=]\s*(?:\{?\s*value:\s*)?["']?"""
    return re.sub(rf"(?i)({setting}){number}", rf"\g<1>{seed}", text)
