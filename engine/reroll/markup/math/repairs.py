"""Math that LaTeX or Jupyter accepts, put in a form that our MathJax does."""

import re
from collections.abc import Mapping

from reroll.markup.latex.vocabulary import colour
from reroll.text.tex import split_outside_groups, take_arguments, text_groups

FEW_LINES = 8

_LEFT, _RIGHT = re.compile(r"\\left\b"), re.compile(r"\\right\b")
_TABULAR = re.compile(
    r"\\begin\{tabular\}(?:\[\w\])?(?P<rest>(?:(?!\\begin\{tabular\}).)*?)\\end\{tabular\}",
    re.DOTALL,
)
_BEFORE_CELL = re.compile(r"(?:\s|\[[-\d.]+\w\w\]|\\(?:hline|(?:top|mid|bottom)rule)\b)*")
_TEXT_COMMAND = re.compile(r"\\(?:text\w+|emph|bf|it|[%&#_$ ])")
_PART_RULE = re.compile(r"\\(?:cline|cmidrule(?:\(\w*\))?)\s*\{[^{}]*\}(?:\s*\\cline\{[^{}]*\})*")
_COLOUR = re.compile(r"(?P<command>\\(?:text)?color)(?:\[(?P<model>HTML)\])?\{(?P<name>[\w!]+)\}")
_MULTICOLUMN = re.compile(r"\\multicolumn\s*\{(\d\d?)\}")
_DOLLARS_OR_SIGN = re.compile(r"\\.|\$[^$]*\$|\\\(.*?\\\)|(?P<sign>[_^#&%])", re.DOTALL)


def for_mathjax(tex: str) -> str:
    tex = _PART_RULE.sub(r"\\hline ", tex)
    tex = _without_spans(tex)
    tex = _TABULAR.sub(_as_array, tex)
    tex = re.sub(r"\\([hv]space)\*", r"\\\1", tex)
    if "\\begin" not in tex:  # MathJax has \hfill only in a cell
        tex = re.sub(r"\\hfill\b", r"\\qquad", tex)
    return _as_alignment(tex)


def with_web_colours(tex: str, defined: Mapping[str, str]) -> str:
    """MathJax knows neither the preamble's colours, nor `blue!50`, nor the model HTML."""

    def in_css(found: re.Match[str]) -> str:
        model, name = found["model"] or "", found["name"]
        if name in defined or model or "!" in name:
            return f"{found['command']}{{{defined.get(name) or colour(model, name)}}}"
        return found[0]

    return _COLOUR.sub(in_css, tex)


def with_literal_text(tex: str) -> str:
    """In Jupyter and on the web, `\\text{p_value < 5%}` prints just that."""

    def escaped(found: re.Match[str]) -> str:
        if found["sign"] == "^":
            return r"\textasciicircum{}"
        return f"\\{found[0]}" if found["sign"] else found[0]

    for group in reversed(text_groups(tex)):
        if group and not text_groups(inside := tex[group.start : group.stop]):
            tex = tex[: group.start] + _DOLLARS_OR_SIGN.sub(escaped, inside) + tex[group.stop :]
    return tex


def _as_alignment(tex: str) -> str:
    """Many lines with only `\\\\` between them become rows, among which a page may end."""
    lines = split_outside_groups(tex, "\\\\")
    if len(lines) > FEW_LINES and not any(map(has_open_bracket, lines)):
        return rf"\begin{{gathered}}{tex}\end{{gathered}}"
    return tex


def has_open_bracket(line: str) -> bool:
    return len(_LEFT.findall(line)) != len(_RIGHT.findall(line))


def _without_spans(tex: str) -> str:
    """MathJax has no \\multicolumn, so put its content in the first of its columns."""
    for span in reversed(list(_MULTICOLUMN.finditer(tex))):
        if given := take_arguments(tex, span.end(), 2):
            (_, content), end = given
            tex = tex[: span.start()] + content + "&" * (int(span[1]) - 1) + tex[end:]
    return tex


def _as_array(tabular: re.Match[str]) -> str:
    given = take_arguments(tabular["rest"], 0, 1)
    if not given:
        return tabular[0]
    (columns,), start = given
    rows = split_outside_groups(tabular["rest"][start:], "\\\\")
    body = "\\\\".join("&".join(map(_cell, split_outside_groups(row, "&"))) for row in rows)
    return rf"\begin{{array}}{{{columns}}}{body}\end{{array}}"


def _cell(typed: str) -> str:
    """A tabular's cells are text, unless they can only be math."""
    rules = _BEFORE_CELL.match(typed)
    assert rules
    content = typed[rules.end() :].strip()
    is_math = re.search(r"[\\^_]", _TEXT_COMMAND.sub("", content))
    if "$" in content or (re.search(r"[^\W\d]", content) and not is_math):
        return rf"{rules[0]}\text{{{content}}}"
    return typed
