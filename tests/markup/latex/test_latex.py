import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from markup.pages import fault, page
from reroll import ReportError
from reroll.text.passage import RESERVED


@pytest.mark.parametrize(
    ("typed", "html"),
    [
        (r"\textbf{a \emph{b}}", "<strong>a <em>b</em></strong>"),
        (r"{\bf a} b", '<span style="font-weight:bold">a</span> b'),
        (r"\textcolor{blue}{``a''}", '<span style="color:blue">“a”</span>'),
        (r"``a'' b", "“a” b"),
        (r"\textit{caf\'e, 50% \$3~$x$}", "<em>café, 50% $3\xa0⟦x⟧</em>"),
        (r"\fbox{\parbox{\textwidth} {a\\b}}", '<span class="parbox" style="width:100%">a<br>b'),
        (r"\begin{center}a\end{center}", '<div class="center">a</div>'),
        (
            r"\begin{enumerate}[(a)]\item x\item y\end{enumerate}",
            '<ol class="lower-alpha-parens"><li>x</li><li>y</li></ol>',
        ),
        (r"a\vspace{2ex}", 'style="height:2ex"'),
        (r"\LaTeX\ is", "LaTeX\xa0is"),
        (r"\url{http://a.org/x%20y}", '<a href="http://a.org/x%20y">'),
        (r"\verb|a_<b|", "<code>a_&lt;b</code>"),
        (r"half is \frac{1}{2}", r"half is ⟦\frac{1}{2}⟧"),
        (r"\newcommand{\hi}[1]{\textbf{#1}} \hi{a}", "<strong>a</strong>"),
        (r"\textbf{{{ '<$&%' }}}", "<strong>&lt;$&amp;%</strong>"),
    ],
)
def test_text_latex_is_typeset(project, typed, html):
    read = page(project, typed)
    assert html in read.html
    assert not read.warnings


def test_a_tabular_in_a_float_is_a_numbered_table(project):
    read = page(
        project,
        r"\begin{table}\begin{tabular}{|l|r|}\hline a & b\\ \multicolumn{2}{c}{$x$}\\ c & 2"
        r"\end{tabular}\caption{Sizes}\label{tab:s}\end{table} See @tbl-s.",
    )
    assert read.rows == [["a", "b"], ["⟦x⟧"], ["c", "2"]]
    assert re.fullmatch(r"Table 1\. Sizes.*See Table 1\.", read.text)


@pytest.mark.parametrize(
    ("typed", "words"),
    [
        (r"\shout{some words}", r"\shout{some words}"),
        (r"\begin{aside}some words\end{aside}", r"\begin{aside} some words"),
        (r"C:\files\b", r"C:\files\b"),
    ],
)
def test_other_latex_keeps_its_words_and_warns(project, typed, words):
    read = page(project, f"a\n\n{typed}")
    assert read.text == f"a {words}"
    assert {line for line, _ in read.warnings} == {3}


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        (r"\textbf{a", r"a { after \textbf is never closed"),
        (r"\begin{a{{ 1 }}} b", r"\begin{a1} has no \end"),
        (r"\def\a{\a\a} \a", r"the macro \a never ends"),
        (r"\def\a#1{\a{#1#1}} \a{x}", r"the macro \a never ends"),
        (r"{\textbf $x$}", "a formula or a value is the argument of a command"),
        (r"\emph{" * 2000 + "}" * 2000, "over the limit of 32 levels of nesting"),
    ],
    ids=lambda value: value[:20],
)
def test_broken_latex_is_refused_at_its_line(project, typed, message):
    assert fault(page, project, f"a\n\n{typed}") == ("doc.md", 3, message)


PIECES = (
    r"\textbf \href \color \textcolor \parbox \rule \item \section \caption \verb \cite \ref \frac "
    r"\multicolumn \def \newcommand \a \\ \begin{tabular} \end{tabular} \begin{itemize} "
    r"\end{itemize} \begin{figure} \end{figure} { } {x} {} [ ] & % #1 $ $x$ `` '' x"
).split()


@settings(max_examples=400)
@given(pieces=st.lists(st.sampled_from([*PIECES, " ", "\n", "{{ 1 }}"]), max_size=8))
def test_any_latex_gives_a_page_or_an_error_with_a_line(project, pieces):
    try:
        said = page(project, r"\emph{" + "".join(pieces) + "}").html
    except ReportError as error:
        said = str(error)
        assert error.faults[0].place.line
    assert not RESERVED.search(said)
