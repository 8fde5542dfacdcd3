"""Formulas: their rows and labels, and the values placed in them."""

import re

from markdown_it import MarkdownIt
from markdown_it.token import Token

from reroll import limits
from reroll.document import nodes as n
from reroll.errors import Place
from reroll.markup import rules
from reroll.markup.latex import syntax
from reroll.markup.math import repairs
from reroll.markup.reader import Reader
from reroll.text.passage import VALUE_SLOT, Passage
from reroll.text.scanner import MATH_ENVIRONMENTS
from reroll.text.tex import split_outside_groups, take_arguments, tex_text, text_groups, words

_QUARTO_LABEL = r"(?:\s*\{ ?#(?P<label>\S+?)(?: [^{}]*)?\})?"
DELIMITED = re.compile(rf"(?:\$\$?|\\[(\[])(?P<tex>.*?)(?:\$\$?|\\[)\]]){_QUARTO_LABEL}", re.DOTALL)
_ENVIRONMENT = re.compile(
    rf"\s*\\begin\{{(?P<name>{MATH_ENVIRONMENTS})(?P<star>\*?)\}}(?P<tex>.*)"
    rf"\\end\{{(?P=name)(?P=star)\}}\s*{_QUARTO_LABEL}",
    re.DOTALL,
)
_INNER_ALIGNMENT = re.compile(r"\s*\\begin\{(aligned|split)\}(?P<tex>.*)\\end\{\1\}\s*", re.DOTALL)
_LABEL = re.compile(r"\\label\s*\{([^{}]*)\}|\(\\#(eq:[^()]*)\)")
_TAG = re.compile(r"\\tag(?P<star>\*?)\s*\{(?P<text>(?:[^{}]|\{[^{}]*\})*)\}")
_NO_NUMBER = re.compile(r"\\(?:nonumber|notag)\b")
# A value placed straight after a digit would look like part of the same number.
_COEFFICIENT = re.compile(r"(?<![_^])(?<!frac)(?<!frac )\d$")
_INTERTEXT = re.compile(r"\\(?:short)?intertext\b")
_PERCENTAGE = re.compile(rf"(?:\d|{VALUE_SLOT.pattern}) ?%")
_COMMENT = re.compile(r"(\\.)|%.*")  # the group keeps an escaped character, such as \%
# The same alignments without MathJax's own numbers, which need the width of a page.
_UNNUMBERED = {"multline": "multlined", "flalign": "align*"}


def plugin(md: MarkdownIt) -> None:
    rules.reads(md, "inline_math", _inline)
    rules.reads(md, "display_math", _display)


def _inline(reader: Reader, token: Token) -> n.Nodes:
    typed = token.content
    tex = typed[1:-1] if typed.startswith("$") else typed[2:-2]
    return read_inline(reader, tex, rules.place(token))


def read_inline(reader: Reader, tex: str, place: Place) -> n.Nodes:
    tex = _TAG.sub(_tag_in_line, tex)
    return _math(reader, tex, place, rows=())


def _tag_in_line(tag: re.Match[str]) -> str:
    text = tag["text"] if tag["star"] else f"({tag['text']})"
    return rf"\qquad\text{{{text}}}"


def _display(reader: Reader, token: Token) -> n.Nodes:
    place, tex, label = rules.place(token), token.content, None
    if not tex.startswith("\\begin") and (delimited := DELIMITED.fullmatch(tex)):
        tex, label = delimited["tex"], delimited["label"]
    name, is_numbered = "equation", False
    if environment := _ENVIRONMENT.fullmatch(tex):
        name, tex = environment["name"], environment["tex"]
        label = label or environment["label"]
        is_numbered = not environment["star"] and name != "displaymath"
    inner = _INNER_ALIGNMENT.fullmatch(tex)
    if inner and name == "equation" and (len(_TAG.findall(tex)) > 1 or _INTERTEXT.search(tex)):
        name, tex, is_numbered = "align", inner["tex"], False  # only that has room for them
    elif name == "equation" and not label and len(_TAG.findall(tex)) > 1:
        name, is_numbered = "gather", False
    displays: list[n.Node] = []
    # \intertext puts a line of prose between two rows.
    while (prose := _INTERTEXT.search(tex)) and (given := take_arguments(tex, prose.end(), 1)):
        displays += _alignment(reader, name, tex[: prose.start()], None, is_numbered, place)
        (text,), end = given
        displays += reader.text(reader.lift("latex", Passage.at(place, f"{{{text}}}")), place)
        tex = tex[end:]
    return *displays, *_alignment(reader, name, tex, label, is_numbered, place)


def _alignment(
    reader: Reader, name: str, tex: str, label: str | None, is_numbered: bool, place: Place
) -> n.Nodes:
    # Quarto's label numbers the whole alignment.
    has_one_number = label or name in ("equation", "displaymath", "multline")
    typed_rows = [tex] if has_one_number else _split_rows(tex)
    rows = tuple(_row(reader, row, label, is_numbered, place) for row in typed_rows)
    tex = "\\\\".join(map(_without_numbering, typed_rows))
    if name not in ("equation", "displaymath"):
        name = _UNNUMBERED.get(name, f"{name}*")
        tex = rf"\begin{{{name}}}{tex}\end{{{name}}}"
    formula = _math(reader, tex, place, rows)
    if any(len(_TAG.findall(row)) > 1 for row in typed_rows):
        hint = "put the rows in an `align` environment"
        return *formula, reader.warning("only the first \\tag here is shown", place, hint)
    return formula


def _split_rows(tex: str) -> list[str]:
    rows = split_outside_groups(tex, "\\\\")
    return rows if rows[-1].strip() or len(rows) == 1 else rows[:-1]


