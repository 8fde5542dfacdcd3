"""Read lists, dicts, arrays and DataFrames into column names and rows."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import islice
from typing import Any

from reroll import limits
from reroll.compute.serialise import members_of
from reroll.errors import ReportError
from reroll.weave.numbers import units, writing


@dataclass(frozen=True)
class Data:
    names: list[Any]  # of the columns, or empty
    rows: list[list[Any]]
    is_grid: bool = False  # if so, its first column names the rows


def read_data(data: Any, width: int | None, index: bool | None) -> Data:
    """`width` is the number of headers or formats, if the template lists them."""
    if type(data).__name__ == "Series" and hasattr(data, "to_frame"):
        if index is None and hasattr(data, "index") and type(data.index).__name__ != "RangeIndex":
            index = width != 1  # what value_counts() counted is in the index
        data = data.to_frame(data.name or "")
    if type(data).__name__ == "DataFrame":
        return _from_frame(data, width, index)
    if isinstance(data, Mapping):
        return _from_mapping(data, width)
    if isinstance(data, str) or not isinstance(data, Iterable):
        raise ReportError("`table` takes rows, columns by name, an array or a DataFrame")
    rows = _bounded(data)
    records = [None if writing.is_number(row) else members_of(row) for row in rows]
    if records and all(record is not None for record in records):
        return _from_records([record or {} for record in records])
    return Data([], [list(row) if _is_series(row) else [row] for row in rows])


def _from_mapping(data: Mapping[Any, Any], width: int | None) -> Data:
    if data and all(isinstance(row, Mapping) for row in data.values()):
        inner = _from_records(_bounded(data.values()))
        if width != 2 or len(inner.names) == 1:  # two headers ask for each key beside its dict
            rows = [[key, *row] for key, row in zip(data, inner.rows, strict=True)]
            return Data(["", *inner.names], rows, is_grid=True)
    if not all(map(_is_series, data.values())):
        return Data([], [list(pair) for pair in _bounded(data.items())])
    if len({len(column) for column in data.values()}) > 1:
        raise ReportError("a table's columns must all have the same length")
    return Data(list(data), [list(row) for row in _bounded(zip(*data.values(), strict=True))])


def _from_records(records: list[Mapping[Any, Any]]) -> Data:
    names = list(dict.fromkeys(name for record in records for name in record))
    return Data(names, [[record.get(name) for name in names] for record in records])


def _from_frame(frame: Any, width: int | None, shows_index: bool | None) -> Data:
    names = [_label(name) for name in frame.columns]
    if not hasattr(frame, "itertuples"):  # polars
        return Data(names, [list(row) for row in _bounded(frame.iter_rows())])
    rows = [list(row) for row in _bounded(frame.itertuples(index=False, name=None))]
    index = frame.index
    if shows_index is None:
        shows_index = width == len(names) + 1 or not _is_row_numbers(index)
        if shows_index and width == len(names):
            hint = "add an item for it, or write table(..., index=false) to leave it out"
            raise ReportError("this table's index is a column too", hint=hint)
    if not shows_index:
        return Data(names, rows)
    title = " ".join(str(name) for name in index.names if name is not None)
    rows = [[str(_label(key)), *row] for key, row in zip(index, rows, strict=True)]
    return Data([title, *names], rows)


def _is_row_numbers(index: Any) -> bool:
    """After a sort or a filter, row numbers look like labels (years, say) and count as labels."""
    is_whole = index.dtype.kind in "iu" or index.empty
    return index.name is None and is_whole and list(index) == list(range(len(index)))


def _label(name: Any) -> Any:
    return " ".join(filter(None, map(str, name))) if isinstance(name, tuple) else name


def _is_series(value: Any) -> bool:
    if units.is_quantity(value):
        value = value.magnitude
    return hasattr(value, "__len__") and not isinstance(value, str | Mapping)


def _bounded(rows: Any) -> list[Any]:
    taken = list(islice(rows, limits.TABLE_ROWS + 1))
    hint = "show a summary, or the first rows"
    limits.check(len(taken), limits.TABLE_ROWS, "rows in a table", hint=hint)
    return taken
