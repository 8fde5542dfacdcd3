import re

import pytest

from markup.pages import fault, page

CODE = """\
```{python}
#| echo: false
import pandas as pd, pint
from reroll import Estimate, proportion
wait = Estimate(3.42, 0.04, 3.35, 3.49, 100, level=0.9)
never = proportion([False] * 200_000)
frame = pd.DataFrame({"x": [7, 5, 6]})
years = frame.set_axis(range(2020, 2023))
counts = pd.Series([1, 0, 0]).value_counts()
lengths = pint.Quantity([1.5, 2.25], "m")
```

"""


@pytest.mark.parametrize(
    ("typed", "rows"),
    [
        ("{'a': {1: 0.5, 2: 2.25}, 'b': {2: 1.0}} | table", ";1;2/a;0.5;2.25/b;—;1.00"),
        ("{1: {'x': 0.5, 'y': 1}} | table({'x': 'X'}, 'percent')", ";X/1;50%"),
        ("{'a': {1: 2, 3: 4}} | table(['k', 'v'])", "k;v/a;1: 2, 3: 4"),
        ("[0.00484531, 0.0000450512] | table", "4.845 × 10⁻³/4.505 × 10⁻⁵"),
        ("[0.5, 0.000412345678] | table", "0.500000/0.000412"),
        ("[9.1e-7, 0.0123, 0] | table", "9.10 × 10⁻⁷/1.23 × 10⁻²/0"),
        ("[9.1e-7, 0.5] | table(formats='significant')", "9.10 × 10⁻⁷/5.00 × 10⁻¹"),
        ("[[1987, 2987, 10000], [none, -3013, 1000]] | table", "1987;2987;10,000/—;−3013;1,000"),
        ("[['a', wait]] | table(['k', 'W'], intervals=true)",
         "k;W;90% interval/a;3.42;3.35 to 3.49"),
        ("[['a', wait]] | table(['k', 'W'], 'plus_minus')", "k;W (90% confidence)/a;3.42 ± 0.07"),
        ("[wait | interval] | table(['90% interval'])", "90% interval/3.35 to 3.49"),
        ("[wait | interval] | table", "3.35 to 3.49 (90% confidence)"),
        ("[never] | table", "0, under 1.9 × 10⁻⁵"),
        ("[['$5 to $9', 'x^2', '$y$']] | table(formats=[none, 'math', 'markdown'])",
         "$5 to $9;⟦x^2⟧;⟦y⟧"),
        ("frame | table", "x/7/5/6"),
        ("years | table", ";x/2020;7/2021;5/2022;6"),
        ("frame.sort_values('x') | table", ";x/1;5/2;6/0;7"),
        ("frame.sort_values('x') | table(index=false)", "x/5/6/7"),
        ("years.x | table", ";x/2020;7/2021;5/2022;6"),
        ("frame[frame.x < 7] | table(['X'], index=false)", "X/5/6"),
        ("frame[frame.x < 7] | table(['Row', 'X'])", "Row;X/1;5/2;6"),
        ("frame[frame.x < 7] | table(index=true)", ";x/1;5/2;6"),
        ("counts | table", ";count/0;2/1;1"),
        ("{'L': lengths} | table", "L (m)/1.50/2.25"),
        ("[lengths[0], none] | table(['L (m)'])", "L (m)/1.5/—"),
        ("[lengths[0], lengths[1].to('cm')] | table(['L'], 1)", "L/1.5 m/225.0 cm"),
        ("lengths | table", "1.50 m/2.25 m"),
        ("years.values[1:, :1] | table", "5/6"),
        ("years.iloc[::2, 0] | table", ";x/2020;7/2022;6"),
    ],
)  # fmt: skip
def test_a_table_shows_its_data(project, typed, rows):
    read = page(project, CODE + "{{ " + typed + " }}")
    assert "/".join(";".join(row) for row in read.rows).replace("\xa0", " ") == rows
    assert not read.warnings


def test_a_fault_in_a_slice_of_several_axes_is_at_its_line(project):
    text = CODE + "Text.\n\n{{ frame.values[:, :1, 0] }}"
    assert fault(page, project, text)[:2] == ("doc.md", 15)


def test_headers_that_leave_no_room_for_an_index_of_labels_are_refused(project):
    found = fault(page, project, CODE + "{{ years | table(['X']) }}")
    assert found == ("doc.md", 13, "this table's index is a column too")


@pytest.mark.parametrize(
    ("typed", "aligns"),
    [
        ("[['a', wait], ['b', 2]] | table(formats=[none, 'interval'])", ["left", "right"]),
        ("lengths | table(['L'])", ["right"]),
        ("lengths | table", ["left"]),  # with no header, each cell has its unit
    ],
)
def test_a_column_of_numbers_is_known_as_one_whatever_its_text(project, typed, aligns):
    last_row = page(project, f"{CODE}{{{{ {typed} }}}}\n").html.split("<tr>")[-1]
    assert re.findall(r'<td class="(\w+)', last_row) == aligns
