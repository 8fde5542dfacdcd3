from compute.sheets import chunk, sheet, shown


def frame(project, code):
    return sheet(project, chunk(f"#| echo: false\nimport pandas as pd\n{code}"))


def test_digits_are_those_of_pandas_and_its_options(project):
    table = "pd.DataFrame({'e': [2.718281828, -2.718301], 'id': [123456, 7]})"
    assert frame(project, table).rows[1:] == [["2.718282", "123456"], ["−2.718301", "7"]]
    fewer = frame(project, f"pd.options.display.precision = 2\n{table}")
    assert fewer.rows[1] == ["2.72", "123456"]


def test_every_level_of_a_multiindex_is_kept(project):
    data = "pd.DataFrame({'a': list('xx'), 'b': list('pq'), 'n': [1, 2]})"
    read = frame(project, data + ".groupby(['a', 'b']).agg(['min', 'max'])")
    assert read.rows[2:] == [["x", "p", "1", "1"], ["", "q", "2", "2"]]
    assert read.rows[:2] == [["", "n"], ["a", "b", "min", "max"]]


def test_a_header_may_be_math_and_a_price_is_not(project):
    read = frame(project, r"pd.DataFrame({r'$\tau$ *s*': ['$1 or $2']})")
    assert read.rows == [["⟦\\tau⟧ *s*"], ["$1 or $2"]]


def test_a_long_frame_is_abridged_as_pandas_does(project):
    read = frame(project, "pd.DataFrame({'n': range(100)})")
    assert read.rows[5:8] == [["4", "4"], ["…", "…"], ["95", "95"]]
    assert shown(read).endswith("100 rows × 1 columns")


def test_a_styler_keeps_its_format_caption_and_colours(project):
    styler = "pd.DataFrame({'p': [0.126]}).style.format('{:.0%}').set_caption('Odds')"
    assert shown(frame(project, styler)) == "Odds p 13%"
    first, second = (frame(project, styler + ".highlight_max()").html for _ in range(2))
    assert "yellow" in first
    assert first == second
