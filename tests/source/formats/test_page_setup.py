import pytest

from reroll.source.formats.page_setup import margins
from support import Pdf, build


@pytest.mark.parametrize(
    ("metadata", "header", "sides"),
    [
        ({"geometry": "margin = 1in"}, "", (1, 1, 1, 1)),
        ({"geometry": ["left=2.54cm, right=12.7mm", "letterpaper"]}, "", (1, 0.5, 1, 1)),
        ({"geometry": "margin=1in", "margin_top": "0.5in"}, "", (0.5, 1, 1, 1)),
        ({}, "\\usepackage[hmargin=.75in]{geometry}\n% \\geometry{top=9in}", (1, 0.75, 1, 0.75)),
    ],
)
def test_margins_are_read_as_latex_reads_them(metadata, header, sides):
    assert margins(metadata, [header], "letter").sides == pytest.approx(sides)


@pytest.mark.parametrize("geometry", ["margin=2in", "margin=0in", "margin=1in,landscape", "a=1in"])
def test_margins_that_cannot_be_given_are_named(project, geometry):
    built = build(project.write("a.qmd", f"---\ngeometry: {geometry}\n---\nText."), to="html")
    assert built.warnings[0].message.endswith("ignored: `geometry`")


def test_the_page_has_its_margins_its_depth_of_contents_and_plain_code(project):
    front = "geometry: margin=1in\ntoc: true\ntoc-depth: 4\ncode-line-numbers: false"
    code = "x = '" + "a" * 85 + "'"
    body = f"# A\n\n## B\n\n### C\n\n#### Deep\n\n##### Deeper\n\n```python\n{code}\n```\n"
    built = build(project.write("a.qmd", f"---\n{front}\n---\n{body}"))
    pdf = Pdf(built.data)
    assert not built.warnings
    assert f"Deeper {code}" in pdf.text
    assert (pdf.text.count("Deep "), pdf.text.count("Deeper")) == (2, 1)
    text = pdf.document[0].get_textpage()
    assert text.get_charbox(0)[0] == pytest.approx(72, abs=1.5)
