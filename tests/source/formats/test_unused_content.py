import json
import re
from dataclasses import replace

import pytest

from reroll.source.formats.unused_content import without_unused_content
from reroll.source.job import Request
from reroll.source.load import load_job
from support import Pdf, build
from workflows.dice import command

LIBRARY = """\
% A remark.
@string{press = "Press"}
@incollection{one, author={A}, title={One}, crossref={whole}}
@book{one2, author={A}, title={Other}, publisher=press, year=2020}
@book{whole, editor={B}, title={Whole}, booktitle={Whole}, publisher=press, year=2020}
@comment{A remark.}
"""
ALL = ["one", "one2", "whole"]


def published(job, name):
    """What is attached, which cleaning again must not change."""
    data = without_unused_content(job, name, job.files[name])
    assert without_unused_content(replace(job, files={**job.files, name: data}), name, data) == data
    return data.decode()


@pytest.mark.parametrize(
    ("text", "keys"),
    [
        ("Only one, and the whole.", []),
        ("[@one2]", ["one2"]),
        ("As @One says.", ["one", "whole"]),
        (r"\citep[p. 2]{whole, one2}", ["one2", "whole"]),
        ("@*", ALL),
        ("```{python}\nprint(f'[@one{2}]')\n```", ALL),
        ("```{python}\nprint('@' + key)\n```", ALL),
    ],
)
def test_a_bibliography_keeps_what_may_be_cited(project, text, keys):
    project.write("a.bib", LIBRARY)
    job = load_job(project.write("a.qmd", f"---\nbibliography: a.bib\n---\n{text}"), Request())
    library = published(job, "a.bib")
    assert re.findall(r"@\w+\{(\w+),", library) == keys
    assert "@string" in library


@pytest.mark.slow
@pytest.mark.parametrize("is_stored", [False, True])
def test_a_cleaned_notebook_and_bibliography_still_verify(project, is_stored):
    project.write("a.bib", LIBRARY)
    old = [{"output_type": "stream", "name": "stdout", "text": "saved output"}]
    cells = [
        {"cell_type": "raw", "source": "---\nattach: true\nbibliography: a.bib\n---"},
        {"cell_type": "markdown", "source": ["Zoë cites\n", "@one2"]},
        {"cell_type": "code", "source": "1", "outputs": old, "metadata": {"tags": ["hide-input"]}},
    ]
    source = project.write("a.ipynb", json.dumps({"metadata": {"user": "me"}, "cells": cells}))
    report = build(source, stored_outputs=is_stored)
    attached = Pdf(report.data).attachments
    assert (b"saved output" in attached["a.ipynb"]) == is_stored
    assert b"user" not in attached["a.ipynb"]
    assert b"Whole" not in attached["a.bib"]
    pdf = project.write("a.pdf", report.data)
    assert command("verify", pdf, "--against", source).status == 0
    assert command("verify", pdf, "--run", "--yes").status == 0
