"""Params as knitr and papermill pass them."""

import json
import subprocess

import pytest

from compute.r.test_r_chunks import needs_r
from compute.sheets import appendix, chunk, sheet, shown
from support import refusal


def executed_by_papermill(*tags):
    def cell(source, *tags, outputs=()):
        metadata = {"tags": tags}
        return {"cell_type": "code", "source": source, "metadata": metadata, "outputs": outputs}

    printed = {"output_type": "stream", "name": "stdout", "text": "got 5000 20\n"}
    cells = [
        cell("n = 10\ntwice = n * 2\nseed = 1", "parameters", *tags),
        cell("# Parameters\nn = 5000\nseed = 7\n", "injected-parameters"),
        cell("print('got', n, twice)", outputs=[printed]),
    ]
    return json.dumps({"nbformat": 4, "metadata": {}, "cells": cells})


@pytest.mark.parametrize("is_stored", [False, True])
def test_the_injected_cell_follows_the_defaults_as_in_jupyter(project, is_stored):
    read = sheet(project, executed_by_papermill(), name="a.ipynb", stored_outputs=is_stored)
    assert "n = 5000" in shown(read) and "got 5000 20" in shown(read)
    assert is_stored or "seed 7 n 5000" in appendix(read).replace('twice "n * 2" ', "")


def test_the_command_line_replaces_what_was_injected(project):
    read = sheet(project, executed_by_papermill(), name="a.ipynb", params={"n": "3"})
    assert "got 3 20" in shown(read) and "5000" not in shown(read)


def test_the_injected_cell_is_hidden_with_the_defaults(project):
    read = sheet(project, executed_by_papermill("remove-cell"), name="a.ipynb")
    assert "n = " not in shown(read) and "got 5000 20" in shown(read)
    assert "5000" not in appendix(read)


@pytest.mark.slow
@needs_r
def test_r_gets_what_knitr_would_give(project):
    values = "1.0e+5", "100000.0", "12", "y", "off", "[yes, no]", "0x1F", "!date 2020-01-02"
    header = "".join(f"  p{index}: {value}\n" for index, value in enumerate(values))
    show = "for (i in 0:7) { x <- params[[paste0('p', i)]]; writeLines(c(class(x), format(x))) }"
    text = f"---\nparams:\n{header}---\n\n" + chunk(show, "r, echo=FALSE, comment=''")
    read = sheet(project, text, name="a.Rmd")
    oracle = "params <- lapply(knitr::knit_params(readLines('a.Rmd')), `[[`, 'value');" + show
    theirs = subprocess.check_output(["Rscript", "-e", oracle], cwd=project.folder, text=True)
    assert shown(read) == " ".join(theirs.split())


@pytest.mark.slow
@needs_r
@pytest.mark.parametrize("code", ["params$p * 2", "x <- params$p; x < 0.5", "as.numeric(params$p)"])
def test_r_names_a_param_that_stayed_text(project, code):
    honest = chunk("stopifnot(params$p == '1/6', 1 < 2, as.numeric('2') == 2)", "r")
    text = "---\nparams:\n  p: 1/6\n---\n\n" + honest + "\n" + chunk(code, "r")
    message = refusal(sheet, project, text, name="a.Rmd")
    assert "the param `p` (line 3 of a.Rmd)" in message and code in message
