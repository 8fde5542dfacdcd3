"""Images have the size that they ask for, and a scan has all its pages."""

import io
import re
import zipfile

import pypdfium2
import pytest
from PIL import Image

from support import build, refusal

GREYS = (40, 120, 200)


def saved(kind, size=(600, 300), **options):
    file = io.BytesIO()
    Image.new("RGB", size, "navy").save(file, kind, **options)
    return file.getvalue()


def scan():
    first, *rest = (Image.new("RGB", (85, 110), (grey,) * 3) for grey in GREYS)
    file = io.BytesIO()
    first.save(file, "PDF", save_all=True, append_images=rest, resolution=10)
    return file.getvalue()


def images(pdf):
    parts = (part for page in pdf.document for part in page.get_objects())
    return [part for part in parts if isinstance(part, pypdfium2.PdfImage)]


def greys(pdf):
    return [image.get_bitmap().to_pil().convert("L").getpixel((9, 9)) for image in images(pdf)]


INCHES = {
    "![](fine.png)": 1.5,
    "![](fine.jpg)": 2,
    "![](plain.jpg)": 1,
    "![](fine.png){width=3in}": 3,
    "![](fine.png){height=1in}": 2,
    "![](fine.png){width=4in height=0.5in}": 1,
    "![](fine.png){height=10%}": 1.76,
    "\\includegraphics[scale=0.5]{fine.png}": 0.75,
}


@pytest.fixture
def sized(project):
    project.write("fine.png", saved("PNG", dpi=(400, 400)))
    project.write("fine.jpg", saved("JPEG", dpi=(300, 300)))
    project.write("plain.jpg", saved("JPEG", (96, 48)))
    return "\n\n".join(INCHES)


def test_an_image_has_the_size_that_it_asks_for(project, sized):
    boxes = [image.get_bounds() for image in images(project.pdf(sized))]
    widths = [(right - left) / 72 for left, _, right, _ in boxes]
    assert widths == pytest.approx(list(INCHES.values()), abs=0.01)


@pytest.mark.slow
def test_word_has_the_same_sizes(project, sized):
    source = project.write("doc.md", sized + "\n\n![](plain.jpg){fig-align=right}")
    xml = zipfile.ZipFile(io.BytesIO(build(source, "docx").data)).read("word/document.xml").decode()
    widths = [int(width) / 914_400 for width in re.findall(r'<wp:extent cx="(\d+)"', xml)]
    assert widths == pytest.approx([*INCHES.values(), 1], abs=0.01)
    assert 'w:val="right"' in xml


def test_fig_align_moves_a_figure_to_one_side(project, sized):
    pdf = project.pdf("![](fine.png){fig-align=left}\n\n![Cap.](fine.png){fig-align=right}")
    left, right = (image.get_bounds() for image in images(pdf))
    assert (left[0], right[2]) == pytest.approx((111.6, 500.4), abs=1)


def test_a_scan_prints_every_page_and_then_its_caption(project):
    project.write("scan.pdf", scan())
    pdf = project.pdf("See @fig-scan.\n\n![My work.](scan.pdf){#fig-scan}")
    assert greys(pdf) == pytest.approx(GREYS, abs=3)
    assert len(pdf.pages) == 3
    assert "See Figure 1." in pdf.pages[0] and "Figure 1. My work." in pdf.pages[2]


def test_one_page_of_a_scan_may_be_asked_for(project):
    project.write("scan.pdf", scan())
    assert greys(project.pdf("![](scan.pdf){page=2}")) == pytest.approx([GREYS[1]], abs=3)
    for page in ("0", "4", "two"):
        message = refusal(project.pdf, f"![](scan.pdf){{page={page}}}")
        assert f"has no page `{page}`" in str(message)
