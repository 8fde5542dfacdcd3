"""Word files, read back as XML and by Pandoc's reader, which shares no code with our writer."""

import io
import json
import re
import shutil
import subprocess
from contextlib import closing
from pathlib import Path

import pytest
from PIL import Image

import reroll as package
from reroll.resolve.math.mathjax import as_mathml
from reroll.source.job import Request
from reroll.system import installed
from reroll.word.math import equations
from reroll.word.math.runs import NoEquivalent
from reroll.workflows.watch import watch
from support import Project, not_on_windows, refusal, reroll
from word.word_files import Word, to_word, values, words

pytestmark = pytest.mark.skipif(not shutil.which("pandoc"), reason="Pandoc is not installed")

SQUARE = """<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 20 10">
<path fill="blue" d="M0 0H10V10H0Z"/></svg>"""
WORKS = "@book{knuth, author={Knuth, Donald}, title={Algorithms}, year=1997, publisher={AW}}"


def read_back(data, to):
    command = ["pandoc", "--from=docx", f"--to={to}", "--wrap=none"]
    return subprocess.run(command, input=data, capture_output=True, check=True).stdout.decode()


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("word"))
    project.write("square.svg", SQUARE)
    project.write("works.bib", WORKS)
    exif = Image.Exif()
    exif[274] = 6  # the camera was on its side
    Image.new("RGB", (60, 120), "red").save(project.folder / "turned.jpg", exif=exif)
    return project.write("a.qmd", Path(__file__).with_name("everything.qmd").read_bytes())


@pytest.fixture(scope="module")
def report(source):
    return to_word(source)


@pytest.fixture(scope="module")
def word(report):
    return Word(report.data)


@pytest.mark.slow
def test_all_that_the_file_names_is_in_it(word):
    texts = [word.body, word.parts["footnotes"], word.parts["footer-portrait"]]
    used = {
        v for part in texts for tag in ("pStyle", "rStyle", "tblStyle") for v in values(part, tag)
    }
    assert used <= set(values(word.parts["styles"], "style", "styleId"))
    assert set(values(word.body, "numId")) <= set(values(word.parts["numbering"], "num", "numId"))
    relations = word.parts["_rels/document.xml.rels"]
    assert set(values(word.body, "footerReference", "id")) <= {r.get("Id") for r in relations}
    inside = [r.get("Target") for r in relations if r.get("TargetMode") != "External"]
    assert all(f"word/{target}" in word.files for target in inside)
    bookmarks = values(word.body, "bookmarkStart", "name")
    assert len(set(bookmarks)) == len(bookmarks)
    assert all(re.fullmatch(r"[A-Za-z]\w{,39}", name) for name in bookmarks)
    links = set(values(word.body, "hyperlink", "anchor")) - {None}
    assert len(links) > 10 and links <= set(bookmarks)
    assert all(cell[-1].tag == "p" for cell in word.body.iter("tc"))
    assert all(len(p.findall("pPr")) == 1 and p[0].tag == "pPr" for p in word.body.iter("p"))


@pytest.mark.slow
def test_headings_lists_notes_and_links_are_words_own(word):
    markdown = read_back(word.data, "markdown")
    assert word.styled("Heading1") == ["1 Text", "2 Math", "3 Floats", "Literatur"]
    assert word.styled("Unlisted2") == ["Left out"]
    assert re.search(r"(?m)^# .*Floats", markdown)
    assert re.search(r"\(c\) +third\s+\(d\) +fourth\s+- +inner", markdown)
    assert re.search(r"\[\^1\]: A footnote with \$x\^\{2\}\$.*example.org/note", markdown)
    assert "(https://example.org/?a=1&b=2)" in markdown
    assert "**bold**, *slanted*, ~~struck~~, H~2~O, x^2^, `a  <b>`" in markdown
    assert "Abbildung 1, Tabelle 1, Gleichung 2, Listing 1, Satz 1 and Abschnitt 1" in word.text
    assert word.styled("Bibliography")[0].startswith("Knuth, Donald. 1997.")
    assert word.styled("SourceCode")[1:] == ["def total(xs):  # all", "", "    return sum(xs)"]


