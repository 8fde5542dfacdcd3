"""The running header and footer."""

from collections.abc import Iterator

from reroll.document import nodes as n
from reroll.document.plain import plain_text
from reroll.document.tree import find
from reroll.errors import shorten
from reroll.publish import front
from reroll.source.job import Job
from reroll.word.ooxml import Layout, field, run, twips, w
from reroll.word.pages.paper import Paper

_FIELDS = {"page": "PAGE", "pages": "NUMPAGES"}


def margins(job: Job, document: n.Document, papers: set[Paper]) -> Iterator[tuple[str, str, str]]:
    """The kind, name and content of each, as `Paper.section` names them."""
    title = shorten(front.plain_title(job, document), 52)
    author = shorten(", ".join(front.author_names(job, document)), 34)
    author = job.words["draft"] if job.request.draft else author
    label = "".join(
        field(_FIELDS[part]) if index % 2 else run(part)
        for index, part in enumerate(job.words.parts("page_of"))
    )
    for paper in sorted(papers, key=lambda paper: paper.shape):
        width = paper.text_width
        header = ((0.6, "left", run(title)), (0.4, "right", run(author)))
        yield "header", paper.shape, _line("Header", width, *header)
        yield "footer", paper.shape, _footer(document, width, label)
    yield "header", "first", _paragraph(Layout("Header"), "")
    first_label = "" if job.config.cover else label
    yield "footer", "first", _footer(document, Paper(job.config.paper).text_width, first_label)


def _footer(document: n.Document, width: float, label: str) -> str:
    marks = list(find(n.Span, *document.control))
    secrecy = [mark for mark in marks if "classification" in mark.attributes.classes]
    left = " · ".join(plain_text(mark) for mark in marks if mark not in secrecy)
    right = plain_text(*secrecy)
    cells = ((0.37, "left", run(left)), (0.26, "center", label), (0.37, "right", run(right)))
    return _line("Footer", width, *cells)


def _paragraph(layout: Layout, content: str) -> str:
    return w("p", w("pPr", layout.xml), content)


def _line(style: str, width: float, *cells: tuple[float, str, str]) -> str:
    """Each cell is a share of the width, an alignment and runs. In a table, a long one wraps."""
    columns, written = [], []
    for share, align, content in cells:
        columns.append(w("gridCol", w=twips(share * width)))
        size = w("tcPr", w("tcW", w=twips(share * width), type="dxa"))
        written.append(w("tc", size, _paragraph(Layout(style, align=align), content)))
    size = w("tblW", w=twips(width), type="dxa")
    properties = w("tblPr", w("tblStyle", val="SidebySide"), size, w("tblLayout", type="fixed"))
    table = w("tbl", properties, w("tblGrid", *columns), w("tr", *written))
    return table + _paragraph(Layout("Gap"), "")