def _row(reader: Reader, tex: str, label: str | None, is_numbered: bool, place: Place) -> n.Node:
    labels = [label] if label else []
    labels += [in_latex or in_bookdown for in_latex, in_bookdown in _LABEL.findall(tex)]
    anchors = tuple(n.Anchor(place, (), n.Attributes(reader.plain(name))) for name in labels)
    if tag := _TAG.search(tex):
        text = reader.plain(words(tag["text"]))
        return n.EquationRow(place, anchors, tag=text, has_brackets=not tag["star"])
    is_counted = bool(labels) or (is_numbered and not _NO_NUMBER.search(tex))
    return n.EquationRow(place, anchors, is_counted=is_counted)


def _without_numbering(tex: str) -> str:
    for pattern in (_LABEL, _TAG, _NO_NUMBER):
        tex = pattern.sub("", tex)
    return tex


def _math(reader: Reader, tex: str, place: Place, rows: n.Nodes) -> n.Nodes:
    """Make a formula's node. It is displayed if it has rows, and inline if it has none."""
    limits.check(len(tex), limits.FORMULA_CHARACTERS, "characters in a formula", place)
    tex = syntax.take_definitions(reader, reader.as_typed(tex))
    if not tex.strip():
        return ()
    if reader.job.dialect.has_loose_markup:
        tex = repairs.with_literal_text(tex)
    warnings: n.Nodes = ()
    if _PERCENTAGE.search(tex) and not reader.job.dialect.forgives_faults:
        message = "a bare % would hide the rest of this line of math"
        return (reader.error(message, place, r"write \%"),)
    if _PERCENTAGE.search(tex):
        message = "a bare % starts a comment in TeX, which hides the rest of its line"
        warnings = (reader.warning(message, place, r"write \%"),)
        tex = _with_percent_signs(tex)
    description = " ".join(reader.plain(_COMMENT.sub(r"\1", tex)).split())
    tex = syntax.write_units(reader, tex, is_math=True)
    without_comments = _COMMENT.sub(r"\1", tex)
    coloured = repairs.with_web_colours(without_comments, reader.preamble.colours)
    formula = n.Math(
        place,
        _with_values(reader, repairs.for_mathjax(coloured), is_display=bool(rows)),
        description=description,
        is_display=bool(rows),
        definitions=syntax.definitions_for_math(reader),
        rows=rows,
        printed_values=_printed_values(reader, without_comments),
        cautions=_cautions(reader, without_comments),
    )
    return formula, *warnings


def _with_percent_signs(tex: str) -> str:
    """Escape the % of `5%`. On the last line it cannot be a comment: it would hide the $."""

    def signed(line: str, is_last: bool) -> str:
        while comment := next((c for c in _COMMENT.finditer(line) if not c[1]), None):
            before, after = line[: comment.start()], line[comment.start() + 1 :]
            if not re.search(rf"(?:{_PERCENTAGE.pattern})$", f"{before}%"):
                break
            if not is_last and after.strip():  # it may be a comment, so only mark the cut
                return rf"{before}{{\color{{red}}\%\ldots}}"
            line = rf"{before}\%{after}"
        return line

    *others, last = tex.split("\n")
    return "\n".join([*(signed(line, False) for line in others), signed(last, True)])


def _printed_values(reader: Reader, tex: str) -> tuple[int, ...]:
    placed = [reader.rendered.slots[int(slot)] for slot in VALUE_SLOT.findall(tex)]
    return tuple(
        each for node in placed if isinstance(node, n.Value) for each in node.printed_values
    )


def _cautions(reader: Reader, tex: str) -> tuple[str, ...]:
    placed = [reader.rendered.slots[int(slot)] for slot in VALUE_SLOT.findall(tex)]
    cautions = (each for node in placed if isinstance(node, n.Value) for each in node.cautions)
    return tuple(dict.fromkeys(cautions))


def _with_values(reader: Reader, tex: str, is_display: bool) -> str:
    """Fill in the values, with brackets where a sign or a power would change their meaning."""
    groups = text_groups(tex)

    def fill(slot: re.Match[str]) -> str:
        value = reader.rendered.slots[int(slot[1])]
        if isinstance(value, n.Chunk):  # it only marks where a chunk stood
            return ""
        text = tex_text(reader.plain(slot[0]))
        if any(slot.start() in group for group in groups):
            return text
        if not isinstance(value, n.Value) or value.tex is None:
            return rf"{{\text{{{text}}}}}"
        if _needs_brackets(tex[: slot.start()].rstrip(), value.tex, tex[slot.end() :].lstrip()):
            return rf"{{\left({value.tex}\right)}}"
        return f"{{{value.tex}}}"

    def fill_and_mark(slot: re.Match[str]) -> str:
        """In a line of prose, the mark follows the whole formula."""
        if not is_display or not _cautions(reader, slot[0]):
            return fill(slot)
        if any(slot.start() in group for group in groups):
            return f"{fill(slot)}${n.CAUTION_IN_TEX}$"
        return f"{{{fill(slot)}{n.CAUTION_IN_TEX}}}"

    return VALUE_SLOT.sub(fill_and_mark, tex)


def _needs_brackets(before: str, number: str, after: str) -> bool:
    is_base = after.startswith("^") and not before.endswith("_")
    if is_base and re.search(r"^-|\\frac|\\times|\\text|\\pm|\^", number):
        return True
    is_factor = before.endswith(("-", r"\times", r"\cdot")) or after.startswith(
        (r"\times", r"\cdot")
    )
    if is_factor and r"\pm" in number:
        return True
    follows_sign = before.endswith(("-", "+", r"\times", r"\cdot", r"\pm"))
    if follows_sign and number.startswith("-"):
        return True
    return bool(_COEFFICIENT.search(before[-8:]))
