"""The record in a PDF: what the report was made from, and what came out. A stored format."""

import re
from dataclasses import dataclass, field
from typing import Any

from reroll.source.job import Edition, Request

FORMAT = 1
NAME = "reroll-record.json"
LEFT_OUT = "(left out)"  # in place of an item of a list, if `check` names only other items
ESTIMATE_KEYS = {"value", "n", "se", "low", "high"}

Steps = tuple[str | int, ...]


@dataclass(frozen=True)
class Overrides:
    params: dict[str, str]  # -P, as typed
    config: dict[str, str]  # --set, as typed


@dataclass(frozen=True)
class Record:
    format: int
    source: str
    cover: dict[str, str | list[str]]
    seed: int = field(metadata={"ge": 0, "lt": 2**128})
    params: dict[str, Any]
    overrides: Overrides
    edition: Edition
    draft: bool
    evaluate: bool
    command: str
    results: dict[str, Any]
    versions: dict[str, str]
    attached: bool
    hashes: dict[str, str]
    profiles: tuple[str, ...] = ()
    stored_outputs: bool = False
    libraries: dict[str, str] = field(default_factory=dict)  # that the code imported
    seed_withheld: bool = False  # as in a handout for a whole class; `seed` is then 0
    results_left_out: bool = False  # the code gave results that the pages do not show
    too_large: tuple[str, ...] = ()  # data files that are hashed, but too big to attach
    has_checksum: bool = False  # the PDF was written with one; those of 1.0 and 1.1 were not

    @property
    def request(self) -> Request:
        given = self.overrides
        return Request(
            None if self.seed_withheld else self.seed,
            given.params,
            given.config,
            self.edition,
            self.draft,
            self.evaluate,
            profiles=self.profiles,
            stored_outputs=self.stored_outputs,
            is_published=not self.seed_withheld,
        )


def steps_to(name: str) -> Steps:
    """`waits.mean` is the part `mean` of the result `waits`, and `waits[2]` its third item."""
    steps: list[str | int] = []
    for index, word in re.findall(r"\[(\d{1,9})\]|([^.\[]+)", name):
        steps.append(int(index) if index else word)
    return tuple(steps) or (name,)


def is_number(value: Any) -> bool:
    """Whether a recorded value is one number, fraction or estimate. NaN is recorded as None."""
    if isinstance(value, dict):
        extras = {"exact", "successes", "level", "caution"}
        return value.keys() - extras == ESTIMATE_KEYS or value.keys() == {"value", "exact"}
    return value is None or isinstance(value, int | float)
