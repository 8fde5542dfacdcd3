"""The list of what `batch` and `grade` wrote in a folder. It holds names and hashes, no answers."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Literal

from reroll.errors import Place, ReportError

LEDGER = ".reroll-written.jsonl"
JOURNAL = ".reroll-batch.jsonl"  # before there was a ledger, only this listed a batch's files
OLD_GRADE_LEDGER = ".reroll-grade.jsonl"

# Starters count as handouts. Only an old batch does not say what it holds.
Kind = Literal["keys", "handouts", "marks", "unknown"]


@dataclass(frozen=True)
class Written:
    file: str
    hash: str  # empty for a file that was moved aside, which is never to be replaced
    kind: Kind
    source: tuple[str, ...] = ()  # hashes that tell one assignment from another, if known


def read_ledger(folder: Path) -> list[Written]:
    """Oldest first. A folder of release 1.0 or 1.1 has the same facts in other files."""
    lines = []
    for line in json_lines(folder / LEDGER):
        with suppress(TypeError, KeyError):
            source = tuple(map(str, line["source"]))
            lines.append(Written(str(line["file"]), str(line["hash"]), line["kind"], source))
    if lines:
        return lines
    for line in json_lines(folder / JOURNAL):
        with suppress(TypeError, KeyError):
            lines.append(Written(str(line["file"]), str(line["output"]), "unknown"))
    for line in json_lines(folder / OLD_GRADE_LEDGER):
        with suppress(TypeError, ValueError):
            file, file_hash = line
            lines.append(Written(str(file), str(file_hash), "marks"))
    return lines


def add_to_ledger(folder: Path, lines: Iterable[Written]) -> None:
    append_lines(folder / LEDGER, [asdict(line) for line in lines])


def kind_of(folder: Path) -> Kind | None:
    """What was last written in the folder, unless all its visible files have since been removed."""
    lines = read_ledger(folder)
    if lines and any(path.is_file() for path in folder.glob("[!.]*")):
        return lines[-1].kind
    return None


def json_lines(path: Path) -> Iterator[Any]:
    """A line that a crash cut short is skipped. Its file then counts as someone else's."""
    try:
        lines = path.read_bytes().splitlines()
    except OSError:
        return
    for line in lines:
        with suppress(ValueError):
            yield json.loads(line)


def append_lines(path: Path, values: Iterable[object]) -> None:
    # The line break comes first, so that a line that was cut short spoils no other.
    text = "".join(f"\n{json.dumps(value)}" for value in values)
    with writing_in(path.parent), path.open("ab") as file:
        file.write(text.encode())


@contextmanager
def writing_in(folder: Path) -> Iterator[None]:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        yield
    except OSError as error:
        message = f"cannot be written: {error.strerror}"
        raise ReportError(message, Place(str(folder)), "choose another -o") from error
