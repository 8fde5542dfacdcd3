import json

import pytest

from compute.sheets import appendix, chunk, sheet, shown, sizes
from markup.pages import fault
from reroll import ReportError, run
from reroll.compute import outputs

QUIET = "---\nexecute: {echo: false}\n---\n\n"
PLOT = "import matplotlib.pyplot as plt\nplt.figure(layout='constrained')\nplt.plot([1, 2])\n"
WARN = "import warnings; warnings.warn('mind')"


def with_option(form, name, value, code):
    if form == "line":
        return chunk(f"#| {name}: {value}\n{code}")
    if form == "default":
        return f"---\nexecute:\n  {name}: {value}\n---\n\n" + chunk(code)
    in_r = value.upper() if value in ("true", "false") else value
    return chunk(code, f"python, {name.replace('-', '.')}={in_r}")


@pytest.mark.parametrize("form", ["line", "header", "default"])
@pytest.mark.parametrize(
    ("name", "value", "code", "expected"),
    [
        ("echo", "true", "6 * 7", "6 * 7 42"),
        ("echo", "false", "6 * 7", "42"),
        ("eval", "false", "1 / 0", "1 / 0"),
        ("include", "false", "6 * 7", ""),
        ("output", "false", "6 * 7", "6 * 7"),
        ("output", '"asis"', "print('*a*')", "print('*a*') a"),
        ("warning", "true", WARN, f"{WARN} UserWarning: mind"),
        ("warning", "false", WARN, WARN),
        ("error", "true", "1 / 0", "1 / 0 ZeroDivisionError: division by zero"),
    ],
)
def test_an_option_means_the_same_in_each_form(project, form, name, value, code, expected):
    assert shown(sheet(project, with_option(form, name, value, code))) == expected


@pytest.mark.parametrize("form", ["line", "header", "default"])
def test_a_figure_has_the_size_asked_for(project, form):
    assert sizes(sheet(project, with_option(form, "fig-width", "3", PLOT))) == [(3, 2.4)]
    assert sizes(sheet(project, with_option(form, "fig-height", "2", PLOT))) == [(7, 2)]


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("print('a')\ndisplay(1, 'b')\n2 + 2", "a 1 'b' 4"),
        ("1 + 1;", ""),
        ("%%capture\nprint('a')", ""),
        ("import inspect\ndef f(): pass\nprint(inspect.getsource(f))", "def f(): pass"),
        ("import pandas as pd\npd.DataFrame()", "Empty DataFrame Columns: [] Index: []"),
        ("'a; # b'", "'a; # b'"),
        ("import numpy as np\n[np.float64(0.5)]", "[0.5]"),
        ("print('10%', end='\\r'); print('\\x1b[1m100%')", "100%"),
        ("import sys\nprint(sys.stdout.encoding, sys.stdout.isatty())", "utf-8 False"),
        ("from IPython.display import *\ndisplay(Markdown('*a*'))\nMath('x^2')", "a ⟦x^2⟧"),
        ("from IPython.display import HTML\nHTML('<b>a</b>')", "a"),
        ("import sympy\nsympy.Rational(1, 3)", "⟦\\frac{1}{3}⟧"),
        ("%matplotlib inline\n!pip install x\n%time y = 2\ny", "2"),
        ("%%time\nprint('''\n%d''' % 3)", "3"),
        ("import pickle\nclass A: n = 1\npickle.loads(pickle.dumps(A())).n", "1"),
    ],
)
def test_a_chunk_shows_what_jupyter_would(project, code, expected):
    assert shown(sheet(project, QUIET, chunk(code))) == expected


def test_a_dataframe_is_a_numbered_table(project):
    options = "#| label: tbl-odds\n#| tbl-cap: Odds of `{python} 1 + 1` faces\n"
    code = "import pandas as pd\npd.DataFrame({'face': ['a|b', 'c'], 'p': [0.25, 0.5]})"
    read = sheet(project, QUIET, chunk(options + code), "See @tbl-odds.")
    assert read.rows == [["face", "p"], ["a|b", "0.25"], ["c", "0.50"]]
    assert read.text.startswith("Table 1. Odds of 2 faces")
    assert read.text.endswith("See Table 1.")


def test_dates_truth_values_and_lists_in_a_dataframe_read_as_in_pandas(project):
    columns = "{'day': pd.to_datetime(['2026-01-02', None]), 'won': True, 'dice': [[1, 2], []]}"
    read = sheet(project, chunk(f"import pandas as pd\npd.DataFrame({columns})"))
    assert read.rows[1:] == [["2026-01-02", "True", "[1, 2]"], ["NaT", "True", "[]"]]


