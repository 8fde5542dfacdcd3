import base64
import io
import json

import pytest
from PIL import Image

from compute.sheets import appendix, sheet, shown
from reroll import ReportError
from reroll.source.submission import read_submission
from workflows.dice import command


def saved(*outputs):
    cell = {"cell_type": "code", "source": "open('gone.csv')", "outputs": outputs}
    return json.dumps({"nbformat": 4, "metadata": {}, "cells": [cell]})


def data(forms):
    return {"output_type": "display_data", "data": forms}


PRINTED = {"output_type": "stream", "name": "stdout", "text": ["mean ", "3.5\n"]}


def test_each_kind_of_saved_output_is_shown(project):
    png = io.BytesIO()
    Image.new("RGB", (8, 8)).save(png, "png")
    colab = (
        '<div><table class="dataframe"><thead><tr><th></th><th>p</th></tr></thead><tbody><tr>'
        "<th>a</th><td>0.125</td></tr></tbody></table><button>Chart</button><script>f()</script>"
    )
    text = saved(
        PRINTED,
        data({"text/html": [colab], "application/vnd.colab+json": {"type": "dataframe"}}),
        data({"image/png": base64.b64encode(png.getvalue()).decode(), "text/plain": "<Figure>"}),
        {"output_type": "error", "ename": "KeyError", "evalue": "'k'", "traceback": []},
    )
    read = sheet(project, text, name="a.ipynb", stored_outputs=True)
    assert shown(read) == "open('gone.csv') mean 3.5 p a 0.125 KeyError: 'k'"
    assert (len(read.images), read.warnings) == (1, [])
    assert "No code was run" in appendix(read)
    assert "seed" not in appendix(read)


def test_a_notebook_that_fails_is_offered_its_outputs_if_it_has_any(project):
    for text, is_offered in ((saved(PRINTED), True), (saved(), False)):
        with pytest.raises(ReportError) as caught:
            sheet(project, text, name="a.ipynb")
        assert ("--stored-outputs" in str(caught.value)) == is_offered


@pytest.mark.parametrize(
    ("name", "text", "more", "message"),
    [
        ("a.qmd", "Text.", {}, "only a notebook"),
        ("a.ipynb", saved(), {}, "no stored outputs"),
        ("a.ipynb", saved(PRINTED), {"seed": 9}, "as it was saved"),
        ("a.ipynb", saved({"output_type": "stream"}), {}, "cell 1:1: this cell's stored output"),
    ],
)
def test_what_cannot_be_shown_as_saved_is_refused(project, name, text, more, message):
    with pytest.raises(ReportError, match=message):
        sheet(project, text, name=name, stored_outputs=True, **more)


@pytest.mark.slow
def test_the_record_says_so_and_verify_rebuilds_it(project):
    project.write("a.ipynb", saved(PRINTED))
    assert command("build", "a.ipynb", "--stored-outputs").status == 0
    record = read_submission(project.folder / "a.pdf").record
    assert record.command == "reroll build a.ipynb --stored-outputs"
    done = command("verify", "a.pdf", "--against", "a.ipynb")
    assert "matches byte for byte; its outputs are those saved" in done.out
