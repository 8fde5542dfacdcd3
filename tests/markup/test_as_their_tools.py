"""Constructs that mean what they mean in Pandoc, Quarto, LaTeX and Jupyter."""

import io
import re
import zipfile

import pytest

from markup.pages import SQUARE
from markup.test_dialects import read
from support import build


@pytest.mark.parametrize(
    ("typed", "skeleton"),
    [
        ("- a\n* b", "<ul><li>a</li><li>b</li></ul>"),
        ("1. a\n   3. b", "<ol><li>a<ol><li>b</li></ol></li></ol>"),
        ("> # a\nb", "<blockquote><h1>a</h1>b</blockquote>"),
        ("1. a\n> b", "<ol><li>a&gt; b</li></ol>"),
    ],
)
def test_lists_and_quotations_end_where_pandoc_ends_them(project, typed, skeleton):
    assert read(project, typed, "doc.qmd").skeleton == skeleton


@pytest.mark.parametrize("above", ["- a\n  ```\n  x\n  ```", "> ## a", "- a\n  - b\n\n    ***"])
@pytest.mark.parametrize("heading", ["## Key {.hidden}", "Key {.hidden}\n==="])
def test_a_hidden_heading_straight_under_a_block_hides_its_whole_section(project, above, heading):
    shown = read(project, f"{above}\n{heading}\n\nsecret\n\n# Next", "doc.qmd")
    assert "secret" not in shown.text
    assert shown.text.endswith("Next")


def test_a_comment_in_unevenly_indented_code_stays_code(project):
    shown = read(project, "- a\n\n  ```\n# note\nx\n  ```\n- b", "doc.qmd")
    assert (shown.headings, shown.html.count("<ul")) == ([], 1)
    assert "# note" in shown.text


def test_a_callout_keeps_its_title_and_its_heading(project):
    shown = read(project, '::: {.callout-note title="Mind"}\n## Part\n\nText.\n:::', "doc.qmd")
    assert shown.text == "Mind Part Text."
    assert len(shown.headings) == 1


def test_a_note_inside_a_note_is_kept_in_brackets(project):
    shown = read(project, "Text^[outer x^[inner] more].", "doc.qmd")
    assert "outer x [inner] more" in shown.text
    assert shown.warnings == [(1, "a footnote cannot hold a footnote")]


@pytest.mark.parametrize("inner", ["a | b\n-|-\n1 | 2\n\n: Sums", ": Sums\n\na | b\n-|-\n1 | 2"])
def test_a_table_between_html_tags_takes_its_caption(project, inner):
    shown = read(project, f"<details><summary>Data</summary>\n\n{inner}\n\n</details>", "doc.qmd")
    assert re.search(r"Data.*Table.1\. Sums", shown.text)
    assert shown.rows == [["a", "b"], ["1", "2"]]


def test_pictures_pasted_into_a_notebook_have_no_captions(project):
    project.write("a.svg", SQUARE)
    shown = read(project, "![image.png](a.svg)\n![image.png](a.svg)", "doc.ipynb")
    assert (shown.text, shown.html.count("<img")) == ("", 2)


@pytest.mark.parametrize(
    ("typed", "addresses"),
    [
        ("See https://example.org/a_b_c.", ["https://example.org/a_b_c"]),
        ("(at http://example.org/a_(b))", ["http://example.org/a_(b)"]),
        ("[https://example.org/a](https://example.org/b)", ["https://example.org/b"]),
        ('<a href="https://example.org/b">https://example.org/a</a>', ["https://example.org/b"]),
        ("`https://example.org`", []),
    ],
)
def test_a_bare_address_in_a_notebook_is_a_link(project, typed, addresses):
    assert re.findall('href="(.*?)"', read(project, typed, "doc.ipynb").html) == addresses


@pytest.mark.parametrize("name", ["doc.ipynb", "doc.qmd"])
@pytest.mark.parametrize("environment", ["align*", "aligned"])
def test_dollars_around_an_environment_are_not_printed(project, name, environment):
    typed = f"So\n$\\begin{{{environment}}}\n|r| &= a \\\\\n&= 5\n\\end{{{environment}}} $"
    shown = read(project, typed, name)
    assert re.fullmatch(r"So ⟦[^$]*⟧", shown.text)


def test_a_reference_to_a_label_used_twice_is_marked(project):
    typed = "$$a$$ {#eq-a}\n\n$$b$$ {#eq-a}\n\n$$c$$ {#eq-c}\n\n@eq-a and @eq-c"
    assert re.search(r"Equation.1 eq-a\? and Equation.3$", read(project, typed, "doc.qmd").text)


@pytest.mark.parametrize(
    ("typed", "text"),
    [("\\begin{odd}\nwords\n\\end{odd}", r"\begin{odd} words"), (r"\input{a}", r"\input{a}")],
)
def test_latex_that_we_cannot_set_leaves_a_trace(project, typed, text):
    shown = read(project, typed, "doc.qmd")
    assert (shown.text, len(shown.warnings)) == (text, 1)
    assert "stand-in" in shown.html


LISTS = """\
\\newpage
\\title{Queues}
\\author{A \\and B}
\\maketitle

Before.

\\tableofcontents
\\listoftables
\\listoffigures
\\newpage

# Model

## Secret {.hidden}

## Inner

a | b
-|-
1 | 2

: Sums

\\newpage

# Results
"""


@pytest.mark.slow
def test_the_title_and_the_lists_stand_where_their_commands_do(project):
    pages = project.pdf(LISTS, "doc.qmd").pages
    first = " ".join(pages[0].replace(".", " ").split())
    lists = "Contents Model 2 Inner 2 Results 3 List of tables 1 Sums 2 List of figures"
    assert f"Queues A · B Before {lists}".lower() in first.lower()


def test_the_contents_are_not_at_the_front_as_well(project):
    source = project.write("doc.qmd", "---\ntoc: true\n---\nBefore.\n\n\\tableofcontents\n\n# A")
    html = build(source, to="html").data.decode()
    assert html.count(">Contents<") == 1
    assert html.index("Before.") < html.index(">Contents<")


@pytest.mark.slow
def test_word_has_fields_for_lists_in_the_body(project):
    data = build(project.write("doc.qmd", LISTS), to="docx").data
    body = zipfile.ZipFile(io.BytesIO(data)).read("word/document.xml").decode()
    assert body.index("Before.") < body.index("TOC \\o") < body.index("TOC \\h")
    assert body.count("PAGEREF") == 4