def test_the_front_pages_and_properties_are_in_the_reports_language(word):
    assert word.styled("Author") == ["Ada One (ID 17)", "Ben Two"]
    assert word.styled("FrontTitle")[:4] == [
        "Änderungsverlauf", "Freigaben", "Zusammenfassung", "Inhaltsverzeichnis",
    ]  # fmt: skip
    assert [line[:-1] for line in word.styled("TOC1")] == word.styled("Heading1")
    assert re.fullmatch(r"2 Two parts\.\d", word.styled("TableofFigures")[1])
    assert values(word.body, "fldChar", "fldCharType").count("end") == len(
        values(word.body, "instrText")
    )
    assert words(word.table("Unterschrift")).endswith("CheckedCy ThreeApproved")
    core = {node.tag: node.text for node in word.parts["docProps/core"]}
    assert core["title"].startswith("Loads & <Limits>")
    assert (core["creator"], core["identifier"]) == ("Ada One; Ben Two", "R-101")
    assert values(word.parts["styles"], "lang") == ["de"]


def test_every_page_is_marked_and_only_the_landscape_part_is_turned(word):
    tall, wide = ("11906", "portrait"), ("16838", "landscape")
    sizes = [(size.get("w"), size.get("orient")) for size in word.body.iter("pgSz")]
    assert sizes == [tall, tall, tall, wide, tall]
    for name in values(word.body, "footerReference", "id"):
        assert re.fullmatch(r"R-101 · Revision B(Seite   von  )?Internal", words(word.parts[name]))
    fields = [node.text.strip() for node in word.parts["footer-landscape"].iter("instrText")]
    assert fields == ["PAGE", "NUMPAGES"]
    assert int(word.table("Turned").find("tblPr/tblW").get("w")) > 13_000


def test_a_table_has_three_rules_a_repeated_header_and_aligned_points(word):
    header, beam, post = word.table("Beam").findall("tr")
    assert header.find("trPr/tblHeader") is not None and beam.find("trPr/tblHeader") is None
    assert len(header.findall("tc/tcPr/tcBorders/bottom")) == 2
    rules = word.parts["styles"].find("style[@styleId='Table']/tblPr/tblBorders")
    assert [rule.tag for rule in rules] == ["top", "bottom"]
    assert words(post) == "Post−300"
    assert values(post, "ind", "right") == ["250"]  # 1.25 ems of 10 points, the width of ".25"
    assert word.styled("TableCaption")[0] == "Tabelle 1. Loads."


def test_pictures_are_upright_pixels_with_descriptions(word):
    targets = {r.get("Id"): r.get("Target") for r in word.parts["_rels/document.xml.rels"]}
    pictures = {}
    for drawing in word.body.iter("inline"):
        data = word.files["word/" + targets[values(drawing, "blip", "embed")[0]]]
        pictures[drawing.find("docPr").get("descr")] = Image.open(io.BytesIO(data))
    square = pictures["A blue square"].convert("RGB")
    assert square.width == pytest.approx(0.3 * 5.4 * 300, abs=2)
    assert (square.getpixel((20, 20)), square.getpixel((400, 20))) == ((0, 0, 255), (255,) * 3)
    assert pictures["Right"].size == (120, 60)
    assert pictures["html-drawn"].convert("L").getextrema()[0] < 50
    assert any("begin{array}" in description for description in pictures)


def test_html_keeps_its_words_and_what_is_hidden_is_in_no_part(source, word):
    typed = set(re.findall(r"html-\w+", source.read_text(encoding="utf-8")))
    assert [each for each in typed if each not in word.text] == ["html-drawn"]  # it is a picture
    assert "only-in-word" in word.text
    assert not any(re.search(b"secret|only-in-pdf", data) for data in word.files.values())


def test_what_could_not_be_done_is_a_warning_at_its_line(report):
    warnings = {fault.place.text[:15]: fault.message for fault in report.warnings}
    assert len(warnings) == 2
    assert "`#box .key` may hide this" in warnings["[secret-nested]"]
    assert "shown as a picture" in warnings[r"$$\left[\begin{"]


def formulas_in(tree):
    if isinstance(tree, dict) and tree.get("t") == "Math":
        yield re.sub(r"\s|\u200b|\\[,:]|\\(left|right)(?!a)", "", tree["c"][1])
    elif isinstance(tree, dict | list):
        for part in tree.values() if isinstance(tree, dict) else tree:
            yield from formulas_in(part)


@pytest.mark.slow
def test_equations_read_back_as_what_was_typed(word):
    found = " ".join(formulas_in(json.loads(read_back(word.data, "json"))))
    for expected in (
        r"\frac{\text{d}f}{\text{d}x}",
        r"\text{𝐱}\in\text{ℝ}^{n}",
        r"\sum_{i}",
        r"\text{H}_{2}+\text{O}_{2}",
        r"\sqrt[3]{x}",
        r"\int_{0}^{1}",
        r"\overline{xy}",
        r"\boxed{y}",
        r"9.81",
    ):
        assert expected in found
    first, second = word.table("(1)").findall("tr")
    assert values(first, "type") == ["noBar"]  # a binomial coefficient is no fraction
    assert (words(first[-1]), words(second[-1])) == ("(1)", "(2)")
    assert values(second, "bookmarkStart", "name")[0].startswith("eq_second")
    assert len(values(word.body, "strikeH")) == 1


