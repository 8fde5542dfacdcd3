"""The record in a PDF: what the report was made from, and what came out. A stored format."""

from dataclasses import dataclass, field
from typing import Any

from reroll.source.job import Edition, Request

FORMAT = 1
NAME = "reroll-record.json"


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
