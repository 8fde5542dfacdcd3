import io
import os
import re

import pytest
from PIL import Image

from compute.sheets import appendix, chunk, sheet, shown, sizes
from markup.pages import fault
from reroll import run
from reroll.compute.values import computed
from reroll.source.job import Request
from reroll.source.load import load_job
from reroll.system.installed import System, find_rscript, this_system
from support import build, not_on_windows, refusal

RSCRIPT = find_rscript(this_system())
needs_r = pytest.mark.skipif(not RSCRIPT, reason="R with knitr is not installed")
WITH_CODE = {"appendices": "true"}
SET_UP = chunk("knitr::opts_chunk$set(echo = FALSE)\nlibrary(stats)", "r setup, include=FALSE")


def widths(read):
    return re.findall(r'<img [^>]*style="width:([^;]+);', read.html)


@pytest.mark.slow
@needs_r
def test_knitr_runs_chunks_with_their_params_and_options(project):
    read = sheet(
        project,
        "---\nparams: {n: 2, who: Zoë, pays: [1, 2]}\n---\n\n",
        SET_UP,
        chunk("x <- params$n * sum(params$pays)\nx", "r, echo=TRUE"),
        chunk("cat('*as is*')", "r, results='asis'"),
        chunk("stop('unrun')", "r, eval=x < 0"),
        chunk("#| error: true\nstop('kept')", "r"),
        chunk("warning('quiet')", "r, warning=FALSE"),
        "`r params$who` has $x = `r x`$ and `r c(1e5, 1e-9)`.",
        params={"n": "5"},
        overrides=WITH_CODE,
    )
    text = shown(read)
    assert text.startswith("x <- params$n * sum(params$pays) x [1] 15 as is Error")
    assert text.endswith("kept Zoë has ⟦x = 15⟧ and 10⁵, 10⁻⁹.")
    assert "cat('*as is*')" in appendix(read)
    assert "x <- params" not in appendix(read)


@pytest.mark.slow
@needs_r
def test_quartos_options_and_the_documents_defaults_reach_r(project):
    read = sheet(
        project,
        "---\nexecute: {echo: false, warning: false}\nknitr: {opts_chunk: {comment: '#>'}}\n---\n",
        chunk("message('quiet'); 1", "r"),
        chunk("#| output: false\n2; plot(1)", "r"),
        chunk("#| output: asis\ncat('*three*')", "r"),
    )
    assert (shown(read), sizes(read)) == ("#> [1] 1 three", [])


@pytest.mark.slow
@needs_r
def test_figures_and_kable_are_numbered_and_can_be_referred_to(project):
    read = sheet(
        project,
        SET_UP,
        chunk("plot(1:3)", 'r walk, fig.cap=paste("A", "walk"), fig.alt="Up", fig.width=4'),
        chunk("knitr::kable(data.frame(n = 1:2), caption = 'Counts')", "r counts"),
        chunk("#| label: tbl-more\n#| tbl-cap: More\nknitr::kable(data.frame(m = 3))", "r"),
        chunk("#| label: fig-last\n#| fig-cap: Last of `r 1 + 1`\n#| fig-height: 2\nplot(1)", "r"),
        "See \\@ref(fig:walk), \\@ref(tab:counts), @tbl-more and @fig-last.",
        name="doc.Rmd",
    )
    assert widths(read) == ["4in", "7in"]
    assert [width / height for width, height in sizes(read)] == pytest.approx([4 / 5, 7 / 2], 0.05)
    assert 'alt="Up"' in read.html
    assert read.rows == [["n"], ["1"], ["2"], ["m"], ["3"]]
    for words in (
        "Figure 1. A walk",
        "Table 1. Counts",
        "Last of 2",
        "See 1, 1, Table 2 and Figure 2.",
    ):
        assert words in read.text


@pytest.mark.slow
@needs_r
def test_r_is_seeded_and_gives_the_same_bytes_twice(project):
    path = project.write("doc.Rmd", chunk("x <- runif(2)\nplot(x)", "r"))
    first = build(path)
    assert build(path).data == first.data
    assert len({*first.whole_record.results["x"], *run(path, seed=7)["x"]}) == 4


@pytest.mark.slow
@needs_r
@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        (chunk("x <- 1\ny <- x + absent", "r"), 7, "object 'absent' not found"),
        (chunk("x <- 1\n\nstop('too few')", "r"), 8, "too few"),
        (chunk("#| echo: false\nlog(1)\nlog(-1:1, 'a')", "r"), 8, "non-numeric argument"),
        (chunk("x <- 1\nx <- )", "r"), 7, "unexpected ')'"),
        (chunk("f <- function(n) {\n  stopifnot(n > 0)\n}\nf(0)", "r"), 9, "n > 0 is not TRUE"),
        ("One\n`r absent`", 6, "object 'absent' not found"),
        (chunk("1", "r a b") + chunk("2", "r a b, echo=FALSE"), 9, "repeated chunk label `a b`"),
        (chunk("1", "r, echo=TRUE eval=TRUE"), 5, "R cannot read these options"),
        (chunk("quit(status = 0)", "r") + "More.", 6, "R stopped before the end"),
    ],
)
def test_an_error_in_r_names_the_files_own_line(project, text, line, words):
    _, found, message = fault(sheet, project, chunk("1", "r"), text)
    assert (found, words in message) == (line, True), message


