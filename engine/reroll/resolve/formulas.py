"""Typeset each formula, and refuse bad math at its line."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from reroll.document import nodes as n
from reroll.document.tree import find, rewrite
from reroll.errors import Fault, ReportError
from reroll.markup.math import DELIMITED
from reroll.resolve.mathjax import engine, typeset
from reroll.source.job import Job
from reroll.text.passage import Passage
from reroll.text.scanner import MATH, scan

_BARE_NUMBER = re.compile(r"(\{)?-?(\\\$)?\d(\d|[./]|\{,\}){,20}(\\%)?(?(1)\})", re.ASCII)

_sound_shapes: set[tuple[str, bool, tuple[str, ...]]] = set()


def typeset_formulas(document: n.Document, job: Job) -> n.Document:
    errors: list[Fault] = []

    def with_formula(math: n.Math) -> n.Node:
        if not math.is_display and _BARE_NUMBER.fullmatch(math.tex):  # so it can be searched for
            text = re.sub(r"[{}\\]", "", math.tex).replace("-", "−")
            return n.Styled(math.place, (n.Text(math.place, text),), style="unbroken")
        try:
            return replace(math, formula=typeset(math.tex, math.is_display, math.definitions))
        except ReportError as error:
            errors.extend(replace(fault, place=math.place) for fault in error.faults)
            return math

    return rewrite(document, n.Math, with_formula).with_errors(errors)


def check_formulas(document: n.Document, job: Job) -> n.Document:
    """For a sweep: typeset only what differs from an earlier formula by more than its digits."""
    for math in find(n.Math, document):
        # Only a colour gives its numbers a range.
        shape = math.tex if "color" in math.tex else re.sub(r"\d+", "0", math.tex)
        key = shape, math.is_display, math.definitions
        if key not in _sound_shapes:
            errors = typeset_formulas(n.Document(math.place, body=(math,)), job).errors
            document = document.with_errors(list(errors))
            if not errors:
                _sound_shapes.add(key)
    return document


def typeset_ahead(job: Job) -> Iterator[None]:
    """Typeset, one to a step, the formulas that hold no value. `typeset` remembers them."""
    yield
    engine()
    for template in job.document.templates.values():
        prose = "".join(piece.text if piece.kind == "prose" else "\0" for piece in template.pieces)
        with suppress(ReportError):  # the pass reports it, at its line
            for span in scan(Passage(prose, template.places), MATH):
                delimited = DELIMITED.fullmatch(prose, span.start, span.end)
                if delimited and "\0" not in delimited["tex"] and len(delimited["tex"]) < 1000:
                    yield
                    typeset(delimited["tex"], span.kind == "display_math", ())
