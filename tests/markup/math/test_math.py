import pytest

from markup.pages import fault, page
from reroll.resolve.math.mathjax import typeset


@pytest.mark.parametrize(
    ("typed", "read"),
    [
        ("2$x$ and $y$2", "2⟦x⟧ and $y$2"),
        ("~$50,000 and ~$273,000, δ ≤ 5", "~$50,000 and ~$273,000, δ ≤ 5"),
        ("$5-$10, so $x$", "$5-$10, so ⟦x⟧"),
        ("$ x $ and $\\$a$", "$ x $ and ⟦\\$a⟧"),
        ("$a_1 * b_1 * c$ `$d$`", "⟦a_1 * b_1 * c⟧ $d$"),
        ("$\\text{if $x$}$", "⟦\\text{if $x$}⟧"),
        ("\\(a\\) \\[b\\]", "⟦a⟧ ⟦b⟧"),
        ("a\n$$\nb\n+ c\n$$\nd", "a ⟦b + c⟧ d"),
        ("> $$a\n> b$$", "⟦a b⟧"),
        ("$$a$$ {#eq-a} @eq-a", "⟦a⟧(1) Equation 1"),
        ("$$a \\tag{A}\\label{x}$$ \\eqref{x}", "⟦a⟧(A) (A)"),
        ("$$\\begin{equation}a (\\#eq:a)\\end{equation}$$ \\@ref(eq:a)", "⟦a⟧(1) (1)"),
        ("\\begin{equation*}a\\end{equation*}", "⟦a⟧"),
        ("\\begin{multline}a\\\\b\\end{multline}", "⟦\\begin{multlined}a\\\\b\\end{multlined}⟧(1)"),
        (
            "\\begin{align}a\\\\b\\notag\\\\c\\label{c}\\end{align} \\ref{c}",
            "⟦\\begin{align*}a\\\\b\\\\c\\end{align*}⟧(1)(2) 2",
        ),
    ],
)
def test_math_is_found_and_numbered(project, typed, read):
    assert page(project, typed).text == read


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("x^{{ 10 }}", "x^{10}"),
        ("{{ -2 }}^2", r"{\left(-2\right)}^2"),
        ("1-{{ -2 }}", r"1-{\left(-2\right)}"),
        ("2{{ 3 }}", r"2{\left(3\right)}"),
        (r"\frac{{{ 1 }}}{{{ 2000 }}}", r"\frac{{1}}{{2{,}000}}"),
        ("{{ 0.25 | fraction }}", r"{\frac{1}{4}}"),
        ("p={{ 0.5 | percent }}", r"p={50\%}"),
        ("{{ 2 | unit('mm') }}", r"{2\,\text{mm}}"),
        ("{{ 'a_b' }}", r"{\text{a\_b}}"),
        ("x^{{2}}", "x^{{2}}"),
    ],
)
def test_a_value_in_math_is_one_group(project, typed, meant):
    assert page(project, f"${typed}$").images == [typeset(meant, False, ()).image]


@pytest.mark.parametrize(
    "definition",
    [
        "\\newcommand{\\E}{\\mathbb{E}}",
        "$\\def\\E{\\mathbb{E}}$",
        "---\nheader-includes:\n  - \\providecommand{\\E}{\\mathbb{E}}\n---",
    ],
)
def test_a_macro_holds_in_its_own_document_only(project, definition):
    assert page(project, f"{definition}\n\n$\\E$").images == [
        typeset(r"\mathbb{E}", False, ()).image
    ]
    assert fault(page, project, "$\\E$")[2] == "bad math: Undefined control sequence \\E"


def test_a_broken_line_does_not_crop_the_next_alignment():
    alignment = r"\begin{array}{rl}x&=" + "b_1+" * 23 + r"1\\&=2\end{array}"
    before = typeset(alignment, True, ())
    assert typeset("b_2+" * 40 + "1", True, ()).width < 31
    assert typeset(f"{alignment} ", True, ()).width == before.width > 50


def test_long_inline_math_is_broken_rather_than_shrunk():
    assert typeset("b_3+" * 40 + "1", False, ()).width < 31


def test_thousands_of_formulas_are_all_set(project):
    assert page(project, "$x$ " * 3000).text.count("⟦x⟧") == 3000


def test_a_lone_double_dollar_warns(project):
    assert page(project, "a\n$$b").warnings == [
        (2, "this $$ has no partner, and is printed as text")
    ]


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("$5% x$", "a bare % would hide"),
        ("$\\frac{1}$", "bad math: Missing argument"),
        ("\\begin{align} a", "this \\begin has no matching \\end"),
        ("$\\def\\a{\\a x}\\a$", "bad math: MathJax maximum macro substitution"),
        ("$\\def\\a#1{\\a{#1#1}}\\a{x}$", "bad math: MathJax internal buffer"),
        ("$" + "x" * 20_001 + "$", "over the limit of 20,000 characters"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_math_is_refused_at_its_line(project, typed, message):
    _, line, said = fault(page, project, f"a\n\n{typed}")
    assert (line, said[: len(message)]) == (3, message)


@pytest.mark.parametrize(
    ("typed", "read"),
    [("-3", "−3"), ("{{ 2000 }}", "2,000"), ("{{ 0.5 | percent }}", "50%"), (r"\$1.50", "$1.50")],
)
def test_a_formula_that_is_only_a_number_is_text(project, typed, read):
    made = page(project, f"It is ${typed}$ now.")
    assert (made.text, made.images) == (f"It is {read} now.", [])
