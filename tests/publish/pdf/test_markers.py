import pytest


@pytest.mark.parametrize("gap", ["\n", "\n\n"])
def test_a_number_stands_on_the_baseline_of_a_tall_first_line(project, gap):
    pdf = project.pdf(rf"1. Here $\begin{{pmatrix}}a\\b\\c\end{{pmatrix}}${gap}2. Next")
    text = pdf.document[0].get_textpage()
    one, here, two, after = (
        text.get_charbox(text.search(word).get_next()[0])[1] for word in ("1.", "He", "2.", "Ne")
    )
    assert (one, two) == pytest.approx((here, after), abs=0.5)
