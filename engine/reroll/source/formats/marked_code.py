"""The classes and tags of chunks and notebook cells, which leave no node of their own."""

import json
import re
from dataclasses import dataclass

from reroll.errors import Place
from reroll.source.dialects import dialect_of
from reroll.source.job import Job
from reroll.text.decoding import decode

_Spot = tuple[str, int | None, int | None]


@dataclass(frozen=True)
class Marked:
    """A chunk or a cell."""

    place: Place
    marks: tuple[str, ...]  # its classes and tags
    options: str = ""  # all else that describes it, as typed


class MarkedCode:
    """Finds the chunk or the cell that a node came from, by the node's place."""

    def __init__(self, job: Job) -> None:
        self._found = {_spot(cell.place): cell for cell in tagged_cells(job)}
        for chunk in job.document.chunks:
            if not chunk.start:  # it is inline
                continue
            marks = re.findall(r"[\w-]+", " ".join((*chunk.options.classes, *chunk.options.tags)))
            options = f"{chunk.language} {chunk.header} {chunk.option_lines}"
            if cell := self._found.get(_spot(chunk.start)):
                marks, options = [*marks, *cell.marks], f"{options} {cell.options}"
            marked = Marked(chunk.start, tuple(marks), options)
            self._found |= dict.fromkeys(map(_spot, (chunk.start, *chunk.code.places)), marked)

    def at(self, place: Place) -> Marked | None:
        return self._found.get(_spot(place))

    def has(self, place: Place, *marks: str) -> bool:
        marked = self.at(place)
        return marked is not None and any(mark.lower() in marks for mark in marked.marks)


def _spot(place: Place) -> _Spot:
    return place.file, place.cell, None if place.cell else place.line


def tagged_cells(job: Job) -> list[Marked]:
    name = job.locate(job.config.template) if job.config.template else job.source
    if not dialect_of(name).has_cells or name not in job.files:
        return []
    cells = []
    for number, cell in enumerate(json.loads(decode(job.files[name], name)).get("cells", []), 1):
        metadata = cell.get("metadata", {})
        grading = metadata.get("nbgrader")
        is_solution = isinstance(grading, dict) and grading.get("solution")
        tags = tuple(metadata.get("tags", []))
        cells.append(Marked(Place(name, cell=number), tags, "solution" if is_solution else ""))
    return cells