@pytest.mark.slow
@needs_r
def test_knitr_is_told_the_format_and_gets_params_as_rmarkdown_gives_them(project):
    read = sheet(
        project,
        "---\ntitle: Week `r params$week`\nterm: Spring\n",
        "output: {html_document: default, pdf_document: {df_print: kable}}\n",
        "params: {week: 4, n: 200000, grid: !r 2:5, mixed: [1, a], key: no}\n---\n\n",
        "`r knitr::is_latex_output()` `r rmarkdown::metadata$term` `r paste(params$n)` ",
        "`r sum(params$grid)` `r class(params$mixed)` `r 23456.789` $`r 2.5e-7`$ `r 2/3` ",
        "`r levels(factor(c('B', 'a')))`\n\n",
        chunk("data.frame(k = 7)", "r, echo=FALSE"),
        chunk("answer <- 42", "r, echo=params$key, eval=params$key"),
        chunk("The solution.", "asis, echo=params$key"),
        chunk("knitr::knit_exit()", "r, include=FALSE"),
        "Notes to self.\n\n",
        chunk("stop('unfinished')", "r"),
        overrides=WITH_CODE,
        name="doc.Rmd",
    )
    numbers = "2.3456789 × 10⁴ ⟦2.5 × 10⁻⁷⟧ 0.6666667"
    assert shown(read).endswith(f"TRUE Spring 200000 14 list {numbers} a, B k 7")
    assert read.rows == [["k"], ["7"]]
    assert "data.frame(k = 7)" in appendix(read)
    assert not re.search("answer|solution|unfinished", appendix(read))


@pytest.mark.slow
@needs_r
def test_plots_and_images_take_their_sizes_labels_and_captions(project):
    Image.new("RGB", (40, 20)).save(project.folder / "photo.png")
    read = sheet(
        project,
        "---\noutput: pdf_document\n---\n\n",
        SET_UP,
        "(ref:pair) Two *views*\n\n",
        chunk(
            "plot(1); plot(2)", "r a pair, fig.show='hold', out.width='45%', fig.cap='(ref:pair)'"
        ),
        chunk("knitr::include_graphics('photo.png')", "r, out.width='2cm', fig.align='right'"),
        chunk("plot(1:30000)", r"r, fig.width=4, fig.asp=0.5, fig.cap='\\label{fig:many}Many'"),
        chunk("cat(par('mar'))", "r"),
        "See \\ref{fig:many}.",
        name="doc.Rmd",
    )
    assert shown(read) == "Figure 1. Two views Figure 2. Many ## 5.1 4.1 4.1 2.1 See 2."
    assert widths(read) == ["45%", "45%", "2cm", "4in"]
    assert '<figure style="text-align:right">' in read.html
    assert [image.kind for image in read.images][2:] == ["image/png", "image/png"]


@pytest.mark.slow
@needs_r
def test_code_and_what_it_prints_are_never_read_as_markdown(project):
    table = r"% signed\n% dated\n\\begin{tabular}{l}\ncell\n\\end{tabular}\n"
    read = sheet(
        project,
        chunk("cat('```\\n*a*\\n')", "r first, comment='', echo=FALSE"),
        chunk("1\n2", "r, results='hold'"),
        chunk("3", "r, collapse=TRUE, prompt=TRUE"),
        chunk(f"cat('{table}')", "r, results='asis', echo=FALSE"),
        chunk("", "r, ref.label='first', eval=FALSE"),
        overrides=WITH_CODE,
        name="doc.Rmd",
    )
    listed = "cat('```\\n*a*\\n')"
    assert shown(read) == f"``` *a* 1 2 ## [1] 1 ## [1] 2 > 3 ## [1] 3 cell {listed}"
    assert listed not in appendix(read)


@pytest.mark.slow
@needs_r
def test_children_and_scripts_travel_with_the_report_and_own_their_errors(project):
    project.write("tools.R", "twice <- function(x) 2 * x\n")
    project.write("part.Rmd", chunk("source('tools.R')\ny <- twice(params$x)", "r") + "Got `r y`.")
    path = project.write("doc.Rmd", "---\nparams: {x: 4}\n---\n" + chunk("", "r, child='part.Rmd'"))
    assert load_job(path, Request()).files.keys() == {"doc.Rmd", "part.Rmd", "tools.R"}
    assert "Got 8." in project.pdf(path.read_text(), "doc.Rmd").text
    assert "part.Rmd:3: R: non-numeric" in refusal(run, path, params={"x": "four"})


