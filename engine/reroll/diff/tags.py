"""A PDF's tree of tags, with the text of each. Running headers and page numbers have no tag."""

import io
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from pypdf import PdfReader

from reroll import limits
from reroll.errors import Place, ReportError

Box = tuple[float, float, float, float]  # left, top, right and bottom, in points from the top left
_CODE_AND_TEXT = re.compile(rb"<([0-9a-fA-F]+)>\s*<([0-9a-fA-F]*)>")


@dataclass(frozen=True)
class Run:
    """Text in one font and colour, on one line."""

    text: str
    page: int  # from 1
    baseline: float  # from the top
    size: float
    colour: str
    is_code: bool


@dataclass
class Tag:
    name: str  # such as P, H1 or Figure
    page: int
    children: list["Tag | Run"] = field(default_factory=list)
    description: str = ""  # of a figure. A formula is a figure whose description is its TeX.
    box: Box | None = None

    def tags(self) -> list["Tag"]:
        return [child for child in self.children if isinstance(child, Tag)]

    def runs(self) -> Iterator[Run]:
        for child in self.children:
            if isinstance(child, Run):
                yield child
            else:
                yield from child.runs()


def read_tags(data: bytes, place: Place) -> Tag:
    reader = PdfReader(io.BytesIO(data))
    limits.check(len(reader.pages), limits.COMPARED_PAGES, "pages to compare", place)
    if "/StructTreeRoot" not in reader.root_object:
        hint = "another program may have saved it again; use the file that reroll wrote"
        raise ReportError("this PDF has no tags to give the order of its text", place, hint)
    numbers = {}
    runs = {}
    letters: dict[int, dict[int, str]] = {}
    for number, page in enumerate(reader.pages, start=1):
        assert page.indirect_reference
        numbers[page.indirect_reference.idnum] = number
        runs[number] = _runs_by_mark(page, number, letters)
    seen = set()

    def add(entry: Any, parent: Tag) -> None:
        entry = entry.get_object()
        if isinstance(entry, int):
            parent.children += runs[parent.page].pop(entry, [])
            return
        if id(entry) in seen:
            raise ValueError("a tag is used twice")
        seen.add(id(entry))
        if isinstance(entry, list):
            for each in entry:
                add(each, parent)
            return
        page = numbers[entry.raw_get("/Pg").idnum] if "/Pg" in entry else parent.page
        if "/MCID" in entry:
            parent.children += runs[page].pop(entry["/MCID"], [])
        elif "/S" in entry:
            tag = Tag(entry["/S"][1:], page, [], str(entry.get("/Alt", "")), _box(entry))
            parent.children.append(tag)
            if "/K" in entry:
                add(entry["/K"], tag)

    root = Tag("Root", 1)
    tree: Any = reader.root_object["/StructTreeRoot"]
    add(tree["/K"], root)
    return root


def _box(entry: Any) -> Box | None:
    if "/A" not in entry or "/BBox" not in entry["/A"]:
        return None
    # WeasyPrint gives it in CSS pixels from the top, and not in the page's own units.
    left, top, right, bottom = (0.75 * float(edge) for edge in entry["/A"]["/BBox"])
    return left, top, right, bottom


def _runs_by_mark(
    page: Any, number: int, letters: dict[int, dict[int, str]]
) -> dict[int, list[Run]]:
    """Libraries that extract text guess at its spaces, and so read one sentence in two ways."""
    runs = defaultdict(list)
    marks: list[int | None] = [None]
    font: Any = {}
    size = baseline = 0.0
    colour = ""
    content = page.get_contents()
    for operands, operator in content.operations if content is not None else ():
        if operator in (b"BDC", b"BMC"):
            properties = operands[-1] if isinstance(operands[-1], dict) else {}
            marks.append(properties.get("/MCID", marks[-1]))
        elif operator == b"EMC":
            marks.pop()
        elif operator == b"Tf":
            font, size = page["/Resources"]["/Font"][operands[0]], float(operands[1])
            if id(font) not in letters:
                letters[id(font)] = _letters(font)
        elif operator == b"Tm":
            baseline = float(operands[5])
        elif operator in (b"rg", b"scn"):
            colour = str(operands)
        elif operator in (b"TJ", b"Tj") and marks[-1] is not None:
            text = _decoded(operands[0] if operator == b"TJ" else operands, letters[id(font)])
            is_code = "Mono" in font.get("/BaseFont", "")
            runs[marks[-1]].append(Run(text, number, baseline, size, colour, is_code))
    return runs


def _letters(font: Any) -> dict[int, str]:
    """The text of each glyph."""
    lists = re.findall(rb"(?s)beginbfchar(.*?)endbfchar", font["/ToUnicode"].get_data())
    return {
        int(code, 16): bytes.fromhex(text.decode()).decode("utf-16-be", "replace")
        for code, text in _CODE_AND_TEXT.findall(b" ".join(lists))
    }


def _decoded(pieces: list[Any], letters: dict[int, str]) -> str:
    """A glyph's code has two bytes. The numbers between pieces only move the pen."""
    codes = b"".join(getattr(piece, "original_bytes", b"") for piece in pieces)
    return "".join(
        letters[int.from_bytes(codes[index : index + 2])] for index in range(0, len(codes), 2)
    )
