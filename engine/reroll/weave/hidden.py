"""Find the lines that an author hid, so that the code appendix does not bring their chunks back.

A chunk that shows nothing leaves no node in the tree, so this reads the woven text. That has what
inline code printed, which is how many sheets open a comment or a hidden div around a solution.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from reroll.document import nodes as n
from reroll.errors import Place
from reroll.source import conditions
from reroll.source.job import Job
from reroll.text import scanner
from reroll.text.passage import Passage
from reroll.text.scanner import Rule, matching

_RULES = (
    Rule("code", scanner.FENCE.opener, matching(r"[^`~]*(`{3,}|~{3,}).*?\n[ \t>]*\1")),
    scanner.CODE_SPAN,
    Rule("comment", "<!--", matching("<!--.*?-->")),
    Rule("comment", r"\\iffalse\b", matching(r"\\iffalse.*?\\fi\b")),
    Rule("comment", r"\\begin\{comment\}", matching(r".*?\\end\{comment\}")),
    Rule("fence", r"^[ \t>]*(?:(?:[-+*]|\(?\w{1,4}[.)]) +)?:::", matching(r"[^\n]*")),
    Rule("heading", r"^#{1,6} ", matching(r"[^\n<]*")),
    Rule("tag", r"</?(?i:div|span|section|details|aside)\b", matching(r"<[^<>]*>")),
)
_PAIR = re.compile(r"""([\w-]+)\s*=\s*("[^"]*"|'[^']*'|[^\s{}>]+)""")


@dataclass(frozen=True)
class _Block:
    kind: str  # `:::`, the name of a tag, or a heading's `##`
    start: int
    is_hidden: bool


def hidden_chunks(job: Job, body: n.Nodes) -> set[int]:
    """The chunks that stand in a hidden block or in a comment, by number."""
    if not job.document.chunks:
        return set()
    hidden: set[Place] = set()
    for part in body:
        if isinstance(part, n.Unread) and part.places:
            passage = Passage(part.text, part.places)
            for start, end in _hidden_stretches(job, passage):
                hidden.update(passage.cut(start, end).places)
    return {number for number, place in _chunk_lines(job) if place in hidden}


def chunks_in_comments(job: Job, body: n.Nodes) -> list[Place]:
    """Where a comment starts that code opened, or that holds code which ran."""
    lines = {place for _, place in _chunk_lines(job)}
    places = []
    for part in body:
        if lines and isinstance(part, n.Unread) and part.places:
            passage = Passage(part.text, part.places)
            for span in scanner.scan(passage, _RULES):
                covered = set(passage.cut(span.start, span.end).places)
                # What one chunk printed, comments and all, has a single place.
                if span.kind == "comment" and len(covered) > 1 and covered & lines:
                    places.append(passage.place_at(span.start))
    return places


def _chunk_lines(job: Job) -> Iterator[tuple[int, Place]]:
    for template in job.document.templates.values():
        line = 0
        for piece in template.pieces:
            if piece.kind == "chunk":
                yield int(piece.target), template.places[line]
            line += piece.text.count("\n")


def _hidden_stretches(job: Job, passage: Passage) -> Iterator[tuple[int, int]]:
    opened: list[_Block] = []
    for span in scanner.scan(passage, _RULES):
        text = passage.text[span.start : span.end]
        if span.kind == "comment":
            yield span.start, span.end
        if span.kind in ("comment", "code"):
            continue
        kind, attributes = _kind_and_attributes(span.kind, text)
        first_ended = len(opened)
        if span.kind == "heading":
            while first_ended and opened[first_ended - 1].kind.startswith(kind):
                first_ended -= 1
        elif attributes is None:
            partners = [index for index, block in enumerate(opened) if block.kind == kind]
            first_ended = partners[-1] if partners else first_ended
        yield from ((block.start, span.start) for block in opened[first_ended:] if block.is_hidden)
        del opened[first_ended:]
        if attributes is not None:
            opened.append(_Block(kind, span.start, _hides(job, attributes)))
    yield from ((block.start, len(passage.text)) for block in opened if block.is_hidden)


def _kind_and_attributes(rule: str, text: str) -> tuple[str, str | None]:
    """What closes a block has no attributes."""
    if rule == "heading":
        return text.partition(" ")[0], text.rpartition("{")[2] if "{" in text else ""
    if rule == "fence":
        return ":::", text.partition(":::")[2].strip(": \t") or None
    name, *rest = text.strip("</>").split(maxsplit=1)
    return name.lower(), None if text.startswith("</") else "".join(rest)


def _hides(job: Job, attributes: str) -> bool:
    values = {key.lower(): value.strip("\"'") for key, value in _PAIR.findall(attributes)}
    words = re.findall(r"[#\w-]+", _PAIR.sub(" ", attributes).lower())
    classes = words + values.get("class", "").split()
    return conditions.is_hidden(job, classes, values | conditions.typed_in(attributes))