def test_figures_take_captions_descriptions_and_panels(project):
    read = sheet(
        project,
        QUIET,
        chunk(PLOT + "plt.show()", 'python walk, fig.cap="A walk", fig.alt="It rises"'),
        chunk(
            "#| label: fig-two\n#| fig-cap: Both, $n = `{python} 2`$\n"
            "#| fig-subcap: [Left, Right]\n#| layout-ncol: 2\n" + PLOT * 2
        ),
        "See \\@ref(fig:walk), @fig-two and @fig-two-2.",
    )
    assert sizes(read)[:2] == [(7, 5), (3.5, 2.8)]
    assert 'alt="It rises"' in read.html
    assert shown(read) == (
        "Figure 1. A walk (a) Left (b) Right Figure 2. Both, ⟦n = 2⟧ "
        "See 1, Figure 2 and Figure 2(b)."
    )


def test_inline_code_sees_the_chunks_above_it(project):
    text = "`{python} x`, $y = `{python} -x`$, `{python} '*a*'`, `{python} 1 / 3`.\n\n"
    read = sheet(project, QUIET, chunk("x = 1"), text, chunk("x = 20_000"), "`{python} x`")
    assert shown(read) == "1, ⟦y = −1⟧, *a*, 0.3333333333333333. 20000"


def test_an_inline_value_is_pythons_in_quarto_and_typeset_in_our_own_documents(project):
    text = chunk("#| echo: false\nseeds = 54321") + "`{python} seeds`; `{python} [1 / 3, 2]`"
    assert shown(sheet(project, text)) == "54321; [0.3333333333333333, 2]"
    assert shown(sheet(project, text, name="doc.md")) == "54,321; 0.3333 and 2"


def test_chunks_are_seeded_and_run_in_the_documents_folder(project):
    project.write("deep/n.txt", "5")
    code = "import random, numpy\nn = int(open('n.txt').read())\n"
    code += "draws = [random.random(), numpy.random.rand(), rng.random()]"
    path = project.write("deep/doc.qmd", chunk(code))
    assert run(path) == run(path)
    assert run(path)["n"] == 5
    assert len({*run(path)["draws"], *run(path, seed=2)["draws"]}) == 6


def test_params_and_the_seed_reach_a_parameters_chunk_and_its_listing(project):
    parts = chunk("#| tags: [parameters]\nn = 5\nseed = 1\nm = 2 * n"), "`{python} n + m + seed`"
    assert shown(sheet(project, *parts)) == "n = 5 seed = 1 m = 2 * n 16"
    changed = sheet(project, *parts, params={"n": "10"}, seed=7)
    assert shown(changed) == "n = 10 seed = 7 m = 2 * n 37"


def test_params_of_the_front_matter_can_be_set(project):
    text = "---\nparams: {n: 5, seed: 1}\n---\n`{python} params['n']` `{python} params['seed']`"
    assert shown(sheet(project, text, params={"n": "6"}, seed=7)) == "6 7"


@pytest.mark.parametrize(
    ("text", "line", "message"),
    [
        (chunk("#| echo: false\nx = 1\nx / 0"), 6, "ZeroDivisionError: division by zero"),
        (chunk("def f():\n    return y") + chunk("f()"), 5, "NameError: name 'y' is not defined"),
        (chunk("x = 1\nx = = 2"), 5, "SyntaxError: invalid syntax"),
        (chunk("x = 1\n%nope x"), 5, "UsageError: Line magic function `%nope` not found."),
        (chunk("raise SystemExit(3)"), 4, "the code called exit(3)"),
        ("One\ntwo `{python} y`.", 4, "NameError: name 'y' is not defined"),
        (chunk("1", "julia"), 4, "reroll cannot run julia"),
    ],
)
def test_a_failure_names_the_files_own_line(project, text, line, message):
    assert fault(sheet, project, "Text.\n\n", text) == ("doc.qmd", line, message)


def test_only_hidden_chunks_that_ran_are_gathered_in_the_appendix(project):
    chunks = "a = 1", "#| echo: false\nb = 2", "#| echo: false\n#| label: last\nc = 3"
    never = chunk("d = 4", "python, echo=F, eval=F"), chunk("e = 5", "python, include=F")
    read = sheet(project, *map(chunk, chunks), *never, overrides={"appendices": "true"})
    assert "in order. b = 2 # last c = 3 Appendix B" in appendix(read)


