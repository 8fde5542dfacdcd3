from html import escape

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from markup.pages import Page, fault, page
from reroll import ReportError
from reroll.document.plain import plain_text
from reroll.text.passage import RESERVED
from support import refusal

SIGNS = st.text("ab1 *_$|<>&\\{}[]()#%`~^@!:\"'-.é", min_size=1, max_size=12)
STRINGS = SIGNS.filter(lambda text: text == " ".join(text.split()))


def placing(text):
    return "{{ '" + "".join(f"\\u{ord(letter):04x}" for letter in text) + "' }}"


@pytest.mark.parametrize(
    ("typed", "read"),
    [
        ("${{ 1 }} to ${{ 2 }}, ${{ 3 }}-${{ 4 }}", "$1 to $2, $3-$4"),
        ("`{{ 1 }}` {# a note #} {% raw %}{{ x }}{% endraw %}", "{{ 1 }} {{ x }}"),
        ("{{ '*a*' }} {{ '*b*' | markdown }}", "*a* b"),
        ("{{ [0.1 + 0.2, '*'] | join(' < ') }}", "0.3 < *"),
        ("{% macro m(x) %}**{{ x }}**{% endmacro %}{{ m('_') }}", "_"),
        ("{% if true %}\nYes.\n{%- endif %}\nNo.", "Yes. No."),
        ("{% claim 1 < 2 %}It is {{ 1 }}.{% endclaim %}", "It is 1."),
        ("---\nseed: 12345\n---\n{{ seed }} {{ seed + 0 }}", "12345 12,345"),
        ("`{python} 2026` `{python} 10**6` `{python} -3`", "2026 1,000,000 −3"),
        ("```{python}\n#| echo: false\nfrom fractions import Fraction\np = Fraction(91, 216)\n```\n"
         "{{ p | round(2) }}", "0.42"),
    ],
)  # fmt: skip
def test_a_template_places_its_values(project, typed, read):
    assert page(project, typed).text == read


@pytest.mark.parametrize(
    ("typed", "rows"),
    [
        ("{{ [[1, 2.5], [1000, 0.125]] | table(['a|b', '$|x|$']) }}",
         [["a|b", "⟦|x|⟧"], ["1", "2.500"], ["1000", "0.125"]]),
        ("{{ [{'a': 0.5, 'b': 1}, {'b': 2}] | table({'a': 'Share'}, 'percent') }}",
         [["Share"], ["50%"], ["—"]]),
        ("{{ {'x': [1, 2], 'y': ['|', '*']} | table }}", [["x", "y"], ["1", "|"], ["2", "*"]]),
        ("- item\n\n  {{ [[1]] | table(['a']) }}", [["a"], ["1"]]),
        ("| a |\n|---|\n{% for n in [1, 2] %}\n| {{ n }} |\n{% endfor %}", [["a"], ["1"], ["2"]]),
        ("```{python}\nimport pandas\npandas.DataFrame({'n': [1.5]}, index=['r'])\n```",
         [["", "n"], ["r", "1.5"]]),
    ],
)  # fmt: skip
def test_a_table_is_made_from_data(project, typed, rows):
    assert page(project, typed).rows == rows


BROKEN = [
    ("{{ nope }}", "unknown name `nope`"),
    ("{{ nope | money }}", "unknown name `nope`"),
    ("{{ 1 | monye }}", "unknown filter `monye`"),
    ("{{ report.titel }}", "this value has no `titel`; did you mean `title`?"),
    ("{{seed}}", "`{{seed}}` needs spaces to be Jinja"),
    ("{% raw%}a{% endraw %}", "write {% raw %} with both its spaces"),
    ("{{ 1 / 0 }}", "ZeroDivisionError: division by zero"),
    ("{{ 'x' | digits }}", "expected a number, not the str 'x'"),
    ("{{ [] | table }}", "this table has no rows"),
    ("{{ range(10001) | table }}", "over the limit of 10,000 rows in a table"),
    ("{% claim 1 > 2 %}So {{ 1 }}.{% endclaim %}", "this claim is false: “So 1.”"),
    ("{% if true %}\nb\n{% set c = 1 %}\nd", "this `if` is never closed"),
    ("{% for n in [1, 2] %}$\\nope$\n{% endfor %}", "bad math: Undefined control sequence \\nope"),
    ("@fig-no", "nothing has the label `fig-no`"),
]


