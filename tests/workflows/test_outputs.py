"""No command loses a file that is at its output's path."""

import io
import re
import zipfile
from contextlib import closing
from pathlib import Path

import pypdf
import pytest
from PIL import Image
from pypdf.annotations import Text

import reroll
from reroll.source.job import Request
from reroll.system.checksums import checksum_state
from reroll.workflows.watch import watch
from support import build, refusal
from workflows.dice import command, dice


def test_an_annotated_pdf_has_lost_its_checksum(project):
    data = build(project.write("hw.md", "Text.")).data
    assert checksum_state(data) == "intact"
    for incremental, state in ((True, "changed"), (False, "missing")):
        reader = pypdf.PdfReader(io.BytesIO(data), strict=True)
        writer = pypdf.PdfWriter(reader, incremental=incremental)
        writer.add_annotation(0, Text(rect=(9, 9, 99, 99), text="Why?"))
        writer.write("hw.pdf")
        assert checksum_state(Path("hw.pdf").read_bytes()) == state


@pytest.mark.slow
def test_a_word_copy_with_comments_is_kept_but_not_moved_by_a_failed_build(project):
    source = project.write("hw.md", "Text.")
    Path("hw.docx").write_bytes(build(source, "docx").data)
    assert checksum_state(Path("hw.docx").read_bytes()) == "intact"
    with zipfile.ZipFile("hw.docx", "a") as archive:
        identifiers = re.findall(rb'<w:nsid w:val="(\w+)"', archive.read("word/numbering.xml"))
        assert {len(identifier) for identifier in identifiers} == {8}  # as the schema has them
        archive.writestr("word/reviewers.xml", "<comments/>")
    reviewed = Path("hw.docx").read_bytes()

    source.write_text("{{ nowhere }}")
    refusal(reroll.build, source, to="docx")
    assert Path("hw.docx").read_bytes() == reviewed

    source.write_text("New text.")
    with pytest.warns(UserWarning, match=r"to hw\.backup-1\.docx, as it was changed"):
        reroll.build(source, to="docx")
    assert Path("hw.backup-1.docx").read_bytes() == reviewed


@pytest.mark.slow
def test_a_namesakes_report_is_moved_aside_and_an_edited_ones_is_replaced(project):
    for week in ("w1", "w2"):
        project.write(f"{week}/report.yaml", "title: Report\ntemplate: text.md")
        project.write(f"{week}/text.md", f"In {week}.")
    command("build", "w1/report.yaml")
    first = Path("reports/report.pdf").read_bytes()
    (line,) = command("build", "w2/report.yaml").err.splitlines()
    assert line.endswith("to report.backup-1.pdf, as it was built from another source")
    assert Path("reports/report.backup-1.pdf").read_bytes() == first

    project.write("w2/report.yaml", "title: Renamed\ntemplate: text.md\nattach: true")
    said = command("build", "w2/report.yaml").err
    assert said == "attached to the PDF: report.yaml, text.md\n"
    assert len(list(Path("reports").iterdir())) == 2


@pytest.mark.slow
def test_watch_moves_a_file_aside(project):
    project.write("hw.html", "Mine")
    with closing(watch(project.write("hw.md", "Text."), Request(to="html"), None)) as outcomes:
        assert "hw.backup-1.html" in str(next(outcomes).warnings[0])
    assert Path("hw.backup-1.html").read_text() == "Mine"


@pytest.mark.slow
def test_a_wrong_output_is_refused_before_the_code_runs(project):
    project.assignment("![Red](red.png)", "open('ran', 'w').close()")
    Image.new("RGB", (8, 8), "red").save("templates/red.png")
    assert "to a .md file" in refusal(command, "build", "a", "-o", "notes.md")
    assert "to a .pdf file" in refusal(command, "build", "a", "--to", "html", "-o", "a.pdf")
    assert "replace a source" in refusal(command, "sweep", "a", "--plot", "templates/red.png")
    assert not list(Path().rglob("ran"))


@pytest.mark.slow
def test_a_file_that_the_code_reads_is_no_output(project):
    project.assignment("{{ text() }}", "def text(): return open('page.html').read()")
    page = project.write("configs/page.html", "Scraped")
    assert "replace a source" in refusal(command, "build", "a", "-o", "configs/page.html")
    assert page.read_text() == "Scraped"


@pytest.mark.slow
def test_a_plot_moves_anothers_picture_aside_and_replaces_its_own(project):
    source = str(dice(project))
    project.write("fig.svg", "Mine")
    assert "fig.backup-1.svg" in command("sweep", source, "--seeds", "1-2", "--plot", "fig.svg").err
    assert checksum_state(Path("fig.svg").read_bytes()) == "intact"
    assert "backup" not in command("sweep", source, "--seeds", "1-3", "--plot", "fig.svg").err


def test_a_web_page_has_a_checksum_and_no_comment_of_its_layout(project):
    script = '<script>"<!-- kept -->"</script>'
    project.write("configs/own.html", f"<!-- SECRET\nnote -->{script}<!--SECRET--><p>Text.</p>")
    page = build(project.assignment(config="layout: own.html"), "html").data
    assert page.startswith(f"{script}<p>Text.</p>".encode())
    assert checksum_state(page) == "intact"
