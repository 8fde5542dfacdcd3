"""What Word insists on, the contents' page numbers, and a firm's own styles.

`support.build` gives every Word file to the Open XML SDK's validator, where that is installed.
"""

import io
import shutil
import zipfile

import pytest
from PIL import Image

from reroll.system import installed
from support import OTHER_PANDOC, ROOT, VALIDATOR, Pdf, build, refusal, word_faults
from word.word_files import Word, to_word, values, words

pytestmark = pytest.mark.skipif(not shutil.which("pandoc"), reason="Pandoc is not installed")
needs_validator = pytest.mark.skipif(
    not VALIDATOR, reason="no Word file is validated, as OOXML_VALIDATOR_CLI is not set"
)

AWKWARD = r"""---
title: Awkward
toc: true
lot: true
appendices: false
---
<style>#box .key { display: none }</style>

# One

Text.^[See ![a swing](red.png){width=20%} and [this](https://example.org).] ***[Both]{.smallcaps}***
@thm-a.

::: {#thm-a}
True.
:::

<table><tr><th>Step</th><th>Place</th></tr>
<tr><td>one</td><td><div id="plot"></div></td></tr></table>

<table><thead><tr><th></th><th colspan="2">Wait</th></tr>
<tr><th>Desk</th><th>low</th><th>high</th></tr>
</thead><tr><td>A</td><td>1</td><td>2</td></tr></table>

::: key
| secret |
|--------|
| 1      |

: A secret caption. {#tbl-secret}
:::

\newpage

# Two

::: {#tbl-both layout-ncol=2}
| west |
|------|
| 1    |

: Left. {#tbl-left}

| east |
|------|
| 2    |

: Right. {#tbl-right}

Both sides.
:::

\begin{algorithm}\caption{Walk}
\begin{algorithmic}[1]
\While{$x > 0$} \State step down \EndWhile
\end{algorithmic}
\end{algorithm}

\newpage

## Three
"""


@pytest.fixture(params=["pandoc", OTHER_PANDOC])
def either_pandoc(request, monkeypatch):
    if not request.param:
        pytest.skip("OTHER_PANDOC names no second Pandoc")
    monkeypatch.setattr(installed, "find_pandocs", lambda _: [request.param])


