"""The theme's own words: by language, and the user's own."""

import re
from datetime import date

import pytest

from reroll.source.config.dates import printed_date
from reroll.source.job import Request
from reroll.source.load import load_job
from reroll.text.words import Words, misfits, table
from support import Pdf, build, refusal

SIMULATION = """
    from reroll import mean, result

    @result
    def roll(rng):
        return mean(rng.random(50), level=0.9)
"""
TEMPLATE = r"""
    {{ problem_statement() }}

    # Uno {#prb-one}

    {{ roll | interval }}; ${{ roll | plus_minus }}$; {{ [1, 2] }}; {{ true }};
    {{ none }}; @tbl-a; @eq-a

    {{ [{"x": roll}] | table(intervals=true) }}

    : Zwei {#tbl-a}

    $$x$$ {#eq-a}

    ::: {#thm-a}
    Drei
    :::

    ::: callout-warning
    Vier
    :::

    \begin{proof}Acht\end{proof}

    ::: answer
    Fünf [@a]
    :::
"""
CONFIG = """
    attach: true
    author: X
    id: "7"
    instructor: Y
    date: 2026-03-01
    abstract: Sechs
    bibliography: ../a.bib
    problems: [{id: one, points: 2, statement: Sieben}]
"""


def report(project, keys):
    project.write("a.bib", "@misc{a, title = {Neun}}")
    config = project.assignment(TEMPLATE, SIMULATION, CONFIG + keys)
    return Pdf(build(config).data)


def test_every_language_has_the_fields_that_english_has():
    for words in table().values():
        assert list(misfits(words)) == []
        for name, text in words.items():
            assert set(re.findall("{.*?}", text)) == set(re.findall("{.*?}", table()["en"][name]))


def test_a_german_report_has_no_english_word(project):
    text = report(project, "    lang: de-AT").text
    for expected in (
        "Lehrkraft: Y", "1. März 2026", "Seite 2 von", "Aufgabe 1 (2 Punkte)", "Antwort. Fünf",
        "(Konfidenzniveau 90%)", "1 und 2; ja; undefiniert; Tabelle 1; Gleichung 1", "Satz 1. Drei",
        "90%-Intervall", "Warnung Vier", "Beweis. Acht", "Literatur", "reroll verify prüft sie.",
    ):  # fmt: skip
        assert expected in text
    english, german = (
        set(re.findall(r"\w{2,}", " ".join(table()[x].values()))) for x in ("en", "de")
    )
    prose = re.sub(r"1 from reroll.*level=0\.9\)|reroll build.*?--seed 1|seed 1", "", text)
    assert set(re.findall(r"\w{2,}", prose)) & (english - german) == set()


def test_the_users_words_stay_text(project):
    keys = r"""    words:
      page_of: '"}</style>\41 {page}/{pages}'
      table: <i>T*a*b
      contents: <b>&amp;
      problem: <u>P
      confidence: "{level} s_{ } %"
      sources_and_results_attached: Fin"""
    text = report(project, keys).text
    assert re.search(r'"}</style>\\41 2/\d', text)
    for expected in ("<i>T*a*b 1. Zwei", "<b>&amp;", "<u>P 1 Uno", "(90% s_{ } %)", "numbers. Fin"):
        assert expected in text


@pytest.mark.parametrize(
    ("entry", "complaint"),
    [
        ("figrue: F", "did you mean `figure`?"),
        ("page_of: '{pgae}'", "has no field `{pgae}`"),
        ("months: a, b", "needs 12 names"),
        ("figure: [a]", "should be text"),
    ],
)
def test_a_word_that_cannot_be_used_is_refused(project, entry, complaint):
    message = refusal(load_job, project.assignment(config=f"words:\n  {entry}"), Request())
    assert "a.yaml:5" in message
    assert complaint in message


@pytest.mark.parametrize(
    ("lang", "style", "expected"),
    [
        ("fr-CA", "", "1er mars 2026"),
        ("es", "full", "domingo, 1 de marzo de 2026"),
        ("PT-br", "short", "01/03/2026"),
        ("de", "MMM YYYY", "März 2026"),
        ("nl", "", "March 1, 2026"),
    ],
)
def test_dates_follow_the_language(lang, style, expected):
    assert printed_date("today", date(2026, 3, 1), style, Words(lang)) == expected
