import json

import pytest

from markup.pages import SQUARE, page
from reroll.source.record import NAME
from support import Pdf, refusal, reroll

HEAD = "---\nkey: true\ndraft_notes: false\ncourse_info: {late: true}\nparams: {show: no}\n---\n"
QUIET_CHUNK = "```{{python}}\n#| echo: false\n{} = 1\n```"
WITH_CODE = {"appendices": "true"}


@pytest.mark.parametrize(
    ("conditions", "holds"),
    [
        ("", True),
        ('when-format="pdf"', True),
        ("when-format=html", False),
        ("when-format=typst", False),
        ("unless-format=latex", False),
        ("when-profile=tutor", True),
        ("when-profile=student", False),
        ("unless-profile=tutor unless-profile=student", False),
        ("when-profile=tutor when-profile=student", True),
        ("when-profile=tutor when-format=html", False),
        ("when-meta=key", True),
        ("when-meta=draft_notes", False),
        ("when-meta=absent", False),
        ("unless-meta=absent", True),
        ('when-meta="course_info.late"', True),
        ("when-meta=params.show", False),
    ],
)
def test_a_block_and_the_code_in_it_are_shown_or_hidden_together(project, conditions, holds):
    text = HEAD
    for kind in ("visible", "hidden"):
        chunk = QUIET_CHUNK.format(f"{kind}_code")
        text += f"\n::: {{.content-{kind} {conditions}}}\n{kind}\n\n{chunk}\n:::\n"
    read = page(project, text, "a.qmd", profiles=("tutor",), overrides=WITH_CODE)
    assert read.text == ("visible" if holds else "hidden")
    assert ("visible_code" in read.appendices) is holds
    assert ("hidden_code" in read.appendices) is not holds


@pytest.mark.parametrize(
    ("opening", "closing"),
    [
        ("::: hidden", ":::"),
        (":::: {.hidden}\n::: callout-note\nInner.\n:::", "::::"),
        ("::: {.content-visible, when-profile=key}", ":::"),
        ("<div hidden>", "</div>"),
        ('<div style="color: red; display: none">\n\n<div>Inner.</div>', "</div>"),
        ("<!--", "-->"),
        ("## Key {.hidden}\n\n### Part", "## Next"),
        ("Key {.hidden}\n---", "## Next"),
        ("::: {.hidden layout-ncol=2}", ":::"),
        ("::: {layout-ncol=2}\n## Key {.hidden}", "## Next\n:::"),
        ("\\iffalse", "\\fi"),
        ("\\iffalse $a \\iff b$ \\ifx ab \\else \\fi", "\\fi"),
        ("\\begin{comment}", "\\end{comment}"),
        ("```{python}\n#| echo: false\n#| output: asis\nprint('::: ' + 'hidden')\n```", ":::"),
    ],
)
def test_nothing_hidden_comes_back_in_the_appendix(project, opening, closing):
    parts = [opening, "Secret words.", QUIET_CHUNK.format("secret"), closing]
    text = "\n\n".join([*parts, QUIET_CHUNK.format("public"), "End."])
    read = page(project, text, "a.qmd", overrides=WITH_CODE)
    assert read.text.endswith("End.")
    assert "secret" not in (read.html + read.appendices).lower()
    assert "public" in read.appendices


@pytest.mark.parametrize(
    "typed",
    [
        "[secret]{.content-visible when-profile=key}",
        "<span hidden>secret</span>",
        "```{.python .content-hidden}\nsecret\n```",
        '```{#lst-a .python .hidden lst-cap="secret"}\nsecret\n```',
        "![secret](a.svg){.content-visible when-format=html}",
    ],
)
def test_spans_code_and_figures_can_be_hidden(project, typed):
    project.write("a.svg", SQUARE)
    assert page(project, f"{typed}\n\nEnd.", "a.qmd").text == "End."


def test_a_param_that_the_call_sets_decides_a_condition(project):
    text = HEAD + "[Key.]{.content-visible when-meta=params.show}"
    assert page(project, text, "a.qmd", params={"show": "true"}).text == "Key."


@pytest.mark.slow
def test_a_profile_is_in_the_name_the_command_and_the_record(project):
    project.write("_quarto.yml", "author: Staff\nattach: true")
    project.write("_quarto-key.yml", "subtitle: With answers")
    project.write("hw/a.qmd", "Ask. [Tell.]{.content-visible when-profile=key}")
    assert reroll("build", "hw/a.qmd", "--profile", "key").stdout == "hw/a-key.pdf\n"
    pdf = Pdf(project.folder / "hw/a-key.pdf")
    assert "With answers Staff Ask. Tell." in pdf.text
    assert json.loads(pdf.attachments[NAME])["command"].endswith("--profile key")
    assert reroll("verify", "hw/a-key.pdf", "--against", "hw/a.qmd").returncode == 0
    (project.folder / "_quarto-key.yml").unlink()
    assert reroll("verify", "hw/a-key.pdf", "--run", "--yes").returncode == 0


def test_a_misspelt_profile_is_named(project):
    text = "[Tell.]{.content-hidden when-profile=student}"
    read = page(project, text, "a.qmd", profiles=("studnet",))
    assert read.warnings == [(None, "the profile `studnet` changes nothing")]
    assert "cannot name a profile" in refusal(page, project, text, "a.qmd", profiles=("a/b",))


def test_code_in_a_line_and_a_link_can_be_hidden(project):
    text = "A `one`{.hidden} [two](https://example.org){.content-hidden} `three`{.python} B"
    read = page(project, text, "a.qmd")
    assert read.text == "A three B"


@pytest.mark.parametrize(
    ("css", "has_text", "is_listed"),
    [
        (".key { display: none }", False, False),
        (".sheet div.key { visibility: hidden }", False, False),
        (".key { display: flex } .key { display: none }", False, False),
        (".key { display: none } .key { display: block }", True, True),
        (".key { display: none } .sheet > .key { display: block }", True, False),
        (".other .key { display: none }", True, False),
        ("@media print { .key { display: none } }", True, False),
        (".key::before, .other { display: none }", True, True),
    ],
)
def test_what_a_style_surely_hides_is_not_in_the_page(project, css, has_text, is_listed):
    block = f":::: sheet\n::: key\nWords.\n\n{QUIET_CHUNK.format('its_code')}\n:::\n::::"
    read = page(project, f"<style>{css}</style>\n\n{block}", "a.qmd", overrides=WITH_CODE)
    assert ("Words." in read.html, "its_code" in read.appendices) == (has_text, is_listed)
