"""A subsection above the first section leaves the sections their numbers."""

import pytest

from markup.pages import page


@pytest.mark.parametrize(
    ("typed", "numbers"),
    [
        ("## a\n\n### b\n\n## c\n\n# d\n\n## e", ["0.1", "0.1.1", "0.2", "1", "1.1"]),
        ("## a\n\n## b\n\n# Notes {-}", ["1", "2", ""]),
    ],
)
def test_sections_count_from_one(project, typed, numbers):
    shown = page(project, f"---\nnumber-sections: true\n---\n\n{typed}", "doc.qmd")
    assert [heading.lead for heading in shown.headings] == numbers
