"""The kinds of thing that can be referred to, and how their labels are spelt."""

import re

# Each is the name of a word in text/words.toml.
NOUNS = {
    "sec": "section", "eq": "equation", "fig": "figure", "tbl": "table", "lst": "listing",
    "prb": "problem", "thm": "theorem", "lem": "lemma", "cor": "corollary", "prp": "proposition",
    "def": "definition", "exm": "example", "exr": "exercise", "cnj": "conjecture",
    "alg": "algorithm", "rem": "remark", "sol": "solution", "nte": "note", "tip": "tip",
    "wrn": "warning", "imp": "important", "cau": "caution",
}  # fmt: skip
THEOREMS = ("thm", "lem", "cor", "prp", "def", "exm", "exr", "cnj", "alg", "rem", "sol")
CALLOUTS = ("nte", "tip", "wrn", "imp", "cau")
INPUTS_LABEL = "tbl-reroll-inputs"  # of the table of inputs in the reproducibility appendix


def canonical(label: str) -> str:
    """bookdown's and LaTeX's `tab:x` is Quarto's `tbl-x`."""
    hyphenated = re.sub(r"[:\s]", "-", label.strip())
    return re.sub(r"^tab-", "tbl-", hyphenated)


def kind_of(label: str) -> str:
    """`fig`, for `fig-wealth`."""
    return label.partition("-")[0]
