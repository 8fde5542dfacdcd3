import json

import pytest

from markup.pages import fault, page
from reroll import ReportError

CHUNK = "```{{python}}\n{}\nprint(1)\n```"
SLIPS = [
    '::: {.content-visible when-profle="key"}\nA\n:::',
    '::: {.content-visible profile="key"}\nA\n:::',
    "::: {.content-visble when-profile=key}\nA\n:::",
    "::: {when-profile=key}\nA\n:::",
    "::: {.content-hidden when-meta=hide-ansers}\nA\n:::",
    "::: hiden\nA\n:::",
    "## A {.Hidden}",
    "[A]{.content_hidden}",
    "`A`{.hiddne}",
    "<div hiden>A</div>",
    '<span style="dispaly: none">A</span>',
    "\\begin{coment}\nA\n\\end{coment}",
    *map(CHUNK.format, ["#| inclde: false", "#| ehco: false", "#| include: flase"]),
    *map(CHUNK.format, ["#| result: hide", "#| classes: hidden", "\n#| echo: false"]),
    "```{python, inlcude=FALSE}\nprint(1)\n```",
]


def test_every_near_miss_is_an_error_at_once(project):
    with pytest.raises(ReportError) as caught:
        page(project, "---\nhide-answers: true\n---\n" + "\n\n".join(SLIPS), "a.qmd")
    lines = {fault.place.line for fault in caught.value.faults if fault.hint}
    start = 4
    for block in SLIPS:
        end = start + block.count("\n") + 2
        assert lines & set(range(start, end)), block
        start = end


@pytest.mark.parametrize(
    "options",
    [
        "ehco: false",
        "execute: {inclde: false}",
        "execute: {evl: false}",
        "exectue: {echo: false}",
        "knitr: {opts_chunks: {echo: false}}",
        "knitr: {echo: false}",
    ],
)
def test_a_near_miss_in_the_front_matter_is_an_error(project, options):
    text = f"---\n{options}\n---\n" + CHUNK.format("")
    assert fault(page, project, text, "a.qmd")[1] == 2


def test_a_near_miss_of_a_cells_tag_is_an_error(project):
    cell = {"cell_type": "markdown", "source": "A", "metadata": {"tags": ["remove-cel"]}}
    found = fault(page, project, json.dumps({"cells": [cell]}), "a.ipynb")
    assert found[2] == "`remove-cel` hides nothing here"


def test_names_of_their_own_and_slips_that_hide_nothing_pass(project):
    blocks = [
        '::: {.hidden-xs .done .content-box style="display: inline"}\nA\n:::',
        '::: {.content-visible when-format=pdf width="50%"}\nB\n:::',
        CHUNK.format("#| ehco: true\n#| cache: false\n#| message: false"),
    ]
    assert page(project, "\n\n".join(blocks), "a.qmd").text.startswith("A B")
