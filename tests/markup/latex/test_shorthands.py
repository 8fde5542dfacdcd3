r"""A macro may stand for `\begin{…}` or `\end{…}`."""

import pytest

from markup.pages import page

MACROS = r"""\newcommand{\bl}{\begin{enumerate}}
\newcommand{\el}{\end{enumerate}}
\def\bq{\begin{align*}}
\def\eq{\end{align*}}
"""
SHORT = "\\bl\n\\item One\n\\item Two\n\\el\n\nSo\n\\bq\nx_1 &= \\alpha * b_2 * c\n\\eq\n"
LONG = (
    SHORT.replace(r"\bl", r"\begin{enumerate}")
    .replace(r"\el", r"\end{enumerate}")
    .replace(r"\bq", r"\begin{align*}")
    .replace(r"\eq", r"\end{align*}")
)
IN_HEADER = "---\nheader-includes: |\n  " + MACROS.replace("\n", "\n  ") + "\n---\n"


@pytest.mark.parametrize("start", [MACROS, IN_HEADER])
def test_a_shorthand_gives_what_its_environment_gives(project, start):
    short = page(project, f"{start}\n{SHORT}", "doc.Rmd")
    assert short.skeleton.startswith("<ol><li>")
    assert short.html == page(project, LONG, "doc.Rmd").html
    assert short.warnings == []


def test_a_shorthand_in_code_stays_as_typed(project):
    assert page(project, f"{MACROS}\nType `\\bl`.", "doc.Rmd").text == r"Type \bl."
