import pytest

from reroll.source.job import Request
from reroll.source.load import load_job
from reroll.source.location import find_source
from support import refusal


def load(project, config="params: {n: 1}", **request):
    return load_job(project.assignment(config=config), Request(**request))


@pytest.mark.parametrize(
    ("typed", "printed"),
    [
        *((text, "December 1, 2026") for text in ("2026-12-01", "2026/12/1", "'2026.12.01'")),
        *((text, text) for text in ("01/12/2026", "1 Dec 2026", "Fall 2026", "2026-02-30")),
        *((text, "January 2, 1970") for text in ("today", "Today", r"\today", "'`r Sys.Date()`'")),
        ("\"`r format(Sys.time(), '%a %d %B')`\"", "Fri 02 January"),
        ("\"`r format(Sys.time(), '%-d/%#m %Q')`\"", "2/1 %Q"),
        ("today\ntoday: 2026/3/4", "March 4, 2026"),
    ],
)
def test_a_date_is_spelt_out_only_when_it_is_unambiguous(project, monkeypatch, typed, printed):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "86400")
    assert load(project, f"date: {typed}").date == printed


def test_the_command_that_rebuilds_a_report_carries_the_day(project, monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "0")
    job = load(project, "date: today\nparams: {n: 1}", params={"n": "[1, 2]"})
    assert (
        job.command == 'reroll build configs/a.yaml --seed 1 -P "n=[1, 2]" --set today=1970-01-01'
    )
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "soon")
    assert "SOURCE_DATE_EPOCH is `soon`" in refusal(load, project, "date: today")


@pytest.mark.parametrize(
    ("call", "name"),
    [
        ({}, "a"),
        ({"seed": 1}, "a"),
        ({"seed": 0, "params": {"n": "0.5"}}, "a-seed-0-n-0.5"),
        ({"edition": "handout"}, "a-handout"),
        ({"edition": "handout", "seed": 918273645}, "a-other-seed-handout"),
        ({"edition": "handout", "seed": 5, "overrides": {"id": "7"}}, "a-seed-5-handout"),
        ({"draft": True, "evaluate": False}, "a-draft-no-eval"),
    ],
)
def test_trying_something_out_never_overwrites_the_report(project, call, name):
    assert load(project, **call).output() == project.folder / f"reports/{name}.pdf"


def test_params_that_differ_only_in_punctuation_get_different_files(project):
    values = ["1", "-1", "[1]", "1/2", "1 2", "[1, 2]", "../1", "x" * 300, "x" * 301]
    paths = {load(project, params={"n": value}).output() for value in values}
    assert len(paths) == len(values)
    assert {(path.parent.name, len(path.name) < 80) for path in paths} == {("reports", True)}


def test_a_documents_report_goes_beside_it(project):
    path = project.write("Mes études/devoir 1.Rmd", "Text.")
    assert load_job(path, Request(to="html")).output() == path.with_suffix(".html")


def test_a_name_finds_its_config_and_a_wrong_one_lists_the_names(project):
    assert project.assignment() == find_source("a")
    assert "the assignments here are a" in refusal(find_source, "b")
    assert "cannot build this kind of file" in refusal(find_source, "a.py")
