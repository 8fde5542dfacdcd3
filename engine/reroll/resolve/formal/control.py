"""Document control: the number, revision history, approvals and classification."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from reroll.document import nodes as n
from reroll.errors import Fault, Place, warn
from reroll.source.job import Job

Columns = Mapping[str, Sequence[str | n.Node]]  # by header

_SHORT_NAME = 20  # characters; it stays on one line, and the description beside it wraps


def add_control(document: n.Document, job: Job) -> n.Document:
    document = replace(document, control=_marks(job), authors=_with_ids(document.authors, job))
    if job.request.edition != "report":
        return document
    _warn_of_stale_history(job)
    return replace(document, front=(*_revisions(job, document.front), *_approvals(job)))


def _warn_of_stale_history(job: Job) -> None:
    """The latest revision may be at either end of the history."""
    current, history = job.config.document.revision, job.config.revisions
    if current and history and current not in (history[0].revision, history[-1].revision):
        message = f"this is revision {current}, but the history ends at {history[-1].revision}"
        hint = "add a row to `revisions`, or correct the document's `revision`"
        warn(Fault(message, job.place("document", "revision"), hint))


def _marks(job: Job) -> n.Nodes:
    given, place = job.config.document, job.place("document")
    marks = {
        "document-number": given.number,
        "document-revision": given.revision and f"{job.words['revision']} {given.revision}",
        "classification": given.classification,
    }
    return tuple(
        n.Span(place, (n.Value(place, text),), n.styled_as(name))
        for name, text in marks.items()
        if text
    )


def _with_ids(authors: n.Nodes, job: Job) -> n.Nodes:
    if not job.author_ids:
        return authors
    place = job.place("author")
    names = authors or tuple(n.Text(place, name) for name in job.config.author)
    spans = []
    for name, identifier in zip(names, job.author_ids, strict=True):
        text = n.Value(place, f" ({job.words.fill('id', id=identifier)})")
        after = n.Span(place, (text,), n.styled_as("author-id"))
        spans.append(n.Span(place, (name, after) if identifier else (name,)))
    return tuple(spans)


def _revisions(job: Job, woven_notes: n.Nodes) -> n.Nodes:
    revisions = job.config.revisions
    notes: list[str | n.Node] = [entry.note for entry in revisions]
    for note in woven_notes:
        assert isinstance(note, n.Span)
        notes[int(note.attributes.values["row"])] = replace(note, attributes=n.Attributes())
    columns: Columns = {
        "revision": [entry.revision for entry in revisions],
        "date": [job.printed_date(entry.date) for entry in revisions],
        "author": [entry.author for entry in revisions],
        "description": notes,
    }
    filled = {header: cells for header, cells in columns.items() if any(cells)}
    return _section(job, "revisions", "revision_history", filled)


def _approvals(job: Job) -> n.Nodes:
    approvals = job.config.approvals
    if not approvals:
        return ()
    columns = {
        "role": [entry.role for entry in approvals],
        "name": [entry.name for entry in approvals],
        "signature": [""] * len(approvals),
        "date": [job.printed_date(entry.date) for entry in approvals],
    }
    return _section(job, "approvals", "approvals", columns)


def _section(job: Job, key: str, title: str, columns: Columns) -> n.Nodes:
    """A title over a table. The title and the headers are given by their names in words.toml."""
    if not columns:
        return ()
    place, headers = job.place(key), [job.words[name] for name in columns]
    rows = []
    for texts in (headers, *zip(*columns.values(), strict=True)):
        cells = (_cell(place, name, text) for name, text in zip(columns, texts, strict=True))
        rows.append(n.Row(place, tuple(cells)))
    table = n.Table(place, tuple(rows), aligns=("left",) * len(columns))
    heading = n.Paragraph(place, (n.Text(place, job.words[title]),), n.styled_as("front-title"))
    return (n.Div(place, (heading, table), n.styled_as(key)),)


def _cell(place: Place, column: str, text: str | n.Node) -> n.Cell:
    if isinstance(text, n.Node):
        return n.Cell(place, (text,))
    content: n.Nodes = (n.Value(place, text),) if text else ()
    if column == "author" and 0 < len(text) <= _SHORT_NAME:
        content = (n.Styled(place, content, style="unbroken"),)
    return n.Cell(place, content)
