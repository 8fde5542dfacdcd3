"""The look of the Word file, after theme/report.css. Word's built-in styles keep their names."""

from collections.abc import Iterable
from dataclasses import dataclass

from reroll.word.ooxml import border, part, shading, style_id, twips, w
from reroll.word.pages.paper import TEXT_WIDTH

ACCENT, ALARM, GREY = "1F4E79", "9C2F2F", "444444"
SERIF, MONO = "Times New Roman", "Consolas"  # Word has both, and no STIX
CODE_SIZE, TABLE_SCALE = 7.5, 0.91
CELL_PADDING, BOX_PADDING = 6.0, 9.0  # points on either side
_BOLD, _ITALIC = w("b") + w("bCs"), w("i") + w("iCs")
_KEPT = w("keepNext") + w("keepLines")
_IN_MONO = w("rFonts", ascii=MONO, hAnsi=MONO, cs=MONO)
# Word knows these by names in lower case, in whatever language it runs.
_BUILT_IN = ("Heading ", "TOC ", "Caption", "Footnote ", "Header", "Footer", "Table of")


@dataclass(frozen=True)
class Style:
    name: str
    kind: str = "paragraph"
    based_on: str = "Normal"
    size: float = 0
    look: str = ""  # the properties of its characters that come before the size
    space: tuple[float, float] | None = None  # before and after
    line: float = 0  # its exact height
    align: str = ""
    frame: str = ""  # the properties of the paragraph that come before the space
    indent: str = ""
    level: int | None = None  # in the outline
    table: str = ""

    @property
    def xml(self) -> str:
        is_built_in = self.name.startswith(_BUILT_IN) and self.name != "Caption Above"
        parts = [w("name", val=self.name.lower() if is_built_in else self.name)]
        if self.kind == "paragraph" and self.name != "Normal":
            parts.append(w("basedOn", val=style_id(self.based_on)))
        if self.level is not None:
            parts.append(w("next", val="BodyText"))
        parts.append(w("qFormat"))
        if self.kind == "paragraph":
            parts.append(w("pPr", self._layout))
        parts += [w("rPr", self.look, _size(self.size)), self.table]
        is_default = int(self.name == "Normal")
        return w("style", *parts, type=self.kind, default=is_default, styleId=style_id(self.name))

    @property
    def _layout(self) -> str:
        parts = [self.frame]
        # A firm's Normal may have space around it, which would part the lines of a listing.
        is_tight = self.based_on == "Normal" and self.name != "Normal"
        if self.space or is_tight:
            before, after = map(twips, self.space or (0, 0))
            line = {"line": str(twips(self.line)), "lineRule": "exact"} if self.line else {}
            parts.append(w("spacing", before=before, after=after, **line))
        parts.append(self.indent)
        if self.align:
            parts.append(w("jc", val=self.align))
        if self.level is not None:
            parts.append(w("outlineLvl", val=self.level))
        return "".join(parts)


def style_sheet(size: float, language: str, more: Iterable[Style]) -> str:
    fonts = w("rFonts", ascii=SERIF, hAnsi=SERIF, cs=SERIF)
    characters = w("rPr", fonts, _size(size), w("lang", val=language))
    paragraphs = w("pPr", w("spacing", after=0, line=264, lineRule="auto"))
    defaults = w("docDefaults", w("rPrDefault", characters), w("pPrDefault", paragraphs))
    styles = (*_text(size), *_headings(size), *_front(size), *_characters(size), *_tables(), *more)
    return part("styles", defaults, *(style.xml for style in styles))


def _size(points: float) -> str:
    return w("sz", val=round(2 * points)) + w("szCs", val=round(2 * points)) if points else ""


def _colour(colour: str) -> str:
    return w("color", val=colour)


def _text(em: float) -> list[Style]:
    rules = w("pBdr", border("top", 0.5, "999999", 4), border("bottom", 0.5, "999999", 4))
    code = _IN_MONO + w("noProof")
    underlined = w("pBdr", border("bottom", 0.5, gap=3))
    return [
        Style("Normal", frame=w("widowControl")),
        Style("Body Text", space=(0, 0.6 * em), align="both"),
        Style("Compact", based_on="Body Text", space=(0, 0.25 * em)),
        Style("Definition Term", look=_BOLD, frame=_KEPT, space=(0.2 * em, 0.1 * em)),
        Style("Quote", based_on="Body Text"),
        Style("Bibliography", space=(0, 0.3 * em)),
        Style("Equation", space=(0.2 * em, 0.6 * em), align="center"),
        Style("Figure", space=(0.6 * em, 0.3 * em), align="center"),
        Style("Caption", size=0.91 * em, frame=w("keepLines"), space=(0, em), align="center"),
        Style("Caption Above", based_on="Caption", frame=_KEPT, space=(0.6 * em, 0.35 * em)),
        Style("Image Caption", based_on="Caption"),
        Style("Table Caption", based_on="Caption Above"),
        Style("Table Text", size=TABLE_SCALE * em, space=(1.5, 0.5)),
        Style("Table Heading", based_on="Table Text", look=_BOLD),
        Style("Table Note", size=0.82 * em, space=(0, 0.6 * em), align="center"),
        Style("Comment", based_on="Table Text", look=_ITALIC + _colour(ACCENT)),
        Style("Callout Title", look=_BOLD + _colour(ACCENT), frame=_KEPT, space=(0, 0.2 * em)),
        Style("Algorithm Title", frame=_KEPT + underlined, space=(0, 0.4 * em)),
        Style("Source Code", size=CODE_SIZE, look=code, frame=rules, align="left"),
        Style("Output", size=CODE_SIZE, look=code, frame=shading("F5F5F5"), align="left"),
        Style("Footnote Text", size=0.82 * em, space=(0, 2)),
        Style("Horizontal Rule", size=4, frame=underlined, space=(0, em)),
        Style("Gap", size=2, line=6),
        Style("Header", size=9, look=_colour(GREY)),
        Style("Footer", size=9, look=_colour(GREY)),
    ]


