"""The folder that `grade` writes. It replaces only what it wrote itself and nobody has changed."""

import json
from collections.abc import Iterable
from pathlib import Path

from reroll.errors import Place, ReportError
from reroll.processes.files import write_whole
from reroll.source.job import digest, file_digest

LEDGER = ".reroll-grade.jsonl"


class Outbox:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.inputs: set[Path] = set()
        self.written: set[tuple[str, str]] = set()  # each file's name and hash
        if (folder / LEDGER).is_file():
            for line in (folder / LEDGER).read_bytes().splitlines():
                try:
                    name, file_hash = json.loads(line)
                except (ValueError, TypeError):  # cut short; its file then counts as edited
                    continue
                self.written.add((str(name), str(file_hash)))

    @property
    def files(self) -> set[Path]:
        return {(self.folder / name).resolve() for name, _ in self.written}

    def protect(self, inputs: Iterable[Path]) -> None:
        self.inputs |= {path.resolve() for path in inputs}

    def is_free(self, name: str) -> bool:
        path = self.folder / name
        if not path.exists():
            return True
        return path.resolve() not in self.inputs and (name, file_digest(path)) in self.written

    def write(self, name: str, data: bytes) -> Path:
        path = self.folder / name
        if not self.is_free(name):
            message = "was left as it is, since it was edited or is one of the inputs"
            raise ReportError(message, Place(str(path)), "move it, or choose a folder with -o")
        write_whole(path, data)
        entry = (name, digest(data))
        if entry not in self.written:
            self.written.add(entry)
            with (self.folder / LEDGER).open("a", encoding="utf-8") as ledger:
                ledger.write(json.dumps(entry) + "\n")
        return path
