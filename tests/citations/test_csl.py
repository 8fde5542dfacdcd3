"""Citation styles. Pandoc's own citeproc is the oracle."""

import re
import shutil
import subprocess
from html import unescape
from pathlib import Path

import pytest

import reroll.source
from markup.pages import Page, fault, page
from reroll.source.job import Request
from reroll.source.load import load_job
from support import Pdf, build, refusal
from support import reroll as run

WORKS = Path(__file__).with_name("works.bib").read_bytes()
STYLES = Path(reroll.source.__file__).with_name("styles")
CITING = """\
One [@queues]. Two [@servers; @dice].

Five [@streams; @ruin; @thesis; @report; @queues].

Places [see @dice, pp. 33-35, for more], [@dice, chap. 2], [@ruin, 7], [@ruin, and elsewhere].

Cedar [-@dice], both [@queues; @servers], [@site], [@undated].
"""
NOTES = """\
<style xmlns="http://purl.org/net/xbiblio/csl" class="note" version="1.0">
  <!-- Single quotes and comments are XML too. -->
  <citation><layout suffix='.'><choose>
    <if position="ibid"><text term="ibid"/></if>
    <else><text variable="title" font-style="italic"/></else>
  </choose></layout></citation>
</style>"""


def cited(project, text, keys, name="doc.qmd"):
    project.write("works.bib", WORKS)
    return page(project, f"---\nbibliography: works.bib\n{keys}\n---\n\n{text}", name)


def blocks(html):
    parts = re.split(r"</p>|</li>|</h1>", html)
    return [text for part in parts if (text := tidy(unescape(re.sub("<[^>]*>", "", part))))]


def tidy(text):
    return " ".join(text.split())


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("pandoc"), reason="Pandoc is not installed")
@pytest.mark.parametrize("style", ["ieee", "apa"])
def test_our_styles_read_as_in_pandoc(project, style):
    ours = blocks(cited(project, CITING, f'csl: {style}\nnocite: "@edited"').html)
    command = ["pandoc", "-C", "--csl", STYLES / f"{style}.csl", "-f", "markdown", "-t", "plain"]
    done = subprocess.run([*command, "doc.qmd"], capture_output=True, encoding="utf-8", check=True)
    theirs = [re.sub(r"^\[\d+\] ", "", tidy(block)) for block in done.stdout.split("\n\n")]
    ours.remove("References")
    assert len(ours) == 14
    assert [text.replace("- ", "-") for text in theirs] == ours


def test_ieee_collapses_ranges_and_links_each_number(project):
    text = CITING + "\n@crowd [p. 4] and [@ruin, p. 7; @thesis]."
    shown = cited(project, text, "csl: ieee")
    assert "Five [1, 4–7]." in shown.text
    assert "Larch et al. [10, p. 4] and [5, p. 7], [6]." in shown.text
    assert '<a href="#ref-4">4</a>–<a href="#ref-7">7</a>' in shown.html
    assert '<li id="ref-10">L. Larch <em>et al.</em>, “Many hands,” <em>Sample' in shown.html
    assert '<a href="https://doi.org/10.0000/jmr.2001_3">' in shown.html
    assert shown.warnings == []


def test_apa_tells_years_apart_and_names_authors_in_a_sentence(project):
    text = "@queues, @streams [p. 4], [-@servers], [@crowd], [@nobody; @dice] and @handle [sic]."
    shown = cited(project, text, "csl: apa")
    assert blocks(shown.html)[0] == (
        "Alder and Birch (2001b), Dogwood et al. (2010, p. 4), (2001a), (Larch et al., 2019), "
        "(Cedar, 1998) [@nobody?] and @handle [sic]."
    )
    assert '<a href="#ref-2">2001</a>' in shown.html
    assert '<p id="ref-2">Alder, A., &amp; Birch, B. (2001b). Waiting times in Markov' in shown.html
    assert len(shown.warnings) == 2


def test_a_style_follows_the_language(project):
    shown = cited(project, "[@ruin, S. 3] [@thesis]", "csl: apa\nlang: de-LU")
    assert "(Fir, 2005, S. 3)" in shown.text
    assert (
        "Literatur Fir, F. van der. (2005). Ruin at 5% Odds. In G. Gum & H. Hazel (Hrsg.)"
        in shown.text
    )
    assert "[Dissertation, Sample University]" in shown.text


