"""What a report says, as sentences and pictures that do not depend on where its lines break."""

import re
from bisect import bisect_right
from dataclasses import dataclass, field
from itertools import accumulate, groupby, pairwise
from typing import Literal

from reroll.diff.tags import Box, Run, Tag
from reroll.source.record import Record

Kind = Literal["cover", "heading", "sentence", "row", "code", "output", "caption", "footnote"]

RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹⁻"
PICTURE_HEIGHT = 36  # points; anything lower in a line of text is taken for a formula
SMALL = 0.8  # of the size of the text around it; code is a little larger than this
_RAISE = str.maketrans("0123456789−", RAISED)
_HEADINGS = {"H1", "H2", "H3", "H4", "H5", "H6"}
_BLOCKS = {"P", "Div", "Part", "Sect", "BlockQuote", "L", "LI", "Table", "Caption", *_HEADINGS}
# After the full stop may come a quotation mark, a footnote's number or an equation's.
_SENTENCE_END = re.compile(rf"[.!?][”’)]*[†‡{RAISED}]*(?: \([A-Z]?[\d.]+\))? (?![a-z])|[。！？]")
_WRAPPED = "↪"  # starts the rest of a long line of code


@dataclass(frozen=True)
class Sentence:
    """Or a heading, a table's row, or a line of code."""

    text: str
    page: int
    kind: Kind
    section: str = ""


@dataclass(frozen=True)
class Picture:
    name: str
    page: int
    box: Box


@dataclass
class Reading:
    """Captions and footnotes are kept apart, as a page break may put them inside a sentence."""

    body: list[Sentence] = field(default_factory=list)
    captions: list[Sentence] = field(default_factory=list)
    footnotes: list[Sentence] = field(default_factory=list)
    pictures: list[Picture] = field(default_factory=list)


def read_report(root: Tag, record: Record) -> Reading:
    reader = _Reader()
    notes = []
    for document in root.tags():
        for index, part in enumerate(document.tags()):
            lines = reader.lines_of_cover(part) if index == 0 else []
            if lines:
                reader.found.body += lines
            elif part.name == "NonStruct" and not _has_blocks(part):
                notes += [(reader.text(note), note.page) for note in part.tags()]
            else:
                reader.read(part)
    reader.end_prose()
    reader.found.footnotes = _sentences(notes, "footnote", "")
    reader.found.body = _without_appendix(reader.found.body, record)
    return reader.found


def squeezed(text: str) -> str:
    """Without what the end of a line can add or take away: spaces, and hyphens inside words."""
    return re.sub(r"(?<=[^\W\d])[-‐‑](?=[^\W\d])", "", re.sub(r"[\s\xad\u200b\u2060]", "", text))


