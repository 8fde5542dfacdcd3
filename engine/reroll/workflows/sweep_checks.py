"""Read and resolve a seed's document, unless an earlier seed has shown what that would give.

Seeds that take the same branches have the same text with other values. Most values are only carried
to their place in a sentence. So we note which ones the stages look at, such as those in a formula,
a label or an image's name. A later seed that agrees in those must end in the same way.
"""

import pickle
import re
from collections.abc import Mapping
from copy import copy
from dataclasses import dataclass, field, replace
from hashlib import sha256
from itertools import count
from typing import Any, Self

from reroll import pipeline
from reroll.document import nodes as n
from reroll.document.tree import find, rewrite_all
from reroll.errors import Fault, Place, collecting_warnings, warn, warnings_so_far
from reroll.source.job import Job
from reroll.weave.rendered import Rendered

Wording = tuple[str, str | None]  # a value's text and TeX
# The values that were looked at, by number, and the warnings for each wording that they have had.
Outcomes = dict[tuple[int, ...], dict[tuple[Wording, ...], tuple[Fault, ...]]]

_latest: list[tuple[Job, dict[bytes, Outcomes]]] = []  # lasts from one task of a worker to the next


@dataclass(frozen=True, kw_only=True)
class _WatchedValue(n.Value):
    """A value that adds its number to `looked_at` when anything reads its words."""

    number: int
    looked_at: set[int] = field(compare=False)

    def __getattribute__(self, name: str) -> Any:
        if name in ("text", "tex"):
            self.looked_at.add(self.number)
        return super().__getattribute__(name)

    def at(self, place: Place) -> Self:
        moved = copy(self)  # `replace` would read the words
        vars(moved)["place"] = place
        return moved


def check_document(job: Job, rendered: Rendered, saved_images: Mapping[str, bytes]) -> None:
    """Raise and warn as a build would, up to its writer. Only a success is remembered."""
    values = list(find(n.Value, *rendered.slots))
    outcomes = _outcomes_for(job).setdefault(_shape(rendered, saved_images), {})
    for numbers, by_wording in outcomes.items():
        if (warnings := by_wording.get(_wordings(values, numbers))) is not None:
            warn(*warnings)
            return
    looked_at: set[int] = set()
    with collecting_warnings(job.root):
        pipeline.resolved(job, _watched(rendered, looked_at), saved_images, for_writing=False)
        warnings = warnings_so_far()
    numbers = tuple(sorted(looked_at))
    outcomes.setdefault(numbers, {})[_wordings(values, numbers)] = warnings
    warn(*warnings)


def _outcomes_for(job: Job) -> dict[bytes, Outcomes]:
    """No stage after weaving reads the seed, but a variant's other params make another job."""
    unseeded = job.with_seed(0)
    if not _latest or _latest[0][0] != unseeded:
        _latest[:] = [(unseeded, {})]
    return _latest[0][1]


def _wordings(values: list[n.Value], numbers: tuple[int, ...]) -> tuple[Wording, ...]:
    return tuple((values[number].text, values[number].tex) for number in numbers)


def _shape(rendered: Rendered, saved_images: Mapping[str, bytes]) -> bytes:
    """A hash of all but the values' words and the seed, which our own appendix prints."""

    def without_digits(node: n.Node) -> n.Node:
        if isinstance(node, n.Text | n.Value | n.CodeBlock):
            return replace(node, text=re.sub(r"\d+", "0", node.text))
        return node

    def without_words(value: n.Value) -> n.Node:
        return n.Value(value.place, "", cautions=value.cautions)

    appendices = rewrite_all(rendered.document.appendices, n.Node, without_digits)
    slots = rewrite_all(tuple(rendered.slots), n.Value, without_words)
    document = replace(rendered.document, appendices=appendices)
    return sha256(pickle.dumps((document, slots, saved_images))).digest()


def _watched(rendered: Rendered, looked_at: set[int]) -> Rendered:
    numbers = count()

    def watched(value: n.Value) -> n.Node:
        return _WatchedValue(**vars(value), number=next(numbers), looked_at=looked_at)

    return replace(rendered, slots=rewrite_all(tuple(rendered.slots), n.Value, watched))
