import pytest

from markup.pages import SQUARE, page


@pytest.mark.parametrize("file", ["plot.svg", "my plot (1).svg"])
@pytest.mark.parametrize("before", ["", "See [the notes](notes) and "])
def test_an_image_is_found_after_a_link_on_its_line(project, before, file):
    project.write(file, SQUARE)
    read = page(project, f"{before}![Data from [a site](https://example.org).]({file})", "a.qmd")
    assert not read.warnings
    assert len(read.images) == 1
