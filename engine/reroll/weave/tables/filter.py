"""The `table` filter: rows, arrays, dicts and DataFrames as tables."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from jinja2 import Undefined

from reroll.document import nodes as n
from reroll.document.plain import plain_text
from reroll.errors import ReportError, suggest
from reroll.stats.estimates import Estimate
from reroll.stats.measured import with_unit
from reroll.stats.quantities import plain, unit_of
from reroll.text.decoding import printable
from reroll.weave.fragments import Block, Fragment
from reroll.weave.numbers import units
from reroll.weave.numbers.cautions import with_cautions_of
from reroll.weave.numbers.language import words
from reroll.weave.numbers.uncertainty import WithLevel, is_one_sided, level_text
from reroll.weave.numbers.writing import Interval, is_number
from reroll.weave.placing import Placer, as_text
from reroll.weave.tables.columns import (
    MISSING,
    OF_ESTIMATES,
    Format,
    formatted,
    grouped_alike,
    is_missing,
)
from reroll.weave.tables.data import Data, read_data
from reroll.weave.tables.decisions import decision_rows, is_decision

Columns = Sequence[str] | Mapping[Any, str] | None
Formats = Sequence[Format] | Format


@dataclass(frozen=True)
class _Column:
    header: n.Nodes
    values: list[Any]
    form: Format
    classes: tuple[str, ...] = ()


def table(
    placer: Placer,
    data: Any,
    columns: Columns = None,
    formats: Formats = None,
    intervals: bool = False,
    index: bool | None = None,
) -> Block:
    """`columns` gives the headers in Markdown; as a mapping it picks the columns too."""
    if isinstance(data, Undefined):
        str(data)  # raises Jinja's error for an undefined name
    if is_decision(data):
        data = decision_rows(placer, data, formats, by_name=isinstance(columns, Mapping))
        formats = None
    if isinstance(columns, Mapping):
        if index is None and "" in columns:  # the name of an index that has none
            index = True
        found = _picked(read_data(data, None, index), columns)
        columns = [columns.get(name, "") for name in found.names]
    else:
        listed = columns or (formats if _is_list(formats) else None)
        found = read_data(data, len(listed) if isinstance(listed, Sequence) else None, index)
    parts = _columns(placer, found, columns, formats)
    if intervals:
        parts = [each for part in parts for each in _with_interval(part)]
    parts = [_with_unit_in_header(placer, part) for part in parts]
    cells = [_cells(placer, part) for part in parts]
    rows = tuple(_row(row, parts) for row in zip(*cells, strict=True))
    return Block(n.Table(n.UNPLACED, rows, numeric=tuple(map(_is_numeric, parts))))


def _picked(data: Data, columns: Mapping[Any, str]) -> Data:
    if unknown := [name for name in columns if name not in data.names]:
        hint = suggest(str(unknown[0]), map(str, data.names))
        raise ReportError(f"the table has no column `{unknown[0]}`", hint=hint)
    names = list(columns)
    if data.is_grid and "" not in names:
        names.insert(0, "")
    rows = [[row[data.names.index(name)] for name in names] for row in data.rows]
    return Data(names, rows, data.is_grid)


def _is_list(formats: Formats) -> bool:
    return isinstance(formats, Sequence) and not isinstance(formats, str)


def _columns(
    placer: Placer, data: Data, columns: Sequence[str] | None, formats: Any
) -> list[_Column]:
    width = len(data.rows[0]) if data.rows else len(columns or data.names)
    if not width:
        raise ReportError("this table has no rows", hint="give `columns`, to show its header alone")
    if columns:
        headers = [_header(placer, markdown) for markdown in columns]
    else:
        headers = [placer.nodes(name) for name in grouped_alike(data.names)] or [()] * width
    if not _is_list(formats):
        is_for_labels = not data.is_grid or formats in ("markdown", "math")
        formats = [formats if is_for_labels else None] + [formats] * (width - 1)
    if {len(headers), len(formats), *map(len, data.rows)} != {width}:
        hint = "count the column that names the rows too" if data.is_grid else ""
        message = "a table's rows, `columns` and `formats` must all have the same length"
        raise ReportError(message, hint=hint)
    return [
        _Column(headers[position], [row[position] for row in data.rows], formats[position])
        for position in range(width)
    ]


def _with_interval(column: _Column) -> list[_Column]:
    """A column of estimates, and one of their intervals. Any other column stays alone."""
    levels = {value.level for value in column.values if isinstance(value, Estimate)}
    if not levels or column.form in OF_ESTIMATES:
        return [column]
    is_level_in_header = len(levels) == 1
    word = "interval_at" if is_level_in_header else "interval"
    title = words().fill(word, level=level_text(min(levels)))
    values, intervals = [], []
    for value in column.values:
        is_estimate = isinstance(value, Estimate)
        if is_estimate and is_one_sided(bare := plain(value)):  # its bound is in the next column
            bare = replace(bare, low=bare.value, high=bare.value)
            values.append(with_unit(bare, unit_of(value)))
        else:
            values.append(value)
        intervals.append(Interval(value, not is_level_in_header) if is_estimate else None)
    header = (n.Text(n.UNPLACED, title),)
    form = None if column.form == "fraction" else column.form
    return [replace(column, values=values), _Column(header, intervals, form, classes=("interval",))]


def _cells(placer: Placer, column: _Column) -> list[n.Nodes]:
    """The header, then the body. A confidence level that all cells share goes in the header."""
    header = column.header
    values = formatted(placer, column.values, column.form)
    values = [as_text(value) if isinstance(value, Interval) else value for value in values]
    stated = [value for value in values if isinstance(value, WithLevel)]
    missing = [value for value in values if isinstance(value, str) and value == MISSING]
    levels = {value.level for value in stated}
    if header and len(levels) == 1 and len(stated) + len(missing) == len(values):
        values = [value.bare if isinstance(value, WithLevel) else value for value in values]
        level = level_text(levels.pop())
        if level not in _as_typed(header):
            header += (n.Text(n.UNPLACED, f" ({words().fill('confidence', level=level)})"),)
    return [header, *map(placer.nodes, map(with_cautions_of, values, column.values))]


def _is_numeric(column: _Column) -> bool:
    present = [value for value in column.values if not is_missing(value)]
    return bool(present) and all(map(is_number, present))


def _without_dimension(value: Any) -> Any:
    return units.converted(value, "dimensionless") if units.is_quantity(value) else value


def _with_unit_in_header(placer: Placer, column: _Column) -> _Column:
    if column.form in ("percent", "p_value"):  # 5 mm/m is 0.5%
        column = replace(column, values=[_without_dimension(value) for value in column.values])
    present = [value for value in column.values if not is_missing(value)]
    if not column.header or not all(map(units.is_quantity, present)):
        return column
    names = {units.name_of(value) for value in present}
    if len(names) != 1:
        return column
    unit = units.symbol(names.pop())
    header = column.header
    if unit and not _as_typed(header).endswith((f"({unit})", f"[{unit}]")):
        header += placer.nodes(f" ({unit})" if _as_typed(header) else unit)
    values = [None if is_missing(value) else value.magnitude for value in column.values]
    return replace(column, header=header, values=values)


def _as_typed(header: n.Nodes) -> str:
    return "".join(node.text if isinstance(node, n.Unread) else plain_text(node) for node in header)


def _header(placer: Placer, markdown: Any) -> n.Nodes:
    if isinstance(markdown, Fragment):
        return placer.nodes(markdown)
    return (n.Unread(n.UNPLACED, printable(str(markdown)), "inline"),)


def _row(contents: Sequence[n.Nodes], columns: list[_Column]) -> n.Node:
    cells = (
        n.Cell(n.UNPLACED, content, attributes=n.styled_as(*column.classes))
        for content, column in zip(contents, columns, strict=True)
    )
    return n.Row(n.UNPLACED, tuple(cells))
