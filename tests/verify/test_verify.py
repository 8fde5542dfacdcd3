import json
import re
from dataclasses import replace
from pathlib import Path

import pypdf
import pytest

from reroll import limits, pipeline
from reroll.source.job import Request, digest
from reroll.source.load import load_job
from reroll.source.record import NAME
from reroll.source.versions import library_versions
from support import Pdf, Project, build, needs_links, refusal
from workflows.dice import command, dice, edit


def attached_dice(project, more_code="", more_text="", more_config=""):
    attach = "" if "attach:" in more_config else "attach: true\n"
    return dice(project, more_code, more_text, more_config + attach)


@pytest.fixture(scope="module")
def honest(tmp_path_factory):
    return build(attached_dice(Project(tmp_path_factory.mktemp("student"))), seed=7).data


@pytest.fixture
def handed_in(project, honest):
    """A student's PDF, beside the checker's copy of the sources."""
    attached_dice(project)
    return project.write("in.pdf", honest)


def reattach(path, files=None, **entries):
    """Change a PDF's attachments and its record, and leave its pages."""
    old = Pdf(path).attachments
    record = json.dumps(json.loads(old[NAME]) | entries).encode()
    writer = pypdf.PdfWriter()
    writer.append(path)
    for name, data in (old | {NAME: record} | (files or {})).items():
        writer.add_attachment(name, data)
    writer.write(path)


def record_of(path):
    return json.loads(Pdf(path).attachments[NAME])


def forge(project, old, new):
    """A PDF with honest sources and an honest record, and pages that say something else."""
    job = load_job(project.folder / "configs/a.yaml", Request(seed=7))
    edit(project.folder / "templates/a.md", old, new)
    rendered = pipeline.draft(load_job(project.folder / "configs/a.yaml", Request(seed=7))).rendered
    attached_dice(project)
    project.write(
        "in.pdf", pipeline.finish(job, replace(pipeline.draft(job), rendered=rendered)).data
    )


def verdict(*options):
    done = command("verify", "in.pdf", "--json", *options)
    [found] = json.loads(done.out)["pdfs"]
    assert done.status == (found["status"] != "matches")
    return found


def test_plain_verify_shows_the_record_and_says_what_it_does_not_prove(handed_in):
    done = command("verify", "in.pdf")
    assert "command: reroll build configs/a.yaml --seed 7\n" in done.out
    assert "  sides: 6\n" in done.out
    assert "in.pdf: the attached sources match the record\n\nNothing was run" in done.out
    assert done.status == 0


@pytest.mark.slow
@pytest.mark.parametrize("options", [["--against", "a"], ["--run", "--yes"]])
def test_an_honest_pdf_is_rebuilt_byte_for_byte(handed_in, options):
    done = command("verify", "in.pdf", *options)
    assert (done.status, done.out.splitlines()[-1]) == (
        0,
        "in.pdf: the rebuild matches byte for byte",
    )


def test_a_strangers_code_is_not_run_without_consent(handed_in):
    assert "nothing was run" in refusal(command, "verify", "in.pdf", "--run")


@pytest.mark.slow
def test_a_number_edited_on_the_page_is_named(project, handed_in):
    seen = record_of(handed_in)["results"]["ones"]["successes"]
    forge(project, "{{ ones.successes }}", "999")
    [difference] = verdict("--against", "a")["differences"]
    assert re.fullmatch(
        rf"page 1 says “.*saw 999 ones.*”, and the rebuild “.*saw {seen} ones.*”", difference
    )


@pytest.mark.slow
def test_an_edited_formula_is_quoted(project, handed_in):
    forge(project, "{{ chance }}", r"\frac{1}{8}")
    [difference] = verdict("--against", "a")["differences"]
    assert re.fullmatch("page 1 says “.*1/8.*”, and the rebuild “.*1/6.*”", difference)


@pytest.mark.slow
def test_an_edit_that_changes_no_text_is_found(project, handed_in):
    forge(project, "{{ chance }}", r"\color{white} {{ chance }}")
    [difference] = verdict("--against", "a")["differences"]
    assert re.match(
        "page 1 shows a different formula, figure or mark .* near “.*chance", difference
    )


@pytest.mark.slow
def test_an_edited_record_is_a_change_and_fails_the_rebuild(handed_in):
    results = record_of(handed_in)["results"]
    seen, results["ones"]["successes"] = results["ones"]["successes"], 1
    reattach(handed_in, results=results)
    assert verdict()["differences"] == ["the PDF was changed after its build"]
    assert verdict("--against", "a")["differences"] == [
        f"the record has results.ones.successes = 1, and the rebuild gives {seen}"
    ]


