from dataclasses import replace
from decimal import Decimal

import pytest

from reroll.source.config.scalars import resolve
from reroll.source.job import Request
from reroll.source.load import load_job
from reroll.workflows.new import schema_text
from support import ROOT, refusal

CLEAN = """\
title: Café Study
author: "Zoë O’Neil"
id: 029
template: a.md
seed: 10000
number_sections: false
paper: a4
fontsize: 12
problems:
    - id: win
      points: 2.5
params:
    rolls: 1e5
"""


def load(project, config="", **request):
    return load_job(project.assignment(config=config), Request(**request))


@pytest.mark.parametrize(
    "data",
    [
        *(CLEAN.encode(encoding) for encoding in ("utf-8", "utf-8-sig", "utf-16", "cp1252")),
        ("\ufeff" + CLEAN).encode("utf-16-be"),
        *(
            CLEAN.replace(clean, typed).encode()
            for clean, typed in [
                ("\n", "\r\n"),
                ("\n", "\r"),
                ("\n", " \xa0\n"),
                ("    ", "\t"),
                ("    ", "\xa0" * 4),
                (": ", ":\xa0"),
                (": ", ":\t"),
                ('"Zoë O’Neil"', "“Zoë O’Neil”"),
                ('"Zoë O’Neil"', "[Zoë O’Neil]"),
                ("title", "---\nTITLE"),
                ("number_sections: false", "Number Sections: No"),
                ("number_sections", "number-sections"),
                ("problems:\n    - id", "Problems:\n    - ID"),
                ("10000", "10,000"),
                ("10000", "1e4"),
                ("a4", "A4paper"),
                ("12", "12 PT"),
                ("paper", "subtitle:\ncourse: NULL\npaper"),
            ]
        ),
    ],
    ids=lambda data: "",
)
def test_a_config_is_read_alike_however_it_was_saved(project, data):
    project.write("Mes études/a.md", "Text.")
    job = load_job(project.write("Mes études/é 1.yaml", data), Request())
    config = job.config
    assert (config.title, config.author, config.id) == ("Café Study", ("Zoë O’Neil",), "029")
    assert (config.number_sections, config.paper, config.fontsize) == (False, "a4", 12)
    assert [(p.id, p.points) for p in config.problems] == [("win", Decimal("2.5"))]
    assert (job.seed, resolve(job.params), config.course) == (10000, {"rolls": 100000}, "")


def test_all_errors_come_at_once_each_with_its_line_and_a_hint(project):
    config = """
        autor: A
        seed: many
        Problems:
          - ID: a
            pionts: 3
        logo: a.png
        title: Again
    """
    assert refusal(load, project, config).splitlines() == [
        "configs/a.yaml:4: unknown key `autor`",
        "    4 | autor: A",
        "  hint: did you mean `author`?",
        'configs/a.yaml:5: `seed` should be a whole number, not "many"',
        "    5 | seed: many",
        "  hint: docs/reference/config.md describes each key",
        "configs/a.yaml:8: unknown key `pionts`",
        "    8 |     pionts: 3",
        "  hint: did you mean `points`?",
        "configs/a.yaml:9: there is no file `a.png`",
        "    9 | logo: a.png",
        "  hint: paths are relative to a.yaml",
        "configs/a.yaml:10: repeated key `title`",
        "   10 | title: Again",
        "  hint: it is also on line 1; keep one",
    ]


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ("Title: Again", "repeated key `Title`"),
        ("format: 2", "upgrade reroll"),
        ("seed: -1", "greater than or equal to 0, not"),
        ("seed: 1.5", "should be a whole number"),
        ("paper: legal", "should be 'letter' or 'a4'"),
        ("toc: maybe", "should be true or false"),
        ("course: {a: b}", "should be text"),
        ("rolls: 5\nparams: {rolls: 1}", "it is a param"),
        ("params: {two words: 1}", "cannot name a param"),
        ("problems: [{points: 1}]", "the key `id` is missing"),
        ("problems: [{id: a}, {id: a}]", "two problems have the id `a`"),
        ("marks: {a: 3}\nproblems: [{id: a, points: 2}]", "a mark of 3 is not from 0 to 2"),
        ("comments: {a: Good}", "unknown problem `a`"),
        ("variants: {roll: [1]}\nparams: {rolls: 1}", "did you mean `rolls`?"),
        ("data: '*.csv'", "no file matches `*.csv`"),
    ],
)
def test_a_wrong_value_is_refused_at_its_line(project, config, message):
    found = refusal(load, project, config)
    assert found.startswith("configs/a.yaml:4: ")
    assert message in found


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (b"", "the key `template` is missing"),
        (b"subtitle: A", "the key `title` is missing"),
        (b"title: ''", "the key `title` is missing"),
        (b"title:A", "a space after the colon"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\x81\x8d", "not a text file"),
    ],
)
def test_a_file_that_is_no_config_says_why(project, text, message):
    assert message in refusal(load_job, project.write("a.yaml", text), Request())


def test_a_statement_keeps_its_lines_under_a_key_in_another_case(project):
    config = "Problems:\n- id: a\n  Statement: |\n    One.\n    {{ open"
    assert refusal(load, project, config).startswith("configs/a.yaml:8: ")


def test_a_call_replaces_params_and_keys(project):
    overrides = {"Title": "Dice: study #2", "author": "[A, B]", "toc": "false"}
    job = load(project, "params: {n: 1, m: 2}", params={"n": "[1e3, x]"}, overrides=overrides)
    assert resolve(job.params) == {"n": [1000, "x"], "m": 2}
    changed = {"title": "Dice: study #2", "author": ("A", "B"), "toc": False}
    assert job.config == replace(load(project, "params: {n: 1, m: 2}").config, **changed)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (
            {"params": {"rols": "1"}},
            "-P rols=1: unknown param `rols`\n  hint: did you mean `rolls`",
        ),
        ({"params": {"seed": "7"}}, "use --seed 7"),
        ({"params": {"rolls": "[1,000]"}}, "-P rolls=[1,000]: a comma inside brackets"),
        ({"overrides": {"rolls": "1"}}, "use -P rolls=1"),
        ({"overrides": {"paper": "a5"}}, "--set paper=a5: `paper` should be"),
    ],
)
def test_a_wrong_option_is_named_in_place_of_a_line(project, call, message):
    assert message in refusal(load, project, "params: {rolls: 1}", **call)


def test_the_committed_schema_is_the_current_one():
    assert (ROOT / "configs/schema.json").read_text(encoding="utf-8") == schema_text()
