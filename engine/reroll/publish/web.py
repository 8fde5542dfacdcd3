"""The report as one web page that needs no other file."""

import io
import logging
import string
from html import unescape

from fontTools import subset
from fontTools.ttLib import TTFont

from reroll.document.image import Image
from reroll.document.nodes import Document
from reroll.publish.html import direction
from reroll.publish.html.writer import Writer
from reroll.publish.page import FONTS, font_faces, font_path, page, theme_css
from reroll.source.job import Job

_IN_COUNTERS = string.digits + string.ascii_letters + ".()[]•◦▪"


def web_page(job: Job, document: Document) -> bytes:
    writer = Writer("html", has_both_directions=direction.has_both(document))
    characters = "".join(set(unescape(page(job, document, writer)) + _IN_COUNTERS))
    fonts = {file: _subset(file, characters) for file in FONTS.values()}
    return page(job, document, writer, font_faces(fonts) + theme_css("report", "screen")).encode()


def _subset(file: str, characters: str) -> str:
    logging.getLogger("fontTools").setLevel(logging.ERROR)  # it lists each table that it drops
    font, packed = TTFont(font_path(file), recalcTimestamp=False), io.BytesIO()
    subsetter = subset.Subsetter(subset.Options(hinting=False))
    subsetter.populate(text=characters)
    subsetter.subset(font)
    font.flavor = "woff"
    font.save(packed)
    return Image(packed.getvalue(), "font/woff").url
