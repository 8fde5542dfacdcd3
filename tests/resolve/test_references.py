import pytest

from markup.pages import SQUARE, Page, fault, page

BIB = r"""
@book{dice, author = {Ann Example}, title = {On Dice}, publisher = {Nowhere}, year = 2001}
@article{law, author = {B. M{\"u}ster and C. Sample}, title = {The $t$ Law}, journal = {J},
  year = 2002}
@online{site, title = {A Site}, date = {2003-01-02}}
"""
CITING = "---\nbibliography: a.bib\n---\n"
PROBLEMS = "statement: Roll.\nproblems:\n  - {id: one, points: 2, statement: 'Why {{ 6 }}?'}"


def test_references_reach_forwards_and_backwards(project):
    project.write("a.svg", SQUARE)
    read = page(
        project,
        "---\nnumber-sections: true\n---\n"
        "@sec-b, @Fig-a, [-@fig-a], [Fig. @fig-a], \\@ref(fig:a), @thm-a, [back](#first-part)\n\n"
        "# First part\n\n## Aside {-}\n\n## B {#sec-b}\n\n![Cap](a.svg){#fig-a}\n\n"
        "::: {#thm-a}\nTrue.\n:::",
    )
    assert read.text.startswith("Section 1.1, Figure 1, 1, Fig. 1, 1, Theorem 1, back")
    assert [heading.lead for heading in read.headings] == ["1", "", "1.1"]


def test_the_parts_of_a_panel_are_lettered(project):
    project.write("a.svg", SQUARE)
    parts = "![L](a.svg){#fig-l}\n\n![R](a.svg){#fig-r}"
    read = page(project, f"::: {{#fig-p layout-ncol=2}}\n{parts}\n\nBoth\n:::\n\n@fig-r")
    assert read.text == "(a) L(b) RFigure 1. Both Figure 1(b)"


@pytest.mark.parametrize(
    ("typed", "line", "message"),
    [
        ("a\nb @fig-no", 2, "nothing has the label `fig-no`"),
        ("a $x\ny$ @fig-no", 2, "nothing has the label `fig-no`"),
        ("[a](#no)", 1, "nothing has the label `no`"),
        ("# A {#sec-a}\n\n# B {#sec-a}", 3, "the label `sec-a` is used twice"),
        ("a [@no]", 1, "no reference has the key `no`"),
    ],
)
def test_a_reference_to_nothing_is_refused(project, typed, line, message):
    assert fault(page, project, typed) == ("doc.md", line, message)


def test_works_are_numbered_as_they_are_cited(project):
    project.write("a.bib", BIB)
    read = page(project, CITING + r"[@law, p. 3; @site], @law, \cite[ch. 2]{dice}, a@b.org")
    assert read.text.startswith("[1, p. 3; 2], Müster and Sample [1], [3, ch. 2], a@b.org")
    assert read.text.endswith(
        "References B. Müster and C. Sample. The t Law. J, 2002.A Site. 2003."
        "Ann Example. On Dice. Nowhere, 2001."
    )


def test_a_problem_is_asked_and_answered(project):
    template = "{{ problem_statement() }}\n# Six {#prb-one}\n\n::: answer\nSides.\n:::\n\n@prb-one"
    assert Page(project.assignment(template, config=PROBLEMS)).text == (
        "Roll. Problem 1 (2 points). Why 6? 2 pointsProblem 1 Six Answer. Sides. Problem 1"
    )


@pytest.mark.parametrize(
    ("template", "place"),
    [
        ("Text", ("a.yaml", 6)),
        ("\n".join(["a", "", "# Six {#prb-one}", "::: answer", ":::"]), ("a.md", 3)),
    ],
)
def test_an_unanswered_problem_stops_all_but_a_draft(project, template, place):
    config = project.assignment(template, config=PROBLEMS)
    assert fault(Page, config) == (*place, "problem `one` has no answer")
    assert Page(config, draft=True).warnings == [(place[1], "problem `one` has no answer")]


def test_the_labels_that_we_make_give_way_to_the_authors(project):
    text = "# Dice\n\n# Mine {#sec-code}\n\n# Other {#dice}\n\n@sec-code\n\n"
    read = page(project, text + "```{python}\n#| echo: false\nx = 1\n```")
    labels = [heading.attributes.id for heading in read.headings]
    assert labels[:4] == ["dice-1", "sec-code", "dice", "sec-code-1"]
    assert read.text.endswith("Section 2")


def test_the_contents_have_all_of_a_heading_but_its_footnote(project):
    heading = "# One^[A note.] [two](#mine) [three]{.mark #mine} four"
    pdf = project.pdf(f"---\ntoc: true\ncover: true\n---\n{heading}")
    assert "Contents One two three four" in pdf.pages[1]
    assert "A note" not in pdf.pages[1]
    assert pdf.bookmarks == ["One two three four"]


def test_what_is_hidden_is_neither_counted_nor_checked(project):
    hidden = "::: content-hidden\n$$a$$ {#eq-a} \\unheard{of} ![](no.png) $\\nope$\n:::"
    read = page(project, f"{hidden}\n\n$$b$$ {{#eq-b}}")
    assert (read.text, read.warnings) == ("⟦b⟧(1)", [])


def test_a_heading_without_a_number_makes_no_number_repeat(project):
    read = page(project, "---\nnumber-sections: true\n---\n# A\n## B\n# C {-}\n## D\n# E\n## F")
    assert [heading.lead for heading in read.headings] == ["1", "1.1", "", "1.2", "2", "2.1"]
