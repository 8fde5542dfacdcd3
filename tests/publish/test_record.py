"""Without `attach: true`, a PDF's record tells no more than its pages."""

import io
import json
from pathlib import Path

import pypdf
import pytest
from PIL import Image

from reroll import limits
from reroll.source.job import digest
from reroll.source.record import LEFT_OUT, NAME
from support import Pdf, build, refusal
from workflows.dice import command

SIMULATION = """
import pandas as pd
from reroll import mean, result

@result
def cost():
    return 17.25

@result
def same():
    return 17.25

@result
def wait(rng):
    return mean(rng.random(50))

@result
def parts():
    return pd.DataFrame({"part": ["seal", "shaft"], "price": [0.41, 9.5]})

@result
def pay():
    return {"Ada": 91, "Bo": 52}

@result
def sizes():
    return [3, 5, 8]
"""
HIDDEN = '::: {.content-visible when-profile="key"}\n%s\n:::\n'


def record_of(project, template, config="appendices: false"):
    return build(project.assignment(template, SIMULATION, config), "html").record


@pytest.mark.parametrize(
    ("template", "recorded"),
    [
        ("Nothing.", ""),
        ("{{ cost | money }}", "cost"),
        ("$x = {{ cost | digits(1) }}$", "cost"),
        ("- item\n\n  {{ wait | interval }}", "wait"),
        ("{{ parts | table }}", "parts"),
        ('{{ parts | table({"part": "Part", "price": "Price"}) }}', "parts"),
        ('{{ parts | table({"part": "Part"}) }}', ""),
        ("{{ parts | length }} {{ sizes[0] }} {{ pay.Ada }} {{ cost > 1 }}", ""),
        ("{{ pay.Ada }} and {{ pay['Bo'] }}; {{ sizes | join(', ') }}", "pay sizes"),
        ("{% for size in sizes %}{{ size }} {% endfor %}", "sizes"),
        ("{% for size in sizes[:2] %}{{ size }} {% endfor %}", ""),
        ("{% for amount in pay.values() %}{{ amount }} {% endfor %}", ""),
        ("{% for who, amount in pay.items() %}{{ who }} {{ amount }} {% endfor %}", "pay"),
        ("{% for cost in [1] %}{{ cost }}{% endfor %}", ""),
        ("{% set unused %}{{ cost }}{% endset %}Text.", ""),
        ("{{ same }}\n\n" + HIDDEN % "{{ cost }} ${{ wait }}$\n\n{{ parts | table }}", "same"),
    ],
)
def test_a_result_is_recorded_if_the_pages_print_it_whole(project, template, recorded):
    record = record_of(project, template)
    assert sorted(record.results) == recorded.split()
    assert record.results_left_out


def test_printed_code_puts_its_numbers_in_the_record_but_not_its_tables(project):
    assert sorted(record_of(project, "Text.", "").results) == ["cost", "same", "wait"]


def test_with_attach_the_record_has_everything(project):
    record = record_of(project, "Text.", "appendices: false\nattach: true")
    assert len(record.results) == 6
    assert not record.results_left_out


def test_check_puts_in_only_the_part_that_it_names(project):
    config = "appendices: false\nproblems: [{id: a, statement: Q, check: [pay.Bo, 'sizes[1]']}]"
    record = record_of(project, "# A {#prb-a}\n\n::: answer\nYes.\n:::", config)
    assert record.results == {"pay": {"Bo": 52}, "sizes": [LEFT_OUT, 5, LEFT_OUT]}


def test_a_documents_variables_are_recorded_only_if_they_or_their_code_are_printed(project):
    text = (
        "---\ntitle: Pay <!-- SECRET -->\nappendices: false\nparams: {margin: 0.4, n: 7}\n---\n"
        "```{python}\n#| echo: false\npin = 4821\npay = [91, 52]\nmean = 71.5\nrate = 1 / 3\n"
        "top = 91\nlater = 1\nprint(top)\n```\n\n"
        "```{python}\nopen_sum = 2 + 2\nlater = later + 1\nlisted = [1, 2]\n```\n\n"
        "`{python} mean`, `{python} f'{rate:.2f}'`, `{python} sum(pay)`, `{python} n`\n\n"
    ) + HIDDEN % "```{python}\nanswer = 1 / 6\nprint(answer)\n```\n\n`{python} answer`"
    record = build(project.write("pay.qmd", text), "html").record
    assert record.results == {"mean": 71.5, "rate": 1 / 3, "top": 91, "open_sum": 4}
    assert record.params == {"n": 7}
    assert record.cover["title"] == "Pay"