@pytest.mark.slow
def test_swapped_code_is_named_whatever_the_record_says_of_hashes_and_versions(handed_in):
    record = record_of(handed_in)
    code = Pdf(handed_in).attachments["a.py"].replace(b"== 0", b"== 1")
    reattach(handed_in, {"a.py": code})
    assert verdict()["differences"] == ["the attached a.py is not the file that the record names"]
    versions = record["versions"] | {"NumPy": "1.0"}
    reattach(handed_in, hashes=record["hashes"] | {"a.py": digest(code)}, versions=versions)
    found = verdict("--against", "a")
    assert found["status"] == "differs"
    assert found["differences"][0] == "the PDF was made from a different a.py, first at line 10"


@pytest.mark.slow
def test_other_library_versions_are_not_called_cheating(project, handed_in):
    job = load_job(project.folder / "configs/a.yaml", Request())
    job = replace(job, versions=library_versions() | {"NumPy": "1.0"})
    other_stream = pipeline.draft(job.with_seed(8))
    project.write("in.pdf", pipeline.finish(job, other_stream).data)
    done = command("verify", "in.pdf", "--against", "a")
    assert "in.pdf: INCONCLUSIVE: built with other library versions (NumPy 1.0 there" in done.out
    assert "\n    python -m pip install --only-binary :all: numpy==1.0 scipy==" in done.out
    assert "DIFFERS" not in done.out


@pytest.mark.slow
def test_a_students_own_name_date_and_params_are_taken_from_the_record(project):
    config = dice(project, more_config="author: Bo Nimbus\ndate: 2026-03-04\nattach: false\n")
    edit(config, "rolls: 6e2", "rolls: 50")
    project.write("in.pdf", build(config).data)
    attached_dice(project, more_config="author: Your Name\ndate: today\n")
    found = verdict("--against", "a")
    assert found["status"] == "matches"
    assert found["notes"][0] == "its params are not those of your source: rolls = 50"


def test_a_record_cannot_choose_the_files_that_the_checker_runs(handed_in):
    reattach(handed_in, overrides={"params": {}, "config": {"simulation": "other.py"}})
    assert "--set simulation" in refusal(command, "verify", "in.pdf", "--against", "a")


def test_extracted_sources_are_whole_and_replace_nothing(project, handed_in):
    command("verify", "in.pdf", "--extract", "out")
    for name in ("a.py", "configs/a.yaml", "templates/a.md"):
        assert Path("out", name).read_bytes() == Path(name).read_bytes()
    project.write("out/a.py", "mine")
    assert "exists already" in refusal(command, "verify", "in.pdf", "--extract", "out")
    assert Path("out/a.py").read_text() == "mine"


@pytest.mark.parametrize("name", ["../up.py", "{folder}/up.py", "a/../../up.py", "..\\up.py"])
def test_a_name_that_climbs_out_of_the_folder_is_refused(project, handed_in, name):
    reattach(handed_in, {name.format(folder=project.folder): b"1"})
    assert "not a safe file name" in refusal(command, "verify", "in.pdf", "--extract", "out")
    assert not Path("up.py").exists()


@needs_links
def test_extraction_does_not_follow_a_link_out_of_the_folder(project, handed_in):
    Path("elsewhere").mkdir()
    Path("out").mkdir()
    Path("out/configs").symlink_to("../elsewhere")
    assert "leads out of the folder" in refusal(command, "verify", "in.pdf", "--extract", "out")
    assert not list(Path("elsewhere").iterdir())


def test_each_of_many_files_gets_a_line_and_twins_are_pointed_out(project, handed_in, honest):
    project.write("twin.pdf", honest)
    reattach(project.write("other.pdf", honest), seed=8)
    reattach(project.write("newer.pdf", honest), format=2)
    reattach(project.write("odd.pdf", honest), results=[])
    project.write("cut.pdf", honest[: len(honest) // 2])
    project.write("text.pdf", "Dear grader")
    foreign = pypdf.PdfWriter()
    foreign.add_blank_page(100, 100)
    foreign.write("foreign.pdf")
    with open("huge.pdf", "wb") as huge:
        huge.truncate(limits.PDF_BYTES + 1)
    expected = {
        "in.pdf": "the attached sources match the record (seed 7)",
        "twin.pdf": "the attached sources match the record (seed 7)",
        "other.pdf": "DIFFERS: the PDF was changed after its build (seed 8)",
        "newer.pdf": "NOT CHECKED: the record is in a newer format",
        "odd.pdf": "NOT CHECKED: the record is damaged at `results`",
        "cut.pdf": "NOT CHECKED: this PDF is damaged or locked",
        "text.pdf": "NOT CHECKED: this is not a PDF",
        "foreign.pdf": "NOT CHECKED: this PDF has no reroll record",
        "huge.pdf": "NOT CHECKED: over the limit of 200,000,000 bytes",
        "absent.pdf": "NOT CHECKED: cannot be read",
        "same seed and results": "in.pdf, twin.pdf",
    }
    done = command("verify", *list(expected)[:-1])
    for line, (name, start) in zip(done.out.splitlines(), expected.items(), strict=False):
        assert line.startswith(f"{name}: {start}")
    assert done.out.splitlines()[10] == "same seed and results: in.pdf, twin.pdf"
    assert done.status == 1
