"""Parse every `Unread` node of a rendered report. This is the entry to the markup stage."""

import re
from functools import partial

from reroll.document import nodes as n
from reroll.document.tree import rewrite
from reroll.errors import ReportError, warn
from reroll.markup import dialects
from reroll.markup.blocks import examples
from reroll.markup.inlines import footnotes
from reroll.markup.latex import syntax
from reroll.markup.passages import read_unread
from reroll.markup.reader import Reader
from reroll.source.job import Job
from reroll.text.passage import Passage
from reroll.weave.rendered import Rendered


def read_document(job: Job, rendered: Rendered) -> n.Document:
    reader = Reader(job, rendered, dialects.parser(job.dialect.name))
    try:
        _read_preamble(reader)
        document = rewrite(rendered.document, n.Unread, partial(read_unread, reader))
    except ReportError as error:
        error.faults = tuple(map(reader.readable, error.faults))
        raise
    warn(*footnotes.uncalled(reader), *examples.too_early(reader, document))
    return document


def _read_preamble(reader: Reader) -> None:
    """Of `header-includes`, only the definitions of macros and colours mean anything here."""
    job = reader.job
    rest = syntax.take_definitions(reader, "\n".join(job.config.header_includes))
    place = job.place("header_includes")
    for colour in re.findall(r"\\definecolor(?:\{[^{}]*\}){3}", rest):
        reader.text(reader.lift("latex", Passage.at(place, colour)), place)
