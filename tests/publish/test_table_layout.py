"""Tables keep their words, headers and parts, and nothing is printed over anything."""

import io
import re
import zipfile

import pytest

from markup.pages import fault, page
from reroll.publish.html.printed_tables import in_parts
from support import Pdf, build

WIDE = (
    "| Scenario | Arrivals | Departures | Utilisation | Throughput |\n|-|-|-|-|-|\n| {} |1|2|3|4|"
)
NARROW = "| a | b |\n|-|-|\n| {} | 1 |"
TWO_ROWS = {
    "latex": r"""\begin{tabular}{lrr}\toprule Run & \multicolumn{2}{c}{Estimate} \\
\cmidrule{2-3} & Mean & SD \\ \midrule Wait & 1.5 & 0.1 \\ \bottomrule\end{tabular}""",
    "grid": """\
+------+------------+
| Run  | Estimate   |
|      +------+-----+
|      | Mean | SD  |
+======+======+=====+
| Wait | 1.5  | 0.1 |
+------+------+-----+""",
    "html": """<table><tr><th rowspan=2>Run</th><th colspan=2>Estimate</th></tr>
<tr><th>Mean</th><th>SD</th></tr><tr><td>Wait</td><td>1.5</td><td>0.1</td></tr></table>""",
}


def corner(pdf, word):
    text = pdf.document[0].get_textpage()
    return text.get_charbox(text.search(word, match_case=True).get_next()[0], loose=True)[:2]


def word_xml(project, typed):
    data = build(project.write("a.qmd", typed), to="docx").data
    return zipfile.ZipFile(io.BytesIO(data)).read("word/document.xml").decode()


def header_rows(html):
    head = re.search("<thead>(.*?)</thead>", html, re.DOTALL)
    return (
        [re.sub("<.*?>", " ", row).split() for row in head[1].split("</tr>")[:-1]] if head else []
    )


@pytest.mark.parametrize(("table", "is_stacked"), [(WIDE, True), (NARROW, False)])
def test_tables_side_by_side_fit_or_are_stacked(project, table, is_stacked):
    typed = f"::: {{layout-ncol=2}}\n{table.format('Left')}\n\n{table.format('Right')}\n:::"
    pdf = project.pdf(typed, "a.qmd")
    assert (corner(pdf, "Left")[1] > corner(pdf, "Right")[1] + 20) == is_stacked
    assert pdf.pages_with_ink_in_the_margins() == []


def test_a_column_keeps_clear_of_its_footnote(project):
    words = "The queue grows when arrivals outpace service, and shrinks otherwise. "
    left = f"Left.^[Note {words * 8}] {words * 25} End"
    pdf = project.pdf(f"::: {{layout-ncol=2}}\n{left}\n\nRight.\n:::", "a.qmd")
    assert corner(pdf, "End")[1] > corner(pdf, "Note")[1] + 10


@pytest.mark.parametrize("style", ["margin-top:-1.8em", "position:relative; top:-1.8em"])
def test_text_over_text_is_refused_at_its_line(project, style):
    _, line, said = fault(project.pdf, f'One line.\n\n<div style="{style}">Another.</div>')
    assert (line, said.partition(":")[0]) == (3, "this is printed over other text")


def test_close_lines_and_a_watermark_are_not_text_over_text(project):
    mark = '<div style="position:absolute; font-size:60pt; opacity:0.1">Draft</div>'
    close = f'<div style="line-height:0.9">{"x<sup>2</sup> y<sub>j</sub> " * 60}</div>'
    assert "Draft" in project.pdf(f"{mark}\n\n{close}").text


def test_words_stay_whole_even_beside_one_that_cannot(project):
    words = ["queue_runs_n_10000.csv", "simulate_and_store_wait_times_v2", "WAREHOUSE_MAXIMUM"]
    pdf = project.pdf(f"|a|b|c|d|\n|-|-|-|-|\n| {' | '.join(words)} | {'0f' * 60} |")
    assert set(words) <= set(pdf.text.split())
    assert pdf.pages_with_ink_in_the_margins() == []


@pytest.mark.parametrize("kind", ["latex", "grid"])
def test_a_header_may_have_two_rows(project, kind):
    assert header_rows(page(project, TWO_ROWS[kind]).html) == [["Run", "Estimate"], ["Mean", "SD"]]


