"""A default that stands only in a hidden `parameters` chunk is hidden with that chunk."""

import re
from dataclasses import replace

from reroll.document import nodes as n
from reroll.document.labels import INPUTS_LABEL
from reroll.document.plain import plain_text
from reroll.document.tree import find, rewrite
from reroll.source.formats.chunks import UNLISTED, parameters
from reroll.source.job import Job


def shown_params(job: Job, document: n.Document) -> list[str]:
    """The parameters that the report may show. Call it after hidden parts are dropped."""
    chunks = [chunk for chunk in job.document.chunks if parameters(chunk)]
    if not chunks:
        return list(job.params)
    listings = (block for block in find(n.CodeBlock, document) if block.text)
    places = {block.place for block in listings if "python" in block.attributes.classes}
    places |= {div.place for div in find(n.Div, document) if UNLISTED in div.attributes.classes}
    hidden = {name for chunk in chunks if chunk.place not in places for name in parameters(chunk)}
    hidden -= {*job.config.params, *job.request.params}
    return [name for name in job.params if name not in hidden]


def drop_hidden_inputs(document: n.Document, job: Job) -> n.Document:
    hidden = job.params.keys() - shown_params(job, document)

    def is_shown(row: n.Node) -> bool:
        assert isinstance(row, n.Row)
        return re.split(r"[.\[]", plain_text(row.children[0]))[0] not in hidden

    def without_hidden(table: n.Table) -> n.Node:
        header, *rows = table.children
        return replace(table, children=(header, *filter(is_shown, rows)))

    def in_inputs(block: n.Float) -> n.Node:
        is_ours = block.attributes.id == INPUTS_LABEL
        return rewrite(block, n.Table, without_hidden) if is_ours else block

    return rewrite(document, n.Float, in_inputs) if hidden else document
