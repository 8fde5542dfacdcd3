"""Formulas: values placed in them, their numbers, and their size on the line."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from html import escape

from reroll import limits
from reroll.errors import Place, ReportError
from reroll.markup import latex_syntax
from reroll.markup.manuscript import Lifted, Manuscript, canonical
from reroll.markup.mathjax import Formula, engine, typeset
from reroll.source.job import Job
from reroll.text.passage import VALUE_SLOT, Passage
from reroll.text.scanner import MATH, MATH_ENVIRONMENTS, group_end, scan
from reroll.weave.woven import tex_text

_DELIMITED = re.compile(
    r"(?:\$\$?|\\[(\[])(.*?)(?:\$\$?|\\[)\]])(?:\s*\{ ?#(\S+?)(?: [^{}]*)?\})?", re.DOTALL
)
_ENVIRONMENT = re.compile(
    rf"\s*\\begin\{{({MATH_ENVIRONMENTS})(\*?)\}}(.*)\\end\{{\1\2\}}\s*(?:\{{ ?#(\S+?)\}})?",
    re.DOTALL,
)
_BARE_NUMBER = re.compile(r"(\{)?-?(\\\$)?\d(\d|[./]|\{,\}){,20}(\\%)?(?(1)\})", re.ASCII)
_LABEL = re.compile(r"\\label\s*\{([^{}]*)\}|\(\\#(eq:[^()]*)\)")
_TAG = re.compile(r"\\tag(\*?)\s*\{((?:[^{}]|\{[^{}]*\})*)\}")
_NO_NUMBER = re.compile(r"\\(?:nonumber|notag)\b")
# After one, a value would read as more of its digits.
_COEFFICIENT = re.compile(r"(?<![_^])(?<!frac)(?<!frac )\d$")
_TEXT_GROUP = re.compile(r"\\(?:text(?!color|style)\w*|mbox|hbox)\s*(?=\{)")


@dataclass(frozen=True)
class _Row:
    tex: str
    number: str  # HTML, empty if the row has none


def inline(manuscript: Manuscript, lifted: Lifted) -> str:
    tex = lifted.source[1:-1] if lifted.source[0] == "$" else lifted.source[2:-2]
    return _later(manuscript, tex, False, [], lifted.place)


def display(manuscript: Manuscript, lifted: Lifted) -> str:
    tex, label = lifted.source, None
    if not tex.startswith("\\begin") and (delimited := _DELIMITED.fullmatch(tex)):
        tex, label = delimited.groups()
    name, is_numbered = "equation", False
    if environment := _ENVIRONMENT.fullmatch(tex):
        name, star, tex = environment.groups()[:3]
        label = label or environment[4]
        is_numbered = not star and name != "displaymath"
    is_one = name in ("equation", "displaymath", "multline")
    if label and not is_one:  # Quarto's label numbers the whole alignment
        rows = [_row(manuscript, tex, label, True, lifted.place)]
    else:
        texs = [tex] if is_one else _split_rows(tex)
        rows = [_row(manuscript, row, label, is_numbered, lifted.place) for row in texs]
    tex = "\\\\".join(row.tex for row in rows)
    if name not in ("equation", "displaymath"):  # without MathJax's own numbers, which need a page
        name = {"multline": "multlined", "flalign": "align*"}.get(name, f"{name}*")
        tex = rf"\begin{{{name}}}{tex}\end{{{name}}}"
    return _later(manuscript, tex, True, [row.number for row in rows], lifted.place)


def typeset_ahead(job: Job) -> Iterator[None]:
    """Typeset, one to a step, the formulas that hold no value. `typeset` remembers them."""
    yield
    engine()
    for template in job.document.templates.values():
        prose = "".join(piece.text if piece.kind == "prose" else "\0" for piece in template.pieces)
        with suppress(ReportError):  # marking up reports it, at its line
            for span in scan(Passage(prose, template.places), MATH):
                delimited = _DELIMITED.fullmatch(prose, span.start, span.end)
                if delimited and "\0" not in delimited[1] and len(delimited[1]) < 1000:
                    yield
                    typeset(delimited[1], span.kind == "display", ())


def _split_rows(tex: str) -> list[str]:
    rows, start, depth = [], 0, 0
    for token in re.finditer(r"\\begin\b|\\end\b|\\.|[{}]", tex, re.DOTALL):
        depth += {"\\begin": 1, "{": 1, "\\end": -1, "}": -1}.get(token[0], 0)
        if token[0] == "\\\\" and depth == 0:
            rows.append(tex[start : token.start()])
            start = token.end()
    return rows + [tex[start:]] * bool(tex[start:].strip() or not rows)


def _row(manuscript: Manuscript, tex: str, label: str | None, numbered: bool, place: Place) -> _Row:
    labels = [label] * bool(label) + ["".join(found) for found in _LABEL.findall(tex)]
    tag = _TAG.search(tex)
    numbered = bool(labels) or (numbered and not _NO_NUMBER.search(tex))
    tex = _NO_NUMBER.sub("", _TAG.sub("", _LABEL.sub("", tex)))
    if not (tag or numbered):
        return _Row(tex, "")
    number = latex_syntax.words(tag[2]) if tag else manuscript.count("eq")
    anchors = (manuscript.label(name or "", "Equation", number, place) for name in labels)
    shown = escape(number if tag and tag[1] else f"({number})")
    for anchor in anchors:
        shown = f"<span{anchor}>{shown}</span>"
    return _Row(tex, shown)


def _later(
    manuscript: Manuscript, tex: str, is_display: bool, numbers: list[str], place: Place
) -> str:
    limits.check(len(tex), limits.FORMULA_CHARACTERS, "characters in a formula", place)
    tex = latex_syntax.take_definitions(manuscript, manuscript.unlifted(tex))
    definitions = manuscript.definitions
    if not tex.strip():
        return ""

    def make() -> str:
        filled = _fill(manuscript, _references(manuscript, _without_comments(tex), place))
        if not is_display and _BARE_NUMBER.fullmatch(filled):  # as text it can be searched for
            return "<nobr>{}</nobr>".format(re.sub(r"[{}\\]", "", filled).replace("-", "−"))
        formula = typeset(filled, is_display, definitions)
        alt = escape(" ".join(manuscript.plain(tex).split()))
        image = f'<img class="math" src="{manuscript.address(formula.image)}" alt="{alt}"'
        if not (formula.width and formula.height):
            return f'<span style="padding-left:{max(formula.width, 0):.3f}em"></span>'
        if is_display:
            return _equation(f'{image} style="width:{formula.width:.3f}em">', formula, numbers)
        return f'{image} style="width:{formula.width:.3f}em;vertical-align:{-formula.depth:.3f}em">'

    return manuscript.later(make, place)


def _equation(image: str, formula: Formula, numbers: list[str]) -> str:
    if not any(numbers):
        return f'<span class="equation">{image}</span>'
    heights = [50.0] * len(numbers)
    if len(numbers) > 1 and len(formula.rows) == len(numbers):
        heights = [100 * (row - 0.25) / formula.height for row in formula.rows]
    tags = "".join(
        f'<span class="equation-number" style="top:{height:.1f}%">{number}</span>'
        for number, height in zip(numbers, heights, strict=True)
        if number
    )
    room = 0.7 + max(len(re.sub("<[^>]*>", "", number)) for number in numbers) / 2
    left = room if formula.width + 2 * room < 34 else 0
    return f'<span class="equation" style="padding:0 {room:g}em 0 {left:g}em">{image}{tags}</span>'


def _without_comments(tex: str) -> str:
    if re.search(rf"(?:\d|{VALUE_SLOT.pattern}) ?%", tex):
        raise ReportError("a bare % would hide the rest of this line of math", hint=r"write \%")
    return re.sub(r"(\\.)|%.*", r"\1", tex)


def _references(manuscript: Manuscript, tex: str, place: Place) -> str:
    def number(match: re.Match[str]) -> str:
        found = manuscript.find(canonical(match[2]), place).number
        return rf"\text{{({found})}}" if match[1] else rf"\text{{{found}}}"

    return re.sub(r"\\(eq)?ref\{([^{}]*)\}", number, tex)


def _fill(manuscript: Manuscript, tex: str) -> str:
    """Each value is one group, and a number keeps its sense beside a sign or under a power."""
    in_text = [range(m.end(), group_end(tex, m.end()) or 0) for m in _TEXT_GROUP.finditer(tex)]

    def fill(slot: re.Match[str]) -> str:
        placed = manuscript.woven.placed[int(slot[1])]
        if any(slot.start() in group for group in in_text):
            return tex_text(placed.text)
        if placed.tex is None:
            return rf"{{\text{{{tex_text(placed.text)}}}}}"
        before, after = tex[: slot.start()].rstrip(), tex[slot.end() :].lstrip()
        is_base = after[:1] == "^" and before[-1:] != "_"
        is_compound = re.search(r"^-|\\frac|\\times|\\text", placed.tex)
        follows_sign = re.search(r"(?:[-+]|\\times|\\cdot|\\pm)$", before)
        is_factor = _COEFFICIENT.search(before[-8:])
        if (is_base and is_compound) or (follows_sign and placed.tex[0] == "-") or is_factor:
            return rf"{{\left({placed.tex}\right)}}"
        return f"{{{placed.tex}}}"

    return VALUE_SLOT.sub(fill, tex)
