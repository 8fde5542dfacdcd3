import pytest

from compute.r.test_r_chunks import needs_r
from compute.sheets import appendix, chunk, sheet
from support import refusal

WITH_CODE = {"appendices": "[code]"}
TABLE = "print('| a |\\n|---|\\n| 1 |')"


def quiet(code, *options):
    return chunk("".join(f"#| {option}\n" for option in ("echo: false", *options)) + code)


def titles(read):
    return [heading.children[0].text for heading in read.headings]


@pytest.mark.parametrize(
    ("name", "typed", "expected"),
    [
        ("a.qmd", "", ["Reproducibility"]),
        ("a.Rmd", "", ["Reproducibility"]),
        ("a.md", "", ["Code", "Reproducibility"]),
        ("a.md", "appendices: [reproducibility]", ["Reproducibility"]),
        ("a.md", "appendices: no", []),
        ("a.qmd", "appendices: true", ["Code", "Reproducibility"]),
        ("a.qmd", "appendices: [reproducibility, code]", ["Code", "Reproducibility"]),
        ("a.qmd", "appendices: code", ["Code"]),
        ("a.qmd", "appendices: []", []),
    ],
)
def test_another_tools_document_has_a_code_appendix_only_if_it_asks(project, name, typed, expected):
    project.write("helper.py", "in_module = 1")
    read = sheet(project, f"---\ntitle: T\n{typed}\n---\n", quiet("import helper"), name=name)
    assert titles(read) == expected
    for code in ("in_module = 1", "import helper"):
        assert (code in appendix(read)) == ("Code" in expected)


def test_an_unknown_appendix_is_refused_at_its_line(project):
    message = refusal(sheet, project, "---\ntitle: T\nappendices: [cod]\n---\n")
    assert "doc.qmd:3: `appendices` should be 'code' or 'reproducibility', not cod" in message


def test_code_that_the_document_prints_for_itself_is_not_listed_again(project):
    chunks = quiet("a = 1\nb = 2"), quiet("c = 3"), quiet("a = 1\nc = 30")
    own = "```python\na = 1\n\nb = 2\nc = 300\n```"
    read = sheet(project, *chunks, own, overrides=WITH_CODE)
    assert appendix(read).endswith("in order. c = 3 a = 1 c = 30")


@pytest.mark.slow
@needs_r
def test_knitr_decides_whether_a_chunk_is_included(project):
    read = sheet(
        project,
        chunk("listed <- 1", "r, echo=FALSE"),
        chunk("by_expression <- 1", "r, include=listed > 1"),
        chunk("knitr::opts_chunk$set(include = FALSE)", "r, echo=FALSE"),
        chunk("by_default <- 1", "r"),
        name="doc.Rmd",
        overrides=WITH_CODE,
    )
    assert appendix(read).endswith("in order. listed <- 1")


@pytest.mark.parametrize(
    "text",
    [
        f"1. One\n\n{quiet('listed = 1')}1. Two\n\n1. Three",
        f": Above\n\n{quiet(f'listed = {TABLE}', 'output: asis')}",
        f"{quiet(f'listed = {TABLE}', 'output: asis')}: Below",
        f"::: {{#fig-a layout-nrow=1}}\n{quiet('listed = print(1)')}{quiet('print(2)')}Two\n:::",
        f"::: callout-note\n{quiet('listed = 1')}## Title\n\nText.\n:::",
        f":::: columns\n{quiet('listed = 1')}::: column\nA\n:::\n\n::: column\nB\n:::\n::::",
        f"\\begin{{center}}\n\n{quiet('listed = print(1)', 'output: asis')}\\end{{center}}",
    ],
)
def test_asking_for_the_appendix_changes_nothing_in_the_text(project, text):
    read = sheet(project, text, overrides=WITH_CODE)
    assert read.html.replace("\n", "") == sheet(project, text).html.replace("\n", "")
    assert "listed" in appendix(read)


def test_a_chunk_may_still_print_part_of_a_formula(project):
    text = f"$$\n{quiet('print(1)', 'output: asis')}$$"
    assert sheet(project, text, overrides=WITH_CODE).html == sheet(project, text).html
