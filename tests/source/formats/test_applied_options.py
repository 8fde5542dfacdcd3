"""Other tools' options, as they show on the page."""

import base64
import io
import json
import re
import shutil

import PIL.Image
import pytest

from reroll.source.formats.r_expressions import NeedsR, Scope
from reroll.source.formats.unused_content import without_unused_content
from reroll.source.job import Request
from reroll.source.load import load_job
from support import build, refusal

needs_r = pytest.mark.skipif(not shutil.which("Rscript"), reason="R is not installed")
PLOT = "import matplotlib.pyplot as plt\nplt.figure().gca().plot([1, 2]);"


def chunk(header, *lines):
    return "\n".join([f"```{{{header}}}", *lines, "```\n\n"])


def page(project, body, front="", name="a.qmd", **request):
    """The web page's HTML, its words, and the warnings."""
    text = body if name.endswith("ipynb") else f"---\nappendices: false\n{front}\n---\n\n{body}"
    built = build(project.write(name, text), to="html", **request)
    html = built.data.decode().partition("<body")[2]
    words = " ".join(re.sub("<[^>]*>", "", html.replace("</div>", " ")).split())
    return html, words.replace("\xa0", " "), [fault.message for fault in built.warnings]


def notebook(*cells, **metadata):
    entries = [
        {"cell_type": kind, "source": source, "metadata": own, "outputs": []}
        for kind, source, own in cells
    ]
    return json.dumps({"nbformat": 4, "metadata": metadata, "cells": entries})


@pytest.mark.parametrize(
    ("code", "value"),
    [
        ("!params$key", False),
        ("params[['n']] / 2 + 1", 4),
        ("params$key && params$who != 'a!b'", False),
        ("!params$n > 9 | F", True),
        ("paste('For', params$n, 'days')", "For 6 days"),
        ("knitr::is_html_output()", False),
        ("ifelse(is_latex_output(), 'asis', 'hide')", "asis"),
    ],
)
def test_r_that_needs_only_params_is_worked_out(code, value):
    assert Scope({"key": True, "n": 6, "who": "a!b"}, "latex").evaluate(code) == value


@pytest.mark.parametrize(
    "code", ["n > 3", "params$no", "paste(1e5)", "'a' < 'B'", "!NA", "1/0", "2^3", "f(1)", "'1'==1"]
)
def test_other_r_is_never_guessed(code):
    with pytest.raises(NeedsR):
        Scope().evaluate(code)


def test_a_python_chunk_follows_a_param(project):
    body = chunk("python, include=params$key", "print(6 * 7)")
    assert "42" not in page(project, body, "params: {key: no}", "a.Rmd")[1]
    _, words, warnings = page(project, body, "params: {key: no}", "a.Rmd", params={"key": "true"})
    assert "42" in words
    assert not warnings


def test_printed_text_takes_knitrs_options(project):
    html, words, _ = page(project, chunk("python, comment='#>', collapse=TRUE", "print(6 * 7)"))
    assert "#&gt; 42" in words
    assert 'class="output' not in html


def test_a_chunks_listing_takes_a_name_and_a_caption(project):
    body = chunk("python", "#| lst-label: lst-a", "#| lst-cap: Sum", "#| filename: a.py", "1")
    _, words, warnings = page(project, body + "See @lst-a.")
    assert "Listing 1. Sum" in words
    assert "a.py" in words
    assert not warnings


def test_figures_take_their_options(project):
    body = chunk("python", "#| fig-cap: Long", "#| fig-scap: Brief", "#| out-width: 40%", PLOT)
    body += chunk("python", "#| layout: [[1, 1], [1]]", PLOT, PLOT, PLOT)
    body += chunk("python, fig.keep='last'", PLOT, PLOT) + chunk("python, fig.show='hide'", PLOT)
    html, words, warnings = page(project, body, "lof: true\necho: false")
    assert "1 Brief" in words
    assert "width:40%" in html
    assert html.count("<img") == 5
    assert html.count("--share:49.95%") == 1
    assert not warnings


@pytest.mark.parametrize("evaluate", [True, False])
def test_a_chunks_tables_may_be_parts_of_one(project, evaluate):
    options = ["#| label: tbl-a", "#| tbl-cap: Both", "#| tbl-subcap: [One, Two]"]
    options += ["#| layout-ncol: 2", "#| output: asis"]
    body = chunk("python", *options, r"print('| a |\n|---|\n| 1 |\n\n' * 2)") + "See @tbl-a-2."
    _, words, warnings = page(project, body, "echo: false", evaluate=evaluate)
    assert re.search(r"Table 1\. Both.*\(a\) One.*\(b\) Two.*See Table 1\(b\)", words)
    assert not warnings


def test_without_running_figures_and_tables_keep_their_numbers(project):
    body = chunk("r fig-a, fig.cap='Walk'", "plot(1)")
    body += chunk("r fig-b, fig.cap='Never', eval=FALSE")
    body += chunk("python", "#| label: fig-c", "#| fig-subcap: [Left, Right]", "1")
    body += chunk("r means", "knitr::kable(x, caption = 'Means')")
    body += "@fig-a, @fig-c-2, @tbl-means"
    _, words, warnings = page(project, body, "echo: false", evaluate=False)
    assert "The code was not run.Figure 1. Walk" in words
    assert "Table 1. Means" in words
    assert "Figure 1, Figure 2(b), Table 1" in words
    assert not warnings


