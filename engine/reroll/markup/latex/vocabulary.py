"""Lookup tables for the LaTeX commands that map straight to a node, a style or a character."""

import re
from dataclasses import replace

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
    **dict.fromkeys(
        ("underline", "uline", "ul", "underbar"), n.Styled(UNPLACED, style="underline")
    ),
    "textbf": n.Styled(UNPLACED, style="strong"),
    "texttt": n.Styled(UNPLACED, style="typewriter"),
    "textsuperscript": n.Styled(UNPLACED, style="superscript"),
    "textsubscript": n.Styled(UNPLACED, style="subscript"),
    "hl": n.Styled(UNPLACED, style="highlighted"),
    "textsf": n.Span(UNPLACED, (), styled_as(style="font-family:sans-serif")),
    "textsc": n.Span(UNPLACED, (), styled_as("smallcaps")),
    "phantom": n.Span(UNPLACED, (), styled_as(style="visibility:hidden")),
    **dict.fromkeys(("sout", "st"), n.Styled(UNPLACED, style="struck")),
    "tnote": n.Styled(UNPLACED, style="superscript"),
    **dict.fromkeys(("footnote", "thanks"), n.Footnote(UNPLACED)),
    "centerline": n.Div(UNPLACED, (), styled_as("center")),
}
# Only the last argument of these is shown.
PLAIN_WRAPPERS = (
    "text textrm textup textmd textnormal mbox hbox makebox multicolumn multirow resizebox "
    "scalebox rotatebox raisebox adjustbox makecell thead shortstack pandocbounded hyperref"
).split()

_SKIPS = {"smallskip": 3, "medskip": 6, "bigskip": 12, "vfill": 12}
_SKIPS |= {"smallbreak": 3, "medbreak": 6, "bigbreak": 12}
_SPACES = {",": 0.17, ":": 0.22, ";": 0.28, "quad": 1, "qquad": 2, "enspace": 0.5}
# These are ignored, because the theme sets the layout.
LAYOUT_ONLY = (
    "noindent indent centering raggedright raggedleft addcontentsline usepackage "
    "pagenumbering pagestyle thispagestyle setlength addtolength setcounter hline cline "
    "toprule midrule bottomrule nopagebreak protect relax xspace singlespacing "
    "onehalfspacing doublespacing FloatBarrier tightlist ! / - "
    "addlinespace cmidrule specialrule "
    "hhline noalign arraybackslash begingroup endgroup fontsize selectfont rowcolor cellcolor "
    "rowcolors arrayrulecolor captionsetup theoremstyle graphicspath geometry hypersetup lstset "
    "setlist linespread setstretch allowdisplaybreaks sloppy strut addtocounter qedhere "
    "justifying phantomsection needspace nolinebreak bibliographystyle"
).split()
_SIGNS = {
    "qed": "∎", "checkmark": "✓", "degree": "°", "textless": "<", "textgreater": ">",
    "textbar": "|", "textunderscore": "_", "dotfill": " … ",
}  # fmt: skip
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
    **dict.fromkeys(("\\", "newline", "linebreak", "break"), n.LineBreak(UNPLACED)),
    **dict.fromkeys(("hrule", "hrulefill"), n.HorizontalRule(UNPLACED)),
    **{name: n.Text(UNPLACED, name) for name in ("LaTeX", "TeX", *" $%#_{}&")},
    **{name: n.Text(UNPLACED, sign) for name, sign in _SIGNS.items()},
    **{  # resolve/formal/ puts the lists here.
        name: n.Span(UNPLACED, (), styled_as(f"latex-{name}"))
        for name in ("tableofcontents", "listoffigures", "listoftables")
    },
    "printbibliography": n.Div(UNPLACED, (), n.Attributes("refs")),
    "appendix": n.Span(UNPLACED, (), styled_as("appendices-start")),
    "hfill": n.Span(UNPLACED, (), styled_as("hspace", "hfill", style="width:2em")),
    "and": n.Text(UNPLACED, " · "),
    "par": PARAGRAPH_BREAK,
}

