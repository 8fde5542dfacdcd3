import pytest

from markup.pages import page
from reroll import ReportError, run
from support import refusal

SIMULATION = "from reroll import result\n\n@result\ndef total(n{}):\n    return {}\n"


def document(value, body, more=""):
    return f"---\n{more}params:\n  n: {value}\n---\n{body}\n"


def hint_of(project, text):
    with pytest.raises(ReportError) as raised:
        page(project, text)
    return raised.value.faults[0].hint


@pytest.mark.parametrize(
    ("value", "body", "advice"),
    [
        ("023", "```{python}\nlist(range(n))\n```", "type 23"),
        ("0,15", "```{python}\nrng.random(3) < params.n\n```", "type 0.15"),
        ("1/4", "```{python}\ntwice = n * 2\n1 - twice\n```", "type 0.25"),
        ("15%", "{{ n | percent }}", "type 0.15"),
        ("10^6", "{{ n + 1 }}", "type 1e6"),
        ("[1, 02]", "{{ n | sum }}", "type 2"),
        ("'12'", "`{python} n / 2`", "type 12 without quotes"),
    ],
)
def test_a_failure_on_text_names_the_param(project, value, body, advice):
    hint = hint_of(project, document(value, body))
    assert "the param `n" in hint
    assert advice in hint


def test_so_does_one_in_a_simulation(project):
    project.write("model.py", SIMULATION.format(", rng", "rng.binomial(10, n)").encode())
    hint = hint_of(project, document("0,15", "{{ total }}", "simulation: model.py\n"))
    assert "the param `n` (line 4 of doc.md) was read as the text '0,15'" in hint


@pytest.mark.parametrize("code", ["len(n) / 0", "'a' + 1"])
def test_another_failure_does_not_blame_it(project, code):
    assert hint_of(project, document("023", f"{{{{ n }}}} `{{python}} {code}`")) == ""


@pytest.mark.parametrize(
    "body",
    [
        "{{ n * 2 }}",
        "{{ n + n }}",
        "`{python} 2 * params.n`",
        "```{python}\nimport numpy as np\nnp.int64(2) * n\n```",
    ],
)
def test_arithmetic_that_python_allows_on_text_is_refused(project, body):
    assert "the param `n` (line 3 of doc.md)" in hint_of(project, document("029", body))


def test_it_is_refused_in_a_simulation_that_is_only_run(project):
    config = project.assignment("Text.", SIMULATION.format("", "n[0] * 2"), "params: {n: [1/6]}")
    assert "the param `n[0]` (line 4" in refusal(run, config)


def test_texts_are_not_put_in_an_order_that_their_numbers_deny(project):
    assert "the param `n[" in hint_of(project, document("[5%, 10%]", "`{python} max(n)`"))
    assert page(project, document("[029, 011]", "`{python} max(n)`")).text == "029"


@pytest.mark.parametrize(
    "body",
    ["{{ n | float }}", "{{ n | int }}", "```{python}\n#| tags: [parameters]\nn = 1\nn * 2\n```"],
)
def test_neither_a_conversion_nor_a_parameters_chunk_lets_it_through(project, body):
    assert "the param `n` (line 3" in hint_of(project, document("1/6", body))


def test_it_still_serves_as_text(project):
    code = "'-'.join([n + 'a', 'b' + n, '%s' % n, f'{n}', str(int(n) * 2), {'029': 'c'}[n]])"
    read = page(project, document("029", f"{{{{ n }}}} `{{python}} {code}`"))
    assert read.text == "029 029a-b029-029-029-58-c"


def test_quotes_or_an_annotation_say_what_is_meant(project):
    assert not page(project, document("'023'", "{{ n }}")).warnings
    project.write("model.py", SIMULATION.format(": int", "n * 2").encode())
    read = page(project, document("023", "{{ total }}", "simulation: model.py\n"))
    assert (read.text, read.warnings) == ("46", [])
