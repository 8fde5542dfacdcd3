"""What a batch has built so far, so that it can resume."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import filelock

from reroll.cache import usual_folder
from reroll.classes.ledger import JOURNAL, append_lines, json_lines, writing_in
from reroll.errors import Place, ReportError
from reroll.source.job import digest


@dataclass(frozen=True)
class Entry:
    file: str
    inputs: str  # a hash of all that decides the PDF
    output: str  # a hash of the PDF
    scalars: dict[str, Any]
    facts: Mapping[str, str] | None  # of its footprint; None if that may not be all that it read
    shown_params: Sequence[str] = ()  # those that the PDF's record has
    saved: Sequence[str] = ()  # the paths that its code wrote
    hidden_problems: Sequence[str] = ()  # these need no mark


class Journal:
    """A line for each finished report. A line that is lost only costs a rebuild."""

    def __init__(self, folder: Path, is_handed_out: bool) -> None:
        self.path = folder / JOURNAL
        if is_handed_out:  # The journal holds answers, so keep it out of the handouts' folder.
            self.path = usual_folder() / f"{digest(os.fsencode(folder.resolve()))}.jsonl"
        self.entries = read_entries(self.path)

    def add(self, entry: Entry) -> None:
        with suppress(ReportError):
            append_lines(self.path, [asdict(entry)])


def read_entries(path: Path) -> dict[str, Entry]:
    entries = {}
    for line in json_lines(path):
        with suppress(TypeError, AttributeError):
            line.pop("unlisted", None)  # Release 1.0 kept this, and no facts.
            line.setdefault("facts", None)
            entry = Entry(**line)
            entries[entry.file] = entry
    return entries


@contextmanager
def only_batch_in(folder: Path) -> Iterator[None]:
    lock = filelock.FileLock(folder / ".reroll-batch.lock")
    with writing_in(folder):
        try:
            lock.acquire(blocking=False)
        except filelock.Timeout:
            raise ReportError("another batch is writing here", Place(str(folder))) from None
    try:
        yield
    finally:
        lock.release()
