"""The report as one web page that needs no other file."""

import io
import logging
import re
from html import unescape

from fontTools import subset
from fontTools.ttLib import TTFont

from reroll.document.image import Image
from reroll.markup.document import Marked
from reroll.publish.page import FONTS, font_faces, font_path, page, theme_css
from reroll.source.job import Job


def web_page(job: Job, marked: Marked) -> bytes:
    characters = unescape(page(job, marked)) + "0123456789.()[]•abcdefghijklmnopqrstuvwxyzIVX"
    fonts = {file: _subset(file, characters) for file in FONTS.values()}
    html = page(job, marked, font_faces(fonts) + theme_css("report", "screen"))
    html = html.replace(
        '<span class="footnote">', '<sup class="footnote-call"></sup><span class="footnote">'
    )
    return re.sub(
        r'(<img [^<>]*?src=")image:(\d+)', lambda m: m[1] + marked.images[int(m[2])].url, html
    ).encode()


def _subset(file: str, characters: str) -> str:
    logging.getLogger("fontTools").setLevel(logging.ERROR)  # it lists each table that it drops
    font, packed = TTFont(font_path(file), recalcTimestamp=False), io.BytesIO()
    subsetter = subset.Subsetter(subset.Options(hinting=False))
    subsetter.populate(text=characters)
    subsetter.subset(font)
    font.flavor = "woff"
    font.save(packed)
    return Image(packed.getvalue(), "font/woff").url
