"""MathJax's MathML as Word's own equations (OMML).

Pandoc could write them, but it knows neither mhchem nor all of physics, and by way of MathML it
turns a binomial coefficient into a fraction. This way a formula means what it does in the PDF.
"""

import re
from collections.abc import Sequence
from itertools import groupby
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from reroll.word.math.runs import NOTHING, RELATIONS, SIGNS, NoEquivalent, m, space, token

_CLASS = "data-mjx-texclass"
_GROUPS = ("math", "mrow", "mstyle", "mpadded", "mtd")
_SCRIPTS = {
    "msub": ("sub",), "msup": ("sup",), "msubsup": ("sub", "sup"),
    "munder": ("sub",), "mover": ("sup",), "munderover": ("sub", "sup"),
}  # fmt: skip
_LARGE = set("∑∏∐∫∬∭∮∯∰")  # LibreOffice knows no others, so ⋃ is a plain sign with its limits
_ACCENTS = {
    "^": "\u0302", "ˆ": "\u0302", "~": "\u0303", "˜": "\u0303", "¯": "\u0305", "˙": "\u0307",
    "¨": "\u0308", "ˇ": "\u030c", "˘": "\u0306", "´": "\u0301", "`": "\u0300", "˚": "\u030a",
    "→": "\u20d7", "←": "\u20d6", "↔": "\u20e1", "\u20db": "\u20db",
}  # fmt: skip
_BARS, _BRACES = set("―‾_"), set("⏞⏟⎴⎵⏜⏝")
_STRIKES = {"horizontalstrike", "updiagonalstrike", "downdiagonalstrike"}
_APPLIES = "\u2061"  # stands between a function and its argument


def parse(mathml: str) -> Element:
    root = ElementTree.fromstring(mathml)
    for node in root.iter():
        node.tag = node.tag.rpartition("}")[2]
        for child in node:
            for name in ("mathcolor", "mathvariant"):
                if name in node.attrib:
                    child.attrib.setdefault(name, node.attrib[name])
            if root.get("display") != "block" and child.tag.endswith("}mo"):
                child.set("inline", "true")
    return root


def rows_of(formula: Element) -> list[Element]:
    """Of a formula that is one alignment, each as a formula of its own."""
    table = _core(formula)
    rows = []
    for row in table if table.tag == "mtable" else ():
        rows.append(Element("mrow"))
        for column, cell in enumerate(row):
            if column and column % 2 == 0:  # a further pair of columns
                rows[-1].append(Element("mspace", width="2em"))
            rows[-1].extend(cell)
    return rows


def equation(formula: Element) -> str:
    return _argument("oMath", formula)


def _core(node: Element) -> Element:
    """Unwrap a group that has only one child."""
    while node.tag in _GROUPS and len(node) == 1:
        node = node[0]
    return node


def _sign(node: Element) -> str:
    core = _core(node)
    return (core.text or "") if core.tag == "mo" else ""


def _argument(name: str, *nodes: Element) -> str:
    return m(name, _row(nodes) or NOTHING)


def _is_fenced(node: Element) -> bool:
    if len(node) < 2 or (node[0].get(_CLASS), node[-1].get(_CLASS)) != ("OPEN", "CLOSE"):
        return False
    return _core(node[0]).tag == _core(node[-1]).tag == "mo"


def _flat(nodes: Sequence[Element]) -> list[Element]:
    """Flatten the groups that Word does not need, and drop what only adds space."""
    flat: list[Element] = []
    for node in nodes:
        if node.tag in _GROUPS and not _is_fenced(node):
            flat += _flat(list(node))
        elif flat and flat[-1].tag == "mi" and _lacks_base(node):  # as mhchem writes H₂
            whole = Element(node.tag)
            whole.extend([flat.pop(), *node[1:]])
            flat.append(whole)
        elif node.tag != "mphantom" and (node.tag != "mi" or node.text):
            flat.append(node)
    return flat


