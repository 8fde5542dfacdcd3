"""Where a piece of text LaTeX ends, and the macros that a document defines."""

import re
from dataclasses import dataclass

from reroll import limits
from reroll.errors import Place, ReportError
from reroll.markup.math import units
from reroll.markup.reader import Reader
from reroll.text.passage import Passage
from reroll.text.scanner import Rule, group_end
from reroll.text.tex import options_of, take_arguments

# The arguments of commands, as pylatexenc spells them.
ARGUMENTS = {
    **dict.fromkeys(
        (
            "textbf textit textsl textsc texttt textsf textrm textup textmd textnormal text emph "
            "uline underline textsuperscript textsubscript mbox hbox fbox centerline url ref eqref "
            "autoref cref Cref label ensuremath pagenumbering pagestyle thispagestyle phantom "
            "cline hl boxed overline mathbb mathbf mathcal mathit mathrm ce pu sout st tnote "
            "theoremstyle graphicspath geometry hypersetup lstset linespread setstretch needspace "
            "pandocbounded noalign hhline ul underbar bibliographystyle title author date thanks"
        ).split(),
        "{",
    ),
    **dict.fromkeys(("section subsection subsubsection paragraph includegraphics").split(), "*[{"),
    **dict.fromkeys(["footnote", "color", "cite", "citep", "citet", "usepackage"], "[{"),
    **dict.fromkeys(["href", "colorbox", "setlength", "setcounter", "addtolength"], "{{"),
    **dict.fromkeys(["frac", "dfrac", "tfrac", "binom"], "{{"),
    **dict.fromkeys(["item", "newpage", "pagebreak", "linebreak"], "["),
    "textcolor": "[{{",
    **dict.fromkeys(["toprule", "midrule", "bottomrule", "addlinespace"], "["),
    **dict.fromkeys(["caption", "subcaption", "captionsetup"], "*[{"),
    **dict.fromkeys(["cmidrule", "rowcolor", "cellcolor", "arrayrulecolor", "setlist"], "[{"),
    **dict.fromkeys(["makecell", "thead", "shortstack", "hyperref"], "[{"),
    **dict.fromkeys(["fontsize", "addtocounter", "adjustbox"], "{{"),
    **dict.fromkeys(["subfloat", "subfigure"], "[[{"),
    **dict.fromkeys(["specialrule", "rowcolors", "fcolorbox", "addcontentsline"], "{{{"),
    "captionof": "{[{",
    "multirow": "[{[{[{",
    "resizebox": "*{{{",
    "scalebox": "{[{",
    "rotatebox": "[{{",
    "raisebox": "{[[{",
    "parbox": "[[[{{",
    "framebox": "[[{",
    "makebox": "[[{",
    "rule": "[{{",
    "vspace": "*{",
    "hspace": "*{",
    "multicolumn": "{{{",
    "definecolor": "{{{",
}

_DEFINER = (
    r"\\(?:(?:re)?new(?:command|environment)|providecommand|DeclareMathOperator|[gex]?def"
    r"|DeclareSIUnit|DeclareRobustCommand)"
    r"(?![A-Za-z])"
)
_DEFINITION = re.compile(
    _DEFINER + r"\*?\s*(?:\{\s*\\?(?P<braced>\w+)\s*\}|\\(?P<bare>[A-Za-z]+))"
    r"\s*(?:\[(?P<count>\d)\]\s*(?:\[(?P<default>[^\]]*)\])?|(?P<numbered>(?:#\d)*))\s*(?=\{)"
)
# Declarations that are not of the form above.
_DECLARATION = re.compile(
    r"\\newtheorem(?P<star>\*?)\s*\{(?P<theorem>[^{}]+)\}\s*(?:\[(?P<counter>\w+)\])?"
    r"\s*\{(?P<noun>[^{}]*)\}(?:\[\w+\])?"
    r"|\\sisetup\s*\{(?P<units>(?:[^{}]|\{[^{}]*\})*)\}"
    r"|(?P<macro>\\DeclarePairedDelimiter\s*\{?\\[A-Za-z]+\}?(?:\s*\{(?:\\.|[^{}\\])*\}){2}"
    r"|\\let\s*\\[A-Za-z]+\s*=?\s*\\[A-Za-z]+)"
)
_PHYSICS = re.compile(r"(?m)^[^%\n]*?\\(?:usepackage|require)(?:\[[^\]]*\])?\{[^{}]*\bphysics\b")
_UNIT_COMMAND = re.compile(rf"\\(?:{'|'.join(units.COMMANDS)})\b")
_COMMENTS = re.compile(r"(?:%[^\n]*+\n\s*+){1,20}(?=\\begin(?:group|\{(?:tab|long|fig|cent)))")
_USE = re.compile(r"\\((?:begin|end)\{\w+\}|[A-Za-z]+|.)")
_STRUCTURE = re.compile(r"\A\s*\\(?:item\b|multicolumn)")  # which a group would hide
LENGTH = r"-?[\d.]+ ?(?:pt|cm|mm|in|em|ex)"
_SKIP = re.compile(rf"\\[vh]skip *{LENGTH}")
_VERB = re.compile(r"\\verb([^\sA-Za-z*]).*?\1")
_COMMAND = re.compile(r"\\([A-Za-z]+)")


