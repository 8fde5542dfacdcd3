"""What does not fit is given room, or stops the build at its line."""

import io
import re

import pytest
from matplotlib.figure import Figure

from markup.pages import fault, page
from support import Pdf, build

WORDS = [f"w{number}x" for number in range(1500)]
LONG = " ".join(WORDS)


def words_on_the_pages(pdf):
    """Those between the header and the footer."""
    texts = (sheet.get_textpage().get_text_bounded(bottom=55, top=740) for sheet in pdf.document)
    return re.findall(r"w\d+x", " ".join(texts))


@pytest.mark.parametrize(
    "typed",
    [
        rf"\begin{{minipage}}{{0.8\textwidth}}{LONG}\end{{minipage}}",
        rf"\fbox{{\parbox{{\textwidth}}{{{LONG}}}}}",
        f"A call.^[{LONG}]",
        f"::: {{layout-ncol=2}}\n{LONG}\n\nBeside it.\n:::",
        f'<div style="width:1200px">{LONG}</div>',
        f'<div style="height:50px; overflow-y:scroll">{LONG}</div>',
    ],
    ids=lambda typed: typed[:16],
)
def test_what_is_too_large_goes_on_to_the_next_page(project, typed):
    pdf = project.pdf(typed)
    assert words_on_the_pages(pdf) == WORDS
    assert pdf.pages_with_ink_in_the_margins() == []


@pytest.mark.parametrize(
    ("style", "message"),
    [
        ("white-space:nowrap", "this runs off the page"),
        ("margin-left:-400px", "this runs off the page"),
        ("height:1em; overflow:hidden", "this is cut off by its box"),
    ],
)
def test_what_still_does_not_fit_is_refused_at_its_line(project, style, message):
    typed = f'One.\n\n<div style="{style}">{" ".join(WORDS[:60])}</div>'
    _, line, said = fault(project.pdf, typed)
    assert (line, said.partition(":")[0]) == (3, message)


def test_an_image_over_the_footer_is_refused(project):
    typed = 'One.\n\n<svg width="50" height="920"><path d="M0 0H9V900Z"/></svg>'
    assert fault(project.pdf, typed)[2].startswith("this runs over the foot of the page")


def test_footnotes_keep_their_numbers_after_a_long_one_and_their_lists_too(project):
    pdf = project.pdf(f"A^[{LONG[:4000]}] B[^b]\n\n[^b]: Steps:\n\n    1. Roll\n    2. Count")
    assert re.search(r"A ?1 B ?2", pdf.text)
    assert re.search(r"2\. Steps: .*Roll.*Count", pdf.text)
    assert sorted(re.findall(r"\d\.", pdf.text)) == ["1.", "1.", "2.", "2."]


def test_wide_output_is_set_smaller_rather_than_wrapped(project):
    row = "|".join(["a column "] * 8)
    pdf = project.pdf(f"1. a\n    a. b\n\n        ```text\n        {row}\n        ```")
    assert row.strip() in pdf.text
    assert pdf.pages_with_ink_in_the_margins() == []


def test_a_word_of_thousands_of_letters_is_given_places_to_break(project):
    assert max(map(len, page(project, "q" * 3000).skeleton.split("<wbr>"))) == 500
    assert project.pdf("q" * 3000).text.count("q") == 3000


def test_chunks_in_columns_stand_side_by_side(project):
    chunks = "".join(f"```{{python}}\nprint('{side}' * 2)\n```\n\n" for side in ("L", "R"))
    text = project.pdf(f"::: {{layout-ncol=2}}\n{chunks}:::", "a.qmd").document[0].get_textpage()
    left, right = (
        text.get_charbox(text.search(word, match_case=True).get_next()[0]) for word in ("LL", "RR")
    )
    assert left[1] == pytest.approx(right[1], abs=1)
    assert left[0] < 300 < right[0]


def test_a_figure_grows_to_hold_its_title(project):
    code = (
        "from reroll import figure\n@figure\ndef f(ax):\n    ax.plot([1])\n    ax.set_title({!r})"
    )
    widths = []
    for title in ("Short", "A title that goes on and on, " * 5):
        project.write("f.py", code.format(title))
        [image] = page(project, "---\nsimulation: f.py\n---\n![A.]({{ f }})").images
        widths.append(float(re.search(rb'viewBox="0 0 ([\d.]+)', image.data)[1]) / 72)
    assert widths[0] == pytest.approx(5.4)
    assert widths[1] > 7


def test_right_to_left_words_are_in_order_or_warned_of(project):
    report = build(project.write("a.md", "אאא **בבב** גגג\n\nThen דדד **ההה** too."))
    text = Pdf(report.data).document[0].get_textpage()
    lefts = [text.get_charbox(text.search(word * 3).get_next()[0])[0] for word in "אבג"]
    assert lefts == sorted(lefts, reverse=True)
    assert [warning.place.line for warning in report.warnings] == [3]


def test_another_tools_document_goes_on_without_an_image_or_a_glyph(project):
    typed = "![A badge](https://example.invalid/a.png)\n\n<img src='no.png'>\n\nDone \U0010fffd."
    report = build(project.write("a.qmd", typed))
    assert [warning.place.line for warning in report.warnings] == [1, 3, 5]
    for words in ("Missing image: A badge", "Missing image: no.png", "Done [U+10FFFD]."):
        assert words in Pdf(report.data).text


def test_a_figure_saved_as_a_pdf_is_shown_at_its_own_size(project):
    saved = io.BytesIO()
    Figure(figsize=(2, 1)).savefig(saved, format="pdf")
    project.write("plot.pdf", saved.getvalue())
    read = page(project, "![A plot.](plot.pdf)")
    assert 'style="width:144.0pt;"' in read.html
    assert read.images[0].kind == "image/png"
