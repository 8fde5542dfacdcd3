import pytest

from markup.pages import SQUARE, fault, page
from reroll.document import nodes as n
from reroll.document.tree import find


@pytest.mark.parametrize(
    ("attributes", "text"),
    [
        ("#cnj-a", "Conjecture 1. Body. Conjecture 1"),
        ("#alg-a", "Algorithm 1. Body. Algorithm 1"),
        ("#rem-a", "Remark 1. Body. Remark 1"),
        ("#sol-a", "Solution 1. Body. Solution 1"),
        ('#thm-a name="On $e$"', "Theorem 1 (On ⟦e⟧). Body. Theorem 1"),
        ('#wrn-a .callout-warning title="*Mind*"', "Warning 1: Mind Body. Warning 1"),
    ],
)
def test_each_kind_of_block_is_numbered_and_referred_to(project, attributes, text):
    read = page(project, f"::: {{{attributes}}}\nBody.\n:::\n\n&nbsp;@{attributes[1:6]}", "a.qmd")
    assert (read.text, read.warnings) == (text, [])


@pytest.mark.parametrize("kind", ["proof", "remark", "solution"])
def test_a_proof_has_a_lead_and_no_number(project, kind):
    assert page(project, f"::: {kind}\nSo.\n:::", "a.qmd").text == f"{kind.capitalize()}. So."


def test_bookdown_names_a_theorem_by_its_class(project):
    text = "---\noutput: bookdown::html_document2\n---\n\\@ref(lem:a)\n\n::: {.lemma #a}\nSo.\n:::"
    assert page(project, text, "a.Rmd").text == "1 Lemma 1. So."


def test_references_in_a_group_lose_their_brackets(project):
    text = "[@sec-a; -@sec-b] or [Part @sec-a, @sec-b]\n\n# A {#sec-a}\n\n# B {#sec-b}"
    assert page(project, text).text.startswith("Section 1, 2 or Part 1, Section 2")


@pytest.mark.parametrize(
    ("typed", "text", "line", "message"),
    [
        ("a @fig-no", "a Figure ??", 1, "nothing has the label `fig-no`"),
        ("[a](#no)", "a", 1, "nothing has the label `no`"),
        ("a [@no, p. 2]", "a [@no?, p. 2]", 1, "no reference has the key `no`"),
        (
            "# A {#sec-a}\n\n# B {#sec-a}\n\n@sec-a",
            "A B Section 1 sec-a?",
            3,
            "the label `sec-a` is used twice",
        ),
        ("a\n\n::: note\nb", "a b", 3, "this div is never closed"),
        ("a\n\n:::", "a :::", 3, "this ::: closes no div"),
        ("::: {.note} a", "::: {.note} a", 1, "this div cannot be read"),
        (
            "- ::: note\n  a\n\nb",
            "a b",
            1,
            "this div opens inside a list or a quotation, and does not close inside it",
        ),
    ],
)
def test_what_quarto_gets_past_is_a_warning_there_alone(project, typed, text, line, message):
    read = page(project, typed, "a.qmd")
    assert (read.text, read.warnings) == (text, [(line, message)])
    assert fault(page, project, typed) == ("doc.md", line, message)


def test_a_faulty_div_that_may_hide_something_is_refused(project):
    text = "::: {.content-hidden} Key.\n:::"
    assert fault(page, project, text, "a.qmd") == ("a.qmd", 1, "this div cannot be read")


@pytest.mark.parametrize(
    ("layout", "columns"),
    [("layout-nrow=1", [3]), ('layout="[40,-5,55]"', [2]), ('layout="[[1,1],[1]]"', [1, 2, 1])],
)
def test_a_layout_gives_rows(project, layout, columns):
    project.write("a.svg", SQUARE)
    read = page(project, f"::: {{{layout}}}\n" + "![](a.svg)\n\n" * 3 + ":::", "a.qmd")
    assert [panel.columns for panel in find(n.Columns, read.document)] == columns
    assert read.html.count("<img") == 3


def test_columns_stand_side_by_side(project):
    text = ":::: columns\n" + '::: {.column width="50%"}\nA\n:::\n' * 2 + "::::"
    [panel] = find(n.Columns, page(project, text, "a.qmd").document)
    assert panel.columns == 2


def test_tabs_are_not_sections(project):
    read = page(project, "# A\n\n::: panel-tabset\n## Plot\nx\n\n## Data\ny\n:::", "a.qmd")
    assert (read.text, len(read.headings)) == ("A Plot x Data y", 1)


def test_the_tables_of_a_panel_are_lettered(project):
    tables = "".join(f"| a |\n|---|\n| b |\n\n: Part {{#tbl-{name}}}\n\n" for name in "lr")
    text = f"@tbl-p, @tbl-r\n\n::: {{#tbl-p layout-ncol=2}}\n{tables}Both\n:::"
    assert page(project, text, "a.qmd").text.startswith("Table 1, Table 1(b) Table 1. Both")
