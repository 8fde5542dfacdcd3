import os
from datetime import datetime

import pytest

from markup.pages import fault, page
from reroll.source.job import Request
from reroll.source.load import load_job, revise


def load(project, text, name="a.qmd", **request):
    return load_job(project.write(name, text), Request(**request))


def test_each_layer_wins_over_the_one_around_it(project):
    project.write("refs.bib", "")
    project.write(
        "_quarto.yml",
        "author: Staff\nsubtitle: Top\ncourse: Top\nbibliography: refs.bib\n"
        "execute: {echo: false, warning: false}\nformat: {pdf: {toc: true, papersize: a4}}",
    )
    project.write("hw/_metadata.yml", "subtitle: Folder\ncourse: Folder")
    text = "---\ncourse: Own\ntoc: false\nexecute: {warning: true}\n---\n```{python}\n1\n```"
    job = load(project, text, "hw/1/a.qmd")
    config, options = job.config, job.document.chunks[0].options
    assert (config.author, config.subtitle, config.course) == (("Staff",), "Folder", "Own")
    assert (config.toc, config.paper, options.echo, options.warning) == (False, "a4", False, True)
    assert set(job.files) == {"_quarto.yml", "hw/_metadata.yml", "hw/1/a.qmd", "refs.bib"}
    assert revise(job, Request()).config == config


def test_a_project_is_quartos_alone_and_is_watched_for(project):
    wanted = set()
    load_job(project.write("hw/a.qmd", "Text."), Request(), wanted=wanted)
    assert project.write("_quarto.yml", "author: Staff") in wanted
    assert load(project, "Text.", "a.Rmd").config.author == ()


@pytest.mark.parametrize(
    ("settings", "asked", "active"),
    [
        ("default: a", (), ("a",)),
        ("default: a", ("b",), ("b",)),
        ("group: [[a, b], [c, d]]", ("b",), ("b", "c")),
        ("group: [a, b]", (), ("a",)),
    ],
)
def test_a_project_may_choose_its_profiles(project, settings, asked, active):
    project.write("_quarto.yml", f"profile: {{{settings}}}")
    assert load(project, "Text.", profiles=asked).profiles == active


def test_a_fault_in_a_project_is_at_its_own_line(project):
    project.write("_quarto.yml", "toc: true\nautor: A")
    assert fault(load, project, "Text.") == ("_quarto.yml", 2, "unknown key `autor`")


@pytest.mark.parametrize(
    "header",
    [
        "include-in-header: defs.tex",
        "format: {pdf: {include-in-header: [{file: defs.tex}, {text: x}]}}",
        "format: {pdf: {include-in-header: {text: '\\newcommand{\\odds}{o}'}}}",
        "output: {pdf_document: {includes: {in_header: defs.tex}}}",
        "header-includes:\n  - \\input{defs}",
    ],
)
def test_macros_come_from_any_kind_of_header(project, header):
    project.write("defs.tex", "\\usepackage{amsmath}\n\\newcommand{\\odds}{o}")
    read = page(project, f"---\n{header}\n---\n$\\odds$", "a.qmd")
    assert (read.text, read.warnings) == ("⟦\\odds⟧", [])


def test_no_chunk_runs_when_execution_is_not_enabled(project):
    text = "---\nexecute: {enabled: false}\n---\n```{python}\n#| eval: true\n1 / 0\n```"
    assert page(project, text, "a.qmd").text == "1 1 / 0"  # after its line's number


def test_bookdown_numbers_its_sections(project):
    assert load(project, "---\noutput: bookdown::html_document2\n---\n").config.number_sections
    text = "---\noutput:\n  bookdown::pdf_document2: {number_sections: no}\n---\n"
    assert not load(project, text).config.number_sections


def test_ignored_keys_that_would_change_the_page_are_named_once(project):
    keys = "editor: visual\ngeometry: landscape\npapersize: a5\nlof: false\n"
    keys += "format: {pdf: {toc: true, number-depth: 4, documentclass: article}}"
    assert page(project, f"---\n{keys}\n---\nText.", "a.qmd").warnings == [
        (3, "these would change the page, and are ignored: `geometry`, `papersize`, `number-depth`")
    ]


@pytest.mark.parametrize(
    ("style", "printed"),
    [
        ("long", "March 2, 2026"),
        ("full", "Monday, March 2, 2026"),
        ("iso", "2026-03-02"),
        ("'[Due] ddd Do MMM, YY'", "Due Mon 2nd Mar, 26"),
    ],
)
def test_a_date_takes_its_format(project, style, printed):
    assert load(project, f"---\ndate: 2026-03-02\ndate-format: {style}\n---\n").date == printed


def test_the_day_of_the_last_change_is_recorded(project, monkeypatch):
    monkeypatch.delenv("SOURCE_DATE_EPOCH", raising=False)
    source = project.write("a.qmd", "---\ndate: last-modified\n---\n")
    os.utime(source, (0, datetime(2025, 5, 6, 12).timestamp()))
    job = load_job(source, Request())
    source.touch()
    assert job.date == load_job(source, job.request).date == "May 6, 2025"


def test_an_author_and_a_date_are_markdown(project):
    head = "author: ['*Ann*^[Auditing.]', Bo]\ndate: 'Week `{python} 1 + 2`'"
    pdf = project.pdf(f"---\n{head}\n---\nText.", "a.qmd")
    assert pdf.text.startswith("Ann1 , Bo Week 3 Text.")
    assert "Auditing." in pdf.text
    assert pdf.reader.metadata.author == "Ann, Bo"


def test_a_title_block_takes_latexs_words_for_it(project):
    head = "title: |\n  | One\n  | Two\nauthor: Ann \\and Bo\\thanks{Auditing.}"
    pdf = project.pdf(f"---\n{head}\n---\nText.", "a.qmd")
    assert pdf.text.startswith("One Two Ann, Bo1 Text.")
    assert "1. Auditing." in pdf.text


def test_shortcodes_give_metadata_and_variables(project):
    project.write("_quarto.yml", "term: Fall")
    project.write("_variables.yml", "staff: {head: '*Ann*'}")
    text = "{{< meta term >}} {{< var staff.head >}} {{{< meta x >}}}\n"
    text += "{{< meta no >}} {{< kbd A >}}"
    read = page(project, text, "a.qmd")
    assert read.text == "Fall Ann {{< meta x >}} ?meta:no {{< kbd A >}}"
    assert [line for line, _ in read.warnings] == [2, 2]
    assert fault(page, project, "{{< kbd A >}}") == ("doc.md", 1, "unknown shortcode `kbd`")


def test_code_may_be_included_named_or_only_shown(project):
    project.write("b.py", "n = 6\nprint(n * 7)\n")
    text = '```{.python filename="b.py"}\n{{< include b.py >}}\n```\n\n'
    text += "```{python}\n#| echo: false\n{{< include b.py >}}\n```\n\n```{{python}}\n1 / 0\n```"
    shown = page(project, text, "a.qmd").text.replace(" ", "")
    assert shown == "b.py1n=62print(n*7)42```{python}1/0```"


@pytest.mark.parametrize(("engine", "comment"), [("mermaid", "%%"), ("dot", "//")])
def test_a_diagram_is_a_figure_of_its_source_with_a_warning(project, engine, comment):
    text = f"```{{{engine}}}\n{comment}| label: fig-a\n{comment}| fig-cap: Flow\nA\n```\n\n@fig-a"
    read = page(project, text, "a.qmd")
    assert read.text.replace(" ", "") == "AFigure1.FlowFigure1"
    [(line, message)] = read.warnings
    assert line == 1
    assert "diagram is not drawn" in message
