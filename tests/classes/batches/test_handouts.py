import json

import pytest

from markup.pages import SQUARE, page
from reroll import ReportError

HEAD = "## A {#prb-a}\n\nAsk.\n\n"
TAIL = "\n\n## B {#prb-b}\n\nEnd.\n"
CHUNK = "```{{python}}\n#| {}\nprint('SECRET')\n```"
DOUBTFUL = [
    '::: {.callout-tip title="Solution"}\nSECRET\n:::',
    "::: callout-note\n## Show the answer\nSECRET\n:::",
    '::: {.callout-tip collapse="true"}\nSECRET\n:::',
    "<details><summary>Look</summary>SECRET</details>",
    "::: proof\nSECRET\n:::",
    "::: solutions\nSECRET\n:::",
    "::: soluton\nSECRET\n:::",
    "::: {#ans-1}\nSECRET\n:::",
    "::: panel-tabset\n### Hint\nThink.\n\n### Solution\nSECRET\n:::",
    "### Solution\n\nSECRET",
    "### Musterlösung\n\nSECRET",
    "<h4>Respuesta</h4>\n\nSECRET",
    "**Answer:** SECRET",
    "*Sol.* SECRET",
    "**Our worked solution** SECRET",
    "Réponse : SECRET",
    "Solution to part 1: SECRET",
    "How many?\nAnswer: SECRET",
    "How many? **Answer**: SECRET",
    "How many? **Answer** SECRET",
    "$\\boxed{SECRET}$",
    "```python\nx = 1  # answer: SECRET\n```",
    "- Resposta: SECRET",
    "> **Solution**\n>\n> SECRET",
    "Solution\n:   SECRET",
    "[SECRET]{.soln}",
    "![SECRET](solution.svg)",
    "\\begin{proof}\nSECRET\n\\end{proof}",
    "\\begin{answer}\nSECRET\n\\end{answer}",
    "\\solution{SECRET}",
    "\\textbf{Solution.} SECRET",
    "```python\n### BEGIN SOLUTION\nSECRET\n```",
    CHUNK.format("label: q1-solution"),
    CHUNK.format("tags: [answers]"),
]


def handout(project, blocks, name="a.qmd"):
    project.write("solution.svg", SQUARE)
    return page(project, HEAD + "\n\n".join(blocks) + TAIL, name, edition="handout")


def faults(read, *arguments, **request):
    with pytest.raises(ReportError) as caught:
        read(*arguments, **request)
    return caught.value.faults


def test_all_that_may_be_a_solution_stops_a_handout_at_once_each_at_its_line(project):
    lines = {fault.place.line for fault in faults(handout, project, DOUBTFUL)}
    start = HEAD.count("\n") + 1
    for block in DOUBTFUL:
        end = start + block.count("\n") + 2
        assert lines & set(range(start, end)), block
        start = end


@pytest.mark.parametrize(("mark", "shown"), [("answer", 0), ("given", len(DOUBTFUL))])
def test_each_of_them_can_be_marked_either_way(project, mark, shown):
    read = handout(project, [f":::: {mark}\n{block}\n::::" for block in DOUBTFUL])
    assert read.text.replace("print('SECRET')", "").count("SECRET") == shown
    assert read.text.endswith("End.")


@pytest.mark.parametrize(
    "block",
    [
        "### Solution {.MARK}\n\nSECRET",
        '<h3 class="MARK">Solution</h3>\n\nSECRET',
        "[**Answer:**]{.MARK} SECRET",
        '<details class="MARK"><summary>Solution</summary>SECRET</details>',
        "::: {.solution .MARK}\nSECRET\n:::",
        "::: panel-tabset\n### Solution {.MARK}\nSECRET\n\n### Hint\nThink.\n:::",
        CHUNK.format("label: solution\n#| classes: MARK"),
        CHUNK.format("label: solution\n#| output: asis\n#| tags: [MARK]"),
    ],
)
def test_a_mark_may_stand_on_the_thing_itself(project, block):
    without = handout(project, [block.replace("MARK", "answer")])
    assert "SECRET" not in without.text
    assert without.text.endswith("End.")
    assert "SECRET" in handout(project, [block.replace("MARK", "given")]).text
    assert "SECRET" in page(project, HEAD + block.replace("MARK", "answer"), "a.qmd").text


def test_other_tools_solutions_and_a_marked_chunks_figures_are_left_out(project):
    blocks = [
        "::: solution\nSECRET\n:::",
        "::: {#sol-a}\nSECRET\n:::",
        "\\begin{solution}\nSECRET\n\\end{solution}",
        "```{python}\n#| classes: answer\n#| fig-cap: SECRET\n"
        "import matplotlib.pyplot as plt\nplt.plot([1, 2])\n```",
    ]
    read = handout(project, blocks)
    assert "SECRET" not in read.html
    assert not read.images
    key = page(project, HEAD + blocks[0], "a.qmd")
    assert "Solution. SECRET" in key.text
    assert not key.warnings


def test_questions_that_speak_of_answers_are_not_doubted(project):
    blocks = [
        "## A saline solution {#prb-solution}",
        "### Evolution and resolution",
        "**Answer all questions.** Explain your answer. Give your\nanswer. Find the solution.",
        "Answer the following: is the solution unique?",
        "Answer: \\_\\_\\_\\_\\_\\_",
        "::: callout-tip\nA hint.\n:::",
    ]
    assert "A hint." in handout(project, blocks).text


def test_a_statement_in_the_config_is_held_to_the_same_rule(project):
    text = "---\nstatement: |\n  Ask.\n\n  {}\n---\n"
    [fault] = faults(page, project, text.format("**Answer:** 4"), edition="handout")
    assert fault.place.line == 5
    marked = text.format("[Answer: 4]{.answer}")
    assert page(project, marked, edition="handout").text.endswith("Ask.")


def test_a_notebooks_cells_are_marked_by_their_tags(project):
    def read(*tags):
        cells = [
            ("markdown", HEAD, {}),
            ("markdown", "### Steps\n\nSECRET", {"tags": ["solutions", *tags]}),
            ("code", "print('SECRET')", {"tags": tags, "nbgrader": {"solution": True}}),
            ("markdown", "End.", {}),
        ]
        entries = [dict(zip(("cell_type", "source", "metadata"), c, strict=True)) for c in cells]
        return page(project, json.dumps({"cells": entries}), "a.ipynb", edition="handout")

    assert [fault.place.cell for fault in faults(read)] == [2, 3]
    assert read("answer").text.endswith("Ask. End.")
    assert read("given").text.count("SECRET") == 3