def test_authors_have_their_affiliations_and_the_title_its_thanks(project):
    front = "title: T\nthanks: With help.\nauthor:\n- {name: A, affiliation: North}\n- name: B\n"
    _, words, warnings = page(project, "Text.", front + "  affiliations: [{name: South}]")
    assert all(text in words for text in ("With help.", "North", "South"))
    assert not warnings
    job = load_job(project.write("b.qmd", f"---\n{front}  affiliation: North\n---\n"), Request())
    assert (job.config.author, job.config.institution) == (("A", "B"), "North")


def test_text_is_included_before_and_after_the_body(project):
    project.write("top.tex", r"\textbf{Pledge}")
    project.write("end.html", "<div>\n\n    <p>Signed</p>\n</div>")
    front = "include-before-body: top.tex\nincludes: {after_body: end.html}\ninclude-after: Bye"
    _, words, warnings = page(project, "Middle", front)
    assert re.search("Pledge ?Middle ?Bye ?Signed", words)
    assert not warnings


def test_a_word_file_follows_the_word_formats_options(project):
    front = "execute: {echo: true}\nformat: {pdf: default, docx: {echo: false}}"
    source = project.write("a.qmd", f"---\n{front}\n---\n" + chunk("python", "1"))
    for to, echo in (("pdf", True), ("docx", False)):
        assert load_job(source, Request(to=to)).document.chunks[0].options.echo is echo


@pytest.mark.parametrize(
    "front",
    [
        "filters: [strip.lua]",
        "format: {pdf: {filters: [{path: strip.lua}]}}",
        "output: {pdf_document: {pandoc_args: ['--lua-filter=strip.lua']}}",
        "output: {pdf_document: {pandoc_args: [-L, strip.lua]}}",
        "format: exam-pdf",
    ],
)
def test_a_handout_stops_at_a_filter(project, front):
    source = project.write("a.qmd", f"---\n{front}\n---\n# One {{#prb-a}}\n")
    assert refusal(load_job, source, Request(edition="handout")).startswith("a.qmd:2: ")
    assert "are ignored" in load_job(source, Request()).warnings[0].message


def test_cells_follow_their_tags_and_formats(project):
    text = notebook(
        ("code", "print(11 * 11)\n12 * 12", {"tags": ["remove-stdout"]}),
        ("code", "import warnings\nwarnings.warn(str(13 * 13))", {"tags": ["remove-stderr"]}),
        ("code", "#| tags: [remove-cell]\n'gone'", {}),
        ("code", "'gone'; 14 * 14", {"mystnb": {"remove_code_source": True}}),
        ("markdown", "gone", {"tags": ["remove-input"]}),
        ("raw", "gone", {"raw_mimetype": "text/restructuredtext"}),
        ("raw", "kept", {"raw_mimetype": "text/latex"}),
    )
    words = page(project, text, name="a.ipynb")[1]
    assert re.findall(r"\b(?:121|144|169|196|gone|kept)", words) == ["144", "196", "kept"]


def test_a_notebooks_metadata_gives_what_its_front_matter_does_not(project):
    metadata = {"title": 'Lab "2"', "authors": [{"name": "Ann", "email": "private"}]}
    source = project.write("a.ipynb", notebook(("markdown", "Text", {}), **metadata))
    job = load_job(source, Request())
    assert (job.config.title, job.config.author) == ('Lab "2"', ("Ann",))
    attached = json.loads(without_unused_content(job, "a.ipynb", source.read_bytes()))
    assert attached["metadata"] == {"title": 'Lab "2"', "authors": [{"name": "Ann"}]}
    source = project.write("a.ipynb", notebook(("raw", "---\nauthor: Bo\n---", {}), **metadata))
    config = load_job(source, Request()).config
    assert (config.title, config.author) == ('Lab "2"', ("Bo",))


@pytest.mark.parametrize("is_stored", [False, True])
def test_an_image_has_the_width_that_ipython_was_given(project, is_stored):
    PIL.Image.new("RGB", (600, 300)).save(file := io.BytesIO(), "png")
    code = f"from IPython.display import Image\nImage({file.getvalue()!r}, width=150)"
    saved = json.loads(notebook(("code", code, {})))
    data = {"image/png": base64.b64encode(file.getvalue()).decode()}
    saved["cells"][0]["outputs"] = [
        {"output_type": "display_data", "data": data, "metadata": {"image/png": {"width": 150}}}
    ]
    html = page(project, json.dumps(saved), name="a.ipynb", stored_outputs=is_stored)[0]
    assert "width:150px" in html


@pytest.mark.slow
@needs_r
def test_r_prints_as_it_does_under_quarto(project):
    body = chunk("r", "6 * 7") + chunk("r", "#| warning: false", "message('quiet')")
    body += chunk("r, warning=FALSE, message=TRUE", "message('loud')")
    assert page(project, body, "echo: false")[1].endswith("[1] 42 loud")


@pytest.mark.slow
@needs_r
def test_knitr_runs_inline_code_and_labels_one_table_of_a_chunk(project):
    body = chunk("r, echo=FALSE", *["knitr::kable(1, 'latex', caption = 'C')"] * 2)
    body += chunk("r, include=FALSE", "knitr::opts_chunk$set(eval = FALSE)") + "It is `r 6 * 7`."
    _, words, warnings = page(project, body, "output: pdf_document", "a.Rmd")
    assert "It is 42." in words
    assert "Table 2. C" in words
    assert not warnings


def test_only_a_handout_needs_a_lost_style_sheet(project):
    source = project.write("a.qmd", "---\ncss: lost.css\n---\n\n# One {#prb-a}")
    assert "`lost.css`, so it is ignored" in load_job(source, Request()).warnings[0].message
    assert "lost.css" in refusal(load_job, source, Request(edition="handout"))
