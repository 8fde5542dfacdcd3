import pytest


def span(pdf, words):
    """The left and right edges of the first place where some words stand, in points."""
    text = pdf.document[0].get_textpage()
    start, count = text.search(words).get_next()
    return text.get_charbox(start)[0], text.get_charbox(start + count - 1)[2]


def test_a_space_in_code_keeps_its_width_on_a_justified_line(project):
    line = "so `x y` is here, with a few more of the small words that fill up a line to END"
    alone, justified = project.pdf(line), project.pdf(f"{line} `{'w' * 40}`")
    assert span(justified, "END")[1] > span(alone, "END")[1] + 10
    (left, right), (start, end) = span(alone, "x y"), span(justified, "x y")
    assert end - start == pytest.approx(right - left, abs=0.05)


def test_a_line_of_a_few_words_is_left_short(project):
    alone, before_code = (
        project.pdf("Just three words"),
        project.pdf(f"Just three words `{'w' * 68}`"),
    )
    assert span(before_code, "words") == pytest.approx(span(alone, "words"))
