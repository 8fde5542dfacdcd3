"""Typeset each formula, and name bad or unreadable math at its line."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from reroll.document import nodes as n
from reroll.document.image import Formula
from reroll.document.tree import find, rewrite
from reroll.errors import Fault, ReportError, warn, warnings_so_far
from reroll.markup.math.formulas import DELIMITED
from reroll.markup.math.repairs import has_open_bracket
from reroll.resolve.formal import landscape
from reroll.resolve.math import unknown_macros
from reroll.resolve.math.alignments import room_for_numbers
from reroll.resolve.math.mathjax import typeset
from reroll.source.job import Job
from reroll.text.passage import Passage
from reroll.text.scanner import MATH, scan
from reroll.text.tex import split_outside_groups

_BARE_NUMBER = re.compile(r"(\{)?-?(\\\$)?\d(\d|[./]|\{,\}){,20}(\\%)?(?(1)\})", re.ASCII)
_EXTRA_SPACE = re.compile(r"\A\*?(\[ *-?[\d.]+ *[a-z]{2} *\])?")  # as in \\[2pt]

TEXT_WIDTH, TEXT_HEIGHT = 388.8, 600  # points that a formula may take
LANDSCAPE = 72 * landscape.WIDTH, 72 * landscape.HEIGHT - 50
SMALLEST = 7  # points
MOST_UNKNOWN = 10  # macros in one formula; each costs another try

_sound_shapes: set[tuple[str, bool, tuple[str, ...]]] = set()


def typeset_formulas(document: n.Document, job: Job) -> n.Document:
    errors: list[Fault] = []
    turned = filter(landscape.is_landscape, find(n.Div, *document.body))
    in_landscape = {math.place for math in find(n.Math, *turned)}
    in_tables = {id(math) for math in find(n.Math, *find(n.Table, document))}

    def with_formula(math: n.Math, is_in_table: bool) -> n.Node:
        if not math.is_display and _BARE_NUMBER.fullmatch(math.tex):  # so it can be searched for
            text = re.sub(r"[{}\\]", "", math.tex).replace("-", "−")
            return n.Styled(math.place, (n.Text(math.place, text),), style="unbroken")
        try:
            if job.dialect.forgives_faults:
                math = _with_unknown_macros_marked(math)
            formula = typeset(math.tex, math.is_display, math.definitions)
        except ReportError as error:
            faults = [replace(fault, place=math.place) for fault in error.faults]
            if not job.dialect.forgives_faults:
                errors.extend(faults)
                return math
            warn(*(replace(f, message=f"{f.message}; it is shown as typed") for f in faults))
            return _stand_in(math)
        if is_in_table:  # a column is as wide as its formulas
            formula = replace(formula, pieces=())
        width, height = LANDSCAPE if math.place in in_landscape else (TEXT_WIDTH, TEXT_HEIGHT)
        formula = _no_taller_than(height, formula, job.config.fontsize)
        size = _size_on_page(math, formula, job.config.fontsize, width)
        if size < SMALLEST:
            message = f"this formula fits the page only at {size:.1f} pt"
            warn(Fault(message, math.place, "split it into smaller formulas"))
        return replace(math, formula=formula)

    def line_by_line(math: n.Math) -> n.Nodes:
        return tuple(
            with_formula(line, id(math) in in_tables) if isinstance(line, n.Math) else line
            for line in _lines_of(math)
        )

    return rewrite(document, n.Math, line_by_line).with_errors(errors)


def _lines_of(math: n.Math) -> n.Nodes:
    r"""In an inline formula `\\` ends the line of text, as in LaTeX and Jupyter."""
    lines, descriptions = _split_lines(math.tex), _split_lines(math.description)
    if math.is_display or len(lines) == 1 or len(lines) != len(descriptions):
        return (math,)
    if any(map(has_open_bracket, lines)):
        return (math,)
    nodes: list[n.Node] = []
    for tex, description in zip(lines, descriptions, strict=True):
        if tex.strip():
            nodes.append(replace(math, tex=tex, description=description.strip()))
        nodes.append(n.LineBreak(math.place))
    return tuple(nodes[:-1])


def _split_lines(tex: str) -> list[str]:
    first, *others = split_outside_groups(re.sub(r"\\newline\b", r"\\\\", tex), "\\\\")
    return [first, *(_EXTRA_SPACE.sub("", line) for line in others)]


def _with_unknown_macros_marked(math: n.Math) -> n.Math:
    """Any other fault is raised, as is one macro too many."""
    faults: list[Fault] = []
    while True:
        try:
            typeset(math.tex, math.is_display, math.definitions)
        except ReportError as error:
            message = error.faults[0].message
            marked = unknown_macros.marked(math, message)
            if not marked or len(faults) == MOST_UNKNOWN:
                raise
            hint = r"define it with \newcommand"
            faults.append(Fault(f"{message}; it is shown in red", math.place, hint))
            math = marked
        else:
            warn(*faults)
            return math


def _stand_in(math: n.Math) -> n.Node:
    """The TeX in red, as Jupyter and a web page show it. Its numbers can still be referred to."""
    place = math.place
    content: list[n.Node] = [n.Code(place, math.description)]
    for row in find(n.EquationRow, math):
        content += [n.Text(place, f" {row.shown}"), *row.children]
    classes = ("block", "center") if math.is_display else ()
    return n.Span(place, tuple(content), n.styled_as(*classes, style="color:#9c2f2f"))


def _no_taller_than(height: float, formula: Formula, font_size: float) -> Formula:
    tallest = max(part.height for part in formula.strips or (formula,))
    if tallest * font_size <= height:
        return formula
    return formula.scaled(height / (tallest * font_size))


def _size_on_page(math: n.Math, formula: Formula, font_size: float, width: float) -> float:
    """In points. A formula that is wider than the line shrinks to it."""
    room = width - font_size * room_for_numbers(list(find(n.EquationRow, math)))
    if formula.pieces or formula.width * font_size <= room:
        return formula.scale * font_size
    return formula.scale * max(room, 0) / max(formula.width, 1)


def check_formulas(document: n.Document, job: Job) -> n.Document:
    """For a sweep: typeset only what differs from an earlier formula by more than its digits."""
    turned = filter(landscape.is_landscape, find(n.Div, *document.body))
    wide_pages = {math.place: div for div in turned for math in find(n.Math, div)}
    for math in find(n.Math, document):
        # Digits can make a formula invalid only in a colour, whose values have a range.
        shape = math.tex if "color" in math.tex else re.sub(r"\d+", "0", math.tex)
        key = shape, math.is_display, math.definitions
        if key not in _sound_shapes:
            page = wide_pages.get(math.place)
            alone = replace(page, children=(math,)) if page else math
            earlier = warnings_so_far()
            errors = typeset_formulas(n.Document(math.place, body=(alone,)), job).errors
            document = document.with_errors(list(errors))
            if not errors and warnings_so_far() == earlier:
                _sound_shapes.add(key)
    return document


def typeset_ahead(job: Job) -> Iterator[None]:
    """Fill `typeset`'s cache with the formulas that hold no value, yielding between them."""
    for template in job.document.templates.values():
        prose = "".join(piece.text if piece.kind == "prose" else "\0" for piece in template.pieces)
        with suppress(ReportError):  # the pass reports it, at its line
            for span in scan(Passage(prose, template.places), MATH):
                delimited = DELIMITED.fullmatch(prose, span.start, span.end)
                if delimited and "\0" not in delimited["tex"] and len(delimited["tex"]) < 1000:
                    yield
                    typeset(delimited["tex"], span.kind == "display_math", ())
