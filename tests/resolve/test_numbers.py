"""Only what is shown is counted."""

import pytest

from markup.pages import fault, page
from support import Pdf, build

HIDDEN_PROBLEM = """\
## A {#prb-a points=5}

::: answer
x
:::

::: {.content-visible when-profile=honours}
## B {#prb-b points=10}

::: answer
y
:::
:::

## C {#prb-c points=2}

::: answer
z
:::
"""


def test_latex_theorems_are_counted_with_the_others_and_only_if_shown(project):
    typed = (
        "::: hidden\n\\begin{lemma}Hidden.\\end{lemma}\n:::\n\n\\begin{lemma}Shown.\\end{lemma}\n\n"
        "::: {#thm-a}\nFirst.\n:::\n\n\\begin{theorem}\\label{b}Second.\\end{theorem}\n\n\\ref{b}"
    )
    made = page(project, typed, "doc.qmd")
    assert made.text == "Lemma 1. Shown. Theorem 1. First. Theorem 2. Second. 2"


def test_a_declared_theorem_shares_the_count_of_its_noun(project):
    typed = (
        "\\newtheorem{main}{Theorem}\n\\newtheorem{step}[main]{Step}\n\n::: {#thm-a}\nA.\n:::\n\n"
        "\\begin{main}B.\\end{main}\n\n\\begin{step}C.\\end{step}"
    )
    assert page(project, typed, "doc.qmd").text == "Theorem 1. A. Theorem 2. B. Step 3. C."


@pytest.mark.parametrize("edition", ["report", "handout"])
def test_a_problem_whose_heading_is_hidden_does_not_exist(project, edition):
    made = page(project, HIDDEN_PROBLEM, "doc.qmd", edition=edition)
    assert [(each.lead, each.points) for each in made.headings] == [
        ("Problem 1", "5 points"),
        ("Problem 2", "2 points"),
    ]
    assert not made.warnings


def test_a_hidden_answer_to_a_stated_problem_is_still_missing(project):
    config = "---\nproblems: [{id: b, statement: Why}]\n---\n"
    typed = config + "::: hidden\n## B {#prb-b}\n\n::: answer\ny\n:::\n:::\n"
    assert fault(page, project, typed, "doc.qmd")[2] == "problem `b` has no answer"


def test_the_total_leaves_out_a_hidden_problem(project):
    text = Pdf(build(project.write("doc.qmd", HIDDEN_PROBLEM)).data).text
    assert "Total 7" in text
    assert "Problem 3" not in text
