"""The cover page, or the title block that stands in its place."""

from reroll.document import nodes as n
from reroll.publish import front
from reroll.source.job import Job
from reroll.word import elements as e
from reroll.word import pictures
from reroll.word.elements import Json
from reroll.word.grids import GridCell, GridRow, grid
from reroll.word.ooxml import Layout
from reroll.word.writer import Writer

_LOGO_WIDTH, _LOGO_HEIGHT = 216, 65  # points


def cover(job: Job, document: n.Document, writer: Writer) -> list[Json]:
    config, words = job.config, job.words
    is_crowded = front.is_crowded(job, document)
    title = writer.parts.resized("Title", 1.7 * writer.size) if is_crowded else "Title"
    titles = [
        *_line(writer, "Institution", _text(config.assignment)),
        *_line(writer, title, document.title),
        *_line(writer, "Subtitle", document.subtitle),
        e.gap(14),
    ]
    blocks = [*_logo(job, writer), *_line(writer, "Institution", _text(config.institution))]
    blocks.append(e.gap(30 if is_crowded else 100))
    blocks += grid("Titles", [writer.room], [GridRow([GridCell(titles)], may_split=True)], Layout())
    blocks.append(e.gap(24 if is_crowded else 55))
    authors, to_a_line = _authors(job, document), 3 if is_crowded else 1
    for start in range(0, len(authors), to_a_line):
        blocks += _line(writer, "Author", _joined(authors[start : start + to_a_line], " · "))
    blocks += _line(writer, "Cover", _text(config.id and words.fill("id", id=config.id)))
    blocks.append(e.gap(20 if is_crowded else 44))
    instructor = config.instructor and words.fill("instructor", name=config.instructor)
    for line in (_text(config.course), _text(instructor), *_dates(job, document)):
        blocks += _line(writer, "Cover", line)
    if job.request.draft:
        blocks.append(e.paragraph(Layout("Cover"), e.styled("Unanswered", e.text(words["draft"]))))
    return blocks + _control(job, writer)


def title_block(job: Job, document: n.Document, writer: Writer) -> list[Json]:
    config = job.config
    authors = _joined(_authors(job, document), ", ")
    if authors and config.id:
        authors += _text(f" ({job.words.fill('id', id=config.id)})")
    course = (config.course, config.assignment, config.instructor, config.institution)
    blocks = _logo(job, writer)
    blocks += _line(writer, writer.parts.resized("Title", 1.75 * writer.size), document.title)
    blocks += _line(writer, "Subtitle", document.subtitle)
    lines = (authors, _text(" · ".join(filter(None, course))), *_dates(job, document))
    for line in (*lines, _joined(document.control, " · ")):
        blocks += _line(writer, "Cover", line)
    return [*blocks, e.paragraph(Layout("Horizontal Rule"))] if blocks else []


def _text(words: str) -> n.Nodes:
    return (n.Value(n.UNPLACED, words),) if words else ()


def _line(writer: Writer, style: str, nodes: n.Nodes) -> list[Json]:
    return writer.with_layout(style=style).write(nodes)


def _joined(nodes: n.Nodes, separator: str) -> n.Nodes:
    return tuple(part for node in nodes for part in (*_text(separator), node))[1:]


def _authors(job: Job, document: n.Document) -> n.Nodes:
    return document.authors or tuple(n.Value(n.UNPLACED, name) for name in job.config.author)


def _dates(job: Job, document: n.Document) -> list[n.Nodes]:
    lines = [document.date or _text(job.date)]
    if due := front.due(job):
        words = _text(job.words.fill("due", date=due))
        lines.append((n.Styled(n.UNPLACED, words, style="strong"),))
    return lines


def _logo(job: Job, writer: Writer) -> list[Json]:
    logo = front.logo(job)
    if not logo:
        return []
    image = pictures.sized(logo, _LOGO_WIDTH, _LOGO_HEIGHT)
    shown = e.image(writer.parts.file_of(image), logo.name, image.width, image.height)
    return [e.paragraph(Layout("Figure"), shown)]


def _control(job: Job, writer: Writer) -> list[Json]:
    given = job.config.document
    marks = {
        "document_number": given.number,
        "revision": given.revision,
        "classification": given.classification,
    }
    marks = {job.words[name]: mark for name, mark in marks.items() if mark}
    if not marks:
        return []
    plain, bold = Layout("Table Text", align="center"), Layout("Table Heading", align="center")
    names = [GridCell([e.paragraph(plain, e.text(name))], rule="bottom") for name in marks]
    values = [GridCell([e.paragraph(bold, e.text(mark))]) for mark in marks.values()]
    rows = [GridRow(names, is_header=True), GridRow(values)]
    return [e.gap(26), *grid("Table", [writer.room / 3] * len(marks), rows, Layout())]