def zip_of(files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return packed.getvalue()


@pytest.mark.slow
def test_awkward_parts_are_whole_and_the_contents_have_live_page_numbers(project, either_pandoc):
    Image.new("RGB", (9, 9), "red").save(project.folder / "red.png")
    word = Word(to_word(project.write("a.qmd", AWKWARD)).data)
    assert word.styled("TOC1") + word.styled("TOC2") == ["One1", "Two2", "Three3"]
    assert [line[-12:] for line in word.styled("TableofFigures")] == ["Both sides.2"]
    fields = [node.text.split() for node in word.body.iter("instrText")]
    targets = {field[1] for field in fields if field[0] == "PAGEREF"}
    links = set(values(word.body, "hyperlink", "anchor"))
    assert len(targets) == 4
    assert targets < links <= set(values(word.body, "bookmarkStart", "name"))
    assert "secret" not in word.text

    assert all(cell[-1].tag == "p" for cell in word.body.iter("tc"))
    relations = {r.get("Id"): r.get("Target") for r in word.parts["_rels/footnotes.xml.rels"]}
    (picture,) = values(word.parts["footnotes"], "blip", "embed")
    assert word.files[f"word/{relations[picture]}"].startswith(b"\x89PNG")
    both = next(run for run in word.body.iter("r") if words(run) == "Both")
    assert [each.tag for each in both[0]] == ["b", "bCs", "i", "iCs", "smallCaps"]

    assert len(word.table("Desk").findall("tr/trPr/tblHeader")) == 2
    assert [words(cell)[:3] for cell in word.table("west").findall("tr/tc")] == ["(a)", "(b)"]
    outer, inner, _ = map(int, values(word.table("step down"), "ind", "hanging"))
    assert outer < inner


@pytest.mark.slow
def test_a_styler_keeps_its_colours(project):
    chunk = """import pandas as pd
style = pd.DataFrame({"wait": [9.5, -0.25]}).style.format("{:.2f}").highlight_max(color="yellow")
style.map(lambda value: "color:red;font-weight:bold" if value < 1 else "")"""
    text = f"```{{python}}\n#| echo: false\n{chunk}\n```\n"
    word = Word(to_word(project.write("a.qmd", text)).data)
    cells = {words(cell): cell for cell in word.table("wait").iter("tc")}
    assert values(cells["9.50"], "shd", "fill") == ["FFFF00"]
    assert values(cells["−0.25"], "rStyle") == ["ColourFF0000"]
    assert values(cells["−0.25"], "b") and not values(cells["9.50"], "b")
    bars = to_word(project.write("a.qmd", text.replace("style.map", "style.bar().map")))
    assert ["Styler's bars" in fault.message for fault in bars.warnings] == [True]


def test_a_revisions_note_places_values_and_a_stale_history_is_a_warning(project):
    notes = "[{revision: A, note: 2*3*4}, {revision: B, note: 'Load now {{ load }}'}]"
    head = f"---\ndocument: {{revision: C}}\nrevisions: {notes}\nparams: {{load: 0.6}}\n---\n"
    source = project.write("a.md", head + "{{ load }}")
    report = build(source)
    assert "A 2*3*4 B Load now 0.6" in Pdf(report.data).text
    (warning,) = report.warnings
    assert warning.message == "this is revision C, but the history ends at B"
    assert warning.place.line == 2
    typed_in_call = build(
        source, "html", overrides={"revisions": notes, "document": "{revision: B}"}
    )
    assert b"Load now {{ load }}" in typed_in_call.data and not typed_in_call.warnings


# As a German Word saves them: the ids are translated, and the names are not.
STYLES = """<w:styles xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"
 xmlns:w14="http://schemas.microsoft.com/office/word/2010/wordml">
<w:docDefaults><w:rPrDefault><w:rPr><w:rFonts w:asciiTheme="minorHAnsi"/><w:sz w:val="20"/>
 <w:lang w:val="de-DE"/><w14:ligatures w14:val="standard"/></w:rPr></w:rPrDefault></w:docDefaults>
<w:style w:type="paragraph" w:default="1" w:styleId="Standard"><w:name w:val="Normal"/>
 <w:pPr><w:spacing w:after="160"/></w:pPr></w:style>
<w:style w:type="paragraph" w:styleId="Haus"><w:name w:val="House"/><w:basedOn w:val="Standard"/>
 <w:rPr><w:caps/></w:rPr></w:style>
<w:style w:type="paragraph" w:styleId="berschrift1"><w:name w:val="heading 1"/>
 <w:basedOn w:val="Haus"/><w:link w:val="secret"/>
 <w:pPr><w:numPr><w:numId w:val="7"/></w:numPr></w:pPr>
 <w:rPr><w:color w:val="AA0011"/>
 <w:rPrChange w:id="1" w:author="secret"><w:rPr/></w:rPrChange></w:rPr>
</w:style>
<w:style w:type="paragraph" w:styleId="Verzeichnis1"><w:name w:val="toc 1"/>
 <w:pPr><w:keepNext/><w:tabs><w:tab w:val="right" w:pos="9999"/></w:tabs>
 <w:jc w:val="left"/></w:pPr>
</w:style>
<w:style w:type="paragraph" w:styleId="secret"><w:name w:val="secret client"/></w:style>
</w:styles>"""
THEME = """<a:theme xmlns:a="http://schemas.openxmlformats.org/drawingml/2006/main" name="secret">
<a:themeElements><a:fontScheme name="secret">
<a:majorFont><a:latin typeface="Georgia"/><a:ea typeface=""/><a:cs typeface=""/></a:majorFont>
<a:minorFont><a:latin typeface="Arial"/><a:ea typeface=""/><a:cs typeface=""/></a:minorFont>
</a:fontScheme></a:themeElements></a:theme>"""
OTHER_PARTS = "word/document word/header1 word/comments word/settings docProps/core docProps/custom"
FIRM = {f"{name}.xml": "<a>secret</a>" for name in OTHER_PARTS.split()}
FIRM |= {"word/styles.xml": STYLES, "word/theme/theme1.xml": THEME}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "key"),
    [
        ("a.md", "reference_doc: firm.docx"),
        ("a.qmd", "format: {pdf: default, docx: {reference-doc: firm.docx}}"),
        ("a.Rmd", "output: {word_document: {reference_docx: firm.docx}}"),
    ],
)
def test_a_firms_styles_apply_and_nothing_else_of_its_file(project, name, key):
    project.write("firm.docx", zip_of(FIRM))
    report = to_word(project.write(name, f"---\n{key}\n---\n# One\n\nText.\n"))
    word = Word(report.data)
    assert not report.warnings
    assert not any(b"secret" in data for data in word.files.values())
    styles = {style.get("styleId"): style for style in word.parts["styles"].iter("style")}
    heading = styles["Heading1"]
    assert values(heading, "color") == ["AA0011"] and not values(heading, "numId")
    house = styles[heading.find("basedOn").get("val")]
    assert values(house, "caps") and values(house, "basedOn") == ["Normal"]
    assert values(styles["Normal"], "spacing", "after") == ["160"]
    assert values(styles["SourceCode"], "spacing", "after") == ["0"]
    assert values(styles["TOC1"], "tab", "pos") == ["7776"]
    defaults = word.parts["styles"].find("docDefaults")
    assert (values(defaults, "sz"), values(defaults, "lang")) == (["20"], ["en"])
    assert values(word.parts["theme/theme1"], "latin", "typeface") == ["Georgia", "Arial"]


