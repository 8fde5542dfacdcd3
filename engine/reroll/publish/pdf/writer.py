"""HTML to a tagged, archival PDF, by WeasyPrint. Whatever it would only log is an error here."""

import io
import logging
import re
import ssl
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from functools import cache
from typing import Any

import pydyf

from reroll.document import nodes as n
from reroll.document.image import Image
from reroll.document.plain import plain_text
from reroll.document.tree import find
from reroll.errors import Fault, Place, raise_all, warn
from reroll.publish.fonts import FONTS, font_faces, font_path
from reroll.publish.html import direction
from reroll.publish.html.page import page, theme_css
from reroll.publish.html.writer import Writer
from reroll.publish.pdf import drawings, glyphs
from reroll.publish.pdf.drawings import Drawing
from reroll.publish.pdf.overflow import MARK, Overflow, find_overflows
from reroll.publish.pdf.weasy import weasyprint
from reroll.publish.pdf.weasyprint_patches import stand_ins, standards
from reroll.publish.pdf.weasyprint_patches.reading_order import put_equations_in_order
from reroll.publish.pdf.weasyprint_patches.typesetting import extend_weasyprint
from reroll.source.job import Job
from reroll.source.users_css import users_css
from reroll.system.checksums import with_checksum
from reroll.system.environment import environment_with
from reroll.text.decoding import decode

EPOCH = datetime(2000, 1, 1)  # the date of every attachment and font subset
_NO_GLYPH = re.compile(r"unsupported by fonts: .*U\+([0-9A-F]+)")
_BOXES = '.parbox, .column-of-panel, figure, [style*="inline-block"]'
_STACKED = "display: block !important; width: auto !important"
_HINTS = {"align", "start", "bgcolor"}
A4 = "@page { size: A4; margin: 28mm 36.42mm 27mm }"


class _Fetcher(weasyprint.URLFetcher):  # type: ignore[misc]
    """Serves the report's own images, and neither the disk nor the network."""

    def __init__(self, images: list[Image]) -> None:
        # The default SSL context would load every certificate, and we never use the network.
        super().__init__(
            allowed_protocols=["data"], ssl_context=ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        )
        self.images = images
        self.drawings: dict[int, Drawing] = {}

    def fetch(self, url: str, headers: Any = None) -> Any:
        if not url.startswith("image:"):
            return super().fetch(url, headers)
        number = int(url.removeprefix("image:").removesuffix("?drawn"))
        image = self.images[number]
        data, kind = image.data, image.kind
        if image.drawn and (drawing := drawings.convert(data)):
            self.drawings[number] = drawing
            data, kind = stand_ins.stand_in(number, drawing), "image/jpeg"
        return weasyprint.urls.URLFetcherResponse(url, data, {"Content-Type": kind})


def _new_theme() -> tuple[Any, Any, Any]:
    extend_weasyprint()
    fonts, counters = (
        weasyprint.text.fonts.FontConfiguration(),
        weasyprint.css.counters.CounterStyle(),
    )
    faces = font_faces({file: font_path(file).as_uri() for file in FONTS.values()})
    css = weasyprint.CSS(
        string=faces + theme_css("report", "print"), font_config=fonts, counter_style=counters
    )
    return css, fonts, counters


theme = cache(_new_theme)


@cache
def rehearse() -> None:
    """The first layout opens the fonts and loads what WeasyPrint imports late."""
    css, fonts, counters = theme()
    html = weasyprint.HTML(string="<h1>A</h1><p>b <em>c</em> <code>d</code></p>")
    html.write_pdf(stylesheets=[css], font_config=fonts, counter_style=counters, pdf_tags=True)


def write_pdf(job: Job, document: n.Document, attachments: Mapping[str, bytes]) -> bytes:
    """In another tool's document, a character with no font is only a warning."""
    data, log = _write(job, document, attachments)
    missing = _missing_characters(log)
    if missing and job.dialect.forgives_faults:
        warn(*(glyphs.missing_glyph(job, document, character) for character in missing))
        data, log = _write(job, glyphs.with_stand_ins(document, missing), attachments)
        missing = _missing_characters(log)  # such as those of a name on the cover
    raise_all(glyphs.missing_glyph(job, document, character) for character in missing)
    _judge(job, log)
    warn(*direction.out_of_order(document))
    return with_checksum(data, job.source, job.config.title)


def _write(
    job: Job, document: n.Document, attachments: Mapping[str, bytes]
) -> tuple[bytes, list[logging.LogRecord]]:
    places: dict[Place, int] = {}
    writer = Writer("pdf", places=places, has_both_directions=direction.has_both(document))
    html = page(job, document, writer, A4 if job.config.paper == "a4" else "")
    fetcher = _Fetcher(list(writer.images))
    # A report's own fonts and counters must not stay behind for the next one.
    css, fonts, counters = _new_theme() if _declares_its_own(job, document) else theme()
    options = {"pdf_variant": "pdf/a-3u", "pdf_tags": True}

    def lay_out(*more_css: Any) -> Any:
        return weasyprint.HTML(string=html, url_fetcher=fetcher).render(
            stylesheets=[css, *more_css],
            font_config=fonts,
            counter_style=counters,
            presentational_hints=_needs_hints(job, document),
            **options,
        )

    def finish(_: Any, pdf: pydyf.PDF) -> None:
        stand_ins.fill(pdf, fetcher.drawings)
        standards.conform(pdf)

    # fontTools stamps a font with the time unless it is given one.
    with _logged() as log, environment_with("SOURCE_DATE_EPOCH", "946684800"):
        laid_out = lay_out()
        overflows = find_overflows(laid_out)
        freed: dict[int | None, bool] = {}
        # Each new layout moves the page breaks, and so may show another box that does not fit.
        while more := [each for each in overflows if each.unbroken not in (None, *freed)]:
            freed |= {overflow.unbroken: overflow.is_crowded for overflow in more}
            laid_out = lay_out(_as_blocks(freed))
            overflows = find_overflows(laid_out)
        raise_all(_explain(overflow, list(places), job) for overflow in overflows)
        put_equations_in_order(laid_out)
        files = [_attachment(name, attachments[name]) for name in sorted(attachments)]
        return laid_out.write_pdf(attachments=files, finisher=finish, **options), log


