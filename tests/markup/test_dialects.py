"""Each kind of file is read as its own tool reads it."""

import json

import pytest

from markup.pages import SQUARE, fault, page

FOREIGN = ["doc.qmd", "doc.Rmd", "doc.ipynb"]


def read(project, typed, name):
    if name.endswith(".ipynb"):
        cell = {"cell_type": "markdown", "metadata": {}, "source": typed}
        typed = json.dumps({"nbformat": 4, "metadata": {}, "cells": [cell]})
    return page(project, typed, name)


@pytest.mark.parametrize("name", FOREIGN)
@pytest.mark.parametrize(
    ("typed", "skeleton"),
    [
        ("**Total: **$x$", "<strong>Total: </strong>⟦x⟧"),
        ("**Total:**7 and *so *", "<strong>Total:</strong>7 and <em>so </em>"),
        ("** Total ** x", "<strong> Total </strong> x"),
        ("x**2 + y, 2 ** 3, a * b", "x**2 + y, 2 ** 3, a * b"),
        ("# Method##\n\n# In C#", "<h1>Method</h1><h1>In C#</h1>"),
        ("if p<q and *r*>s, Set<int>", "if p&lt;q and <em>r</em>&gt;s, Set&lt;int&gt;"),
        ("<ul><li>**a** p<q <int></li></ul>",
         "<ul><li><strong>a</strong> p&lt;q &lt;int&gt;</li></ul>"),
        ("<ul><li>a\n\n# H", "<ul><li>a</li></ul><h1>H</h1>"),
        ("a</br>b<br/>c", "a<br>b<br>c"),
        (r"so $ \mu = 2 $ and $\pi r $", r"so ⟦\mu = 2⟧ and ⟦\pi r⟧"),
        ("$5 or $10", "$5 or $10"),
        ("5$ or 10$", "5$ or 10$"),
        (r"$5 for each $\mu$", r"$5 for each ⟦\mu⟧"),
    ],
)  # fmt: skip
def test_hurried_markdown_is_read_as_it_was_meant(project, name, typed, skeleton):
    shown = read(project, typed, name)
    assert (shown.skeleton, shown.warnings) == (skeleton, [])


@pytest.mark.parametrize(
    ("name", "typed", "text"),
    [
        ("doc.qmd", r"\[see $x$ first\] \(a\)", "[see ⟦x⟧ first] (a)"),
        ("doc.qmd", r"\[\frac12\]", r"⟦\frac12⟧"),
        ("doc.Rmd", r"\[x\]", "⟦x⟧"),
        ("doc.Rmd", "a\n\n\\\n\nb\\\n\nc", "a b c"),
        ("doc.Rmd", "a\nb\n---", "a b"),
        ("doc.ipynb", r"\[x\]", "⟦x⟧"),
        ("doc.ipynb", r"\\(x\\) $ y $ and $ 2 + 2 $", "⟦x⟧ ⟦y⟧ and ⟦2 + 2⟧"),
        ("doc.ipynb", r"\begin{pmatrix}1\end{pmatrix}", r"⟦\begin{pmatrix}1\end{pmatrix}⟧"),
        ("doc.ipynb", "a^2+b^2, ~5~6, e^[x], --help", "a^2+b^2, ~5~6, e^[x], --help"),
    ],
)
def test_the_dialects_differ(project, name, typed, text):
    shown = read(project, typed, name)
    assert shown.warnings == []
    assert shown.text.replace(" ", "") == text.replace(" ", "")


def test_a_notebook_heading_needs_no_space(project):
    assert read(project, "a\n#Method", "doc.ipynb").skeleton == "a<h1>Method</h1>"


def test_an_image_in_a_notebook_has_no_caption(project):
    project.write("a.svg", SQUARE)
    shown = read(project, "![image.png](a.svg)", "doc.ipynb")
    assert shown.text == ""
    assert 'alt="image.png"' in shown.html


@pytest.mark.parametrize("name", FOREIGN)
@pytest.mark.parametrize("rule", ["- | -", "--+--", "|:-|", "-|-|-"])
def test_any_rule_under_a_header_makes_a_table(project, name, rule):
    rows = read(project, f"a | b\n{rule}\n- | y", name).rows
    assert [row[:2] for row in rows] == [["a", "b"], ["-", "y"]]


