"""Turn a template's pieces into Jinja source, and the rendered text back into a Passage.

Jinja gets delimiters that no document contains, so it leaves `x^{{2}}` and `{#fig-a}` alone.
Each line carries a mark through Jinja, so that a later error can name the line that was typed.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise

from reroll.errors import Fault, Place
from reroll.source.document import Piece, Template
from reroll.text.passage import END, Passage
from reroll.text.scanner import split_math

SHOW, SHOWN, DO, DONE, SKIP, SKIPPED, LINE = map(chr, range(0xFDD4, 0xFDDB))
EXIT = "\ufddf"  # where a chunk ended the document
INDENT = "_indent"  # the name of a filter

_LINE_MARK = re.compile(f"{LINE}(\\d+){END}")
_STATEMENT = f"(?:{DO}[^{DONE}]*{DONE}|{SKIP}[^{SKIPPED}]*{SKIPPED})"
_ALONE_ON_A_LINE = re.compile(f"(?m)^[ \t]*(?!{DO}-)((?:{_STATEMENT}[ \t]*)+)\n")
_BLOCK = re.compile(
    r"\{%-?\s*(?P<end>end)?(?P<name>if|for|claim|macro|call|filter|with|block|set(?![^=]*=))\b"
)
_UNSPACED = re.compile(
    r"\{\{-?(?P<name>[A-Za-z_]\w*)(?:[.\[(| ][^{}\n]*)?\}\}"
    r"|\{%-?(?:end)?(?:if|elif|else|for|set|claim|include|macro)\b"
)

_STRING = re.compile(r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*[']""", re.DOTALL)
# A command that Jinja would take for an escape. Most letters after \n do mean a new line.
_ESCAPE = re.compile(
    r"\\(?:\\|(?P<command>[abfrtv][a-z]+|rVert|xi|x(?:left|right)|u[np][a-z]+"
    r"|n(?:u|e|eq|eg|i|ot|otin|abla|mid)(?![A-Za-z])))"
)
_TEXT_ESCAPE = re.compile(r"\\(?:\\|(?P<command>(?:text[a-z]*|frac|begin|ref|underline)\{))")


@lru_cache(maxsize=64)  # both the early checks and weaving call this
def jinja_source(template: Template, first_mark: int) -> str:
    """Source with the template's own line numbers. Marks count up from `first_mark`."""
    parts, line = [], first_mark
    for before, piece in pairwise((Piece("prose", ""), *template.pieces)):
        _, has_break, margin = before.text.rpartition("\n")
        indent = margin if has_break and not margin.strip(" \t>") else ""
        parts.append(_translate(piece, line, indent))
        line += piece.text.count("\n")
    source = "".join(parts)
    # A line that holds only statements leaves no blank line, which would end a table or a list.
    # `{%-` removes the line break above, so this line keeps its own.
    return _ALONE_ON_A_LINE.sub(lambda m: f"{m[1].rstrip()}{SKIP}\n{SKIPPED}", source)


def _translate(piece: Piece, line: int, indent: str) -> str:
    mark, breaks = f"{LINE}{line}{END}", "\n" * piece.text.count("\n")
    if piece.kind in ("expression", "statement"):
        piece = replace(piece, text=_STRING.sub(_with_tex_kept, piece.text))
    match piece.kind:
        case "expression" if indent and "-" not in piece.text[2] + piece.text[-3]:
            return f"{mark}{SHOW}({piece.text[2:-2]}) | {INDENT}({indent!r}){SHOWN}"
        case "expression":
            return f"{'' if piece.text[2] == '-' else mark}{SHOW}{piece.text[2:-2]}{SHOWN}"
        case "statement":
            keeps_its_line = re.match(r"\{%-?\s*include\b", piece.text)
            return f"{DO}{piece.text[2:-2]}{DONE}{mark if keeps_its_line else ''}"
        case "remark":
            return f"{SKIP} {breaks} {SKIPPED}"
        case "chunk":
            return f"{mark}{SHOW} _chunk({piece.target}){breaks} {SHOWN}"
        case "include":
            return f"{mark}{DO} include {piece.target!r} {DONE}"
    lines = enumerate(piece.text.split("\n"), start=line)
    return "\n".join(_marked(text, number) for number, text in lines)


def _marked(text: str, line: int) -> str:
    """The mark goes after the indent, and a blank line has none."""
    words = text.lstrip()
    if not words:
        return text
    return f"{text.removesuffix(words)}{LINE}{line}{END}{words}"


def _with_tex_kept(string: re.Match[str]) -> str:
    """Between dollars, `\\rho` is TeX, and not a carriage return before "ho"."""

    def doubled(escape: re.Match[str]) -> str:
        return "\\" + escape[0] if escape["command"] else escape[0]

    parts = split_math(string[0])
    parts[1::2] = [_ESCAPE.sub(doubled, formula) for formula in parts[1::2]]
    return _TEXT_ESCAPE.sub(doubled, "".join(parts))


def unmark(rendered: str, places: Sequence[Place], start: Place) -> Passage:
    """Take the marks out. A line without one came from the last line that had one."""
    found, place = [], start
    for line in rendered.split("\n"):
        marks = _LINE_MARK.findall(line)
        found.append(places[int(marks[0])] if marks else place)
        place = places[int(marks[-1])] if marks else place
    return Passage(without_marks(rendered), tuple(found))


def without_marks(text: str) -> str:
    return _LINE_MARK.sub("", text)


def unclosed(template: Template) -> Fault | None:
    """Name the statement that lacks its end, where Jinja would name the end of the file."""
    line, opened = 0, list[tuple[str, int]]()
    for piece in template.pieces:
        tag = _BLOCK.match(piece.text) if piece.kind == "statement" else None
        if tag and tag["end"]:
            del opened[-1:]
        elif tag:
            opened.append((tag["name"], line))
        line += piece.text.count("\n")
    if opened:
        name, line = opened[-1]
        hint = f"end it with {{% end{name} %}}"
        return Fault(f"this `{name}` is never closed", template.places[line], hint)
    return None


def unspaced(template: Template, names: Collection[str]) -> Iterator[Fault]:
    """Catch the `{{name}}` that was meant as Jinja, and would be printed or taken for TeX."""
    line = 0
    for piece in template.pieces if template.has_jinja else ():
        if piece.kind == "statement" and re.match(r"\{%-?\s*raw\b", piece.text):
            yield Fault("write {% raw %} with both its spaces", template.places[line])
        for match in _UNSPACED.finditer(piece.text) if piece.kind == "prose" else ():
            if match["name"] is None or match["name"] in names:
                place = template.places[line + piece.text.count("\n", 0, match.start())]
                hint = "write {{ name }} and {% if … %}, with spaces inside the braces"
                yield Fault(f"`{match[0]}` needs spaces to be Jinja", place, hint)
        line += piece.text.count("\n")