def _definition_end(text: str, start: int) -> int | None:
    head = _DEFINITION.match(text, start)
    end = head and group_end(text, head.end())
    if head and end and "environment" in head[0]:
        second = re.compile(r"\s*(?=\{)").match(text, end)
        return second and group_end(text, second.end())
    return end


def _close_command(passage: Passage, start: int) -> int:
    text = passage.text
    if end := _definition_end(text, start):
        return end
    if declaration := _DECLARATION.match(text, start):
        return declaration.end()
    if environment := re.compile(r"\\begin\s*(\{[^{}\n]*\})").match(text, start):
        return _environment_end(passage, start, environment[1])
    if whole := _VERB.match(text, start) or _SKIP.match(text, start):
        return whole.end()
    command = _COMMAND.match(text, start)
    assert command
    end, owed = command.end(), ARGUMENTS.get(command[1], "").count("{")
    while True:
        gap = r"[ \t]*\n?[ \t]*" if owed > 0 else ""
        opening = re.compile(rf"\*?{gap}(?:\[[^\[\]\n]*+\])*{gap}(?=\{{(?!#|\.[^\W\d]))").match(
            text, end
        )
        if not opening:
            return end
        if not (closed := group_end(text, opening.end())):
            hint = r"close it, or write \{ for a brace that is only text"
            raise ReportError(
                f"a {{ after {command[0]} is never closed", passage.place_at(end), hint
            )
        end, owed = closed, owed - 1


def _environment_end(passage: Passage, start: int, name: str) -> int:
    depth = 0
    for edge in re.compile(rf"\\(begin|end)\s*{re.escape(name)}").finditer(passage.text, start):
        depth += 1 if edge[1] == "begin" else -1
        if depth == 0:
            return edge.end()
    raise ReportError(rf"\begin{name} has no \end", passage.place_at(start))


def _close_group(passage: Passage, start: int) -> int:
    if not (end := group_end(passage.text, start)):
        raise ReportError("this { is never closed", passage.place_at(start))
    return end


def _close_comments(passage: Passage, start: int) -> int | None:
    """xtable and stargazer put lines of comment above their tables."""
    comments = _COMMENTS.match(passage.text, start)
    return _close_command(passage, comments.end()) if comments else None


RULES = (
    Rule("latex", r"^%", _close_comments),
    Rule("latex", r"\\[A-Za-z]", _close_command),
    Rule("latex", r"(?<!\\)\{[ \t]*\\[A-Za-z]", _close_group),
)


def take_definitions(reader: Reader, tex: str) -> str:
    """Put the definitions in some TeX in force from here on, and give the rest."""
    if "physics" in tex and _PHYSICS.search(tex):
        reader.preamble.macros += (r"\require{physics}",)
    kept, position = [], 0
    for definer in re.finditer(rf"{_DEFINER}|\\(?:newtheorem|sisetup|DeclarePaired|let\b)", tex):
        start = definer.start()
        if start < position or _is_in_comment(tex, start):
            continue
        if declaration := _DECLARATION.match(tex, start):
            _declare(reader, declaration)
            end: int | None = declaration.end()
        elif end := _definition_end(tex, start):
            reader.preamble.macros += (_for_mathjax(reader.plain(tex[start:end])),)
        if end:
            kept.append(tex[position:start])
            position = end
    return "".join(kept) + tex[position:]


