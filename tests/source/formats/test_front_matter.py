from dataclasses import replace

import pytest

from reroll.source.config.model import Config
from reroll.source.config.scalars import resolve
from reroll.source.document import BODY
from reroll.source.job import Request
from reroll.source.load import load_job
from support import refusal

PLAIN = Config(cover=False, toc=False, number_sections=False)


def load(project, front_matter, **request):
    text = f"---\n{front_matter}\n---\n\n```{{python}}\n1\n```\n"
    return load_job(project.write("a.qmd", text.encode()), Request(**request))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("authors: [A, {name: B, email: b}]", {"author": ("A", "B")}),
        ("author: {name: {given: A, family: B}}", {"author": ("A B",)}),
        ("Number-Sections: true\ncover: yes", {"number_sections": True, "cover": True}),
        ("papersize: a4\nfontsize: 12pt", {"paper": "a4", "fontsize": 12}),
        ("format: {html: {toc: true}, pdf: {papersize: a4}}", {"paper": "a4", "toc": False}),
        ("output: {html_document: {toc: yes, theme: united}}", {"toc": True}),
        ("header-includes: \\def\\x{1}", {"header_includes": ("\\def\\x{1}",)}),
        ("comments: {overall: Good}", {"comments": {"overall": "Good"}}),
    ],
)
def test_other_tools_keys_are_honoured_where_they_mean_something(project, text, expected):
    config = load(project, text).config
    assert {key: getattr(config, key) for key in expected} == expected


def test_other_tools_keys_are_passed_over_where_they_do_not(project):
    keys = """
        abstract-title always_allow_html author-title biblio-style bibliographystyle categories
        classoption code-fold csl date-format date-modified description documentclass editor
        editor_options fig-cap-location fontfamily geometry institute jupyter keywords
        link-bibliography linkcolor lof lot mainfont number-depth page-layout pagetitle runtime
        section-divs shorttitle subject thanks theme title-block-banner titlepage to toc-depth
        toc-title variant
    """
    lines = [f"{key}: x" for key in keys.split()]
    lines += ["format: html", "layout: post", "template: own.tex", "comments: {hypothesis: true}"]
    assert load(project, "\n".join([*lines, "fontsize: 1.1em"])).config == replace(
        PLAIN, appendices=("reproducibility",), institution="x", words={"contents": "x"}
    )


@pytest.mark.parametrize(
    ("slip", "meant"),
    [
        ("autor", "author"),
        ("titel", "title"),
        ("subtitel", "subtitle"),
        ("sub_title", "subtitle"),
        ("number_section", "number_sections"),
        ("param", "params"),
        ("bibliograpy", "bibliography"),
    ],
)
def test_a_near_miss_is_an_error(project, slip, meant):
    assert refusal(load, project, f"lang: en\n{slip}: x") == (
        f"a.qmd:3: unknown key `{slip}`\n    3 | {slip}: x\n  hint: did you mean `{meant}`?"
    )


@pytest.mark.parametrize(
    "text",
    [
        "execute: {echo: false, freeze: auto}",
        "echo: false",
        "knitr: {opts_chunk: {echo: false, eval: !expr is_slow, comment: '#>'}}",
        "format: {pdf: {echo: false}}",
    ],
)
def test_the_front_matter_sets_the_defaults_of_chunks(project, text):
    [chunk] = load(project, text).document.chunks
    assert (chunk.options.echo, chunk.options.eval) == (False, True)


def test_r_markdowns_params_are_unwrapped_and_give_the_seed(project):
    text = "params:\n  n: {label: Rolls, value: 5}\n  fair: no\n  seed: 42"
    job = load(project, text)
    assert (resolve(job.params), job.seed) == ({"n": 5, "fair": False}, 42)
    assert load(project, text, seed=7).seed == load(project, text, params={"seed": "7"}).seed == 7


@pytest.mark.parametrize("text", ["Text.", "---\n\nBetween rules.\n\n---\n", ""])
def test_a_document_needs_no_front_matter(project, text):
    job = load_job(project.write("a.md", text), Request())
    assert job.config == PLAIN
    assert "".join(piece.text for piece in job.document.templates[BODY].pieces) == text


def test_front_matter_that_is_never_closed_is_an_error(project):
    path = project.write("a.md", "---\ntitle: A\n\nText.")
    assert refusal(load_job, path, Request()).startswith("a.md:1: the front matter is never closed")
