"""A folder that `batch` or `grade` writes. Only what they wrote and nobody changed is replaced.

We go by the ledger and not by a PDF's checksum, because a student's report has a valid one too.
"""

import itertools
import os
import shutil
from collections.abc import Callable, Iterable
from pathlib import Path

from reroll.classes.ledger import LEDGER, Kind, Written, add_to_ledger, read_ledger, writing_in
from reroll.errors import Place, ReportError, shown_path
from reroll.source.job import Job, digest, file_digest
from reroll.system import paths
from reroll.system.files import write_whole


class Outbox:
    def __init__(self, folder: Path, kind: Kind, job: Job, say: Callable[[str], None]) -> None:
        """`say` gets a line for each file that is moved aside, as that happens."""
        self.folder = folder
        self.kind = kind
        self._say = say
        self._source = _source_hashes(job.root / job.source, folder)
        self._lines = read_ledger(folder)
        self._ours = {(line.file, line.hash) for line in self._lines if self._is_ours(line)}
        self.inputs: list[Path] = []
        self._input_identities: set[tuple[int, int] | None] = set()
        self.protect(job.root / name for name in job.hashes)

    def _is_ours(self, line: Written) -> bool:
        """Whether this command wrote it, for this assignment."""
        if line.kind == "unknown":  # an old batch
            return self.kind != "marks"
        is_same_source = not line.source or bool(set(line.source) & set(self._source))
        return line.kind == self.kind and is_same_source

    @property
    def files(self) -> set[Path]:
        """All that was ever written here or moved aside, none of which a student handed in."""
        return {(self.folder / line.file).resolve() for line in self._lines}

    def protect(self, inputs: Iterable[Path]) -> None:
        self.inputs += inputs
        self._input_identities = {_identity(path) for path in self.inputs} - {None}

    def refuse_inputs(self, names: Iterable[str]) -> None:
        for name in names:
            if _identity(self.folder / name) in self._input_identities:
                message = f"this is an input, and the new {name} would replace it"
                hint = "rename it, or choose another folder with -o"
                raise ReportError(message, Place(shown_path(self.folder / name)), hint)

    def is_free(self, name: str) -> bool:
        """Whether writing it would lose nothing."""
        path = self.folder / name
        if not path.exists():
            return True
        return (
            _identity(path) not in self._input_identities
            and (name, file_digest(path)) in self._ours
        )

    def has_written(self, name: str) -> bool:
        """Whether this command wrote it for this assignment, even if it was edited since."""
        return any(file == name for file, _ in self._ours)

    def claim(self, name: str, data: bytes) -> None:
        """Note that a file of this name with these bytes is ours."""
        line = Written(name, digest(data), self.kind, self._source)
        if self._lines[-1:] != [line]:
            self._note(line)
        self._ours.add((name, line.hash))

    def write(self, name: str, data: bytes) -> Path:
        path = self.folder / name
        self.refuse_inputs([name])
        self.claim(name, data)  # first, so that a kill leaves no file of ours unlisted
        if file_digest(path) == digest(data):
            return path
        if self.kind == "handouts" and path.is_file() and not self.is_free(name):
            self._report_move(path, self._move_out(path))
        backup = write_whole(path, data, lambda: path.is_file() and not self.is_free(name))
        if backup:
            self._report_move(path, backup)
            self._note(Written(backup.name, "", self.kind, self._source))
        return path

    def _note(self, line: Written) -> None:
        # A new ledger starts with what an older release listed.
        earlier = [] if (self.folder / LEDGER).exists() else self._lines
        add_to_ledger(self.folder, [*earlier, line])
        self._lines.append(line)

    def _move_out(self, path: Path) -> Path:
        """Notes on a handout may be answers, so its backup goes beside the folder."""
        folder = self.folder.resolve()
        backups = folder.with_name(f"{folder.name}-backups")
        names = (f"{path.stem}.backup-{number}{path.suffix}" for number in itertools.count(1))
        backup = next(backups / name for name in names if not os.path.lexists(backups / name))
        with writing_in(backups):
            shutil.move(path, backup)
        return backup

    def _report_move(self, path: Path, backup: Path) -> None:
        reason = "as it was changed, or is not from this command and assignment"
        self._say(f"moved {shown_path(path)} to {shown_path(backup)}, {reason}")


def _source_hashes(source: Path, folder: Path) -> tuple[str, ...]:
    """Hashes of the absolute and the relative path, so that one still fits after a move."""
    source = source.resolve()
    spellings = [str(source), paths.name_from(folder.resolve(), source)]
    return tuple(digest(os.fsencode(path))[:16] for path in spellings if path)


def _identity(path: Path) -> tuple[int, int] | None:
    """The device and inode, which are the same through a link or in another letter case."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_dev, status.st_ino
