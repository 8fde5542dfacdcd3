"""`::: nomenclature` sets its definition lists as tables: a symbol beside its meaning."""

from dataclasses import replace

from reroll.document import nodes as n
from reroll.document.tree import find, rewrite
from reroll.errors import Fault, warn
from reroll.source.job import Job


def set_nomenclature(document: n.Document, job: Job) -> n.Document:

    def in_columns(div: n.Div) -> n.Node:
        if "nomenclature" not in div.attributes.classes:
            return div
        blocks = [_table(b) if isinstance(b, n.DefinitionList) else b for b in div.children]
        if not any(find(n.Table, *blocks)):
            hint = "put each symbol on a line, and `: its meaning` on the next"
            warn(Fault("this nomenclature has no definition list", div.place, hint))
        return replace(div, children=tuple(blocks))

    return rewrite(document, n.Div, in_columns)


def _table(definitions: n.DefinitionList) -> n.Table:
    place = definitions.place
    rows = [n.Row(place, (n.Cell(place), n.Cell(place)))]  # an empty header is not shown
    symbol: n.Nodes = ()
    for part in definitions.children:
        if isinstance(part, n.Term):
            symbol = part.children
        elif isinstance(part, n.Definition):
            cells = n.Cell(part.place, symbol), n.Cell(part.place, _meaning(part))
            rows.append(n.Row(part.place, cells))
            symbol = ()  # a second meaning stands under the first
    return n.Table(place, tuple(rows), aligns=("left", "left"))


def _meaning(definition: n.Definition) -> n.Nodes:
    match definition.children:
        case (n.Paragraph(children=words),):
            return words
    return definition.children