@pytest.mark.slow
@needs_r
def test_the_codes_own_seeds_and_its_libraries_are_seen_as_it_runs(project):
    code = "set.seed(params$seed)\nif (FALSE) set.seed(3)\nRNGkind()\nset.seed(1)\nyaml::as.yaml(1)"
    path = project.write("doc.Rmd", chunk(code, "r") + chunk("RNGkind('Wichmann-Hill')", "r"))
    with computed(load_job(path, Request())) as values:
        assert [place.line for place in values.own_seeds] == [5]
        assert list(values.libraries) == ["R", "knitr", "yaml"]


@pytest.mark.slow
@needs_r
def test_no_seed_means_the_reports_and_a_seed_is_placed_where_it_is_set(project):
    first = "day <- function(s) {\n  set.seed(s)\n}\nset.seed(NULL)\nx <- runif(1)"
    second = "set.seed(NULL)\nRNGkind('Wichmann-Hill')\ny <- runif(1)\nday(4)"
    path = project.write("doc.Rmd", chunk(first, "r") + chunk(second, "r"))
    with computed(load_job(path, Request(seed=1))) as values:
        assert [place.line for place in values.own_seeds] == [3]
    assert run(path, seed=1) == values.results


@pytest.mark.slow
@needs_r
@not_on_windows("/bin/sh")
def test_without_an_svg_device_plots_are_pixels(project, monkeypatch):
    """As on a Mac without XQuartz, where svg() warns and opens nothing."""
    project.write(
        "no_svg.R",
        """
        utils::assignInNamespace("svg", function(...) warning("no cairo"), "grDevices")
        source(file.path(commandArgs(trailingOnly = TRUE)[2], "knit.R"))
        """,
    )
    script = f'#!/bin/sh\nexec "{RSCRIPT}" --vanilla "{project.folder}/no_svg.R" "$3" "$4"\n'
    project.write("bin/Rscript", script).chmod(0o755)
    monkeypatch.setenv("PATH", str(project.folder / "bin"), prepend=os.pathsep)
    read = sheet(project, chunk("plot(1:3)", "r, fig.width=4, fig.height=2"))
    [image] = read.images
    picture = Image.open(io.BytesIO(image.data))
    assert picture.format == "PNG"
    assert picture.width >= 1000
    assert picture.width / picture.height == pytest.approx(2, abs=0.01)
    project.folder.joinpath("bin/Rscript").unlink()
    assert widths(read) == widths(
        sheet(project, chunk("plot(1:3)", "r, fig.width=4, fig.height=2"))
    )


def remove_r(project, monkeypatch):
    bare = System("linux", {"PATH": ""}, project.folder, project.folder)
    monkeypatch.setattr("reroll.compute.r.knitr.this_system", lambda: bare)


def test_without_r_hidden_set_up_and_the_date_still_build(project, monkeypatch):
    remove_r(project, monkeypatch)
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1700000000")
    text = f'---\ndate: "`r Sys.Date()`"\n---\n\n{SET_UP}Made on `r Sys.Date()`.'
    assert "Made on 2023-11-14." in project.pdf(text, "doc.Rmd").text


@pytest.mark.parametrize("text", [chunk("1 + 1", "r"), "\n`r 1 + 1`"])
def test_without_r_any_other_sheet_says_what_to_install(project, monkeypatch, text):
    remove_r(project, monkeypatch)
    message = refusal(sheet, project, SET_UP, text)
    assert "doc.qmd:7: this R code needs R" in message
    assert "apt-get install r-cran-knitr" in message


@pytest.mark.slow
@needs_r
@pytest.mark.parametrize("exits", [True, False])
def test_python_below_an_exit_is_neither_run_nor_listed(project, exits):
    read = sheet(
        project,
        chunk("from pathlib import Path\nPath('above').write_text('7\\n');", "python, echo=FALSE"),
        chunk(f"cat(readLines('above'))\nif ({str(exits).upper()}) knitr::knit_exit()", "r"),
        chunk("Path('below').touch()", "python, echo=FALSE"),
        overrides=WITH_CODE,
        name="doc.Rmd",
    )
    assert "## 7" in shown(read)
    assert (project.folder / "below").exists() != exits
    assert ("below" in appendix(read)) != exits


@pytest.mark.slow
@needs_r
def test_a_list_of_kables_for_html_is_tables_side_by_side(project):
    code = "knitr::kable(list(data.frame(a = 1), data.frame(b = 2)), caption = 'Both')"
    head = "---\noutput: html_document\n---\n\n"
    read = sheet(project, head, chunk(code, "r, echo=FALSE"), name="doc.Rmd")
    assert read.html.count("<table") == 3
    assert shown(read) == "Both a 1 b 2"
