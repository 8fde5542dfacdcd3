"""The lists of figures and of tables. A writer adds the page number to each link."""

from dataclasses import replace

from reroll.document import nodes as n
from reroll.document.tree import find, repeatable, rewrite
from reroll.errors import Place
from reroll.resolve.formal.contents import at_mark, contents, has_mark
from reroll.source.formats.page_setup import toc_depth
from reroll.source.job import Job


def list_floats(document: n.Document, job: Job) -> n.Document:
    """A list stands where LaTeX's command for it does, or else at the front if a key asks."""
    for key, kind, plural in (("lof", "fig", "figures"), ("lot", "tbl", "tables")):
        is_at_front = getattr(job.config, key) and job.request.edition == "report"
        if is_at_front or has_mark(document, f"listof{plural}"):
            title = job.words[f"list_of_{plural}"]
            document = _with_list(document, job.place(key), kind, plural, title)
    if has_mark(document, "tableofcontents"):
        section = contents(document, job.place("toc"), job.words["contents"], toc_depth(job))
        document = at_mark(document, "tableofcontents", section)
    return document


def _with_list(
    document: n.Document, place: Place, kind: str, plural: str, title: str
) -> n.Document:
    labels = {node.attributes.id for node in find(n.Parent, document)}
    parts: set[str] = set()  # the numbers of those such as 2(a), which are not listed
    entries: list[n.Node] = []

    def listed(whole: n.Float) -> n.Node:
        if whole.kind != kind or not whole.number or whole.number in parts:
            return whole
        inner = find(n.Float, *whole.children)
        parts.update(part.number for part in inner if part.kind == kind)
        if not whole.attributes.id:
            whole = whole.with_id(_unused(f"{kind}-{whole.number}", labels))
        entries.append(_entry(whole))
        return whole

    document = rewrite(document, n.Float, listed)
    heading = n.Paragraph(place, (n.Text(place, title),), n.styled_as("front-title"))
    section = n.Div(place, (heading, *entries), n.styled_as("float-list", f"list-of-{plural}"))
    if has_mark(document, f"listof{plural}"):
        return at_mark(document, f"listof{plural}", section)
    return replace(document, lists=(*document.lists, section)) if entries else document


def _unused(label: str, labels: set[str]) -> str:
    while label in labels:
        label += "-1"
    return label


def _entry(whole: n.Float) -> n.Node:
    place = whole.place
    number = n.Span(place, (n.Text(place, f"{whole.number} "),), n.styled_as("number"))
    short = _short_caption(whole)
    words = (n.Text(place, short),) if short else repeatable(whole.caption)
    link = n.Link(place, (number, *words), address=f"#{whole.attributes.id}")
    return n.Paragraph(place, (link,), n.styled_as("list-entry"))


def _short_caption(whole: n.Float) -> str:
    """Quarto's `fig-scap`, on a figure's div or on its image."""
    for node in (whole, *whole.children[:1]):
        if isinstance(node, n.Parent) and "fig-scap" in node.attributes.values:
            return node.attributes.values["fig-scap"]
    return ""
