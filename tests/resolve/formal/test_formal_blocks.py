"""Appendices of the author's own, algorithms, a nomenclature, and where a page may turn."""

import pytest

from markup.pages import page

TABLE = "| a |\n| - |\n| 1 |\n\n: Caption. {{#tbl-{}}}\n\n"


def leads(found):
    return [heading.lead for heading in found.headings]


@pytest.mark.parametrize(
    ("mark", "attribute"),
    [("", "{.appendix}"), ("\\appendix\n\n", ""), ("# (APPENDIX) Appendix {-}\n\n", "")],
)
def test_each_appendix_counts_afresh_and_ours_letter_on(project, mark, attribute):
    text = (
        "---\nnumber-sections: true\nparams: {n: 1}\n---\n"
        f"# Body\n\n@tbl-a, @tbl-b, @tbl-c, @eq-c, @alg-c.\n\n{TABLE.format('a')}{mark}"
        f"# One {attribute}\n\n{TABLE.format('b')}# Two {attribute}\n\n## Part\n\n"
        f"{TABLE.format('c')}$$ x $$ {{#eq-c}}\n\n::: {{#alg-c}}\nGo.\n:::\n"
    )
    found = page(project, text, "doc.qmd")
    assert "Table 1, Table A.1, Table B.1, Equation B.1, Algorithm B.1." in found.text
    assert leads(found) == ["1", "Appendix A", "Appendix B", "B.1", "Appendix C"]
    assert "Table C.1." in found.appendices
    assert found.warnings == []


def test_the_body_goes_on_with_its_own_numbers_after_an_appendix(project):
    text = f"---\nnumber-sections: true\n---\n## A\n\n{TABLE.format('a')}## B {{.appendix}}\n\n"
    found = page(project, f"{text}## C\n\n{TABLE.format('c')}")
    assert leads(found) == ["1", "Appendix A", "2"]
    assert "Table 2." in found.text


def test_an_algorithm_has_its_title_on_a_line_above_its_steps(project):
    found = page(project, "::: {#alg-a}\n## Sort\n\n1. Split.\n2. Merge.\n:::\n")
    assert '<p class="algorithm-title"><strong>Algorithm 1.</strong> Sort</p><ol>' in found.html


def test_a_nomenclature_has_each_symbol_beside_its_meanings(project):
    found = page(project, "::: nomenclature\n$x$\n: Length\n: Place\n\nRSS\n\n: A *sum*\n:::\n")
    assert found.rows == [["⟦x⟧", "Length"], ["", "Place"], ["RSS", "A <em>sum</em>"]]
    [(line, message)] = page(project, "::: nomenclature\nx: Length\n:::\n").warnings
    assert (line, message) == (1, "this nomenclature has no definition list")


def test_a_page_does_not_turn_within_a_list(project):
    found = page(project, "- ::: landscape\n  Text.\n  :::\n")
    assert found.warnings == [(1, "the page cannot be turned here")]
    assert "landscape" not in found.html


@pytest.mark.parametrize("name", ["landscape", "sidewaystable", "sidewaysfigure"])
def test_latex_turns_a_page_too(project, name):
    found = page(project, f"\\begin{{{name}}}\nText.\n\\end{{{name}}}\n", "doc.Rmd")
    assert found.html.startswith('<div class="landscape">')
    assert found.warnings == []
