import pytest

from markup.pages import SQUARE, fault, page
from support import Pdf, build

TABLE = "| a | b |\n|---|---|\n| x | 1 |"


@pytest.mark.parametrize(
    "typed",
    [
        f"See @tbl-a.\n\n{TABLE}\n\n: Sizes {{#tbl-a}}",
        f"See @tbl-a.\n\n{TABLE}\n: Sizes {{#tbl-a}}",
        f"See @tbl-a.\n\n: Sizes {{#tbl-a}}\n\n{TABLE}",
        f"See @tbl-a.\n\n::: {{#tbl-a}}\n{TABLE}\n\nSizes\n:::",
        f"See Table \\@ref(tab:a).\n\nTable: Sizes \\label{{tab:a}}\n\n{TABLE}",
    ],
)
def test_a_caption_goes_above_its_table(project, typed):
    assert page(project, typed).text.replace("Sizes ", "Sizes") == "See Table 1. Table 1. Sizesabx1"


def test_a_definition_above_a_table_is_not_its_caption(project):
    assert page(project, f"Term\n: meaning\n\n{TABLE}").skeleton.startswith("<dl><dt>Term</dt>")


def test_a_sentence_straight_after_a_table_is_not_a_row(project):
    assert page(project, f"{TABLE}\nSo it is.").html.endswith("</div><p>So it is.</p>")


def test_bars_in_math_and_code_do_not_end_a_cell(project):
    assert page(project, f"{TABLE}\n| $|x|$ | `a|b` |").rows[2] == ["⟦|x|⟧", "<code>a|b</code>"]


def test_numbers_line_up_on_the_point_with_a_true_minus(project):
    html = page(project, f"{TABLE}\n| y | -2.25 |").html
    assert '<td class="right nowrap" style="padding-right:1.85em">1</td>' in html
    assert '<td class="right nowrap">−2.25</td>' in html


GRID = "+-----+-----+\n| a   | b   |\n+=====+=====+\n{}\n+-----+-----+"


@pytest.mark.parametrize(
    ("typed", "last_row"),
    [
        ("a            b\n----------- ---\n$x + y + z$ two", ["⟦x + y + z⟧", "two"]),
        ("a    b\n---- ----\n{{ 1000 + 1 }}  two", ["1,001", "two"]),
        ("a    b\n---- ----\nlonger word", ["longer", "word"]),
        (GRID.format("|$|x|$| two |"), ["⟦|x|⟧", "two"]),
        (GRID.format("| {{ 3 + 4 }} | two |"), ["7", "two"]),
        (GRID.format("| both of it|"), ["both of it"]),
        (GRID.format("| - x | two |\n| - y |     |"), ["<ul><li>x</li><li>y</li></ul>", "two"]),
    ],
)
def test_a_drawn_table_is_typeset(project, typed, last_row):
    read = page(project, f"{typed}\n\n: Sizes")
    assert read.rows == [["a", "b"], last_row]
    assert read.text.startswith("Table 1. Sizes")
    assert read.warnings == []


def test_a_grid_with_a_cell_across_rows_is_shown_as_typed_and_warns(project):
    read = page(project, GRID.format("| x   | y   |\n|     +-----+\n|     | z   |"))
    assert "<div>|     | z   |</div>" in read.html
    assert read.warnings == [(1, "this table is shown as it was typed")]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("<tr><td>1" * 10_002, "over the limit of 10,000 rows in a table"),
        ("<tr><td colspan=999 rowspan=999>1" * 2, "over the limit of 1,000,000 cells in a table"),
    ],
    ids=["rows", "cells"],
)
def test_an_html_table_meets_the_same_limits(project, rows, message):
    assert fault(page, project, f"<table>{rows}</table>")[2] == message


def test_a_cell_too_many_is_refused(project):
    assert fault(page, project, f"{TABLE}\n| 1 | 2 | 3 |")[1:] == (
        4,
        "this row has 3 cells, and the header 2",
    )


def test_too_many_rows_are_refused(project):
    typed = TABLE + "\n| 1 | 2 |" * 10_000
    assert fault(page, project, typed)[2] == "over the limit of 10,000 rows in a table"


def test_a_wide_html_table_keeps_cells_in_their_columns(project):
    cells = "<td>measurement</td>" * 5
    typed = f'<table><tr><th rowspan="2">a</th>{cells}</tr><tr>{cells}<td>z</td></tr></table>'
    assert page(project, typed).rows[1] == ["", *["measurement"] * 5, "z"]


def test_nothing_falls_off_the_page(project):
    numbers = [f"{n}123.456" for n in range(10, 30)]
    terms = "+".join(f"a_{{{n}}}" for n in range(40))
    project.write("tall.svg", SQUARE.replace("20 10", "1 9"))
    blocks = [
        f"<https://example.org/{'u' * 200}> `{'c' * 200}`",
        f"```python\n{'w' * 200}\n```",
        f"- item\n\n  ```\n  {'q' * 200}\n  ```",
        "|".join(["", *["heading"] * 20, "\n", *["---"] * 20, "\n", *numbers, ""]),
        f"<table><tr>{''.join(f'<td>{number}</td>' for number in numbers)}</tr></table>",
        f"| a | b |\n|---|---|\n| ${'x+' * 16}1$ | ${'y+' * 16}1$ |",
        "{{ range(100) | list | table(['Repeated']) }}",
        f"$${terms}$$ {{#eq-a}}\n\n${terms}$\n\n\\begin{{align}}x&={terms}\\\\&=1\\end{{align}}",
        "![Tall](tall.svg){width=100%}",
    ]
    pdf = Pdf(build(project.write("doc.md", "\n\n".join(blocks))).data)
    assert pdf.pages_with_ink_in_the_margins() == []
    assert [pdf.text.count(letter) for letter in "wq"] == [200, 200]
    assert {pdf.text.count(number) for number in numbers[1:]} == {2}
    assert pdf.text.count("Repeated") >= 3


def test_a_bar_in_a_header_is_not_lost_in_silence(project):
    made = page(project, "| x | P(A|B) |\n|---|---|\n| 1 | 2 |")
    assert made.warnings == [(1, "this header has 3 cells, and the rows 2")]
    assert not page(project, "| a | b | c |\n|---|---|\n| 1 | 2 | 3 |").warnings


@pytest.mark.parametrize("rule", ["|   +---+", "+   +---+", "|   +:-:+"])
def test_a_grid_with_a_cell_across_rows_is_shown_as_typed(project, rule):
    made = page(project, f"+---+---+\n| a | b |\n{rule}\n|   | c |\n+---+---+")
    assert made.warnings == [(1, "this table is shown as it was typed")]