def test_a_pdf_neither_needs_nor_attaches_the_reference_doc(project):
    source = project.write("a.md", "---\nreference_doc: firm.docx\nattach: true\n---\nText.")
    assert "there is no file `firm.docx`" in refusal(to_word, source)
    project.write("firm.docx", zip_of(FIRM))
    assert list(build(source).record.hashes) == ["a.md"]


@pytest.mark.slow
def test_r_markdowns_default_and_a_key_of_the_authors_own_name_no_file(project):
    head = "---\nreference_no: 7\noutput: {word_document: {reference_docx: default}}\n---\nText."
    assert "Text." in Word(to_word(project.write("a.Rmd", head)).data).text


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "is not a .docx"),
        (b"\xd0\xcf\x11\xe0 as Word 97 saved it", "is not a .docx"),
        (zip_of(FIRM)[:300], "is damaged"),
        (zip_of({"word/styles.xml": STYLES[:200]}), "is damaged"),
        (zip_of({"xl/styles.xml": "<a/>"}), "has no Word styles"),
        (zip_of({"word/styles.xml": "<styles/>"}), "is not in Word's usual format"),
    ],
    ids=["empty", "old", "cut", "bad XML", "spreadsheet", "strict"],
)
def test_a_wrong_reference_doc_is_refused_at_its_line(project, data, cause):
    project.write("firm.docx", data)
    message = refusal(to_word, project.write("a.md", "---\nreference_doc: firm.docx\n---\nText."))
    assert f"`firm.docx` {cause}" in message and "a.md:2" in message


@pytest.mark.slow
@needs_validator
def test_the_validator_finds_a_fault(project):
    files = Word(to_word(project.write("a.md", "Text.")).data).files
    files["word/document.xml"] = files["word/document.xml"].replace(b"w:pStyle", b"w:unknown")
    assert "unknown" in word_faults(zip_of(files))[0]["description"]


@pytest.mark.slow
@needs_validator
@pytest.mark.parametrize("config", sorted(ROOT.glob("configs/*.yaml")), ids=lambda path: path.stem)
def test_each_sample_is_valid_and_has_its_page_numbers(config):
    word = Word(to_word(config).data)
    assert word_faults(word.data) == []
    assert word.styled("TOC1") and all(line[-1].isdigit() for line in word.styled("TOC1"))


@pytest.mark.slow
def test_a_latex_tables_total_is_ruled_off(project):
    table = r"\begin{tabular}{lr} X & Y \\ \hline A & 1 \\ B & 2 \\ \hline Total & 3 \end{tabular}"
    rows = Word(to_word(project.write("a.qmd", table)).data).table("Total").findall("tr")
    assert [len(row.findall("tc/tcPr/tcBorders/top")) for row in rows] == [0, 0, 0, 2]