@pytest.mark.parametrize("tex", [r"\enclose{circle}{x}", r"\sideset{_a}{}\sum", r"\ce{A\bond{~}B}"])
def test_what_word_lacks_is_refused_and_not_dropped(tex):
    with pytest.raises(NoEquivalent):
        equations.equation(equations.parse(as_mathml(tex, True, ())))


@pytest.mark.slow
def test_another_process_gives_the_same_bytes(source, report, tmp_path):
    done = reroll("build", source, "-o", tmp_path / "copy.DOCX", env={"TZ": "Asia/Tokyo"})
    assert done.returncode == 0
    assert (tmp_path / "copy.DOCX").read_bytes() == report.data


@pytest.mark.slow
def test_an_assignment_has_its_scores_and_an_appendix_that_is_true_of_word(project):
    config = project.assignment(
        "# Dice {#prb-a}\n\n::: answer\nIt is {{ six }}.\n:::\n",
        "from reroll import result\n\n@result\ndef six():\n    return 6\n",
        "problems: [{id: a, points: 5}]\nmarks: {a: 4}\ncomments: {a: 'Nearly <all>'}\n",
    )
    path = package.build(config, to="docx")
    word = Word(path.read_bytes())
    assert path.name == "a.docx"
    assert words(word.table("Total")) == "ProblemPointsPageScore1 DiceNearly <all>534Total54"
    assert values(word.table("Answer. It is 6."), "tblStyle") == ["Answer"]
    assert "    return 6" in word.styled("SourceCode")
    assert word.styled("Output") == ["reroll build configs/a.yaml --seed 1 --to docx"]
    assert not re.search("attached|PDF|verify", word.text)
    with closing(watch(config, Request(to="docx"), None)) as outcomes:
        assert next(outcomes).path.read_bytes() == word.data


@pytest.mark.slow
def test_a_handout_holds_neither_answers_nor_the_seed_of_the_class(project):
    seed = "918273645546372819"
    head = f"---\nseed: {seed}\nproblems: [{{id: a}}]\n---\n# Q {{#prb-a}}\n\nAsked.\n\n"
    source = project.write("a.md", head + "::: answer\nsecret\n:::\n")
    word = Word(to_word(source, edition="handout").data)
    assert "Asked." in word.text
    assert not any(re.search(f"secret|{seed}".encode(), data) for data in word.files.values())
    project.write("a.md", head + "{{ seed }}")
    assert "would give students the seed" in refusal(to_word, source, edition="handout")


@pytest.mark.slow
@not_on_windows("shell script")
def test_an_old_pandoc_is_passed_over_and_the_lack_is_told_before_code_runs(project, monkeypatch):
    old = project.write("pandoc", "#!/bin/sh\necho pandoc 2.9.2\n")
    old.chmod(0o755)
    config = project.assignment(simulation="open('ran', 'w').close()")
    monkeypatch.setattr(installed, "find_pandocs", lambda _: [str(old)])
    message = refusal(package.build, config, output="a.docx")
    assert "needs Pandoc 2.17" in message and "is version 2.9" in message and "hint:" in message
    assert not list(project.folder.rglob("ran")) and not list(project.folder.rglob("*.docx"))
    monkeypatch.setattr(installed, "find_pandocs", lambda _: [str(old), shutil.which("pandoc")])
    assert "Text." in Word(package.build(config, output="a.docx").read_bytes()).text


@pytest.mark.slow
def test_a_style_that_word_cannot_follow_is_refused_and_a_later_one_wins(project):
    style = ".code, .sheet p, blockquote, .note { display: none }"
    style += " @media print { .note { display: block } }"
    text = f"<style>{style}</style>\n\n> secret\n\n::: note\nShown.\n:::\n"
    report = to_word(project.write("a.md", text))
    assert Word(report.data).text.split() == ["Shown."]
    assert not report.warnings
    for hidden in ("```python\nsecret\n```", "::: sheet\nsecret\n:::"):
        source = project.write("a.md", f"{text}\n{hidden}\n")
        assert "a Word file would show what the style" in refusal(to_word, source)