def test_a_long_nested_param_has_a_row_for_each_part(project):
    bet = "{name: any triple, stake: 1, odds: [30, 1]}"
    text = f"---\nparams:\n  table: {{limit: 5, bets: [{bet}, {bet}]}}\n---\n`{{python}} 1`"
    assert f"table.limit 5 table.bets[0] {bet} table.bets[1] {bet}" in appendix(
        sheet(project, text)
    )


@pytest.mark.parametrize("statement", ["print('again')", "display(Word())"])
def test_long_output_is_cut_and_endless_output_is_an_error(project, monkeypatch, statement):
    monkeypatch.setattr("reroll.limits.ENDLESS_LINES", 2_000)
    word = "class Word:\n    _repr_markdown_ = lambda _: 'again'\n"
    text = shown(sheet(project, QUIET, chunk(f"{word}for _ in range(1100): {statement}"), "After."))
    assert text.count("again") == 1_000
    assert text.endswith("again [… the rest of this output was cut …] After.")
    endless = f"#| error: true\n{word}try:\n    while True: {statement}\nexcept: pass"
    assert "was stopped before its end" in fault(sheet, project, chunk(endless))[2]


def test_no_eval_shows_code_in_any_language_and_runs_none(project):
    chunks = (chunk("stop(1)", language) for language in ("python", "r", "julia"))
    read = sheet(project, *chunks, "`r x` `{python} y`", evaluate=False)
    assert shown(read) == "stop(1) stop(1) stop(1) ⟨x⟩ ⟨y⟩"


def notebook(*cells):
    stale = [{"output_type": "stream", "name": "stdout", "text": ["stale"]}]
    entries = [
        {"cell_type": kind, "source": [source], "metadata": {"tags": tags}, "outputs": stale}
        for kind, source, *tags in cells
    ]
    return json.dumps({"cells": entries, "metadata": {}, "nbformat": 4})


def test_a_notebook_is_run_afresh_and_its_tags_are_honoured(project):
    text = notebook(
        ("markdown", "Text."),
        ("code", "n = 1", "parameters"),
        ("code", ""),
        ("code", "m = n + 1", "remove-cell"),
        ("code", "m", "remove-input"),
        ("code", "n", "remove-output"),
        ("code", "1 / 0", "skip-execution"),
        ("code", "y", "raises-exception", "hide-input"),
    )
    read = sheet(project, text, name="doc.ipynb", params={"n": "5"})
    assert shown(read) == "Text. n = 5 6 n 1 / 0 NameError: name 'y' is not defined"


def test_a_failure_in_a_notebook_names_its_cell_and_line(project):
    path = project.write("doc.ipynb", notebook(("markdown", "Text."), ("code", "x = 1\nx / 0")))
    with pytest.raises(ReportError) as caught:
        run(path)
    place = caught.value.faults[0].place
    assert (place.cell, place.line, place.text) == (2, 2, "x / 0")


def test_what_a_library_says_as_it_loads_goes_to_the_terminal(
    project, tmp_path_factory, monkeypatch, capfd
):
    site = tmp_path_factory.mktemp("site")
    (site / "chatty.py").write_text(f"print('Welcome!')\n{WARN}\ndef greet(): print('Called.')")
    monkeypatch.syspath_prepend(site)
    monkeypatch.setattr(outputs, "LIBRARIES", (str(site),))
    project.write("own.py", "print('Our own module.')")
    document = QUIET + chunk("import chatty, own\nchatty.greet()")
    cold, warm = (shown(sheet(project, document)) for _ in range(2))
    assert cold == warm == "Our own module. Called."
    assert capfd.readouterr().err == "Welcome!\nUserWarning: mind\n"


@pytest.mark.parametrize("caption", ["On [0, 1)", "On (0, 1]", "Cut ](short", "a {b} | c"])
def test_no_caption_can_lose_its_figure(project, caption):
    read = sheet(project, QUIET, chunk(f"#| fig-cap: '{caption}'\n{PLOT}"))
    assert (shown(read), len(read.images)) == (f"Figure 1. {caption}", 1)


def test_a_table_caption_with_no_table_warns_and_leaves_the_output_alone(project):
    read = sheet(project, QUIET, chunk("#| tbl-cap: Sums\nprint('x | y\\n--|--')"))
    assert shown(read) == "x | y --|--"
    assert read.warnings == [(7, "this chunk has a table's caption or label, but shows no table")]
