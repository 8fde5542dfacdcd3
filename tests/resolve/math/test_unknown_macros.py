import pytest

from markup.pages import page


@pytest.mark.parametrize(
    ("typed", "shown", "names"),
    [
        (r"$\alpha_{\angl{5}} = \ratio{1}{2}$", r"α\angl{5}=\ratio{1}{2}", ["angl", "ratio"]),
        (r"$\text{a \odd{b}} \alpha^\odd$", r"a\odd{b}α\odd", ["odd"]),
        ("\\newcommand{\\mine}{\\odd\\alpha}\n\n$\\mine$", r"\oddα", ["odd"]),
    ],
)
def test_an_unknown_macro_spoils_only_itself(project, typed, shown, names):
    assert shown in project.pdf(typed, "doc.qmd").text.replace(" ", "")
    said = [message for _, message in page(project, typed, "doc.qmd").warnings]
    assert said == [
        f"bad math: Undefined control sequence \\{name}; it is shown in red" for name in names
    ]


def test_a_formula_with_another_fault_too_is_shown_as_typed(project):
    made = page(project, r"$\odd \frac{1}$", "doc.qmd")
    assert (made.text, len(made.warnings)) == (r"\odd \frac{1}", 1)


def test_a_reference_may_stand_inside_text(project):
    rows = r"a &= b \label{eq:a} \\ &= c \text{ by \eqref{eq:a}, \textbf{or \ref{eq:a}}}"
    assert "by(1),or1" in project.pdf(rf"\begin{{align}}{rows}\end{{align}}").text.replace(" ", "")


@pytest.mark.parametrize(
    "typed",
    [
        r"$$\mbox{\boldmath$\theta$}$$",
        r"$$\mbox{\boldmath{$\theta$}}$$",
        "\\newcommand{\\vect}[1]{\\mbox{\\boldmath $#1$}}\n\n$\\vect{\\theta}$",
    ],
)
def test_boldmath_makes_a_symbol_bold(project, typed):
    bold_italic_theta = b'data-c="1D73D"'
    assert bold_italic_theta in page(project, typed).images[-1].data
