"""What people type in homework looks as it does in their own tools."""

import io
import re
import shutil
import zipfile

import pytest

from markup.pages import page
from support import Pdf, build

needs_r = pytest.mark.skipif(not shutil.which("Rscript"), reason="R is not installed")


def tabular(rows, columns="lr"):
    return rf"\begin{{tabular}}{{{columns}}} kind & n \\ \hline {rows} \end{{tabular}}"


@pytest.mark.parametrize(
    ("rows", "ruled"),
    [
        (r"a & 1 \\ b & 2 \\ \hline total & 3 \\ \hline", ["total"]),
        (r"a & 1 \\ b & 2 \\ \midrule c & 3 \\ d & 4", ["c"]),
        (r"a & 1 \\ \hline b & 2 \\ \hline c & 3", []),
    ],
)
def test_a_rule_that_sets_rows_apart_is_drawn(project, rows, ruled):
    shown = page(project, tabular(rows), "a.qmd")
    assert re.findall(r'<tr class="ruled"><td[^>]*>(\w+)', shown.html) == ruled
    assert not shown.warnings


def test_the_rule_above_a_total_is_ink(project):
    def rules(between):
        pdf = project.pdf(tabular(rf"a & 1 \\ b & 2 \\ {between} total & 3"), "a.qmd")
        ink = pdf.document[0].render(scale=2, grayscale=True).to_numpy().squeeze() < 220
        is_rule = ink.sum(axis=1) > 0.95 * ink.sum(axis=1).max()
        return (is_rule[1:] & ~is_rule[:-1]).sum()

    assert (rules(""), rules(r"\hline")) == (3, 4)


@pytest.mark.slow
def test_word_has_the_rule_above_a_total_too(project):
    source = project.write("a.qmd", tabular(r"a & 1 \\ b & 2 \\ \hline total & 3"))
    xml = zipfile.ZipFile(io.BytesIO(build(source, to="docx").data)).read("word/document.xml")
    rows = xml.decode().split("<w:tr>")[1:]
    assert ["<w:top " in row.split("</w:tr>")[0] for row in rows] == [False, False, False, True]


def test_headings_that_were_typed_alike_are_as_large(project):
    pdf = project.pdf("### Alike\n\na\n\n## Section\n\nb\n\n### Alike\n\nc", "a.qmd")
    text = pdf.document[0].get_textpage()
    search = text.search("Alike")
    first, second = (text.get_charbox(search.get_next()[0]) for _ in range(2))
    assert first[3] - first[1] == pytest.approx(second[3] - second[1], abs=0.01)


def test_a_long_note_wraps_and_the_table_above_it_does_not(project):
    row = "x" * 90
    html = page(project, f"```\n{row}\n{'word ' * 22}\n```").html
    assert f"<div>{row}</div>" in html and html.count("↪") == 1
    assert float(re.search(r"font-size:([\d.]+)pt", html)[1]) >= 6.5


def test_a_short_output_stays_with_its_code(project):
    cell = "```python\nx = 'code'\n```\n\n```\none\ntwo\nthree\nprinted\n```"
    pages = project.pdf(f"\\vspace{{560pt}}\n\nLead.\n\n{cell}").pages
    assert "Lead." in pages[0] and "'code' one two three printed" in pages[1]


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        (r"$a=b \\ c=d$", "⟦a=b⟧<br>⟦c=d⟧"),
        (r"$a=b \\[2pt] c \newline d$", "⟦a=b⟧<br>⟦c⟧<br>⟦d⟧"),
        (r"$a \\$ b", "⟦a⟧<br> b"),
        (r"$\begin{matrix}a \\ b\end{matrix}$", r"⟦\begin{matrix}a \\ b\end{matrix}⟧"),
    ],
)
def test_two_backslashes_in_inline_math_end_the_line(project, typed, shown):
    made = page(project, typed, "a.qmd")
    assert made.skeleton == shown and not made.warnings


def test_a_line_that_cannot_end_is_named_as_the_cause(project):
    [(_, message)] = page(project, r"$\left( a \\ b \right)$", "a.qmd").warnings
    assert r"\\ cannot end a line" in message


def test_code_annotations_give_one_warning(project):
    typed = "```python\nx = 1  # <1>\n```\n\n1. Sets x.\n\n" * 2
    [(line, message)] = page(project, typed, "a.qmd").warnings
    assert line == 1 and "annotations" in message
    assert not page(project, typed, "a.md").warnings


def test_text_fills_the_gap_before_a_figure_and_its_table(project):
    square = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 9 9"><path d="M0 0H9V9z"/></svg>'
    project.write("s.svg", square)
    table = "| a |\n|---|\n" + "| cell |\n" * 12 + "\n: Cells."
    text = f"\\vspace{{480pt}}\n\nLead.\n\n![Shape.](s.svg){{width=3in}}\n\n{table}\n\nFiller."
    pages = project.pdf(text).pages
    assert "Lead. Filler." in pages[0]
    assert "Figure 1. Shape. Table 1. Cells." in pages[1]


@needs_r
@pytest.mark.slow
@pytest.mark.parametrize(("option", "number"), [("", 0), (", out.width='100%'", 1)])
def test_a_plot_of_r_shrinks_unless_it_is_given_a_size(project, option, number):
    chunk = f"```{{r, echo=FALSE, fig.cap='Dots.'{option}}}\nplot(1:3)\n```"
    assert "Dots." in project.pdf(f"\\vspace{{355pt}}\n\nLead.\n\n{chunk}", "a.Rmd").pages[number]


@needs_r
@pytest.mark.slow
def test_a_chunks_own_message_option_wins_over_its_warning_option(project):
    options = {
        "asked": "warning: false\n#| message: true",
        "hidden": "warning: true\n#| message: false",
        "covered": "warning: false",
        "computed": "warning: false\n#| message: !expr 1 < 2",
    }
    chunks = (
        f"```{{r}}\n#| {typed}\nmessage('M', '{name}')\n```" for name, typed in options.items()
    )
    text = Pdf(build(project.write("a.qmd", "\n\n".join(chunks))).data).text
    assert [name for name in options if f"M{name}" in text] == ["asked", "computed"]
