"""Word's own XML, for what Pandoc's tree cannot say. Lengths are in points."""

import re
from dataclasses import dataclass
from html import escape

MAIN = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
DECLARATION = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
LAYOUT = "layout"  # holds a paragraph's properties until package.py puts them in their place
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def escaped(text: str) -> str:
    return escape(_NOT_IN_XML.sub("\ufffd", text))


def w(name: str, /, *content: str, **attributes: str | int) -> str:
    """An element of Word's main namespace. `content` is XML already."""
    written = "".join(f' w:{key}="{escaped(str(value))}"' for key, value in attributes.items())
    return f"<w:{name}{written}>{''.join(content)}</w:{name}>"


def part(root: str, *content: str) -> str:
    """A whole file of the package."""
    return f'{DECLARATION}<w:{root} xmlns:w="{MAIN}">{"".join(content)}</w:{root}>'


def twips(points: float) -> int:
    return round(20 * points)


def style_id(name: str) -> str:
    """As Pandoc makes it from a style's name."""
    return name.replace(" ", "")


def run(text: str) -> str:
    return w("r", f'<w:t xml:space="preserve">{escaped(text)}</w:t>')


TAB = w("r", w("tab"))
FIELD_END = w("fldChar", fldCharType="end")


def field_start(instruction: str) -> tuple[str, ...]:
    """Each goes in a run. What follows, up to `FIELD_END`, shows until Word works the field out."""
    return (
        w("fldChar", fldCharType="begin"),
        f'<w:instrText xml:space="preserve"> {escaped(instruction)} </w:instrText>',
        w("fldChar", fldCharType="separate"),
    )


def field(instruction: str, shown: str = " ") -> str:
    """A page's number. It is `shown` until Word works it out."""
    start = "".join(w("r", step) for step in field_start(instruction))
    return start + run(shown) + w("r", FIELD_END)


def run_by_reader(in_word: str, elsewhere: str = "") -> str:
    """The standard's way to give Word, from 2013 on, one thing and other programs another."""
    namespaces = (
        'xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006" '
        'xmlns:w15="http://schemas.microsoft.com/office/word/2012/wordml"'
    )
    choices = f'<mc:Choice Requires="w15">{in_word}</mc:Choice>'
    choices += f"<mc:Fallback>{elsewhere}</mc:Fallback>"
    return w("r", f"<mc:AlternateContent {namespaces}>{choices}</mc:AlternateContent>")


def border(side: str, width: float, colour: str = "000000", gap: int = 0) -> str:
    return w(side, val="single", sz=round(8 * width), space=gap, color=colour)


def shading(colour: str) -> str:
    return w("shd", val="clear", color="auto", fill=colour)


@dataclass(frozen=True)
class Layout:
    """A paragraph's style, and where it departs from that."""

    style: str = "Body Text"
    align: str = ""  # left, center, right or both
    left: float = 0
    right: float = 0
    hanging: float = 0
    before: float | None = None
    keeps_with_next: bool = False
    starts_page: bool = False
    is_item: bool = False  # it bears the marker of Pandoc's list
    listing: int = 0  # the numbering that counts its lines
    is_right_to_left: bool = False
    section: str = ""  # the properties of the section that it ends

    @property
    def xml(self) -> str:
        """In the order that Word insists on."""
        parts = [w("pStyle", val=style_id(self.style))]
        if self.keeps_with_next:
            parts.append(w("keepNext"))
        if self.starts_page:
            parts.append(w("pageBreakBefore"))
        if self.is_item:
            parts.append(w("numPr"))
        elif self.listing:
            parts.append(w("numPr", w("ilvl", val=0), w("numId", val=self.listing)))
        if self.is_right_to_left:
            parts.append(w("bidi"))
        if self.before is not None:
            parts.append(w("spacing", before=twips(self.before)))
        if self.left or self.right or self.hanging:
            left, right, hanging = map(twips, (self.left, self.right, self.hanging))
            parts.append(w("ind", left=left, right=right, hanging=hanging))
        if self.align:
            parts.append(w("jc", val=self.align))
        return "".join(parts) + self.section
