"""What verify points out, and what it must not hold against a report."""

import json
from dataclasses import replace

import pypdf
import pytest
from pypdf.annotations import Rectangle
from pypdf.constants import AnnotationFlag

from reroll import pipeline
from reroll.source.job import Request
from reroll.source.load import load_job
from reroll.text.addresses import without_addresses
from support import Pdf
from workflows.dice import command, dice


def verdict(*options):
    [found] = json.loads(command("verify", "in.pdf", "--json", *options).out)["pdfs"]
    return found


@pytest.mark.slow
def test_marks_given_on_the_command_line_are_pointed_out(project):
    dice(project)
    command("build", "a", "--set", "marks={ones: 10}", "-o", "in.pdf")
    note = "  also: it gives itself marks, with --set marks={ones: 10}\n"
    assert note in command("verify", "in.pdf").out
    assert note in command("verify", "in.pdf", "--against", "a").out


@pytest.mark.slow
def test_marks_in_its_own_config_are_pointed_out(project):
    dice(project, more_config="attach: true\nMarks: {ones: 10}\n")
    command("build", "a", "-o", "in.pdf")
    assert verdict()["notes"] == ["it gives itself marks, under `marks:` in configs/a.yaml"]


@pytest.mark.slow
def test_an_annotation_that_is_not_on_screen_is_pointed_out(project):
    dice(project)
    command("build", "a", "-o", "honest.pdf")

    def annotate(flags):
        writer = pypdf.PdfWriter(clone_from="honest.pdf")
        patch = Rectangle((100, 600, 300, 700), interior_color="000000")
        patch.flags = flags
        writer.add_annotation(0, patch)
        writer.write("in.pdf")

    annotate(AnnotationFlag.PRINT)
    assert verdict()["notes"] == []
    annotate(AnnotationFlag.HIDDEN)
    assert verdict()["notes"] == ["page 1 has an annotation that is hidden on screen"]
    annotate(AnnotationFlag.PRINT | AnnotationFlag.NO_VIEW)
    found = verdict("--against", "a")
    assert found["notes"] == [
        "page 1 has an annotation that shows only in print",
        "the PDF was changed after its build",
    ]
    assert found["status"] == "differs"
    assert found["differences"][0].startswith("page 1 in print shows")


def chunk(code):
    return f"---\ntitle: T\nattach: true\n---\n\nThe answer is 42.\n\n```{{python}}\n{code}\n```\n"


@pytest.mark.slow
def test_a_printed_object_is_rebuilt_byte_for_byte(project):
    project.write("a.qmd", chunk("import numpy\nprint(object(), [numpy.random.default_rng(1)])"))
    command("build", "a.qmd", "-o", "in.pdf")
    assert "<object object> [Generator(PCG64)]" in Pdf(project.folder / "in.pdf").text
    assert verdict("--against", "a.qmd")["identical"]


@pytest.mark.slow
def test_a_bare_address_is_excused_but_an_edit_beside_it_is_not(project):
    text = chunk("print(hex(id(object())))")
    source = project.write("a.qmd", text)
    command("build", "a.qmd", "-o", "in.pdf")
    assert "INCONCLUSIVE: all else matches" in command("verify", "in.pdf", "--run", "--yes").out

    job = load_job(source, Request())
    project.write("a.qmd", text.replace("42", "43"))
    rendered = pipeline.draft(load_job(source, Request())).rendered
    project.write("a.qmd", text)
    project.write(
        "in.pdf", pipeline.finish(job, replace(pipeline.draft(job), rendered=rendered)).data
    )
    found = verdict("--against", "a.qmd")
    assert found["status"] == "differs"
    assert "is 43." in found["differences"][0]


@pytest.mark.parametrize(
    ("printed", "shown"),
    [
        ("<weakref at 0x7f3c2a10; to 'A' at 0x7f3c2b20>", "<weakref; to 'A'>"),
        ("<bytecode: 0x55d0c8a2>\n<environment: 0x55d0c8b0>", "<bytecode>\n<environment>"),
        ("the hash is at 0xdeadbeef", "the hash is at 0xdeadbeef"),
    ],
)
def test_only_a_languages_own_addresses_are_left_out(printed, shown):
    assert without_addresses(printed) == shown