def _is_in_comment(tex: str, position: int) -> bool:
    return tex[tex.rfind("\n", 0, position) + 1 : position].lstrip().startswith("%")


def _declare(reader: Reader, declaration: re.Match[str]) -> None:
    preamble = reader.preamble
    if name := declaration["theorem"]:
        counter = "" if declaration["star"] else declaration["counter"] or name
        preamble.theorems[name] = reader.plain(declaration["noun"]), counter
    elif declaration["macro"]:
        preamble.macros += (reader.plain(declaration["macro"]),)
    else:
        preamble.unit_options |= options_of(reader.plain(declaration["units"]))


def write_units(reader: Reader, tex: str, is_math: bool) -> str:
    """TeX with siunitx's commands written out."""
    if not _UNIT_COMMAND.search(tex):
        return tex
    heads = filter(None, map(_DEFINITION.match, reader.preamble.macros))
    own = {head["braced"] or head["bare"] for head in heads}
    return units.write_out(tex, is_math, reader.preamble.unit_options, own)


def definitions_for_math(reader: Reader) -> tuple[str, ...]:
    return tuple(write_units(reader, macro, is_math=True) for macro in reader.preamble.macros)


def _for_mathjax(definition: str) -> str:
    """A definition in one of the forms that MathJax knows."""
    definition = re.sub(r"^\\[gex]def", r"\\def", definition)
    kinds = r"^\\(?:(?:provide|(?:re)?new)command|DeclareSIUnit|DeclareRobustCommand)\*?"
    return re.sub(kinds, r"\\newcommand", definition)


@dataclass(frozen=True)
class _Macro:
    body: str
    count: int
    default: str | None


def expand(reader: Reader, tex: str, place: Place) -> str:
    """Text LaTeX with the document's own macros written out."""
    macros, environments = {}, {}
    for definition in reader.preamble.macros:
        head = _DEFINITION.match(definition)
        if head and re.match(r"\\(\w+command|def)", definition):
            count = int(head["count"] or len(head["numbered"] or "") // 2)
            body = definition[head.end() + 1 : -1]
            macros[head["braced"] or head["bare"]] = _Macro(body, count, head["default"])
        elif (
            head
            and "environment" in head[0]
            and (parts := take_arguments(definition, head.end(), 2))
        ):
            (opening, closing), _ = parts
            count = int(head["count"] or 0)
            environments[f"begin{{{head['braced']}}}"] = _Macro(opening, count, head["default"])
            environments[f"end{{{head['braced']}}}"] = _Macro(closing, 0, None)
    macros |= environments
    position = expansions = 0
    while macros and (command := _USE.search(tex, position)):
        position = command.end()
        if macro := macros.get(command[1]):
            expansions += 1
            if expansions > limits.MACRO_EXPANSIONS or len(tex) > limits.CONFIG_BYTES:
                raise ReportError(
                    f"the macro {command[0]} never ends", place, "does it use itself?"
                )
            body, end = _apply(macro, tex, position)
            if command[1].startswith("begin{"):
                body = f"{{{body} "
            elif command[1].startswith("end{"):
                body = f"{body}}}"
            elif not _STRUCTURE.search(body):
                body = f"{{{body}}}"
            else:
                body += "{}"
            tex, position = tex[: command.start()] + body + tex[end:], command.start()
    return tex


def _apply(macro: _Macro, tex: str, position: int) -> tuple[str, int]:
    arguments = []
    if macro.default is not None:
        optional = re.compile(r"\[([^\]]*)\]").match(tex, position)
        arguments.append(optional[1] if optional else macro.default)
        position = optional.end() if optional else position
    while len(arguments) < macro.count:
        start = len(tex) - len(tex[position:].lstrip())
        end = group_end(tex, start) if tex.startswith("{", start) else None
        arguments.append(tex[start + 1 : end - 1] if end else tex[start : start + 1])
        position = end or start + 1
    given = dict(enumerate(arguments, start=1))
    return re.sub(r"#(\d)", lambda m: given.get(int(m[1]), m[0]), macro.body), position
