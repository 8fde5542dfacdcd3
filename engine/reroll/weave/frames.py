"""A DataFrame that a chunk shows."""

import sys
from dataclasses import replace
from typing import Any

from reroll.document import nodes as n
from reroll.errors import Place
from reroll.weave.placing import Placer
from reroll.weave.tables import table_node

END_ROWS = 5


def shown(placer: Placer, frame: Any, place: Place) -> n.Nodes:
    """A long one is abridged as pandas would abridge it, and says so."""
    pandas = sys.modules.get("pandas")
    if not pandas or not hasattr(frame, "iloc"):
        return (table_node(placer, frame),)
    frame = _spelt_as_in_pandas(frame)
    most = pandas.get_option("display.max_rows")
    if not most or len(frame) <= max(most, 2 * END_ROWS):
        return (table_node(placer, frame),)
    table = table_node(placer, frame.iloc[[*range(END_ROWS), *range(-END_ROWS, 0)]])
    header, *rows = table.children
    assert isinstance(header, n.Row)
    gap = n.Row(place, (n.Cell(place, (n.Text(place, "…"),)),) * len(header.children))
    note = n.Text(place, f"The first and last five of {len(frame):,} rows.")
    abridged = replace(table, children=(header, *rows[:END_ROWS], gap, *rows[END_ROWS:]))
    return abridged, n.Paragraph(place, (note,))


def _spelt_as_in_pandas(frame: Any) -> Any:
    """Dates, truth values and lists as pandas prints them, and not as prose would."""
    frame = frame.copy()
    for index, kind in enumerate(frame.dtypes):
        column = frame.iloc[:, index]
        if kind.kind in "Mmb":
            frame.isetitem(index, column.astype(str).where(column.notna()))
        elif kind.kind == "O" and any(isinstance(cell, list | tuple) for cell in column):
            frame.isetitem(index, column.map(str))
    if frame.index.dtype.kind in "Mm":
        frame.index = frame.index.astype(str)
    return frame