# Commands and environments that can only be math, even without their dollars.
MATH_ONLY = re.compile(
    r"ensuremath|[dt]?frac|binom|sqrt|math(bb|bf|cal|it|rm)|boxed|overline|ce|pu"
    r"|aligned|array|cases|split|[pbvV]?matrix"
)

LIGATURES = {"~": "\xa0", "``": "“", "''": "”", "--": "–", "---": "—", "!`": "¡", "?`": "¿"}

BLOCKS: dict[str, n.Parent] = {
    "center": n.Div(UNPLACED, (), styled_as("center")),
    "landscape": n.Div(UNPLACED, (), styled_as("landscape")),
    "flushleft": n.Div(UNPLACED, (), styled_as(style="text-align:left")),
    "flushright": n.Div(UNPLACED, (), styled_as(style="text-align:right")),
    **dict.fromkeys(("quote", "quotation"), n.Quotation(UNPLACED)),
    **dict.fromkeys(
        ("framed", "mdframed", "tcolorbox", "shaded"),
        n.Div(UNPLACED, (), styled_as("fbox", "tall")),
    ),
}
# These only decide how their content is laid out.
PLAIN_BLOCKS = (
    "multicols adjustbox adjustwidth spacing singlespace doublespace onehalfspace "
    "samepage tablenotes ThreePartTable subequations document"
).split()
# Known even without their \newtheorem, which is often in a class or a style file.
UNNUMBERED_THEOREMS = ("proof", "solution", "remark", "note", "claim")
THEOREMS = (
    *UNNUMBERED_THEOREMS,
    *"theorem lemma corollary proposition definition example exercise problem".split(),
)
ENVIRONMENT_ARGUMENTS = {
    **dict.fromkeys(THEOREMS, "["),
    **dict.fromkeys((f"{name}*" for name in THEOREMS), "["),
    **dict.fromkeys(("itemize", "enumerate", "description", "compactenum", "inparaenum"), "["),
    **dict.fromkeys(("table", "figure", "table*", "figure*", "sidewaystable", "tablenotes"), "["),
    **dict.fromkeys(("mdframed", "threeparttable"), "["),
    **dict.fromkeys(("tabular", "longtable", "subfigure", "subtable"), "[{"),
    **dict.fromkeys(("tabularx", "tabulary", "tabular*"), "{[{"),
    **dict.fromkeys(("wrapfigure", "wraptable"), "[{{"),
    **dict.fromkeys(("multicols", "adjustbox", "spacing", "tabu"), "{"),
    "adjustwidth": "{{",
    "minipage": "[[[{",
}


def colour(model: str, name: str) -> str:
    """A colour of xcolor in CSS. Most of the names are the same."""
    if model == "HTML" and re.fullmatch("[0-9A-Fa-f]{6}", name):
        return f"#{name}"
    if model.lower() == "rgb" and len(parts := re.findall(r"\d*\.?\d+", name)) == 3:
        scale = 255 if model == "rgb" else 1
        return f"rgb({','.join(str(round(float(part) * scale)) for part in parts)})"
    return re.sub("[^a-z]", "", name.partition("!")[0].lower()) or "black"


def labelled(content: n.Nodes, noun: str, number: str) -> n.Nodes:
    """A `\\label` directly inside a theorem or an item refers to that."""
    return tuple(
        replace(node, noun=noun, number=number) if isinstance(node, n.Anchor) else node
        for node in content
    )


def marker_class(first: str, opening: str, closing: str) -> str:
    numerals = {"a": "lower-alpha", "A": "upper-alpha", "i": "lower-roman", "I": "upper-roman"}
    name = numerals.get(first, "decimal")
    if opening:
        return f"{name}-parens"
    return f"{name}-paren" if closing == ")" else name
