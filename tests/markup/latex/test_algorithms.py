import re

import pytest

from markup.pages import page


def steps(made):
    """Each line, with a dot for each level of indentation."""
    assert not made.warnings
    lines = re.findall(r'<p class="step"[^>]*>(.*?)</p>', made.html, re.DOTALL)
    indent = r'^<span class="hspace" style="width:([\d.]+)em">'
    dotted = (re.sub(indent, lambda m: "." * round(float(m[1]) / 1.4), line) for line in lines)
    return [" ".join(re.sub("<[^>]*>", "", line).split()) for line in dotted]


@pytest.mark.parametrize("spell", [str, str.upper])
def test_algorithmic_is_indented_in_both_spellings(project, spell):
    typed = r"""\Require $n$ \For{each $i$} \If{a} \Comment{why} \State b
        \ElsIf {c} \State d \Else \Repeat \State e \Until{f} \EndIf \EndFor \State \Return g"""
    typed = re.sub(r"\\\w+", lambda command: spell(command[0]), typed)
    typed = typed.replace(r"\STATE \RETURN", r"\RETURN")
    assert steps(page(project, rf"\begin{{algorithmic}}{typed}\end{{algorithmic}}")) == [
        "Require: ⟦n⟧", "for each ⟦i⟧ do", ".if a then ▷ why", "..b", ".else if c then", "..d",
        ".else", "..repeat", "...e", "..until f", ".end if", "end for", "return g",
    ]  # fmt: skip


def test_algorithm2e_has_its_blocks_in_braces(project):
    typed = r"""\begin{algorithm}[H] \SetKwInOut{Given}{Known} \Given{a}
        \For{1 \KwTo 2}{ \eIf{b}{c\; d\;}{\lIf{e}{f}} } \Return{g}\; \end{algorithm}"""
    assert steps(page(project, typed)) == [
        "Known: a", "for 1 to 2 do", ".if b then", "..c", "..d", ".else", "..if e then f", ".end",
        "end", "return g",
    ]  # fmt: skip


def test_algorithms_and_their_lines_are_numbered(project):
    typed = r"""::: {#alg-first}
A step.
:::

\begin{algorithm}[H]\caption{Second}\label{mine}
\begin{algorithmic}[1] \Ensure a \State b \State c \label{last} \end{algorithmic}
\end{algorithm}

See \autoref{mine}, line \ref{last}."""
    ending = "Algorithm 2. Second Ensure: a 1: b 2: c See Algorithm 2, line 2."
    assert page(project, typed).text.endswith(ending)
