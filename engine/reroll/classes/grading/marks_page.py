"""The page of marks and comments that goes in front of a student's own PDF."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal

from markupsafe import Markup

from reroll.document import nodes as n
from reroll.errors import Place, ReportError, shorten
from reroll.markup.math.formulas import DELIMITED
from reroll.publish.front import points_possible
from reroll.publish.html.page import theme_template
from reroll.publish.html.writer import Writer
from reroll.publish.pdf.writer import A4, write_loose_page
from reroll.resolve.math.mathjax import typeset
from reroll.source.config.model import Config
from reroll.text.passage import Passage
from reroll.text.points import format_change, format_points
from reroll.text.scanner import MATH, scan
from reroll.text.words import Words

_PLACE = Place("", text="a comment")


@dataclass(frozen=True)
class MarksPage:
    name: str
    id: str
    points: Mapping[str, Decimal]  # by problem id
    comments: Mapping[str, str]  # by problem id, or `overall`
    total: Decimal | None
    adjustments: Mapping[str, Decimal] = field(default_factory=dict)  # by reason


def write_marks_page(config: Config, page: MarksPage) -> tuple[bytes, list[str]]:
    """The PDF, and warnings."""
    writer = Writer("pdf")
    warnings: list[str] = []
    comments = {}
    for about, text in page.comments.items():
        comments[about] = Markup(writer.write(_with_math(text, warnings)))
    template = theme_template("marks.html")
    html = template.render(
        config=config,
        words=Words(config.lang, config.words),
        page=page,
        comments=comments,
        possible=points_possible(config.problems),
        amount=format_points,
        change=format_change,
        paper=Markup(A4 if config.paper == "a4" else ""),
    )
    data, missing = write_loose_page(html, list(writer.images))
    if missing:
        warnings.append(f"no font has {shorten(' '.join(missing))}, so the page shows a box")
    return data, warnings


def _with_math(text: str, warnings: list[str]) -> n.Nodes:
    """Math is typeset, `\\$` is a dollar sign, and all else is text."""
    nodes: list[n.Node] = []
    position = 0
    for span in scan(Passage.at(_PLACE, text), MATH, forgives=True):
        delimited = DELIMITED.fullmatch(text, span.start, span.end)
        if not delimited:
            continue
        tex = delimited["tex"]
        is_display = span.kind == "display_math"
        try:
            formula = typeset(tex, is_display, ())
        except ReportError as error:
            warnings.append(f"{shorten(delimited[0])} is shown as typed: {error.faults[0].message}")
            continue
        nodes.append(_text(text[position : span.start]))
        nodes.append(n.Math(_PLACE, tex, description=tex, is_display=is_display, formula=formula))
        position = span.end
    return (*nodes, _text(text[position:]))


def _text(typed: str) -> n.Text:
    return n.Text(_PLACE, typed.replace("\\$", "$"))
