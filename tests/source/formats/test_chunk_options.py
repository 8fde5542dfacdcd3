import pytest

from reroll.source.formats.chunks import Options, ignored_options
from reroll.source.job import Request
from reroll.source.load import load_job
from support import build, refusal


def load(project, header, *lines, after="", name="a.qmd"):
    text = "\n".join([f"```{{{header}}}", *lines, "```", after])
    return load_job(project.write(name, text), Request())


@pytest.mark.parametrize(
    "chunk",
    [
        ['python fig-a, echo=FALSE, fig.cap="A, (b)", fig.width=4'],
        ["r, label='fig-a', echo = F, fig.cap=c('A, (b)'), fig.width=4"],
        ["python", "#| label: fig-a", "#| echo: false", "#| fig-cap: A, (b)", "#| fig-width: 4"],
        ["Python fig-a echo=F", "# | Fig_Cap: “A, (b)”", "# | fig.width: 4.0"],
        ["r fig-a", "#| echo=FALSE, fig.width=4,", "#| fig.cap='A, (b)'"],
    ],
)
def test_options_mean_the_same_in_each_spelling(project, chunk):
    [found] = load(project, *chunk, "x").document.chunks
    assert found.options == Options("fig-a", echo=False, fig_cap=("A, (b)",), fig_width=4)
    assert (found.code.text, found.place.line) == ("x", len(chunk) + 1)


@pytest.mark.parametrize(
    "chunk",
    [
        ["python, dpi=72, fig.path=here(), message=F"],
        ["python", "#| code-fold: true", "#| fig-pos: H", "#| fig-dpi: 2"],
        ["r, eval=n > 3, fig.cap=paste('a', n), echo=c(1, 3), error=0, results='markup'"],
        ["r", "#| eval: !expr n > 3"],
    ],
)
def test_other_tools_options_and_r_expressions_are_passed_over(project, chunk):
    assert load(project, *chunk).document.chunks[0].options == Options()


@pytest.mark.parametrize(
    ("chunk", "line", "message"),
    [
        (["python, ehco=FALSE"], 1, "did you mean `echo`?"),
        (["python, echo=maybe"], 1, "`echo=maybe` cannot be read"),
        (["python, echo={[1]}"], 1, "cannot be read"),
        (["python", "#| echo: true", "#| fig-cpa: A"], 3, "did you mean `fig-cap`?"),
        (["python", "#| echo: true", "#| eval: maybe"], 3, "true or false, not maybe"),
        (["python", "#| echo: true", "#| echo: false"], 3, "repeated key"),
        (["python", "#| fig-width: 0"], 2, "above 0"),
        (["python", "#| fig-cap: {a: b}"], 2, "in quotes"),
        (["python", "#| echo:false"], 2, "a space after the colon"),
        (["python", "#| tags: [parameters]", "a = 1", "b = ("], 4, "SyntaxError"),
    ],
)
def test_a_wrong_option_is_refused_at_its_line(project, chunk, line, message):
    found = refusal(load, project, *chunk, name="a.md")
    assert found.startswith(f"a.md:{line}: ")
    assert message in found


@pytest.mark.parametrize(
    ("chunk", "messages"),
    [
        (["python, ehco=TRUE"], ["unknown chunk option `ehco`, so it is ignored"]),
        (["python", "#| eval: [1, 2]"], ["`eval` should be true or false"]),
        (["python, prompt=TRUE, cache=TRUE"], ["the chunk option `prompt` is ignored"]),
        (["r", "#| column: margin", "#| fig-asp: 1"], ["the chunk option `column` is ignored"]),
        (["r, fig.width=200, warning='no way', ref.label='a'"], []),
    ],
)
def test_in_another_tools_document_an_option_that_is_ignored_is_named_once(
    project, chunk, messages
):
    again = "\n".join([f"```{{{chunk[0]}}}", *chunk[1:], "```"])
    warnings = ignored_options(load(project, *chunk, after=again).document.chunks)
    assert len(warnings) == len(messages)
    for warning, message in zip(warnings, messages, strict=True):
        assert warning.message.startswith(message)
        assert warning.place.line <= len(chunk)


def test_a_switch_that_only_r_could_work_out_hides_its_python_chunk(project):
    text = "```{python, include=params$key}\nprint(6 * 7)\n```\n"
    built = build(project.write("a.Rmd", text))
    assert "42" not in project.pdf(text, "a.Rmd").text
    assert "`include=params$key` cannot be read, so it is taken as false" in str(built.warnings)


def test_knitrs_defaults_reach_later_chunks(project):
    code = "knitr::opts_chunk$set(echo = FALSE, # quiet\n  fig.height = 3)\nlibrary(stats)"
    job = load(project, "r setup, include=FALSE", code, after="```{python}\n1\n```")
    setup, later = job.document.chunks
    assert setup.is_setup
    assert later.options == Options(echo=False, fig_height=3)


def test_a_chunk_tagged_parameters_gives_params(project):
    lines = ["#| tags: [parameters]", "n = 10", "p: float = 1/6", "odd = {[1]}", "print(n)"]
    assert load(project, "python", *lines).params == {"n": 10, "p": "1 / 6", "odd": "{[1]}"}
