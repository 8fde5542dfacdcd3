"""What a batch has built so far, kept in its folder so that it can resume."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

import filelock

from reroll.errors import Place, ReportError

NAME = ".reroll-batch.jsonl"


@dataclass(frozen=True)
class Entry:
    file: str
    inputs: str  # a hash of all that decides the PDF
    output: str  # a hash of the PDF
    scalars: dict[str, Any]
    facts: Mapping[str, str] | None  # of its footprint; None if that may not be all that it read


class Journal:
    """A line for each finished report. A line that a crash cut short only costs a rebuild."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.entries: dict[str, Entry] = {}
        self._lock = filelock.FileLock(folder / ".reroll-batch.lock")

    def __enter__(self) -> Self:
        with self._writing():
            self.folder.mkdir(parents=True, exist_ok=True)
            try:
                self._lock.acquire(blocking=False)
            except filelock.Timeout:
                place = Place(str(self.folder))
                raise ReportError("another batch is writing here", place) from None
            self._file = (self.folder / NAME).open("a+b", buffering=0)
            self._file.seek(0)
            for line in self._file.read().splitlines():
                with suppress(ValueError, TypeError):
                    entry = Entry(**json.loads(line))
                    self.entries[entry.file] = entry
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()
        self._lock.release()

    def add(self, entry: Entry) -> None:
        with self._writing():
            self._file.write(b"\n" + json.dumps(asdict(entry)).encode())

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            place = Place(str(self.folder))
            message = f"cannot be written: {error.strerror}"
            raise ReportError(message, place, "choose another -o") from error
