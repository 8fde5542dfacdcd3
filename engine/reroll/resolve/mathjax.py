"""TeX to SVG, by MathJax running inside this process."""

import json
import re
import threading
from functools import cache, lru_cache
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import quickjs

from reroll.document.image import Formula, Image
from reroll.errors import ReportError

EM = 1000  # units of MathJax's SVG
LINE = 31  # ems that a numbered equation may take on the page
ENDLESS = 100_000  # ems; given no width at all, MathJax would crop to the one that it last had
SQUEEZE = 1.25  # a formula is shrunk this much before it is broken into lines
SECONDS = 20

_STRUCTURE = re.compile(r' (?:data-[\w-]+|role|focusable)="[^"]*"')
_RULE = re.compile(r'class="mjx-(?:solid|dashed|dotted)"')


def engine() -> Any:
    return _engine(threading.get_ident())  # QuickJS is bound to the thread that started it


@cache
def _engine(thread: int) -> Any:
    """The `typeset` function of mathjax/typeset.js."""
    context = quickjs.Context()
    context.set_max_stack_size(4 * 2**20)
    context.set_time_limit(SECONDS)
    context.eval(Path(__file__).with_name("mathjax.js").read_text(encoding="utf-8"))
    return context.get("typeset")


@lru_cache(maxsize=4096)
def typeset(tex: str, display: bool, definitions: tuple[str, ...]) -> Formula:
    svg = _svg(tex, display, definitions, ENDLESS)
    formula = _measure(svg)
    # MathJax crops a matrix or an alignment that it fails to break, so those only shrink.
    if formula.width <= LINE * SQUEEZE or '"mtr"' in svg:
        return formula
    # It breaks only displays into lines.
    return _measure(_svg(tex if display else rf"\textstyle {tex}", True, definitions, LINE))


def _svg(tex: str, display: bool, definitions: tuple[str, ...], width: int) -> str:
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
    if not box or float(box[1].split()[2]) > EM * ENDLESS / 2:  # it wants a whole line
        hint = "number it with {#eq-name} after the closing $$"
        raise ReportError("bad math: an environment with its own tags cannot stand here", hint=hint)
    _, top, width, height = (float(number) / EM for number in box[1].split())
    rows = tuple(-top - baseline / EM for baseline in _baselines(svg)) if '"mtr"' in svg else ()
    # MathJax leaves these to its style sheet.
    body = _RULE.sub('style="stroke-width: 60; fill: none"', _STRUCTURE.sub("", svg[box.end() :]))
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="{box[1]}">'
    return Formula(Image((opening + body).encode(), drawn=True), width, height, height + top, rows)


def _baselines(svg: str) -> list[float]:
    """The height of each row above the formula's baseline, if the formula is one alignment."""
    node = ElementTree.fromstring(svg)
    while len(node) == 1 and node.get("data-mml-node") != "mtable":
        node = node[0]
    if node.get("data-mml-node") != "mtable":
        return []
    shifts = (row.get("transform", "(0,0)") for row in node if row.get("data-mml-node") == "mtr")
    return [float(shift.rstrip(")").split(",")[1]) for shift in shifts]
