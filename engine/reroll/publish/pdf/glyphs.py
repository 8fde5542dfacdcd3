"""What to do about a character that no font has."""

import re
import unicodedata
from collections.abc import Collection
from dataclasses import replace

from reroll.document import nodes as n
from reroll.document.tree import rewrite, walk
from reroll.errors import Fault, Place
from reroll.source.job import Job
from reroll.system.installed import font_hint, this_system

_Wording = n.Text | n.Value | n.Code | n.CodeBlock


def missing_glyph(job: Job, document: n.Document, character: str) -> Fault:
    name = unicodedata.name(character, "an unassigned character")
    message = f"no font here has “{character}” (U+{ord(character):04X}, {name})"
    font, debian_package = _font_for(character)
    hint = font_hint(this_system(), font, debian_package)
    return Fault(message, _place_of(job, document, character), hint)


def with_stand_ins(document: n.Document, missing: Collection[str]) -> n.Document:
    """Each of the characters is spelt out, as in [U+2705]."""
    spellings = {ord(character): f"[U+{ord(character):04X}]" for character in missing}

    def spelt_out(node: n.Node) -> n.Node:
        if isinstance(node, _Wording):
            return replace(node, text=node.text.translate(spellings))
        return node

    return rewrite(document, n.Node, spelt_out)


def _font_for(character: str) -> tuple[str, str]:
    name = unicodedata.name(character, "")
    if re.match("CJK|HANGUL|HIRAGANA|KATAKANA|FULLWIDTH|IDEOGRAPHIC", name):
        return "Noto Serif CJK", "fonts-noto-cjk"
    if unicodedata.category(character) == "So":
        return "Symbola", "fonts-symbola"
    return "the Noto fonts", "fonts-noto-core"


def _place_of(job: Job, document: n.Document, character: str) -> Place:
    """The line where it was typed, or else what placed or printed it."""
    lines = list(job.places.values())
    for template in job.document.templates.values():
        lines += template.places
    for line in lines:
        if character in line.text:
            return line
    for node in walk(document):
        if isinstance(node, _Wording) and character in node.text:
            return node.place
    return Place(job.source)
