"""Filters, tests and comparisons see the text of what has been placed, and never its slots."""

import pytest

from markup.pages import fault, page

MACROS = (
    "{% macro plain(x) %}is {{ x }}{% endmacro %}"
    "{% macro bold(x) %}**{{ x }} ways**{% endmacro %}"
    "{% macro math(x) %}$a = {{ x }}${% endmacro %}"
    "{% macro padded(x) %} *{{ x }}* {% endmacro %}"
)


@pytest.mark.parametrize(
    ("typed", "skeleton"),
    [
        ("{{ 555 }}, {{ [1.25, 3.5] | join('; ') | replace('1', '0') }}", "555, 0.25; 3.5"),
        ("{{ ['a', '*b*'] | join(' ') | upper }}", "A *B*"),
        ("{{ plain(1000) | length }} {{ plain('abc') | upper }}", "8 IS ABC"),
        ("{{ plain('one two three four') | truncate(9, leeway=0) }}", "is..."),
        ("{{ plain(2) == 'is 2' }} {{ '2' in plain(2) }} {{ plain('a') is lower }}", "yes yes yes"),
        ("{{ plain('*a*').upper() }} {{ plain(25)[3:] }} {{ plain(7) | title }}", "IS *A* 25 Is 7"),
        ("{{ plain(12).split() | last | int + 1 }}", "13"),
        ("{{ math(0.5 | fraction) | replace('a', 'b') }}", "⟦b = 1/2⟧"),
        ("{{ bold('*a*') | upper }}", "<strong>*A* WAYS</strong>"),
        ("{{ bold(3) | upper }}", "<strong>3 WAYS</strong>"),
        ("{{ bold('_') ~ ' or ' ~ math(2) + '!' }}", "<strong>_ ways</strong> or ⟦a = 2⟧!"),
        ("({{ padded('_') | trim }}) {{ math(2) | default('no') }}", "(<em>_</em>) ⟦a = 2⟧"),
        ("{% set said %}{{ 1500 }} m{% endset %}{{ said | length }}: {{ said }}", "7: 1,500 m"),
        ("{% filter upper %}up {{ '_a_' }}{% endfilter %}", "UP _A_"),
        ("{{ [plain(2), plain(1)] | sort | join(', ') }}", "is 1, is 2"),
    ],
)
def test_a_filter_sees_the_text(project, typed, skeleton):
    assert page(project, MACROS + typed).skeleton == skeleton


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("{{ math(2) | reverse }}", "this changes text in which a value is already typeset"),
        ("{{ bold('a_b')[:-3] }}", "this changes text in which a value is already typeset"),
        ("{{ [[1]] | table | upper }}", "a table is not text, and can only be placed"),
    ],
)
def test_what_cannot_be_changed_as_text_is_refused_at_its_line(project, typed, message):
    assert fault(page, project, f"{MACROS}\n\n{typed}") == ("doc.md", 3, message)


def test_a_row_typed_under_a_computed_table_is_one_of_its_rows(project):
    read = page(project, "{{ [['a', 1]] | table(['x', 'n']) }}\n| **all** | {{ 1 }} |\n\n: Sums")
    assert read.rows == [["x", "n"], ["a", "1"], ["<strong>all</strong>", "1"]]
    assert read.text.startswith("Table 1. Sums")


def hidden(code):
    return f"```{{python}}\n#| echo: false\n{code}\n```\n\n"


def test_a_variable_is_placed_as_it_stood_between_the_chunks(project):
    counter = "class Tally:\n    n = 0\n    __str__ = lambda self: str(self.n)\ntally = Tally()"
    now = "{{ rolls | length }} {{ tally.n }} {{ count() }} `{python} tally`;\n\n"
    text = (
        "{% macro count() %}{{ rolls | sum }}{% endmacro %}In the end {{ rolls }};\n\n"
        + hidden(f"rolls = [4]\n{counter}")
        + now
        + "{% if false %}\n"
        + hidden("rolls.append(6); tally.n = 9")
        + "{% endif %}\n"
        + "{{ rolls | length }} {{ tally.n }}\n\n"
        + hidden("rolls.append(1)")
    )
    assert page(project, text).text == "In the end 4, 6 and 1; 1 0 4 0; 2 9"


@pytest.mark.parametrize("above", ["Like so:\n\n    ", "- Like so:\n\n      "])
def test_indented_code_is_shown_as_typed(project, above):
    margin = above.rpartition("\n")[2]
    read = page(project, f"{above}<!-- kept -->\n{margin}{{{{ 2 * 3 }}}} \\begin{{x}}")
    assert read.text == "Like so: <!-- kept -->{{ 2 * 3 }} \\begin{x}"


@pytest.mark.parametrize(
    "above", ["1. Item", "(a) Item", "Term\n: meaning", "a[^n]\n\n[^n]: Note", "- a\n    - b"]
)
def test_what_is_indented_under_an_item_is_still_a_template(project, above):
    assert page(project, f"{above}\n\n    {{{{ 2 * 3 }}}} $x$").text.endswith("6 ⟦x⟧")
