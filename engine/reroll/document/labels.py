"""The kinds of thing that can be referred to, and how their labels are spelt."""

import re

NOUNS = {
    "sec": "Section", "eq": "Equation", "fig": "Figure", "tbl": "Table", "lst": "Listing",
    "prb": "Problem", "thm": "Theorem", "lem": "Lemma", "cor": "Corollary", "prp": "Proposition",
    "def": "Definition", "exm": "Example", "exr": "Exercise", "cnj": "Conjecture",
    "alg": "Algorithm", "rem": "Remark", "sol": "Solution", "nte": "Note", "tip": "Tip",
    "wrn": "Warning", "imp": "Important", "cau": "Caution",
}  # fmt: skip
THEOREMS = ("thm", "lem", "cor", "prp", "def", "exm", "exr", "cnj", "alg", "rem", "sol")
CALLOUTS = ("nte", "tip", "wrn", "imp", "cau")


def canonical(label: str) -> str:
    """bookdown's and LaTeX's `tab:x` is Quarto's `tbl-x`."""
    hyphenated = re.sub(r"[:\s]", "-", label.strip())
    return re.sub(r"^tab-", "tbl-", hyphenated)


def kind_of(label: str) -> str:
    """`fig`, for `fig-wealth`."""
    return label.partition("-")[0]
