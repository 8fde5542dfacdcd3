"""index.csv: a row for each report of a batch. With the results, it serves as the answer key."""

import csv
import io
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from reroll.classes.rosters.cells import as_text

INDEX = "index.csv"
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
    total: Decimal | None
    results: Mapping[str, Any]


def index_csv(rows: Iterable[Row]) -> bytes:
    lines = [_columns(row) for row in rows]
    # A report that failed has no results, so no one row has every column.
    header: dict[str, None] = {}
    for line in lines:
        header |= dict.fromkeys(line)
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow([_cell(name) for name in header])
    for line in lines:
        writer.writerow([_cell(line.get(name)) for name in header])
    return text.getvalue().encode("utf-8-sig")  # Excel takes the mark to mean UTF-8


def _columns(row: Row) -> dict[str, Any]:
    columns: dict[str, Any] = {"student": row.student, "id": row.id, "seed": row.seed}
    for name, value in row.params.items():
        columns[_title("params", name)] = value
    columns["file"] = row.file
    columns["status"] = row.status
    if row.marks:
        columns["marks"] = row.total
    for problem, points in row.marks.items():
        columns[f"marks.{problem}"] = points
    for name, value in row.results.items():
        columns[_title("results", name)] = value
    return columns


def _title(kind: str, name: str) -> str:
    """A param or result must not take the title of one of the index's own columns."""
    return f"{kind}.{name}" if name in OWN else name


def _cell(value: Any) -> Any:
    return as_text(value) if isinstance(value, str) else value
