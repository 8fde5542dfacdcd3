"""index.csv: a row for each report of a batch, which serves as the answer key."""

import csv
import io
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import Any

from reroll.processes.files import write_whole

OWN = ("student", "id", "seed", "file", "status", "marks")


@dataclass(frozen=True)
class Row:
    student: str
    id: str
    seed: int
    params: Mapping[str, Any]
    file: str
    status: str
    marks: Mapping[str, Decimal | None]
    results: Mapping[str, Any]


def write_index(path: Path, rows: Sequence[Row]) -> None:
    lines = [_columns(row) for row in rows]
    # A report that failed has no results, so no one row has every column.
    header = list(dict.fromkeys(name for line in lines for name in line))
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(map(_cell, header))
    writer.writerows([_cell(line.get(name)) for name in header] for line in lines)
    write_whole(path, text.getvalue().encode("utf-8-sig"))  # Excel takes the mark to mean UTF-8


def _columns(row: Row) -> dict[str, Any]:
    def named(kind: str, values: Mapping[str, Any]) -> dict[str, Any]:
        return {f"{kind}.{name}" if name in OWN else name: values[name] for name in values}

    marks = {f"marks.{problem}": points for problem, points in row.marks.items()}
    given = [points for points in marks.values() if points is not None]
    total = {"marks": sum(given) if len(given) == len(marks) else None} if marks else {}
    return {
        "student": row.student,
        "id": row.id,
        "seed": row.seed,
        **named("params", row.params),
        "file": row.file,
        "status": row.status,
        **total,
        **marks,
        **named("results", row.results),
    }


def _cell(value: Any) -> Any:
    """Text that a spreadsheet would take for a formula or a date gets its mark for text."""
    if not isinstance(value, str) or re.fullmatch(r"-[\d.]+(e-?\d+)?", value):
        return value
    return f"'{value}" if re.match(r"\s*[-=+@]|\d+/\d+$", value) else value