def _headings(em: float) -> list[Style]:
    looks = [(1.36, _BOLD + _colour(ACCENT)), (1.12, _BOLD), (1, _BOLD), *[(1, _ITALIC)] * 3]
    styles = [Style("Points", size=0.91 * em, look=_ITALIC, frame=_KEPT, space=(0, 0.4 * em))]
    for level, (scale, look) in enumerate(looks):
        name, size = f"Heading {level + 1}", scale * em
        space = (1.1 * size, 0.4 * size)
        styles.append(Style(name, size=size, look=look, frame=_KEPT, space=space, level=level))
        if level < 2:  # Word's contents would list the built-in style
            styles.append(Style(f"Unlisted {level + 1}", based_on=name, level=9))
    return styles


def _front(em: float) -> list[Style]:
    def page_at_right(leader: str) -> str:
        return w("tabs", w("tab", val="right", leader=leader, pos=twips(TEXT_WIDTH)))

    title, dotted = _BOLD + _colour(ACCENT), page_at_right("dot")
    return [
        Style("Cover", size=1.1 * em, space=(0, 0.25 * em), align="center"),
        Style("Institution", based_on="Cover", size=1.2 * em),
        Style("Title", based_on="Cover", size=2.3 * em, look=title, space=(0.5 * em, 0.5 * em)),
        Style("Subtitle", based_on="Cover", size=1.3 * em, look=_ITALIC),
        Style("Author", based_on="Cover", size=1.4 * em),
        Style("Front Title", based_on="Heading 1", level=9),
        Style("TOC 1", look=_BOLD, frame=page_at_right("none"), space=(0.25 * em, 0)),
        *(
            Style(f"TOC {level}", frame=dotted, indent=w("ind", left=twips(1.3 * em * (level - 1))))
            for level in range(2, 7)
        ),
        Style("Table of Figures", frame=dotted),
    ]


def _characters(em: float) -> list[Style]:
    looks = {
        "Hyperlink": _colour(ACCENT),
        "Footnote Reference": w("vertAlign", val="superscript"),
        "Lead": _BOLD + _colour(ACCENT),
        "Unanswered": _BOLD + _colour(ALARM),
        "Stand In": _ITALIC + _colour(GREY) + border("bdr", 0.5, "777777"),
        "Framed": border("bdr", 0.5, gap=1),
        "Highlighted": shading("FDF0B8"),
        "Code Keyword": _colour("0B4A9C"),
        "Code Comment": _colour("5C5C5C"),
        "Code String": _colour("2D5A70"),
    }
    styles = [Style(name, "character", look=look) for name, look in looks.items()]
    return [*styles, Style("Verbatim Char", "character", size=0.86 * em, look=_IN_MONO)]


def _tables() -> list[Style]:
    def style(name: str, borders: Iterable[str], padding: float, top: float = 0) -> Style:
        lengths = {"top": top, "left": padding, "right": padding}
        margins = (w(side, w=twips(length), type="dxa") for side, length in lengths.items())
        properties = w("tblPr", w("tblBorders", *borders), w("tblCellMar", *margins))
        return Style(name, "table", table=properties)

    sides = ("top", "left", "bottom", "right")
    rules = [border(side, 1) for side in ("top", "bottom")]
    inner_rules = [border(side, 0.5, "888888") for side in ("insideH", "insideV")]
    return [
        style("Table", rules, CELL_PADDING),
        style("Approvals", (*rules, *inner_rules), CELL_PADDING),
        style("Nomenclature", (), CELL_PADDING),
        style("Algorithm", rules, BOX_PADDING, 3),
        style("Side by Side", (), 0),
        style("Answer", (border(side, 0.75, ACCENT) for side in sides), BOX_PADDING, 6),
        style("Callout", (border("left", 2.5, ACCENT),), BOX_PADDING, 6),
        style("Box", (border(side, 0.5) for side in sides), BOX_PADDING, 6),
        style("Titles", (border(side, 1.25, ACCENT) for side in ("top", "bottom")), 0, 16),
    ]