@pytest.mark.slow
@pytest.mark.parametrize("kind", TWO_ROWS)
def test_word_repeats_both_header_rows(project, kind):
    assert word_xml(project, TWO_ROWS[kind]).count("<w:tblHeader") == 2


def test_the_rows_above_a_total_are_not_a_header(project):
    typed = r"\begin{tabular}{lr} a & 1 \\ b & 2 \\ \hline Total & 3 \end{tabular}"
    assert "<thead>" not in build(project.write("a.qmd", typed), to="html").data.decode()


def test_a_strut_after_the_last_rule_is_not_a_row(project):
    typed = r"\begin{tabular}{cc} a & b \\ \hline 1 & 2 \\ \hline\rule{0pt}{2ex} \end{tabular}"
    assert page(project, typed).rows == [["a", "b"], ["1", "2"]]


def test_a_heading_over_columns_is_repeated_in_each_part(project):
    names = " & ".join(f"Column{number}" for number in range(20))
    typed = (
        rf"\begin{{tabular}}{{{'l' * 21}}} & \multicolumn{{20}}{{c}}{{All}} \\ Run & {names} \\"
        rf"\hline a {'& 1 ' * 20} \end{{tabular}}"
    )
    spans = re.findall(r'(?:colspan="(\d+)")?>All', page(project, typed).html)
    assert len(spans) > 1
    assert sum(int(span or 1) for span in spans) == 20


def test_a_div_of_tables_is_one_table_with_parts(project):
    parts = "".join(f"{NARROW.format(x)}\n\n: {x} {{#tbl-{x}}}\n\n" for x in ("day", "night"))
    text = project.pdf(f"::: {{#tbl-all}}\n{parts}Waits\n:::\n\nSee @tbl-night.", "a.qmd").text
    assert re.search(r"Table 1\. Waits \(a\) day .* \(b\) night .* See Table.1\(b\)", text)


@pytest.mark.slow
def test_a_chunks_tables_are_parts_of_one(project):
    options = "label: tbl-all", "tbl-cap: Waits", "tbl-subcap: [Day, Night]", "layout-ncol: 2"
    code = "import pandas\nfor _ in 'ab':\n    display(pandas.DataFrame({'wait': [1]}))"
    chunk = "".join(f"#| {option}\n" for option in options) + code
    report = build(project.write("a.qmd", f"```{{python}}\n{chunk}\n```\n\nSee @tbl-all-2."))
    pdf = Pdf(report.data)
    assert re.search(r"Table 1\. Waits \(a\) Day .*\(b\) Night .* See Table.1\(b\)", pdf.text)
    assert corner(pdf, "Day")[1] == pytest.approx(corner(pdf, "Night")[1], abs=1)


WIDTHS = '| Name | Meaning |\n|-|-|\n| a | b |\n\n: Terms {tbl-colwidths="[75,25]"}'


def test_columns_have_the_widths_that_are_asked_for(project):
    pdf = project.pdf(WIDTHS, "a.qmd")
    width = corner(pdf, "Meaning")[0] - corner(pdf, "Name")[0]
    assert width == pytest.approx(0.75 * 5.4 * 72, abs=2)


@pytest.mark.slow
def test_word_has_those_widths_too(project):
    first, second = map(int, re.findall(r'gridCol w:w="(\d+)"', word_xml(project, WIDTHS)))
    assert first / second == pytest.approx(3, abs=0.01)


@pytest.mark.parametrize("between", ["  ", " | "])
def test_a_printed_table_is_cut_between_its_columns(between):
    rows = [[f"row{row}", *(f"{row}.{column:09}" for column in range(20))] for row in range(3)]
    lines = in_parts("\n".join(map(between.join, rows)), 100).split("\n")
    assert max(map(len, lines)) <= 100
    for name, *cells in rows:
        own = [line.replace("|", " ").split()[1:] for line in lines if line.startswith(name)]
        assert [cell for part in own for cell in part] == cells


def test_printed_prose_is_not_cut():
    text = "\n".join(
        words * 12 for words in ("it rains today ", "a queue grows ", "nobody is served ")
    )
    assert in_parts(text, 100) == text


def test_a_table_of_powers_of_ten_stays_within_the_margins(project):
    rows = [{f"c{column}": 1.234e-17 for column in range(9)}]
    pdf = project.pdf(f"{{{{ {rows} | table }}}}")
    assert "c8" in pdf.text
    assert pdf.pages_with_ink_in_the_margins() == []
