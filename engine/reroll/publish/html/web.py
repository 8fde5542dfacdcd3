"""The report as one web page that needs no other file, or as a page for the preview's server."""

import hashlib
import io
import logging
import string
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from html import unescape

from reroll.document.image import Image
from reroll.document.nodes import Document
from reroll.publish.fonts import FONTS, font_faces, font_path
from reroll.publish.html import direction
from reroll.publish.html.page import SERVED, page, theme_css
from reroll.publish.html.unseen import without_unseen
from reroll.publish.html.writer import Writer
from reroll.resolve.hiding.styles import style_rules
from reroll.source.job import Job
from reroll.system.checksums import with_checksum

_IN_COUNTERS = string.digits + string.ascii_letters + ".()[]•◦▪"


def web_page(job: Job, document: Document) -> bytes:
    writer = Writer("html", has_both_directions=direction.has_both(document))
    characters = "".join(set(unescape(page(job, document, writer)) + _IN_COUNTERS))
    fonts = {file: _subset(file, characters) for file in FONTS.values()}
    html = page(job, document, writer, font_faces(fonts) + theme_css("report", "screen"))
    html = without_unseen(html, style_rules(job, document))
    return with_checksum(html.encode(), job.source, job.config.title)


def _subset(file: str, characters: str) -> str:
    from fontTools import subset  # slow to import, and the preview does without
    from fontTools.ttLib import TTFont

    logging.getLogger("fontTools").setLevel(logging.ERROR)  # it lists each table that it drops
    font, packed = TTFont(font_path(file), recalcTimestamp=False), io.BytesIO()
    subsetter = subset.Subsetter(subset.Options(hinting=False))
    subsetter.populate(text=characters)
    subsetter.subset(font)
    font.flavor = "woff"
    font.save(packed)
    return Image(packed.getvalue(), "font/woff").url


@dataclass(frozen=True)
class WebFile:
    data: bytes
    kind: str  # its media type

    @cached_property
    def address(self) -> str:
        """It changes with the content, so a browser fetches each file only once."""
        return SERVED + hashlib.sha256(self.data).hexdigest()[:32]


@dataclass(frozen=True)
class LivePage:
    html: str
    files: Mapping[str, WebFile]  # by address


@dataclass(frozen=True)
class _LinkingWriter(Writer):
    files: dict[str, WebFile] = field(default_factory=dict)

    def address(self, image: Image) -> str:
        file = WebFile(image.data, image.kind)
        self.files[file.address] = file
        return file.address


def live_page(job: Job, document: Document) -> LivePage:
    """Like `web_page`, but with its images and whole fonts beside it, which is far quicker."""
    writer = _LinkingWriter("html", has_both_directions=direction.has_both(document))
    fonts = _whole_fonts()
    faces = font_faces({name: font.address for name, font in fonts.items()})
    html = page(job, document, writer, faces + theme_css("report", "screen"))
    return LivePage(html, writer.files | {font.address: font for font in fonts.values()})


@cache
def _whole_fonts() -> dict[str, WebFile]:
    return {name: WebFile(font_path(name).read_bytes(), "font/ttf") for name in FONTS.values()}
