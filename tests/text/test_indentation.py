import pytest

from markup.pages import page
from reroll.text.indentation import indented_code


@pytest.mark.parametrize("label", ["1", "note", "a-much-longer-label"])
@pytest.mark.parametrize("name", ["doc.md", "doc.qmd"])
def test_a_footnote_has_a_second_paragraph_whatever_its_label(project, label, name):
    text = f"A[^{label}].\n\n[^{label}]: First.\n\n    Second $\\frac{{b}}{{2}}$.\n"
    assert r"Second ⟦\frac{b}{2}⟧" in page(project, text, name).text


@pytest.mark.parametrize(
    ("above", "margin"),
    [
        ("Text", 0),
        ("- Item\n\nText", 0),
        ("- Item", 2),
        ("(a) Item", 4),
        ("(a) Item\n\n  More", 4),
        ("::: note\n2. Item", 3),
        ("[^a-long-label]: Note", 4),
    ],
)
def test_code_starts_four_spaces_past_the_margin(above, margin):
    code = " " * (margin + 4) + "x"
    text = f"{above}\n\n{code}\n"
    assert [text[start:end] for start, end in indented_code(text).items()] == [code]
    assert not indented_code(f"{above}\n\n{code[1:]}\n")
