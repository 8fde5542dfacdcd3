"""The LaTeX that R's packages write and that students type."""

import re

import pytest

from markup.pages import fault, page


def read(project, typed):
    made = page(project, typed, "doc.qmd")
    assert not made.warnings
    return made


def test_a_longtable_shows_its_head_and_foot_once(project):
    made = page(
        project,
        r"""% made by a package
\begin{longtable}[t]{@{}>{\centering}p{2cm}*{2}{r}@{}}
\caption{\label{tab:a}Fruit}\\ \toprule kind & n & m\\ \midrule \endfirsthead
\caption[]{Fruit (continued)}\\ kind & n & m\\ \endhead
more\\ \endfoot total & 3 & 7\\ \bottomrule \endlastfoot
 & 1 & 3\\ \addlinespace[2pt] \cmidrule(l{3pt}r){2-3}
\multirow{-2}{*}{fig} & \cellcolor{gray!6}{2} & 4\\* % a remark
\end{longtable}

See \ref{tab:a}.""",
        "doc.qmd",
    )
    assert made.warnings == [(2, "this table's vertical or partial rules are not drawn")]
    assert made.text.startswith("Table 1. Fruit") and made.text.endswith("See 1.")
    assert made.rows == [
        ["kind", "n", "m"],
        ["fig", "1", "3"],
        ["", "2", "4"],
        ["total", "3", "7"],
    ]
    assert re.findall(r'<th class="(\w+)', made.html) == ["center", "right", "right"]


def test_a_regression_table_keeps_its_signs_and_stars(project):
    table = r"""\begin{table}[!htbp]\caption{Fit}\label{}\resizebox{\linewidth}{!}{
\begin{tabular}{@{\extracolsep{5pt}}lD{.}{.}{-3}} \\[-1.8ex]\hline
 & y \\ x & $-$1.5$^{**}$ \\ \multicolumn{2}{r}{p$<$0.05} \\ \end{tabular}}\end{table}"""
    made = read(project, f"{table}\n\n{table}")
    assert made.rows == 2 * [["", "y"], ["x", "⟦-⟧1.5⟦^{**}⟧"], ["p⟦<⟧0.05"]]


@pytest.mark.parametrize(
    ("typed", "text"),
    [
        (
            r"\newtheorem{a}{Law}\newtheorem{b}[a]{Rule}\begin{a}[Ohm]x\end{a} "
            r"\begin{b}\label{r}y\end{b} \ref{r}",
            "Law 1 (Ohm). x Rule 2. y 2",
        ),
        (r"\begin{solution}x\end{solution}", "Solution. x"),
        (r"\newenvironment{s}[1]{Part #1:}{!}\begin{s}{b}x\end{s}", "Part b: x!"),
        (
            r"\begin{enumerate}[Step I:]\setcounter{enumi}{3}\item x \item[*] y "
            r"\item\label{z} z\end{enumerate} \ref{z}",
            "Step IV: x * y Step V: z V",
        ),
        (r"a\begin{comment}b\end{comment}", "a"),
        (
            r"\begin{figure}\begin{subfigure}{.4\textwidth}x\caption{L}\label{l}\end{subfigure}"
            r"\caption{All}\end{figure} \ref{l}",
            "x(a) L Figure 1. All 1(a)",
        ),
    ],
)
def test_environments_are_named_and_numbered(project, typed, text):
    assert read(project, typed).text == text


def test_a_list_takes_its_label_from_among_other_options(project):
    typed = (
        r"\begin{enumerate}[leftmargin=*, label=\textbf{\alph*)}, start=3]\item x\end{enumerate}"
    )
    assert '<ol class="lower-alpha-paren" start="3">' in read(project, typed).html


def test_a_length_may_start_with_its_point(project):
    assert 'style="width:.5in"' in read(project, r"\underline{\hspace{.5in}} a\hspace{.5in}").html
    assert read(project, r"a\vspace{.2cm}").text == "a"


def test_a_typed_table_may_have_spaces_in_its_math_and_after_its_rows(project):
    made = read(
        project, r"\begin{tabular}{ c c } $ a $ & $2x $ \\ [0.5ex] \hline b & c\end{tabular}"
    )
    assert made.rows == [["⟦a⟧", "⟦2x⟧"], ["b", "c"]]


def test_a_skip_takes_its_length(project):
    made = read(project, r"a \vskip 2cm b")
    assert made.text == "a b"
    assert "height:2cm" in made.html


def test_math_has_the_colours_of_the_text(project):
    typed = r"\definecolor{mine}{RGB}{1,2,3} $\textcolor{mine}{a}\textcolor[HTML]{AA0000}{b}$"
    drawing = read(project, typed).images[0].data
    assert b'fill="rgb(1,2,3)"' in drawing
    assert b'fill="#AA0000"' in drawing


def test_nothing_in_a_listing_is_latex(project):
    code = r"d$a %in% d$b \def\x{"
    made = read(project, f"\\begin{{lstlisting}}[language=R]\n{code}\n\\end{{lstlisting}}")
    assert code in made.text


@pytest.mark.parametrize(
    ("typed", "text", "message"),
    [
        (r"$\nope x$ b", r"⟦\nope x⟧ b", "bad math: Undefined control sequence"),
        (r"$$\frac{1}$$ {#eq-a} @eq-a", r"\frac{1} (1) Equation 1", "bad math: Missing argument"),
        ("$x = 5% y$", r"⟦x = 5\% y⟧", "a bare %"),
    ],
)
def test_bad_math_warns_in_another_tools_document_and_stops_ours(project, typed, text, message):
    made = page(project, f"a\n\n{typed}", "doc.qmd")
    ((line, said),) = made.warnings
    assert (made.text, line) == (f"a {text}", 3)
    assert said.startswith(message)
    assert fault(page, project, typed)[2].startswith(message)


def test_tex_in_a_jinja_string_is_not_an_escape(project):
    typed = (
        r"""{{ "$\theta\nu\\beta\xi$ \textbf{a}" | markdown }} {{ "b\nu\tc".split() | length }}"""
    )
    assert page(project, typed).text == r"⟦\theta\nu\beta\xi⟧ a 3"


@pytest.mark.parametrize(
    ("columns", "rules", "has_header", "is_warned"),
    [
        ("ccc", ("", "", ""), False, False),
        ("c|cc", (r"\hline", "", ""), True, False),
        ("|*{3}{c|}", (r"\hline", r"\hline", r"\hline"), True, False),
        ("cc|c", (r"\midrule", "", ""), True, True),
        ("ccc", (r"\midrule", "", r"\midrule"), True, False),
        ("ccc", ("", r"\cline{1-2}", ""), False, True),
    ],
)
def test_a_tabulars_rules_give_its_header_and_are_not_lost_in_silence(
    project, columns, rules, has_header, is_warned
):
    rows = "".join(rf" \\ {rule} 4 & 5 & 6" for rule in rules)
    made = page(project, rf"\begin{{tabular}}{{{columns}}} 1 & 2 & 3 {rows} \end{{tabular}}")
    assert made.rows == [["1", "2", "3"], *[["4", "5", "6"]] * 3]
    assert ("<thead>" in made.html, bool(made.warnings)) == (has_header, is_warned)
    assert ('class="ruled"' in made.html) == (rules[-1] == r"\midrule")
