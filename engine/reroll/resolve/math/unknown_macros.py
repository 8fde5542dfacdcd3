"""Show a macro that MathJax does not know in red, so that the rest of its formula can be set."""

import re
from dataclasses import replace

from reroll.document import nodes as n
from reroll.text.scanner import group_end

_UNDEFINED = re.compile(r"bad math: Undefined control sequence (\\[A-Za-z]+)")
_COMMAND = re.compile(r"\\(?:[A-Za-z]+|.)", re.DOTALL)


def marked(math: n.Math, message: str) -> n.Math | None:
    """The formula with the macro that an error names in red. None for any other error."""
    if not (undefined := _UNDEFINED.fullmatch(message)):
        return None
    tex, *definitions = (_mark(each, undefined[1]) for each in (math.tex, *math.definitions))
    changed = replace(math, tex=tex, definitions=tuple(definitions))
    return changed if changed != math else None


def _mark(tex: str, name: str) -> str:
    r"""Its braces are shown too, or \ratio{1}{2} would read 12."""
    starts = [command.start() for command in _COMMAND.finditer(tex) if command[0] == name]
    for start in reversed(starts):
        shown, position = _red(rf"\textbackslash {name[1:]}"), start + len(name)
        while tex.startswith("{", position) and (end := group_end(tex, position)):
            shown += _red(r"\{") + tex[position:end] + _red(r"\}")
            position = end
        tex = f"{tex[:start]}{{{shown}}}{tex[position:]}"
    return tex


def _red(text: str) -> str:
    return rf"\textcolor[RGB]{{156,47,47}}{{\texttt{{{text}}}}}"