@pytest.mark.parametrize(("typed", "message"), BROKEN)
def test_an_error_names_the_line_that_was_typed(project, typed, message):
    lines = f"{{% for n in range(5) %}}\n{{{{ n }}}}\n{{% endfor %}}\n{typed}"
    assert fault(page, project, lines) == ("doc.md", 4, message)

    project.write("part.md", f"a\n{typed}".encode())
    assert fault(page, project, "b\n\n{% include 'part.md' %}") == ("part.md", 2, message)

    statement = "statement: |\n  a\n  " + typed.replace("\n", "\n  ")
    config = project.assignment("{{ problem_statement() }}", config=statement)
    assert fault(Page, config) == ("a.yaml", 6, message)


@pytest.mark.parametrize(
    "typed", ["{% include 'part.md' %}", "{{< include part.md >}}", "{{ [1,\n2] }}"]
)
def test_lines_are_still_counted_after_what_spans_several(project, typed):
    project.write("part.md", "a\nb\nc\n")
    last = typed.count("\n") + 2
    assert fault(page, project, f"{typed}\n$\\nope$")[:2] == ("doc.md", last)


def test_a_false_claim_shows_the_values_that_make_it_false(project):
    template = "{% claim game.wins[0] > goal %}We win.{% endclaim %}"
    config = project.assignment(template, config="params: {goal: 4, game: {wins: [3]}}")
    assert "\n  game.wins[0] = 3\n  goal = 4\n" in refusal(Page, config)


@settings(max_examples=60)
@given(text=STRINGS)
def test_placed_text_comes_back_unchanged(project, text):
    value = placing(text)
    read = page(project, f"# {value}\n\n{value}\n\n| a |\n|---|\n| {value} |\n\n$x = {value}$")
    assert plain_text(read.headings[0]) == text
    assert f"<p>{escape(text)}</p>" in read.html
    assert read.rows[1] == [text]
    assert read.text.endswith(f"⟦x = {text}⟧")


def test_placed_text_comes_back_from_the_pdf(project):
    texts = ["*a* _b_ `c`", "$x$ | <b> &amp;", "\\emph{a} % {{ 1 }}", '[@a] ^[b] -- "c"']
    blocks = [f"# {v}\n\n{v}\n\n| a |\n|---|\n| {v} |\n\n$x={v}$" for v in map(placing, texts)]
    pdf = project.pdf("\n\n".join(blocks))
    shown = pdf.text.replace("‘", "`")  # as in TeX, a formula curls a backtick
    assert [shown.count(text) for text in texts] == [4] * len(texts)
    assert pdf.bookmarks == texts
    assert pdf.alts == [f"x={text}" for text in texts]


PIECES = [
    "{{ ", " }}", "{{", "}}", "{", "}", "{% ", " %}", "{#", " #}", "{{ 1 }}", "{{ 'a' }}", "if x",
    "$", "$$", "\\(", "\\)", "`", "^", "x", "2", " ", "\n", "\\frac", "|",
]  # fmt: skip


@settings(max_examples=400)
@given(pieces=st.lists(st.sampled_from(PIECES), max_size=10))
def test_any_mix_of_jinja_and_math_gives_a_page_or_an_error_with_a_line(project, pieces):
    try:
        said = page(project, "".join(pieces)).html
    except ReportError as error:
        said = str(error)
        assert error.faults[0].place.line
    assert not RESERVED.search(said)