def pages_of_labels(job: Job, document: n.Document) -> dict[str, int]:
    """The page on which each id falls. Nothing is written, and no fault of the layout is told."""
    writer = Writer("pdf", has_both_directions=direction.has_both(document))
    html = page(job, document, writer, A4 if job.config.paper == "a4" else "")
    css, fonts, counters = _new_theme() if _declares_its_own(job, document) else theme()
    with _logged():
        laid_out = weasyprint.HTML(string=html, url_fetcher=_Fetcher(list(writer.images))).render(
            stylesheets=[css], font_config=fonts, counter_style=counters
        )
    numbered = reversed(list(enumerate(laid_out.pages, 1)))  # so that the first page wins
    return {label: number for number, sheet in numbered for label in sheet.anchors}


def write_loose_page(html: str, images: list[Image]) -> tuple[bytes, list[str]]:
    """A PDF whose pages will go into another, and the characters that no font has."""
    fetcher = _Fetcher(images)
    css, fonts, counters = theme()
    with _logged() as log, environment_with("SOURCE_DATE_EPOCH", "946684800"):
        data = weasyprint.HTML(string=html, url_fetcher=fetcher).write_pdf(
            stylesheets=[css],
            font_config=fonts,
            counter_style=counters,
            pdf_tags=True,
            finisher=lambda _, pdf: stand_ins.fill(pdf, fetcher.drawings),
        )
    return data, _missing_characters(log)


def _as_blocks(is_crowded: dict[int | None, bool]) -> Any:
    """A block can break across pages, and has nothing beside it. Columns are stacked together."""
    rules = ""
    for mark, needs_room in is_crowded.items():
        box = f':is({_BOXES})[{MARK}="{mark}"]'
        rules += f"{box} {{ display: block !important }}"
        stacked = f'.panel:has(> [{MARK}="{mark}"]) > .column-of-panel'
        if needs_room:
            stacked += f", {box}, :has(> [{MARK}='{mark}']) > .subtable"
        rules += f"{stacked} {{ {_STACKED} }}"
    return weasyprint.CSS(string=rules)


def _explain(overflow: Overflow, places: list[Place], job: Job) -> Fault:
    is_marked = overflow.mark is not None and overflow.mark < len(places)
    place = places[overflow.mark or 0] if is_marked else Place(job.source)
    message = f"this {overflow.problem}: “{overflow.words}”, on page {overflow.page}"
    return Fault(message, place, "make it smaller, or split it; --to html shows it whole")


def _declares_its_own(job: Job, document: n.Document) -> bool:
    sheets = [users_css(job)]
    sheets += [
        plain_text(element) for element in find(n.Element, document) if element.tag == "style"
    ]
    if job.config.layout:
        name = job.locate(job.config.layout)
        sheets.append(decode(job.files[name], name))
    return any("@font-face" in sheet or "@counter-style" in sheet for sheet in sheets)


def _needs_hints(job: Job, document: n.Document) -> bool:
    """Whether any tag is styled by an attribute such as `align`. Looking for them takes time."""
    for node in find(n.Parent, document):
        if isinstance(node, n.ItemList) and node.start != 1:
            return True
        if isinstance(node, n.Element) and node.tag == "font":
            return True
        if isinstance(node, n.Element) and node.attributes.values.keys() & _HINTS:
            return True
    return bool(job.config.layout)


def _attachment(name: str, data: bytes) -> Any:
    return weasyprint.Attachment(
        file_obj=io.BytesIO(data),
        name=name,
        description=name,
        created=EPOCH,
        modified=EPOCH,
        relationship="Source",
    )


class _Log(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self.records: list[logging.LogRecord] = []

    def emit(self, record: logging.LogRecord) -> None:
        error = record.exc_info and record.exc_info[1]
        if isinstance(error, KeyboardInterrupt):  # WeasyPrint catches even this while it draws SVG
            raise error
        if record.levelno >= logging.WARNING:
            self.records.append(record)


@contextmanager
def _logged() -> Iterator[list[logging.LogRecord]]:
    logger, log = logging.getLogger("weasyprint"), _Log()
    level, propagates = logger.level, logger.propagate
    logger.addHandler(log)
    logger.setLevel(logging.DEBUG)
    logger.propagate = False
    try:
        yield log.records
    finally:
        logger.removeHandler(log)
        logger.setLevel(level)
        logger.propagate = propagates


def _missing_characters(log: list[logging.LogRecord]) -> list[str]:
    codes = (_NO_GLYPH.search(record.getMessage()) for record in log)
    return list(dict.fromkeys(chr(int(code[1], 16)) for code in codes if code))


def _judge(job: Job, log: list[logging.LogRecord]) -> None:
    errors = []
    for record in log:
        message = re.sub(r"data:[^\s'\"]{40,}", "data:…", record.getMessage())
        if record.levelno >= logging.ERROR:
            errors.append(Fault(message, Place(job.source)))
        elif "HarfBuzz-Subset" not in message:  # which only makes it slower
            warn(Fault(message, Place(job.source)))
    raise_all(errors)
