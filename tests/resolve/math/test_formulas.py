import re

import pypdfium2
import pytest

import reroll
from markup.pages import page


def drawn(project, text, name="doc.qmd"):
    """Each glyph of the last formula, and all the moves that place them."""
    made = page(project, text, name)
    assert not made.warnings
    return re.findall(r' d="[^"]+"|viewBox="[^"]+"|scale\(0[^)]*\)', made.images[-1].data.decode())


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        *(
            (rf"\{font}{{B^TB_ij}}", rf"\{font}{{B^{{T}}B_{{i}}j}}")
            for font in ("mathbf", "mathrm", "mathit", "mathsf", "mathcal", "bm", "operatorname")
        ),
        ("x^.5", "x^{.}5"),
        (r"\text{p_1 < 5%}", r"\text{p\_1 < 5\%}"),
        (r"\ce{CO2}", r"\mathrm{CO}{\vphantom{A}}_{\smash[t]{2}}"),
        (r"\pdv{f}{x}\div\Re", r"\frac{\partial f}{\partial x}÷ℜ"),
        (r"x\tag{2}", r"x\qquad\text{(2)}"),
    ],
)
def test_math_is_read_as_its_author_meant(project, typed, meant):
    assert drawn(project, f"${typed}$") == drawn(project, f"${meant}$")


def test_a_tabular_in_math_is_an_array_of_text(project):
    typed = r"$$\begin{tabular}{lr}a b&$x$\\ \hline +&y_1\end{tabular}$$"
    meant = r"$$\begin{array}{lr}\text{a b}&x\\ \hline +&y_1\end{array}$$"
    assert drawn(project, typed) == drawn(project, meant)


def test_physics_changes_div_only_where_it_is_loaded(project):
    header = "---\nheader-includes: \\usepackage{bm,physics}\n---\n"
    assert drawn(project, header + r"$\div$") == drawn(project, r"$\divergence$")
    assert drawn(project, r"$\div$") == drawn(project, "$÷$")
    assert "sequence \\var" in page(project, r"$\abs{x}\var(X)$", "doc.qmd").warnings[0][1]


def test_prose_and_tags_may_stand_among_rows(project):
    typed = r"$$\begin{aligned}a&=b\tag{p}\\\intertext{so}c&=d\tag{q}\end{aligned}$$"
    assert re.sub("⟦.*?⟧", "", page(project, typed).text) == "(p)so(q)"


ROWS = r"\\".join(rf"y_{{{row}}} &= \int_0^{{{row}}} \frac{{dx}}{{x}}" for row in range(40))


@pytest.mark.slow
def test_a_tall_alignment_goes_on_to_the_next_page(project, tmp_path):
    text = f"---\nappendices: false\n---\n\\begin{{align}}{ROWS}\\end{{align}}"
    reroll.build(project.write("doc.md", text.encode()), output=tmp_path / "doc.pdf")
    pages = pypdfium2.PdfDocument(tmp_path / "doc.pdf")
    printed = " ".join(sheet.get_textpage().get_text_bounded(bottom=65) for sheet in pages)
    assert re.findall(r"\((\d+)\)", printed) == [str(number) for number in range(1, 41)]


@pytest.mark.parametrize(
    "tex", [rf"\begin{{aligned}}{ROWS}\end{{aligned}}", ROWS.replace("&", "")], ids=len
)
def test_the_rows_of_a_tall_display_share_their_width_and_leave_no_gap(project, tex):
    images = page(project, f"$${tex}$$").images
    boxes = [re.search(rb'viewBox="([^"]+)"', image.data)[1].split() for image in images]
    assert len(boxes) == 40
    assert len({(left, width) for left, _, width, _ in boxes}) == 1
    ends = [float(top) + float(height) for _, top, _, height in boxes]
    assert ends[:-1] == pytest.approx([float(box[1]) for box in boxes[1:]], abs=0.2)


def test_a_wide_alignment_is_broken_into_lines(project):
    made = page(project, r"\begin{align}y&=" + "c_2+" * 60 + r"1\\z&=2\end{align}")
    assert float(re.search(rb'viewBox="\S+ \S+ (\S+)', made.images[0].data)[1]) < 33_000
    assert made.images[0].data.count(b"<path") == 2 + 3 * 60 + 1 + 3
    assert not made.warnings


@pytest.mark.parametrize("cells", ["1000&" * 25, r"1\\" * 80], ids=["wide", "tall"])
def test_a_formula_that_shrinks_past_reading_warns(project, cells):
    ((line, said),) = page(project, f"a\n\n$$\\begin{{pmatrix}}{cells}1\\end{{pmatrix}}$$").warnings
    assert line == 3
    assert said.startswith("this formula fits the page only at")