def test_a_note_style_makes_footnotes_after_the_stop(project):
    project.write("notes.csl", NOTES)
    shown = cited(project, "One [see @dice]. Two [@dice], three.^[As in [@ruin]]", "csl: notes")
    assert shown.text == "One.See The theory of loaded dice. Two,Ibid. three.As in Ruin at 5% odds."
    assert shown.html.count('class="footnote"') == 3


def test_an_entry_that_the_style_leaves_empty_is_named(project):
    listed = '<bibliography><layout><text variable="page"/></layout></bibliography></style>'
    project.write("pages.csl", NOTES.replace("</style>", listed))
    shown = cited(project, "[@dice] [@ruin]", "csl: pages.csl")
    assert '<p id="ref-1">1–20</p>' in shown.html
    assert shown.warnings == [(3, "the style prints no entry for `dice`")]


def test_others_are_et_al_without_a_style_too(project):
    shown = cited(project, "@crowd [p. 2] [-@dice]", "title: T", "doc.md")
    assert shown.text.startswith(
        "Larch et al. [1, p. 2] [2] References Lee Larch et al. Many Hands."
    )


@pytest.mark.slow
def test_a_style_travels_with_the_report(project):
    project.write("works.bib", WORKS)
    project.write("styles/mine.csl", (STYLES / "apa.csl").read_bytes())
    keys = "bibliography: ../works.bib\ncsl: ../styles/mine.csl\nattach: true"
    report = build(project.assignment("As @dice shows.", config=keys))
    assert "As Cedar (1998) shows." in Pdf(report.data).text
    project.write("sent/report.pdf", report.data)
    assert run("verify", "sent/report.pdf", "--extract", "out").returncode == 0
    assert build("out/configs/a.yaml").data == report.data


def test_a_project_names_a_style_from_its_own_folder(project):
    project.write("works.bib", WORKS)
    project.write("notes.csl", NOTES)
    source = project.write("part/doc.qmd", "One [@dice].")
    for style, start in (("notes.csl", "One.The theory"), ("apa", "One (Cedar, 1998).")):
        project.write("_quarto.yml", f"project: {{}}\nbibliography: works.bib\ncsl: {style}")
        assert Page(source).text.startswith(start)


PARENT = '<link rel="independent-parent" href="http://example.org/styles/nature"/>'


@pytest.mark.parametrize(
    ("style", "content", "complaint"),
    [
        ("iee", "", "did you mean `ieee`?"),
        ("gone.csl", "", "there is no file `gone.csl`"),
        ("https://example.org/apa", "", "`csl` names a web address"),
        ("s.csl", "<style>\n<citation>\n</style>", "s.csl:3: this style is not XML"),
        ("s.csl", NOTES.replace('term="ibid"', 'macro="gone"'), "a macro `gone` that it lacks"),
        ("s.csl", "<html/>", "this is not a CSL style"),
        ("s.csl", NOTES[: NOTES.index("\n")] + f"<info>{PARENT}</info></style>", "nature.csl"),
    ],
)
def test_an_unusable_style_stops_a_config_and_warns_in_a_document(
    project, style, content, complaint
):
    project.write("s.csl", content)
    config = project.write("a.yaml", f"title: T\ntemplate: a.md\ncsl: {style}")
    project.write("a.md", "Text.")
    assert complaint in refusal(load_job, config, Request())
    shown = cited(project, "[@dice]", f"csl: {style}")
    assert shown.text.startswith("(Cedar 1998) References")
    assert [", so " in message for _, message in shown.warnings] == [True]


def test_a_style_that_fails_is_named_at_its_line(project):
    looping = NOTES.replace('term="ibid"', 'macro="loop"')
    macro = '<macro name="loop"><text macro="loop"/></macro>'
    project.write("s.csl", looping.replace("<citation>", f"{macro}<citation>"))
    file, line, message = fault(cited, project, "[@dice]", "csl: s.csl")
    assert (file, line) == ("doc.qmd", 3)
    assert message.startswith("the citation style fails")


def test_a_numeric_style_that_does_not_say_so_still_names_the_author(project):
    style = '<style xmlns="http://purl.org/net/xbiblio/csl" class="in-text" version="1.0">'
    style += '<macro name="n"><text variable="citation-number"/></macro>'
    style += '<citation><layout prefix="(" suffix=")"><text macro="n"/></layout></citation></style>'
    project.write("own.csl", style)
    assert cited(project, "As @dice says.", "csl: own.csl").text == "As Cedar (1) says."