class _Reader:
    def __init__(self) -> None:
        self.found = Reading()
        self.section = ""
        self.prose: list[tuple[str, int]] = []  # A page break makes two paragraphs of one.
        self.table_head: list[str] = []
        self.named_pictures = 0

    def lines_of_cover(self, tag: Tag) -> list[Sentence]:
        if tag.name != "NonStruct" or not _has_blocks(tag):
            return []
        self.read(tag, is_cover=True)
        lines, self.found.body = self.found.body, []
        return [Sentence(line.text, line.page, "cover") for line in lines]

    def read(self, tag: Tag, is_cover: bool = False) -> None:
        if tag.name in _HEADINGS:
            self.end_prose()
            self.section = self.text(next((t for t in tag.tags() if t.name == tag.name), tag))
            self.add(self.text(tag), tag.page, "heading")
        elif tag.name == "Caption":
            self.read_caption(tag)
        elif tag.name == "THead":
            head = [self.row(row) for row in tag.tags()]
            if self.prose or head != self.table_head:  # It is repeated on each page.
                for row in head:
                    self.add(row, tag.page, "row")
            self.table_head = head
        elif tag.name == "TR":
            self.add(self.row(tag), tag.page, "row")
        elif _is_listing(tag):
            self.read_listing(tag)
        elif tag.name == "Figure" and tag.box:
            self.found.pictures.append(Picture(tag.description, tag.page, tag.box))
        elif _has_blocks(tag) or tag.name in ("Table", "TBody", "TFoot", "LI", "L"):
            for child in tag.children:
                self.read(
                    child if isinstance(child, Tag) else Tag("P", child.page, [child]), is_cover
                )
        elif text := self.text(tag):
            if tag.name == "Lbl" or is_cover:
                self.end_prose()
            self.prose.append((text, tag.page))
            self.table_head = []
            if is_cover:
                self.add(self.prose.pop()[0], tag.page, "cover")

    def add(self, text: str, page: int, kind: Kind) -> None:
        self.end_prose()
        if kind != "row":
            self.table_head = []
        if text.strip(" |"):
            self.found.body.append(Sentence(text, page, kind, self.section))

    def end_prose(self) -> None:
        self.found.body += _sentences(self.prose, "sentence", self.section)
        self.prose = []

    def row(self, tag: Tag) -> str:
        return " | ".join(self.text(cell) for cell in tag.tags())

    def read_caption(self, tag: Tag) -> None:
        caption = self.text(tag)
        self.found.captions.append(Sentence(caption, tag.page, "caption"))
        pictures = self.found.pictures
        if len(pictures) > self.named_pictures:
            pictures[-1] = Picture(caption, pictures[-1].page, pictures[-1].box)
        self.named_pictures = len(pictures)

    def read_listing(self, tag: Tag) -> None:
        """Code is in several colours, and what it printed is in one."""
        is_code = len({run.colour for run in tag.runs() if _WRAPPED not in run.text}) > 1
        rows = [self.text(row) for row in tag.tags()]
        is_numbered = is_code and all(re.match(rf"\d+\b|{_WRAPPED}", row) for row in rows)
        body = self.found.body
        for row in rows:
            if row.startswith(_WRAPPED) and body:
                start = body.pop()
                self.add(start.text + row[1:], start.page, start.kind)
            else:
                line = row.partition(" ")[2] if is_numbered else row
                self.add(line, tag.page, "code" if is_code else "output")

    def text(self, tag: Tag) -> str:
        text = ""
        last = None
        for piece in self.pieces(tag):
            if isinstance(piece, str):
                text += piece
                continue
            if last and _is_raised(piece, last):
                text += piece.text.translate(_RAISE)
            elif last and _starts_a_line(piece, last):
                text = _at_end_of_line(text) + piece.text
            else:
                text += piece.text
            last = piece
        return re.sub(r"\0 ?(?=[.,;:)])", "", " ".join(text.split())).replace("\0", "").strip()

    def pieces(self, tag: Tag) -> list[Run | str]:
        found: list[Run | str] = []
        if _leads_to_a_page(tag):
            return found
        for child in tag.children:
            if isinstance(child, Run):
                found.append(child)
            elif child.name == "Span" and not child.children:
                found.append(" ")  # A space that stands alone is tagged, but not drawn.
            elif child.name != "Figure":
                gap = " " if child.name in _BLOCKS else ""
                found += [gap, *self.pieces(child), gap]
            elif tag.name != "Span" and child.box and child.box[3] - child.box[1] > PICTURE_HEIGHT:
                self.found.pictures.append(Picture(child.description, child.page, child.box))
            else:
                found.append(f" {child.description}\0 ")
        return found


def _starts_a_line(run: Run, last: Run) -> bool:
    return run.page != last.page or run.baseline > last.baseline + run.size


def _is_raised(run: Run, last: Run) -> bool:
    """As a power is, or a footnote's number, which may be the first thing on its line."""
    is_small = run.size < SMALL * last.size
    return is_small and (run.baseline < last.baseline or _starts_a_line(run, last))


def _at_end_of_line(text: str) -> str:
    if text.endswith(("‐", "\xad")):  # the hyphen that the typesetter adds
        return text[:-1]
    return text if re.search(r"\w[-–—/]$", text[-2:]) else text + " "


def _has_blocks(tag: Tag) -> bool:
    return any(child.name in _BLOCKS or _has_blocks(child) for child in tag.tags())


def _is_listing(tag: Tag) -> bool:
    rows = tag.tags()
    if not rows or any(row.name != "Div" or _has_blocks(row) for row in rows):
        return False
    return any(run.is_code for run in tag.runs())


def _leads_to_a_page(tag: Tag) -> bool:
    """An entry of the contents is a link that holds another, which is the page number."""
    return tag.name == "Link" and any(
        child.name == "Link" and any(child.runs()) for child in tag.tags()
    )


def _sentences(paragraphs: list[tuple[str, int]], kind: Kind, section: str) -> list[Sentence]:
    texts = [_at_end_of_line(text) for text, _ in paragraphs]
    ends = list(accumulate(map(len, texts)))
    whole = "".join(texts)
    cuts = [0, *(end.end() for end in _SENTENCE_END.finditer(whole)), len(whole)]
    found = []
    for start, end in pairwise(cuts):
        if text := whole[start:end].strip():
            found.append(Sentence(text, paragraphs[bisect_right(ends, start)][1], kind, section))
    return found


def _without_appendix(body: list[Sentence], record: Record) -> list[Sentence]:
    """The reproducibility appendix only repeats the record, which is compared by itself."""
    signs = [squeezed(record.command), squeezed(f"reroll {record.versions.get('reroll')}")]
    kept = []
    for _, group in groupby(body, key=lambda sentence: sentence.section):
        section = list(group)
        text = squeezed("".join(sentence.text for sentence in section))
        if section[0].kind != "heading" or not all(sign in text for sign in signs):
            kept += section
    return kept
