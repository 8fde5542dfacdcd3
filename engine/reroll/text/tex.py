"""Convert between TeX and plain text, and split TeX into groups, arguments and options."""

import re

from reroll.text.scanner import group_end

_NAMED = {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}"}
_TEXT_GROUP = re.compile(r"\\(?:text(?!color|style)\w*|mbox|hbox)\s*(?=\{)")
_OPTION = re.compile(r"([\w-]+)\s*=\s*((?:\{(?:[^{}]|\{[^{}]*\})*\}|[^,{}])*)")
_BEFORE_GROUP = re.compile(r"\s*(?=\{)")


def tex_text(text: str) -> str:
    """Text as it has to be spelled inside `\\text{}`."""
    return re.sub(r"[\\^~{}$%&#_]", lambda sign: _NAMED.get(sign[0], f"\\{sign[0]}"), text)


def words(tex: str) -> str:
    """TeX as plain text, by pylatexenc's tables of symbols and accents."""
    if not re.search(r"[\\${}]", tex):
        return tex
    from pylatexenc.latex2text import LatexNodes2Text

    try:
        return str(LatexNodes2Text().latex_to_text(tex))
    except (AttributeError, IndexError, KeyError, TypeError, ValueError):  # a missing argument
        return ""


def text_groups(tex: str) -> list[range]:
    """The offsets of the arguments of `\\text`, `\\mbox` and similar commands in a formula."""
    return [
        range(command.end(), group_end(tex, command.end()) or 0)
        for command in _TEXT_GROUP.finditer(tex)
    ]


def take_arguments(tex: str, start: int, count: int) -> tuple[list[str], int] | None:
    """What the next groups hold, and where they end. None if there are too few."""
    arguments = []
    for _ in range(count):
        gap = _BEFORE_GROUP.match(tex, start)
        if not gap or not (end := group_end(tex, gap.end())):
            return None
        arguments.append(tex[gap.end() + 1 : end - 1])
        start = end
    return arguments, start


def options_of(typed: str) -> dict[str, str]:
    """`key=value, key={value}`."""
    pairs = _OPTION.findall(typed)
    return {key: re.sub(r"^\{(.*)\}$", r"\1", value.strip()) for key, value in pairs}


def split_outside_groups(tex: str, separator: str) -> list[str]:
    """Split at each `\\\\` or `&` that is in no group or environment."""
    parts, start, depth = [], 0, 0
    for token in re.finditer(r"\\begin\b|\\end\b|\\.|[{}&]", tex, re.DOTALL):
        if token[0] in ("\\begin", "{"):
            depth += 1
        elif token[0] in ("\\end", "}"):
            depth -= 1
        elif token[0] == separator and depth == 0:
            parts.append(tex[start : token.start()])
            start = token.end()
    return [*parts, tex[start:]]
