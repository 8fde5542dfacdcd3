"""Between the cover and the body: the abstract, the contents and other lists, and the scores."""

from collections.abc import Sequence
from itertools import groupby

from reroll.document import nodes as n
from reroll.document.tree import find
from reroll.publish import front
from reroll.source.formats.page_setup import toc_depth
from reroll.source.job import Job
from reroll.word import elements as e
from reroll.word.elements import Json
from reroll.word.flow import first_line
from reroll.word.grids import GridCell, GridRow, grid
from reroll.word.ooxml import FIELD_END, TAB, Layout, field, field_start, run_by_reader
from reroll.word.styles import CELL_PADDING
from reroll.word.writer import Writer

_NUMBER_COLUMN = 54  # points


def front_pages(job: Job, document: n.Document, writer: Writer) -> list[Json]:
    blocks = writer.write(document.front)
    if document.abstract:
        blocks += [_title(job.words["abstract"]), *writer.write(document.abstract)]
    if entries := front.contents(job, document):
        if job.config.cover and document.front and document.lists:  # as in print.css
            blocks += writer.write((n.PageBreak(n.UNPLACED),))
        instruction = rf'TOC \o "1-{toc_depth(job)}" \h'
        blocks += [_title(job.words["contents"]), *_listed(writer, entries, instruction)]
    for section in document.lists:
        blocks += _list_of_floats(writer, section)
    if scores := front.scores(job, document):
        blocks += [_title(job.words["score"]), *_score_table(job, writer, scores)]
        if comment := job.config.comments.get("overall"):
            blocks += _comment(comment, Layout("Comment"))
    return blocks


def _title(words: str) -> Json:
    return e.paragraph(Layout("Front Title"), e.text(words))


def _page_of(writer: Writer, anchor: str) -> Json:
    parts = writer.parts
    if anchor not in parts.labels:
        return e.text("")
    parts.has_page_references = True
    page = str(parts.pages().get(anchor, " "))
    return e.raw_inline(field(rf"PAGEREF {parts.bookmark(anchor)} \h", page))


def _listed(writer: Writer, entries: Sequence[front.Entry], instruction: str) -> list[Json]:
    """To Word, a field that it can make afresh. Level 0 is for a figure or a table.

    LibreOffice would not fill in the page numbers inside such a field, so it gets none.
    """
    entries = [entry for entry in entries if entry.anchor in writer.parts.labels]  # not hidden
    paragraphs = []
    for entry in entries:
        content = [e.text(f"{entry.number}\u2002")] if entry.number else []
        content += writer.line(first_line(entry.title)[0])
        content += [e.raw_inline(TAB), _page_of(writer, entry.anchor)]
        content = [e.link_to_bookmark(writer.parts.bookmark(entry.anchor), content)]
        if entry is entries[0]:
            content.insert(0, e.raw_inline("".join(map(run_by_reader, field_start(instruction)))))
        if entry is entries[-1]:
            content.append(e.raw_inline(run_by_reader(FIELD_END)))
        style = f"TOC {entry.level}" if entry.level else "Table of Figures"
        paragraphs.append(e.paragraph(Layout(style), *content))
    return paragraphs


def _list_of_floats(writer: Writer, section: n.Node) -> list[Json]:
    assert isinstance(section, n.Div)
    entries = [
        front.Entry(0, link.address.removeprefix("#"), "", link.children)
        for link in find(n.Link, section)
    ]
    style = "Image" if "list-of-figures" in section.attributes.classes else "Table"
    instruction = rf'TOC \h \t "{style} Caption" \c'
    return [*writer.write(section.children[:1]), *_listed(writer, entries, instruction)]


def with_lists(writer: Writer, nodes: n.Nodes) -> list[Json]:
    """Write a part of the body, where the contents and other lists may stand too."""
    blocks: list[Json] = []
    for kind, group in groupby(nodes, _kind_of_list):
        if not kind:
            blocks += writer.write(tuple(group))
            continue
        write = _contents if kind == "contents" else _list_of_floats
        blocks += [block for section in group for block in write(writer, section)]
    return blocks


def _kind_of_list(node: n.Node) -> str:
    """An author's own div may have such a class too, and has no title of ours."""
    match node:
        case n.Div(children=(n.Paragraph(attributes=n.Attributes(classes=("front-title",))), *_)):
            kinds = [name for name in node.attributes.classes if name in ("contents", "float-list")]
            return kinds[0] if kinds else ""
    return ""


def _contents(writer: Writer, section: n.Node) -> list[Json]:
    assert isinstance(section, n.Div)
    entries = []
    for link in find(n.Link, section):
        level = int(link.attributes.classes[0].removeprefix("level-"))
        entries.append(front.Entry(level, link.address.removeprefix("#"), "", link.children))
    depth = max((entry.level for entry in entries), default=1)
    listed = _listed(writer, entries, rf'TOC \o "1-{depth}" \h')
    return [*writer.write(section.children[:1]), *listed]


def _comment(text: str, layout: Layout) -> list[Json]:
    return [e.paragraph(layout, e.text(line)) for line in text.strip().splitlines()]


def _score_table(job: Job, writer: Writer, scores: Sequence[front.Score]) -> list[Json]:
    def cell(style: str, align: str, content: Json, rule: str = "") -> GridCell:
        layout = Layout(style, align=align, keeps_with_next=rule != "top")
        return GridCell([e.paragraph(layout, content)], rule=rule)

    def bold_row(texts: Sequence[str], rule: str) -> GridRow:
        aligns = ("left", "right", "right", "right")
        pairs = zip(aligns, map(e.text, texts), strict=True)
        return GridRow([cell("Table Heading", *pair, rule) for pair in pairs], rule == "bottom")

    words = job.words
    first_width = writer.room - 3 * _NUMBER_COLUMN
    inner = writer.inside(first_width - 2 * CELL_PADDING, Layout("Table Text"))
    rows = [bold_row([words[name] for name in ("problem", "points", "page", "score")], "bottom")]
    for score in scores:
        title = [e.text(f"{score.number}\u2002"), *inner.line(first_line(score.title)[0])]
        if score.unanswered:
            title += [e.text(" "), e.styled("Unanswered", e.text(words["unanswered"]))]
        problem = [e.paragraph(Layout("Table Text", keeps_with_next=True), *title)]
        problem += _comment(score.comment, Layout("Comment", left=13))
        page = _page_of(writer, score.anchor or "")
        numbers = (e.text(score.points), page, e.text(score.mark or "_____"))
        cells = [cell("Table Text", "right", number) for number in numbers]
        rows.append(GridRow([GridCell(problem), *cells]))
    totals = (words["total"], front.total_points(job), "", front.total_mark(job) or "_____")
    rows.append(bold_row(totals, "top"))
    return grid("Table", [first_width, *[_NUMBER_COLUMN] * 3], rows, Layout())