@pytest.mark.parametrize("name", FOREIGN)
@pytest.mark.parametrize(
    ("typed", "line", "message"),
    [
        ("a\n\n::: note\nlast", 3, "this div is never closed"),
        ("- ::: note\n  a\n\nlast", 1, "this div opens inside a list"),
        ("a\n\n:::\n\nlast", 3, "this ::: closes no div"),
        ("::: {.note\nlast", 1, "this div cannot be read"),
        ("a\nb <!-- last", 2, "this comment is never closed"),
        ("a\n\\textbf{b last", 2, "a { after \\textbf is never closed"),
        ("a\n\n\\begin{align} last", 3, "this \\begin has no matching"),
        ("a|b\n-|-\n1|2|last", 3, "this row has 3 cells"),
        ("a\nlast[^1]", 2, "the footnote [^1] has no text"),
    ],
)
def test_what_its_own_tool_gets_past_is_a_warning(project, name, typed, line, message):
    shown = read(project, typed, name)
    assert "last" in shown.text
    assert [(at, words[: len(message)]) for at, words in shown.warnings] == [(line, message)]


def test_an_unclosed_fence_is_text_in_pandoc(project):
    shown = read(project, "a\n\n```\n\n*b*\n\n```{python}\nprint(6 * 7)\n```", "doc.qmd")
    assert "<em>b</em>" in shown.html
    assert "42" in shown.text
    assert [line for line, _ in shown.warnings] == [3]


def test_an_unclosed_chunk_is_refused(project):
    assert fault(read, project, "a\n\n```{python}\nx = 1", "doc.qmd")[1] == 3


def test_an_unclosed_fence_or_comment_takes_the_rest_of_a_cell(project):
    assert "*b*" in read(project, "```\na\n\n*b*", "doc.ipynb").text
    shown = read(project, "a\n\n<!-- b\n\nc", "doc.ipynb")
    assert (shown.text, [line for line, _ in shown.warnings]) == ("a", [3])


@pytest.mark.parametrize(
    "around", ["{}", "so {} it", "<div>{}</div>", "<center>\n{}\n</center>", "**Log:**\n{}"]
)
def test_preformatted_html_keeps_its_lines_wherever_it_is(project, around):
    pre = "<pre><b>one</b>\n<i>two</i> *x*\n\n  p<q\n</pre>"
    pdf = project.pdf(around.format(pre))
    lines = [line.strip() for line in pdf.document[0].get_textpage().get_text_range().splitlines()]
    assert [line for line in lines if line in ("one", "two *x*", "p<q")] == [
        "one",
        "two *x*",
        "p<q",
    ]


def test_an_example_list_counts_on_through_the_document(project):
    assert 'start="3"' in page(project, "(@) a\n(@) b\n\nc\n\n(@) d").html


def test_a_line_block_keeps_its_lines_and_indents(project):
    assert page(project, "| a\n|   *b*\n  c").skeleton == "a<br>\xa0\xa0<em>b</em> c"


@pytest.mark.parametrize(
    "typed",
    [
        "**Total: **7", "**open", "| a | b |", "$ x^2 $", "a ::: b", "##Method",
        "![a] (b.png)", "a {#fig-b}",
    ],
)  # fmt: skip
def test_markup_left_in_prose_is_warned_of_at_its_line(project, typed):
    warnings = page(project, f"Fine.\n\n{typed}").warnings
    assert [(line, words.endswith("is printed as text here")) for line, words in warnings] == [
        (3, True)
    ]


@pytest.mark.parametrize(
    "typed",
    [
        r"\*\*a\*\*", "`**a` <code>:::</code>", "{{ '**a | b |' }}", "p = 0.01**, x**2, 2 ** 3",
        "|x| + |y| and P(A | B)", r"$5 and $\alpha$", "stats:::plot", "#1 and #2",
    ],
)  # fmt: skip
def test_clean_prose_gives_no_warning(project, typed):
    assert page(project, typed).warnings == []


@pytest.mark.parametrize(
    "typed",
    [
        "".join("> " * depth + "<div>" * 30 + "\n" for depth in range(30)),
        "[" * 80 + "a" + "]{.b}" * 80,
        "*a **b " * 1000 + "c** d* " * 1000,
        "<table><tr><td>" * 1000,
    ],
    ids=lambda typed: typed[:8],
)
def test_deep_nesting_of_any_kind_is_refused(project, typed):
    assert "nesting" in fault(page, project, typed, "doc.qmd")[2]
