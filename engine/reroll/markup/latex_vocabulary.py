"""What the commands of text LaTeX that need no thought stand for."""

import re

from reroll.document import nodes as n
from reroll.document.nodes import UNPLACED, styled_as

_SIZES = {
    "tiny": 0.6, "scriptsize": 0.73, "footnotesize": 0.82, "small": 0.91, "normalsize": 1,
    "large": 1.1, "Large": 1.3, "LARGE": 1.55, "huge": 1.85, "Huge": 2.2,
}  # fmt: skip
SWITCHES = {
    **{name: f"font-size:{size}rem" for name, size in _SIZES.items()},
    **dict.fromkeys(("bf", "bfseries"), "font-weight:bold"),
    **dict.fromkeys(("it", "itshape", "em", "sl", "slshape"), "font-style:italic"),
    **dict.fromkeys(("sc", "scshape"), "text-transform:uppercase;font-size:.85em"),
    **dict.fromkeys(("tt", "ttfamily"), "font-family:var(--mono);font-size:.85em"),
    **dict.fromkeys(("sf", "sffamily"), "font-family:sans-serif"),
    **dict.fromkeys(
        ("rm", "rmfamily", "normalfont", "upshape", "mdseries"),
        "font-style:normal;font-weight:normal",
    ),
}

# A node here is a pattern: the reader gives it its place and its children.
WRAPPERS: dict[str, n.Parent] = {
    **dict.fromkeys(("textit", "textsl", "emph"), n.Styled(UNPLACED, style="emphasis")),
    **dict.fromkeys(("underline", "uline"), n.Styled(UNPLACED, style="underline")),
    "textbf": n.Styled(UNPLACED, style="strong"),
    "texttt": n.Styled(UNPLACED, style="typewriter"),
    "textsuperscript": n.Styled(UNPLACED, style="superscript"),
    "textsubscript": n.Styled(UNPLACED, style="subscript"),
    "hl": n.Styled(UNPLACED, style="highlighted"),
    "textsf": n.Span(UNPLACED, (), styled_as(style="font-family:sans-serif")),
    "textsc": n.Span(UNPLACED, (), styled_as("smallcaps")),
    "phantom": n.Span(UNPLACED, (), styled_as(style="visibility:hidden")),
    "footnote": n.Footnote(UNPLACED),
    "centerline": n.Div(UNPLACED, (), styled_as("center")),
}
PLAIN_WRAPPERS = ("text", "textrm", "textup", "textmd", "textnormal", "mbox", "hbox", "makebox")

_SKIPS = {"smallskip": 3, "medskip": 6, "bigskip": 12, "vfill": 12}
_SPACES = {",": 0.17, ":": 0.22, ";": 0.28, "quad": 1, "qquad": 2, "hfill": 2, "enspace": 0.5}
# The theme decides these.
LAYOUT_ONLY = (
    "noindent indent centering raggedright raggedleft maketitle tableofcontents usepackage "
    "pagenumbering pagestyle thispagestyle setlength addtolength setcounter hline cline "
    "toprule midrule bottomrule nopagebreak protect relax xspace singlespacing "
    "onehalfspacing doublespacing FloatBarrier tightlist ! / -"
).split()
PARAGRAPH_BREAK = n.Span(UNPLACED, (), styled_as("par"))
CONSTANTS: dict[str, n.Node] = {
    **{
        name: n.Span(UNPLACED, (), styled_as("vspace", style=f"height:{size}pt"))
        for name, size in _SKIPS.items()
    },
    **{
        name: n.Span(UNPLACED, (), styled_as("hspace", style=f"width:{size}em"))
        for name, size in _SPACES.items()
    },
    **dict.fromkeys(LAYOUT_ONLY, n.Text(UNPLACED, "")),
    **dict.fromkeys(
        ("newpage", "clearpage", "cleardoublepage", "pagebreak"), n.PageBreak(UNPLACED)
    ),
    **dict.fromkeys(("\\", "newline", "linebreak"), n.LineBreak(UNPLACED)),
    **dict.fromkeys(("hrule", "hrulefill"), n.HorizontalRule(UNPLACED)),
    **{name: n.Text(UNPLACED, name) for name in ("LaTeX", "TeX", *" $%#_{}&")},
    "par": PARAGRAPH_BREAK,
}

# Commands and environments that can only be math, even without their dollars.
MATH_ONLY = re.compile(
    r"ensuremath|[dt]?frac|binom|sqrt|math(bb|bf|cal|it|rm)|boxed|overline"
    r"|aligned|array|cases|split|[pbvV]?matrix"
)

LIGATURES = {"~": "\xa0", "``": "“", "''": "”", "--": "–", "---": "—", "!`": "¡", "?`": "¿"}

BLOCKS: dict[str, n.Parent] = {
    "center": n.Div(UNPLACED, (), styled_as("center")),
    "flushleft": n.Div(UNPLACED, (), styled_as(style="text-align:left")),
    "flushright": n.Div(UNPLACED, (), styled_as(style="text-align:right")),
    **dict.fromkeys(("quote", "quotation"), n.Quotation(UNPLACED)),
    **dict.fromkeys(("framed", "mdframed"), n.Div(UNPLACED, (), styled_as("fbox", "tall"))),
}
ENVIRONMENT_ARGUMENTS = {
    **dict.fromkeys(("itemize", "enumerate", "description", "table", "figure"), "["),
    "tabular": "[{",
    "longtable": "[{",
    "tabularx": "{{",
    "minipage": "[{",
}


def colour(model: str, name: str) -> str:
    """A colour of xcolor in CSS. Most of the names are the same."""
    if model == "HTML" and re.fullmatch("[0-9A-Fa-f]{6}", name):
        return f"#{name}"
    if model.lower() == "rgb" and len(parts := re.findall(r"\d*\.?\d+", name)) == 3:
        scale = 255 if model == "rgb" else 1
        return f"rgb({','.join(str(round(float(part) * scale)) for part in parts)})"
    return re.sub("[^a-z]", "", name.partition("!")[0].lower()) or "black"


def list_style(option: str) -> str:
    """The class for `[(a)]` or enumitem's `[label=(\\alph*)]`."""
    samples = {"alph": "a", "Alph": "A", "roman": "i", "Roman": "I", "arabic": "1"}
    sample = re.sub(r"label\s*=\s*|\\(\w+)\*", lambda m: samples.get(m[1] or "", ""), option)
    marker = re.fullmatch(r"\{?(\(?)([aAiI1])([.)]?)\}?", sample.strip())
    return marker_class(marker[2], marker[1], marker[3]) if marker else ""


def marker_class(first: str, opening: str, closing: str) -> str:
    numerals = {"a": "lower-alpha", "A": "upper-alpha", "i": "lower-roman", "I": "upper-roman"}
    name = numerals.get(first, "decimal")
    if opening:
        return f"{name}-parens"
    return f"{name}-paren" if closing == ")" else name
