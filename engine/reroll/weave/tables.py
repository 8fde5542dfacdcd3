"""Rows, arrays and DataFrames as tables."""

import math
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from numbers import Integral, Real
from typing import Any

from reroll import limits
from reroll.compute.serialise import members_of
from reroll.document import nodes as n
from reroll.errors import ReportError, suggest
from reroll.text.decoding import printable
from reroll.weave import numbers
from reroll.weave.filters import FILTERS
from reroll.weave.fragments import Block, Fragment
from reroll.weave.placing import Placer

Format = str | int | None
_FORMATS = FILTERS.keys() - {"unit", "plural"}  # those need a word


Columns = Sequence[str] | Mapping[str, str] | None
Formats = Sequence[Format] | Format


def table(placer: Placer, data: Any, columns: Columns = None, formats: Formats = None) -> Block:
    """The filter."""
    return Block(table_node(placer, data, columns, formats))


def table_node(
    placer: Placer, data: Any, columns: Columns = None, formats: Formats = None
) -> n.Table:
    """`columns` gives the headers in Markdown; as a mapping it picks the columns too."""
    names, rows = _names_and_rows(data)
    if isinstance(columns, Mapping):
        if unknown := [name for name in columns if name not in names]:
            hint = suggest(str(unknown[0]), map(str, names))
            raise ReportError(f"the table has no column `{unknown[0]}`", hint=hint)
        rows = [[row[names.index(name)] for name in columns] for row in rows]
        columns = list(columns.values())
    width = len(rows[0]) if rows else len(columns or names)
    if columns:
        headers = [_header(placer, markdown) for markdown in columns]
    else:
        headers = [placer.nodes(name) for name in names]
    if not isinstance(formats, Sequence) or isinstance(formats, str):
        formats = [formats] * width
    if not width:
        raise ReportError("this table has no rows", hint="give `columns`, to show its header alone")
    lengths = {len(headers) or width, len(formats), *map(len, rows)}
    if lengths != {width}:
        raise ReportError("a table's rows, `columns` and `formats` must all have the same length")
    shown = [_formatted([row[index] for row in rows], formats[index]) for index in range(width)]
    body = [[placer.nodes(value) for value in row] for row in zip(*shown, strict=True)]
    return n.Table(n.UNPLACED, tuple(map(_row, [headers or [()] * width, *body])))


def _header(placer: Placer, markdown: Any) -> n.Nodes:
    if isinstance(markdown, Fragment):
        return placer.nodes(markdown)
    return (n.Unread(n.UNPLACED, printable(str(markdown)), "inline"),)


def _row(cells: Sequence[n.Nodes]) -> n.Node:
    return n.Row(n.UNPLACED, tuple(n.Cell(n.UNPLACED, content) for content in cells))


def _names_and_rows(data: Any) -> tuple[list[Any], list[list[Any]]]:
    if type(data).__name__ == "Series" and hasattr(data, "to_frame"):
        data = data.to_frame(data.name or "")
    if type(data).__name__ == "DataFrame":
        return _from_frame(data)
    if isinstance(data, Mapping):
        if not all(map(_is_series, data.values())):
            return [], [list(pair) for pair in _bounded(data.items())]
        if len({len(column) for column in data.values()}) > 1:
            raise ReportError("a table's columns must all have the same length")
        return list(data), [list(row) for row in _bounded(zip(*data.values(), strict=True))]
    if isinstance(data, str) or not isinstance(data, Iterable):
        raise ReportError("`table` takes rows, columns by name, an array or a DataFrame")
    rows = _bounded(data)
    records = [None if numbers.is_number(row) else members_of(row) for row in rows]
    if records and all(record is not None for record in records):
        names = list(dict.fromkeys(name for record in records for name in record or ()))
        return names, [[(record or {}).get(name) for name in names] for record in records]
    return [], [list(row) if _is_series(row) else [row] for row in rows]


def _is_series(value: Any) -> bool:
    return hasattr(value, "__len__") and not isinstance(value, str | Mapping)


def _bounded(rows: Any) -> list[Any]:
    taken = list(islice(rows, limits.TABLE_ROWS + 1))
    hint = "show a summary, or the first rows"
    limits.check(len(taken), limits.TABLE_ROWS, "rows in a table", hint=hint)
    return taken


def _from_frame(frame: Any) -> tuple[list[Any], list[list[Any]]]:
    def label(name: Any) -> Any:
        return " ".join(filter(None, map(str, name))) if isinstance(name, tuple) else name

    names = [label(name) for name in frame.columns]
    if not hasattr(frame, "itertuples"):  # polars
        return names, [list(row) for row in _bounded(frame.iter_rows())]
    rows = [list(row) for row in _bounded(frame.itertuples(index=False, name=None))]
    index = frame.index
    if index.name is None and list(index) == list(range(len(rows))):
        return names, rows  # the index only counts
    title = " ".join(str(name) for name in index.names if name is not None)
    return [title, *names], [[str(label(key)), *row] for key, row in zip(index, rows, strict=True)]


def _formatted(column: list[Any], form: Format) -> list[Any]:
    """A column's values in one form, so that they share their decimals."""
    column = [None if isinstance(v, float) and math.isnan(v) else v for v in column]
    if isinstance(form, str) and form not in _FORMATS:
        raise ReportError(f"unknown format `{form}`", hint=suggest(form, _FORMATS))
    is_decimal = any(isinstance(value, float) for value in column)
    if form is None and is_decimal:
        sizes = [numbers.decimal(v) for v in column if isinstance(v, Real) and math.isfinite(v)]
        if sizes and all(not size or -5 <= size.adjusted() < 15 for size in sizes):
            form = max(numbers.natural_places(size) for size in sizes)
    elif form is None and all(isinstance(v, Integral) and 1800 <= int(v) <= 2200 for v in column):
        return [numbers.Shown(str(value)) for value in column]  # they may be years

    def shown(value: Any) -> Any:
        if value is None or type(value).__name__ in ("NAType", "NaTType"):
            return "—"
        if form is None or not numbers.is_number(value):
            return value
        return FILTERS[form](value) if isinstance(form, str) else numbers.write(value, form)

    return [shown(value) for value in column]