def _lacks_base(node: Element) -> bool:
    return node.tag in ("msub", "msup") and not _flat(node[:1])


def _row(nodes: Sequence[Element]) -> str:
    groups = groupby(_flat(nodes), lambda node: node.get("linebreak") == "newline")
    lines = [_line(list(line)) for is_break, line in groups if not is_break]
    if len(lines) > 1:
        return m("eqArr", *(m("e", line or NOTHING) for line in lines))
    return "".join(lines)


def _line(nodes: list[Element]) -> str:
    written: list[str] = []
    signs = [*map(_sign, nodes), ""]
    index = 0
    while index < len(nodes):
        node, end = nodes[index], index + 1
        operator = _sign(node[0] if node.tag in _SCRIPTS else node)
        if operator in _LARGE:
            end = _end_of_term(signs, end)
            written.append(_large_operator(node, nodes[index + 1 : end]))
        elif signs[index] == _APPLIES:
            written.append("" if signs[end] in ("(", "[") else space(0.17))
        elif len(operator) > 1 and operator[0].isalpha():  # such as `max` or `mod`
            before = space(0.17) if index and not signs[index - 1] else ""
            after = space(0.17) if end < len(nodes) and signs[end] not in ("(", "[") else ""
            written.append(before + _node(node) + after)
        elif node.tag == "mo":
            written.append(_operator(node, signs[index - 1], signs[end], index, len(nodes)))
        else:
            written.append(_node(node))
        index = end
    return "".join(written)


def _operator(node: Element, before: str, after: str, index: int, count: int) -> str:
    """LibreOffice shows an error for a sign that lacks something on either side."""
    sign = node.text or ""
    if sign in RELATIONS and count > 1:
        opening = NOTHING if index == 0 or before in RELATIONS else ""
        closing = NOTHING if index == count - 1 else ""
        return opening + token(node, has_operands=True) + closing
    is_unary = index == 0 or before in RELATIONS | SIGNS | set("([{,")
    is_last = index == count - 1 or after in RELATIONS
    return token(node, has_operands=not is_unary and not is_last)


def _end_of_term(signs: list[str], start: int) -> int:
    """Word needs a sum's operand. The formula looks the same wherever we end the operand."""
    depth = 0
    for index in range(start, len(signs) - 1):
        if signs[index] in ("(", "[", "{"):
            depth += 1
        elif signs[index] in (")", "]", "}"):
            depth -= 1
        if depth < 0 or (depth == 0 and signs[index] in RELATIONS | SIGNS):
            return index
    return len(signs) - 1


def _large_operator(node: Element, term: list[Element]) -> str:
    operator, *scripts = list(node) if node.tag in _SCRIPTS else [node]
    limits = dict(zip(_SCRIPTS.get(node.tag, ()), scripts, strict=True))
    is_beside = node.tag.startswith("msu") or _core(operator).get("inline")
    properties = [m("chr", val=_sign(operator))]
    properties.append(m("limLoc", val="subSup" if is_beside else "undOvr"))
    properties += [m(f"{side}Hide", val=1) for side in ("sub", "sup") if side not in limits]
    parts = [_argument(s, limits[s]) if s in limits else m(s) for s in ("sub", "sup")]
    return m("nary", m("naryPr", *properties), *parts, _argument("e", *term))


