"""The whole report as a Word file: cover, front pages, body, appendices."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial
from itertools import groupby

from reroll.document import nodes as n
from reroll.document.plain import plain_text
from reroll.document.tree import find, walk
from reroll.errors import Fault, warn
from reroll.publish import front
from reroll.publish.html import direction
from reroll.publish.pdf import glyphs
from reroll.publish.pdf.writer import pages_of_labels
from reroll.resolve.formal.landscape import is_landscape
from reroll.source.job import Job
from reroll.system.checksums import with_checksum
from reroll.word import elements as e
from reroll.word import package, pictures
from reroll.word.elements import Json
from reroll.word.from_html.hidden import without_hidden
from reroll.word.from_html.style_elements import with_styles_inline
from reroll.word.from_html.typed_html import without_html
from reroll.word.ooxml import Layout
from reroll.word.pages import cover
from reroll.word.pages.front_pages import front_pages, with_lists
from reroll.word.pages.margins import margins
from reroll.word.pages.paper import Paper
from reroll.word.pandoc import find_pandoc
from reroll.word.parts import Parts
from reroll.word.reference_doc import read_reference_doc
from reroll.word.styles import style_sheet
from reroll.word.writer import Writer

Section = tuple[Paper, list[Json]]  # each starts a page
_WIDE_LETTERS = 1.15  # A firm's font may be as wide as Arial.


def write_word(job: Job, document: n.Document) -> bytes:
    firms = read_reference_doc(job)
    shown = without_hidden(job, document)
    document = without_html(with_styles_inline(shown))
    labels = frozenset(node.attributes.id for node in find(n.Parent, document)) - {""}
    parts = Parts(labels, cache(partial(_pages, job, shown)))
    paper, size = Paper(job.config.paper), float(job.config.fontsize)
    has_both = direction.has_both(document)
    writer = Writer(
        paper,
        size,
        paper.text_width,
        parts,
        has_both_directions=has_both,
        words=job.words,
        letter_width=_WIDE_LETTERS if firms else 1,
    )
    sections = _sections(job, document, writer)
    images, missing = pictures.as_files(parts.images)
    files = package.unzipped(find_pandoc().write(_joined(sections), package.reference(), images))
    package.lay_out(files, sections[-1][0].section(is_first=len(sections) == 1))
    package.relate_footnote_pictures(files)
    package.number_lines(files, parts.listings)
    for kind, name, content in margins(job, document, {paper for paper, _ in sections}):
        package.add_margin(files, kind, name, content)
    styles = style_sheet(size, job.config.lang, parts.styles.values())
    if firms:
        styles = firms.style_sheet(styles, job.config.lang)
        files["word/theme/theme1.xml"] = firms.with_theme(files["word/theme/theme1.xml"])
    files["word/styles.xml"] = styles.encode()
    files["word/settings.xml"] = package.settings(parts.has_page_references)
    files["docProps/core.xml"] = package.core_properties(_properties(job, document))
    files["docProps/app.xml"] = package.application_properties()
    warn(*_unused_settings(job))
    warn(*(glyphs.missing_glyph(job, document, character) for character in missing))
    return with_checksum(package.zipped(files), job.source, job.config.title)


def _pages(job: Job, document: n.Document) -> dict[str, int]:
    """Only Word knows where its pages end. Until it says, those of our own theme are near."""
    return pages_of_labels(replace(job, config=replace(job.config, css=(), layout="")), document)


def _sections(job: Job, document: n.Document, writer: Writer) -> list[Section]:
    sections: list[Section] = []
    if job.config.cover:
        sections.append((writer.paper, cover.cover(job, document, writer)))
        opening = front_pages(job, document, writer)
        if front.contents(job, document) or document.front or document.lists:
            sections.append((writer.paper, opening))
            opening = []
    else:
        opening = cover.title_block(job, document, writer) + front_pages(job, document, writer)
    nodes = _turned_parts_on_top((*document.body, *document.appendices))
    for is_turned, group in groupby(nodes, is_landscape):
        paper = replace(writer.paper, is_landscape=is_turned)
        blocks = with_lists(replace(writer, paper=paper, width=paper.text_width), tuple(group))
        if not blocks:
            continue
        if is_turned and opening:
            sections.append((writer.paper, opening))
            opening = []
        sections.append((paper, opening + blocks))
        opening = []
    if opening or not sections:
        sections.append((writer.paper, opening or [e.gap()]))
    return sections


def _turned_parts_on_top(nodes: n.Nodes) -> Iterator[n.Node]:
    """A section cannot start inside a box, so a div that holds one gives way to its content."""
    for node in nodes:
        if isinstance(node, n.Div) and any(map(is_landscape, walk(*node.children))):
            yield n.Div(node.place).with_id(node.attributes.id)
            yield from _turned_parts_on_top(node.children)
        else:
            yield node


def _joined(sections: list[Section]) -> list[Json]:
    """A section's last paragraph describes its pages. The file's own end does so for the last."""
    joined = []
    for index, (paper, blocks) in enumerate(sections):
        joined += blocks
        if index < len(sections) - 1:
            joined.append(e.paragraph(Layout("Gap", section=paper.section(is_first=index == 0))))
    return joined


def _properties(job: Job, document: n.Document) -> dict[str, str]:
    control = job.config.document
    return {
        "dc:title": front.plain_title(job, document),
        "dc:subject": plain_text(*document.subtitle),
        "dc:creator": "; ".join(front.author_names(job, document)),
        "dc:language": job.config.lang,
        "dc:identifier": control.number,
        "cp:version": control.revision,
        "cp:category": control.classification,
    }


def _unused_settings(job: Job) -> list[Fault]:
    hint = "name a Word file with your styles as `reference_doc`"
    return [
        Fault(f"`{key}` does not change the look of a Word file", job.place(key), hint)
        for key in ("css", "layout")
        if getattr(job.config, key)
    ]
