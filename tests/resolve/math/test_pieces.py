import re
import unicodedata

import pytest

from markup.pages import page
from reroll.resolve.math.mathjax import typeset
from support import build

SUM = " + ".join(str(number) for number in range(1000, 1030))


def characters(formula):
    codes = re.findall(r'data-c="(\w+)"', formula.image.data.decode())
    return unicodedata.normalize("NFKC", "".join(chr(int(code, 16)) for code in codes))


@pytest.mark.parametrize(
    ("tex", "pieces"),
    [
        ("1111 + 2222 = -3333", ["1111+", "2222=", "−3333"]),
        (r"\displaystyle 1111 \times 2222 < 3333", ["1111×", "2222<", "3333"]),
        (r"{1111 + 2222} = \left(3333 + 4444\right)", ["1111+2222=", "(3333+4444)"]),
        (r"1111 + \nobreak 2222, \allowbreak 3333", ["1111+2222,", "3333"]),
        (r"\frac{1111 + 2222}{3} x^{4444 + 5555}", []),
        ("11 + 22 = 33", []),
    ],
)
def test_an_inline_formula_is_cut_where_tex_may_break_it(tex, pieces):
    formula = typeset(tex, False, ())
    assert [characters(piece) for piece in formula.pieces] == pieces
    if pieces:
        assert sum(piece.width for piece in formula.pieces) == pytest.approx(formula.width)


def test_a_long_formula_runs_over_lines_and_is_described_and_copied_once(project):
    pdf = project.pdf(f"Before ${SUM}$ after.")
    assert pdf.alts == [SUM]
    assert f"Before{SUM}after.".replace(" ", "") in pdf.text.replace(" ", "")
    text = pdf.document[0].get_textpage()
    start, first, last = (
        text.get_charbox(text.search(word).get_next()[0])[1] for word in ("Before", "1000", "1029")
    )
    assert first == pytest.approx(start, abs=1)
    assert last < first - 20


def test_the_web_page_describes_a_formula_once(project):
    html = build(project.write("doc.md", f"${SUM}$"), to="html").data.decode()
    assert re.findall(r'<img class="math"[^>]*alt="([^"]*)"', html) == [SUM] + [""] * 29


def test_a_formula_in_a_table_stays_whole(project):
    assert len(page(project, "| a |\n|---|\n| $1111 + 2222 = 3333$ |").images) == 1
