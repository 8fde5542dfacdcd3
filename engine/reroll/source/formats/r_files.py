"""The files that R chunks are made from, which travel with the report as includes do."""

import re

from reroll.source.sources import Sources
from reroll.system.paths import is_absolute
from reroll.text.decoding import decode

_TEXT = r""""[^"\n]*"|'[^'\n]*'"""
# From an option or a call that names files, as far as the end of its line or its first bracket.
_NAMING = re.compile(
    r"\b(?:child|file)\s*[=:](?=[^\n]*\.(?i:r|rmd|qmd|md)\b)[^\n]*"
    r"|\b(?:knit_child|knit_expand|read_chunk|source|include_graphics)\s*\([^)]*"
)
_NAME = re.compile(rf"{_TEXT}|(?<=[\s\[,])[\w./-]+(?=\s*(?:[,\]]|$))")
_CARRIED = re.compile(r"(?i).+\.(?:r|rmd|qmd|md|png|jpe?g|svg|gif|webp)")


def gather(sources: Sources, text: str, source: str, holder: str = "") -> None:
    """Gather the children, scripts and images that R code names, and those that they name."""
    code = re.sub(r"(?m)^[ \t>]*#(?!\|).*", "", text)
    for naming in _NAMING.findall(code):
        for typed in _NAME.findall(naming):
            reference = typed.strip("\"'")
            if is_absolute(reference) or not _CARRIED.fullmatch(reference):
                continue
            known = set(sources.files)
            name = sources.find(reference, holder or source) or sources.find(reference, source)
            if name and name not in known and name.lower().endswith((".r", "md")):
                content = decode(sources.files[name], name)
                sources.gather_images(content, source)
                gather(sources, content, source, name)