def _node(node: Element) -> str:
    match node.tag:
        case "mi" | "mo" | "mn" | "mtext" | "ms":
            return token(node)
        case "mspace":
            width = re.fullmatch(r"([\d.]+)(em|pt)", node.get("width", ""))
            return space(float(width[1]) / (1 if width[2] == "em" else 10)) if width else ""
        case tag if tag in _GROUPS:
            ends = m("begChr", val=_sign(node[0])), m("endChr", val=_sign(node[-1]))
            return m("d", m("dPr", *ends), _argument("e", *node[1:-1]))
        case "mfrac":
            has_no_bar = re.fullmatch(r"[0.]+[a-z]*", node.get("linethickness", ""))
            kind = m("fPr", m("type", val="noBar" if has_no_bar else "bar"))
            return m("f", kind, _argument("num", node[0]), _argument("den", node[1]))
        case "msqrt":
            return m("rad", m("radPr", m("degHide", val=1)), m("deg"), _argument("e", *node))
        case "mroot":
            return m("rad", _argument("deg", node[1]), _argument("e", node[0]))
        case "msub" | "msup" | "msubsup":
            return _scripts(node)
        case "munder" | "mover" | "munderover":
            return _limits(node)
        case "mtable":
            return _matrix(node)
        case "menclose":
            return _enclosed(node)
    raise NoEquivalent("the way that this formula places its parts")


def _scripts(node: Element) -> str:
    base, *scripts = node
    if node.tag == "msup" and _sign(scripts[0]) in ("′", "″", "‴"):  # which are raised already
        return _row([base]) + token(_core(scripts[0]))
    sides = _SCRIPTS[node.tag]
    name = "s" + "".join(side.capitalize() for side in sides)
    return m(name, _argument("e", base), *map(_argument, sides, scripts))


def _limits(node: Element) -> str:
    base, *scripts = node
    if _core(base).get("inline") and _core(base).get("movablelimits") == "true":
        return _scripts(node)
    written = _row([base]) or NOTHING
    for side, script in zip(_SCRIPTS[node.tag], scripts, strict=True):
        written = _marked(m("e", written), script, is_above=side == "sup")
    return written


def _marked(base: str, mark: Element, is_above: bool) -> str:
    sign, position = _sign(mark), m("pos", val="top" if is_above else "bot")
    if sign in _BARS:
        return m("bar", m("barPr", position), base)
    if sign in _BRACES:
        baseline = m("vertJc", val="bot" if is_above else "top")
        return m("groupChr", m("groupChrPr", m("chr", val=sign), position, baseline), base)
    if is_above and sign in _ACCENTS and mark.tag == "mo" and mark.get("accent") != "false":
        return m("acc", m("accPr", m("chr", val=_ACCENTS[sign])), base)
    return m("limUpp" if is_above else "limLow", base, _argument("lim", mark))


def _matrix(table: Element) -> str:
    if re.search("solid|dashed", table.get("columnlines", "") + table.get("rowlines", "")):
        raise NoEquivalent("the rules in this formula's array")
    if any(row.tag != "mtr" for row in table):
        raise NoEquivalent("the tag inside this formula's array")
    count = max(map(len, table), default=0)
    if not count:
        return ""
    aligns = table.get("columnalign", "center").split()
    aligns = (aligns + aligns[-1:] * count)[:count]
    columns = (m("mc", m("mcPr", m("count", val=1), m("mcJc", val=align))) for align in aligns)
    is_alignment = table.get("columnspacing", "").startswith("0em")
    no_gap = m("cGpRule", val=3) + m("cGp", val=0) if is_alignment else ""
    rows = (
        m("mr", *(_argument("e", cell) for cell in row), m("e", NOTHING) * (count - len(row)))
        for row in table
    )
    return m("m", m("mPr", m("plcHide", val=1), no_gap, m("mcs", *columns)), *rows)


def _enclosed(node: Element) -> str:
    marks = set(node.get("notation", "").split())
    sides = {"top": "hideTop", "bottom": "hideBot", "left": "hideLeft", "right": "hideRight"}
    if marks - {"box", *sides, *_STRIKES}:
        raise NoEquivalent("the mark around a part of this formula")
    flags = [flag for side, flag in sides.items() if not marks & {"box", side}]
    if marks & _STRIKES:  # LibreOffice would drop a diagonal, and show the term as if it counted
        flags.append("strikeH")
    properties = m("borderBoxPr", *(m(flag, val=1) for flag in flags))
    return m("borderBox", properties, _argument("e", *node))
