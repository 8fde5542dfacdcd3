"""PDFs whose record names another version of reroll, honestly or not."""

import json
from dataclasses import replace

import pytest

from reroll import pipeline
from reroll.source import versions
from reroll.source.job import Request
from reroll.source.load import load_job
from reroll.source.submission import read_submission
from reroll.verify.verdict import Rebuild, Sources, judge
from support import ROOT
from verify.test_verify import attached_dice, reattach, record_of, verdict
from workflows.dice import command, edit

RELEASE = ROOT / "tests" / "releases" / "1"
SECOND = RELEASE.with_name("1.1.0")


def hand_in(project, version="1.0.0", says="We saw", **request):
    """A PDF with honest sources and results, whose pages start the answer with `says`."""
    config = attached_dice(project)
    named = {"versions": versions.library_versions() | {"reroll": version}}
    job = replace(load_job(config, Request(**request)), **named)
    edit(project.folder / "templates/a.md", "We saw", says)
    made = pipeline.draft(replace(load_job(config, Request(**request)), **named))
    attached_dice(project)
    return project.write("in.pdf", pipeline.finish(job, made).data)


def judged(path, **changes):
    """The verdict if the rebuild had the PDF's own pages, and its record with these changes."""
    submission = read_submission(path)
    job = load_job(path.parent / "configs/a.yaml", Request())
    record = replace(submission.record, **changes)
    return judge(submission, Rebuild(record, record, Sources.of(job)))


@pytest.mark.slow
@pytest.mark.parametrize("options", [["--run", "--yes"], ["--against", RELEASE / "study.yaml"]])
def test_the_first_releases_pdf_has_matching_results_and_never_differs(options):
    done = command("verify", RELEASE / "study.pdf", "--json", *options)
    [found] = json.loads(done.out)["pdfs"]
    assert found["status"] in ("matches", "inconclusive")
    assert found["results_match"] is True


@pytest.mark.slow
@pytest.mark.parametrize("options", [["--run", "--yes"], ["--against", SECOND / "study.yaml"]])
def test_a_pdf_whose_config_never_said_attach_has_the_same_sources_and_record(options):
    done = command("verify", SECOND / "study.pdf", "--json", *options)
    [found] = json.loads(done.out)["pdfs"]
    assert found["results_match"] is True
    assert [each for each in found["differences"] if "page" not in each] == []
    assert "the PDF was changed after its build" not in found["notes"]


@pytest.mark.slow
def test_other_pages_are_left_unconfirmed_and_the_version_to_install_is_named(project):
    hand_in(project, says="We never saw")
    found = verdict("--run", "--yes")
    assert found["status"] == "inconclusive"
    assert (found["results_match"], found["pages_match"]) == (True, False)
    assert found["reroll_needed"] == "1.0.0"
    done = command("verify", "in.pdf", "--against", "a")
    [summary] = [line for line in done.out.splitlines() if "INCONCLUSIVE" in line]
    assert "the recorded results match, but the pages could not be confirmed" in summary
    assert "install reroll 1.0.0" in summary
    assert "We never saw" in summary
    assert done.status == 1


@pytest.mark.slow
def test_another_reroll_does_not_excuse_other_results(project):
    path = hand_in(project)
    results = record_of(path)["results"]
    results["ones"]["successes"] = 1
    reattach(path, results=results)
    found = verdict("--against", "a")
    assert (found["status"], found["results_match"]) == ("differs", False)
    assert found["differences"][0].startswith("the record has results.ones.successes = 1")


@pytest.mark.slow
def test_a_version_that_is_no_version_excuses_nothing(project):
    hand_in(project, version="1.0.0 or so", says="We never saw")
    assert verdict("--against", "a")["status"] == "differs"


@pytest.mark.slow
def test_a_record_with_no_results_is_not_said_to_have_matching_ones(project):
    reattach(hand_in(project), edition="handout", results={}, attached=False)
    done = command("verify", "in.pdf", "--against", "a")
    assert "INCONCLUSIVE: the record has no results to compare" in done.out


@pytest.mark.slow
def test_results_are_checked_though_this_reroll_refuses_the_document(project):
    config = attached_dice(project)
    made = pipeline.draft(load_job(config, Request()))
    attached_dice(project, more_text="{{ no_such_name }}")
    named = versions.library_versions() | {"reroll": "1.0.0"}
    job = replace(load_job(config, Request()), versions=named)
    project.write("in.pdf", pipeline.finish(job, made).data)
    found = verdict("--against", "a")
    assert (found["status"], found["results_match"]) == ("inconclusive", True)
    assert found["differences"][0].startswith("this reroll cannot make the pages")


def test_a_later_record_may_gain_entries_and_word_its_command_anew(project):
    path = hand_in(project)
    record = record_of(path)
    del record["versions"]["SciPy"]
    reattach(path, versions=record["versions"])
    later = {"command": "reroll make a", "cover": record["cover"] | {"room": "4"}, "format": 2}
    found = judged(path, **later)
    assert found.status == "matches"
    assert found.notes == ["this reroll gives its command as: reroll make a"]
    assert [text.split()[0] for text in found.other_versions] == ["reroll"]
    assert judged(path, params={"sides": 8}).status == "differs"
    reattach(path, versions=versions.library_versions())
    assert judged(path, command="reroll make a").status == "differs"


def test_a_later_reroll_may_gather_more_files_but_not_other_code(project):
    path = hand_in(project)
    submission = read_submission(path)
    job = load_job(project.folder / "configs/a.yaml", Request())
    for name, status in (("logo.png", "inconclusive"), ("a.py", "differs")):
        other = replace(job, files={**job.files, name: b"other"})
        rebuild = Rebuild(submission.record, submission.record, Sources.of(other))
        assert judge(submission, rebuild).status == status


@pytest.mark.slow
def test_another_version_of_an_imported_library_is_named_and_the_pages_still_compare(project):
    path = project.write("a.qmd", "```{python}\nimport yaml\n```")
    job = replace(load_job(path, Request()), libraries={"PyYAML": "0.1"})
    project.write("in.pdf", pipeline.finish(job, pipeline.draft(job)).data)
    done = command("verify", "in.pdf", "--against", "a.qmd")
    assert "matches byte for byte" in done.out
    assert "PyYAML 0.1 there" in done.out
