"""TeX to SVG, by MathJax running inside this process."""

import json
import re
import threading
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, lru_cache
from itertools import pairwise
from pathlib import Path
from typing import Any

from reroll.cache import kept
from reroll.document.image import Formula, Image
from reroll.errors import ReportError
from reroll.resolve.math import alignments, pieces
from reroll.resolve.math.alignments import EM

LINE = 31  # ems that a numbered equation may take on the page
UNLIMITED_WIDTH = 100_000  # ems; with no width, MathJax would crop to the previous one
SQUEEZE = 1.25  # a formula is shrunk this much before it is broken into lines
TALL = 16  # ems; a taller alignment may go on to the next page
SHORT = 6  # ems; a shorter inline formula is never broken
SECONDS = 20

# All but what a PDF needs to give the text: characters, their widths, and what a fraction holds.
_STRUCTURE = re.compile(
    r' (?!data-c=|data-advance=|data-mml-node="m(?:frac|sub|sup|subsup|sqrt|root)")'
    r'(?:data-[\w-]+|role|focusable)="[^"]*"'
)
_ALIGNMENT = re.compile(r"\s*\\begin\{(?:align|gather|split|eqnarray|multlined)")
_RULE = re.compile(r'class="mjx-(?:solid|dashed|dotted)"')


def engine() -> Any:
    """The `typeset` function of mathjax/typeset.js."""
    return _engine(threading.get_ident()).get("typeset")


@cache
def _engine(thread: int) -> Any:
    """QuickJS is bound to the thread that started it."""
    import quickjs  # not needed at all if every formula is in the cache

    context = quickjs.Context()
    context.set_max_stack_size(4 * 2**20)
    context.set_time_limit(SECONDS)
    context.eval(Path(__file__).with_name("mathjax.js").read_text(encoding="utf-8"))
    return context


def as_mathml(tex: str, display: bool, definitions: tuple[str, ...]) -> str:
    """The MathML of a formula that `typeset` has accepted."""
    convert = _engine(threading.get_ident()).get("mathml")
    return str(json.loads(convert(json.dumps(definitions), tex, display)))


@lru_cache(maxsize=4096)
def typeset(tex: str, display: bool, definitions: tuple[str, ...]) -> Formula:
    return kept(_typeset, tex, display, definitions)


def _typeset(tex: str, display: bool, definitions: tuple[str, ...]) -> Formula:
    svg = _svg(tex, display, definitions, UNLIMITED_WIDTH)
    formula = _measure(svg)
    whole = _within_a_line(formula, svg, tex, display, definitions)
    if display or formula.width < SHORT or "data-may-start-line" not in svg:
        return whole
    parts = tuple(_pieces(formula, svg))
    fits = len(parts) > 1 and max(part.width for part in parts) <= LINE
    return replace(whole, pieces=parts) if fits else whole


def _pieces(formula: Formula, svg: str) -> Iterator[Formula]:
    top, height = EM * (formula.depth - formula.height), EM * formula.height
    for drawing, left, right in pieces.cut(svg, formula.width):
        image = _image(drawing, f"{EM * left:.1f} {top:.1f} {EM * (right - left):.1f} {height:.1f}")
        yield Formula(image, right - left, formula.height, formula.depth, ())


def _within_a_line(
    formula: Formula, svg: str, tex: str, display: bool, definitions: tuple[str, ...]
) -> Formula:
    if formula.width <= LINE * SQUEEZE:
        return formula
    # MathJax crops a matrix that it fails to break, so what holds one only shrinks.
    alignment_count = 1 if _ALIGNMENT.match(tex) else 0
    if svg.count('"mtable"') > alignment_count:
        return formula
    # MathJax breaks only display formulas into lines.
    return _measure(_svg(tex if display else rf"\textstyle {tex}", True, definitions, LINE))


def _svg(tex: str, display: bool, definitions: tuple[str, ...], width: int) -> str:
    import quickjs

    try:
        reply = json.loads(engine()(json.dumps(definitions), tex, display, width))
    except quickjs.JSException as error:
        _engine.cache_clear()
        raise ReportError(
            f"this formula is too much for MathJax: {error}".splitlines()[0]
        ) from None
    if "error" in reply:
        raise ReportError(f"bad math: {reply['error']}")
    return str(reply["svg"])


def _measure(svg: str) -> Formula:
    box = re.match(r'<svg [^>]*?viewBox="([^"]+)"[^>]*>', svg)
    if not box or float(box[1].split()[2]) > EM * UNLIMITED_WIDTH / 2:  # it wants a whole line
        if "data-mjx-linestack" in svg:
            hint = r"put the formula between $$ and $$, or move the \\ out of its brackets"
            raise ReportError(r"bad math: \\ cannot end a line inside this formula", hint=hint)
        hint = "number it with {#eq-name} after the closing $$"
        raise ReportError("bad math: an environment with its own tags cannot stand here", hint=hint)
    _, top, width, height = (float(number) / EM for number in box[1].split())
    rows = alignments.rows_of(svg) if '"mtr"' in svg else []
    baselines = tuple(row.baseline - top for row in rows)
    formula = Formula(_image(svg, box[1]), width, height, height + top, baselines)
    if height <= TALL or len(rows) < 2:
        return formula
    left, _, across, _ = box[1].split()
    edges = [top, *(row.top for row in rows[1:]), top + height]
    strips = []
    drawings = alignments.one_row_each(svg)
    for row, drawing, (start, end) in zip(rows, drawings, pairwise(edges), strict=False):
        image = _image(drawing, f"{left} {EM * start:.1f} {across} {EM * (end - start):.1f}")
        strips.append(Formula(image, width, end - start, 0, (row.baseline - start,)))
    return replace(formula, strips=tuple(strips))


def _image(svg: str, box: str) -> Image:
    body = _STRUCTURE.sub("", svg[svg.index(">") + 1 :])
    # MathJax leaves these to its style sheet.
    body = _RULE.sub('style="stroke-width: 60; fill: none"', body)
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="{box}">'
    return Image((opening + body).encode(), drawn=True)