def test_the_defaults_of_a_hidden_parameters_chunk_are_on_no_page_and_in_no_record(project):
    text = (
        "---\ntitle: T\nappendices: [reproducibility]\n---\n"
        "```{python}\n#| tags: [parameters]\n#| include: false\nkey = 'SECRET'\nn = 1\n```\n"
    )
    report = build(project.write("p.qmd", text), "html", params={"n": "2"})
    assert b"SECRET" not in report.data
    assert report.record.params == {"n": 2}


@pytest.mark.slow
def test_a_pdf_without_sources_is_verified_against_them_and_says_what_it_lacks(project):
    source = project.assignment("{{ cost }}", SIMULATION, "appendices: false")
    data = build(source).data
    Path("a.pdf").write_bytes(data)
    assert list(Pdf(data).attachments) == [NAME]
    assert json.loads(Pdf(data).attachments[NAME])["results"] == {"cost": 17.25}
    assert "matches byte for byte" in command("verify", "a.pdf", "--against", source).out
    for options in (["--run", "--yes"], ["--extract", "out"]):
        message = refusal(command, "verify", "a.pdf", *options)
        assert "only the hashes of a.py, configs/a.yaml, templates/a.md" in message


def test_verify_says_when_a_pdf_was_changed_after_its_build(project):
    data = project.pdf("Text.").data
    Path("same.pdf").write_bytes(data)
    assert command("verify", "same.pdf").status == 0
    for is_incremental in (True, False):
        writer = pypdf.PdfWriter(io.BytesIO(data), incremental=is_incremental)
        writer.add_metadata({"/Subject": "Read"})
        writer.write("changed.pdf")
        done = command("verify", "changed.pdf")
        assert done.status == 1
        assert "DIFFERS: the PDF was changed after its build" in done.out


@pytest.mark.slow
@pytest.mark.parametrize("attach", ["false", "true"])
def test_data_that_is_too_big_to_attach_is_hashed(project, monkeypatch, attach):
    monkeypatch.setattr(limits, "DOCUMENT_BYTES", 1000)
    project.write("big.csv", b"1\n" * 1000)
    text = f"---\ndata: '*.csv'\nattach: {attach}\n---\n`{{python}} len(open('big.csv').read())`"
    report = build(project.write("big.qmd", text))
    Path("big.pdf").write_bytes(report.data)
    assert report.record.hashes["big.csv"] == digest(b"1\n" * 1000)
    assert "big.csv" not in Pdf(report.data).attachments
    assert len(report.warnings) == (attach == "true")
    assert command("verify", "big.pdf", "--against", "big.qmd").status == 0
    assert "big.csv" in refusal(command, "verify", "big.pdf", "--run", "--yes")
    project.write("big.csv", b"2\n" * 1000)
    assert "a different big.csv" in command("verify", "big.pdf", "--against", "big.qmd").out


@pytest.mark.slow
def test_an_attached_photo_has_no_metadata_and_still_verifies(project):
    tags = Image.Exif()
    tags[315] = "SECRET"  # the artist
    Image.new("RGB", (8, 8)).save("photo.jpg", exif=tags)
    pdf = project.pdf("---\nattach: true\n---\n![A photo](photo.jpg)")
    assert b"SECRET" not in pdf.attachments["photo.jpg"]
    Path("a.pdf").write_bytes(pdf.data)
    for options in (["--run", "--yes"], ["--against", "doc.md"]):
        assert "matches byte for byte" in command("verify", "a.pdf", *options).out


@pytest.mark.slow
def test_grade_leaves_blank_a_result_that_the_record_left_out(project):
    project.write("roster.csv", "ID,Name\n1,Ada Example\n")
    head = "title: T\ntemplate: a.md\nsimulation: a.py\nauthor: Ada Example\nproblems:\n"
    project.write("a.py", SIMULATION)
    answer = "# P {#prb-%s}\n\n::: answer\nYes.\n:::\n\n"
    project.write("a.md", answer % "a" + answer % "b")
    problems = "- {id: a, points: 4, statement: Q%s}\n- {id: b, points: 6, statement: Q%s}\n"
    project.write("key.yaml", head + problems % (", check: cost", ", check: sizes"))
    project.write("in/a.pdf", build(project.write("own.yaml", head + problems % ("", ""))).data)
    command("grade", "key.yaml", "in", "--roster", "roster.csv", "-o", "out", "--jobs", 1)
    row = Path("out/marks.csv").read_text("utf-8-sig").splitlines()[1]
    assert row.startswith("1,Ada Example,4,,,,")
    assert "sizes is not in the record" in row
