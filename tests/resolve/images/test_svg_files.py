"""SVG as drawing programs save it."""

import pytest

from markup.pages import fault, page
from support import Pdf, build

HTML = '<foreignObject><p xmlns="http://www.w3.org/1999/xhtml">Start here</p></foreignObject>'
FLOWED = '<flowRoot><rect width="90" height="40"/><flowPara>Start here</flowPara></flowRoot>'


def placed(project, content):
    opening = '<svg xmlns="http://www.w3.org/2000/svg" width="200" height="60">'
    project.write("a.svg", f"{opening}{content}</svg>".encode())
    return "Text.\n\n![](a.svg)"


@pytest.mark.parametrize("content", [HTML, FLOWED, f"<switch>{HTML}</switch>"])
def test_flowed_text_is_printed_plainly_with_a_warning(project, content):
    found = page(project, placed(project, content))
    message = "a PDF or a Word file shows this text of `a.svg` unstyled: “Start here”"
    assert found.warnings == [(3, message)]
    assert b"rect" not in found.images[0].data  # which would be drawn in black
    assert "Start here" in Pdf(build(project.folder / "doc.md").data).text


@pytest.mark.parametrize(
    ("shift", "side"),
    [
        ('baseline-shift="super"', 1),
        ('style="baseline-shift:sub"', -1),
        ('baseline-shift="40%"', 1),
    ],
)
def test_a_shifted_baseline_is_shifted_and_then_restored(project, shift, side):
    typed = placed(project, f'<text x="9" y="30">7<tspan {shift}>7</tspan>7</text>')
    letters = project.pdf(typed).document[0].get_textpage()
    sevens = [i for i in range(letters.count_chars()) if letters.get_text_range(i, 1) == "7"]
    before, shifted, after = (letters.get_charbox(i)[1] for i in sevens[:3])
    assert side * (shifted - before) > 2
    assert after == pytest.approx(before, abs=0.01)


def test_a_switch_prints_one_choice_and_an_accent_is_on_its_letter(project):
    label = f'<switch>{HTML}<text y="20">Cafe\u0301</text></switch>'
    notice = '<switch><g/><text y="50">Text is not SVG</text></switch>'
    report = build(project.write("doc.md", placed(project, label + notice)))
    text = Pdf(report.data).text
    assert "Café" in text
    assert "not SVG" not in text
    assert not report.warnings


def test_a_link_to_another_file_is_refused_at_its_line(project):
    typed = placed(project, '<image href="photo.png"/>')
    message = "the image `a.svg` links to another file, `photo.png`"
    assert fault(page, project, typed) == ("doc.md", 3, message)


def test_a_logo_is_treated_as_any_other_image(project):
    placed(project, HTML + '<switch><g/><text y="50">Not SVG</text></switch>')
    report = build(project.write("doc.md", "---\nlogo: a.svg\n---\nText."))
    [warning] = report.warnings
    assert (warning.place.line, warning.message[-12:]) == (2, "“Start here”")
    assert "Not SVG" not in Pdf(report.data).text
