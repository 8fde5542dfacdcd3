"""Find misspellings of the attributes, chunk options, tags and metadata keys that hide things."""

import re
from collections.abc import Iterator, Mapping

from reroll.document import nodes as n
from reroll.document.tree import find
from reroll.errors import Fault, Place
from reroll.source.formats import conditions, slips
from reroll.source.formats.chunks import HIDING
from reroll.source.formats.marked_code import tagged_cells
from reroll.source.job import Job

_TAGS = [f"{verb}-{part}" for verb in ("remove", "hide") for part in ("cell", "input", "output")]
# Options count only at the very top of a chunk, and only after `#|`.
_STRAY_OPTION = re.compile(
    r"(?i)\s*(?:#\s*\||\|\s*#|#[!/\\])\s*(echo|include|output)\s*[:=]\s*false"
)


def near_misses(shown: n.Document, job: Job) -> Iterator[Fault]:
    for node in find(n.Parent, shown):
        for typed, hint in slips.in_attributes(node.attributes.classes, node.attributes.values):
            yield _fault(typed, node.place, hint)
        yield from _in_conditions(node, job)
    for notice in find(n.Notice, shown):
        unknown = re.match(r"unknown LaTeX environment (\w+)", notice.fault.message)
        if unknown and slips.meant_by(unknown[1], ["comment"]):
            yield _fault(unknown[1], notice.place, "did you mean `comment`?")
    for cell in tagged_cells(job):
        for tag in cell.marks:
            if meant := slips.meant_by(tag.replace("_", "-"), _TAGS):
                yield _fault(tag, cell.place, f"did you mean `{meant}`?")
    yield from _in_chunks(job)
    yield from _in_front_matter(job)


def _fault(typed: str, place: Place, hint: str) -> Fault:
    return Fault(f"`{typed}` hides nothing here", place, hint)


def _in_conditions(node: n.Parent, job: Job) -> Iterator[Fault]:
    """A key that is absent counts as false, so a typo in its name can show the block."""
    for condition in ("when-meta", "unless-meta"):
        for name in node.attributes.values.get(condition, "").split():
            holder, _, key = name.replace("-", "_").rpartition(".")
            entries = job.metadata.get(holder) if holder else job.metadata
            if isinstance(entries, Mapping):
                keys = [str(known).replace("_", "-") for known in entries]
                meant = slips.meant_by(key.replace("_", "-"), keys, 0.88)
                if meant and not re.search(r"\d", key):  # `part2` is not a typo of `part1`
                    yield _fault(name, node.place, f"did you mean `{meant}`?")


def _in_chunks(job: Job) -> Iterator[Fault]:
    for chunk in job.document.chunks:
        yield from chunk.options.slips
        if not chunk.start or not chunk.options.include:
            continue
        classes = re.findall(r"[\w-]+", " ".join(chunk.options.classes))
        if conditions.is_hidden(job, classes, {}) or any(slips.in_attributes(classes, {})):
            yield _fault(" ".join(classes), chunk.start, "write `#| include: false`")
        for index, line in enumerate(chunk.code.text.split("\n")):
            if stray := _STRAY_OPTION.match(line):
                hint = f"write `#| {stray[1].lower()}: false` as the chunk's first line"
                yield _fault(line.strip(), chunk.code.place_of(index), hint)
            elif line.strip() and not line.startswith("#"):
                break


def _in_front_matter(job: Job) -> Iterator[Fault]:
    for key, value in job.metadata.items():
        place = job.place(key)
        if slips.is_off(value) and (meant := slips.meant_by(key, HIDING, 0.75)):
            if not key.startswith(("include_", "output_")):  # Pandoc's and Quarto's own
                yield _fault(key, place, f"did you mean `{meant}`, under `execute:`?")
        elif isinstance(value, Mapping) and slips.meant_by(key, ["knitr"], 0.8):
            yield _fault(key, place, "did you mean `knitr`?")
        elif key == "knitr" and isinstance(value, Mapping):
            for name in map(str, value):
                is_misplaced = name in HIDING and slips.is_off(value[name])
                if is_misplaced or slips.meant_by(name.replace("_", "-"), ["opts-chunk"]):
                    hint = "chunk options go under `opts_chunk:`"
                    yield _fault(name, job.place(key, name), hint)
