import pytest


@pytest.mark.parametrize("piece", ["`sample_variance`", "**sample_variance**"])
def test_a_word_in_an_italic_paragraph_is_not_split(project, piece):
    words = " ".join(f"{'a' * (count % 7 + 1)} {piece}" for count in range(60))
    assert project.pdf(f"<i>{words}</i>").text.count("sample_variance") == 60


def test_an_italic_word_that_is_longer_than_a_line_is_still_split(project):
    pdf = project.pdf(f"*See `this` {'m' * 200}*")
    assert not pdf.pages_with_ink_in_the_margins()
    assert pdf.text.count("m") == 200
