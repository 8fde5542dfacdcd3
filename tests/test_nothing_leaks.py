"""Plant a marker wherever an author can hide something, and look for it in all that is built.

In the sources below, «name» becomes a marker that must be in no output, and ‹name› one that the
page shows. Those must be found, which proves that the search can see into that kind of file.
"""

import base64
import io
import json
import random
import re
import string
from pathlib import Path

import openpyxl
import pytest
from PIL import Image, PngImagePlugin

from compute.r.test_r_chunks import needs_r
from compute.sheets import chunk
from support import build
from unpacking import unpacked
from workflows.dice import command

FORMATS = ("pdf", "html", "docx")
OPTIONS = """\
title: Study ‹title›  # «comment in the config»
seed: 918273645546372819
bibliography: works.bib
css: own.css
logo: photo.jpg
data: [prices.xlsx]
header-includes: \\newcommand{\\unused}{«macro»}
"""
TEXTS = [
    "Text. <!-- «comment in a line» -->",
    "<!--\n«comment»\n\n«second paragraph of a comment»\n-->",
    "[//]: # («link as a comment»)",
    "[^uncalled]: «footnote that is never called»",
    "\\iffalse\n«iffalse»\n\\fi",
    "\\begin{comment}\n«comment environment»\n\\end{comment}",
    "\\begin{center}\nText % «TeX comment»\n\\end{center}",
    "$$\nx % «comment in math»\n$$",
    "Text \\phantom{«phantom»}.",
    "::: hidden\n«div»[^in] [@hidden]\n\n[^in]: «its footnote»\n:::",
    "::: {.content-visible when-profile=key}\n«profile»\n:::",
    "::: {.content-visible when-format=epub}\n«format»\n:::",
    "::: {.content-hidden unless-meta=absent}\n«condition»\n:::",
    "Text [«span»]{.hidden} `«code»`{.hidden} [a](https://example.org/«link»){.hidden}.",
    "### «heading» {.hidden}\n\n«its section»\n\n### Next",
    "«underlined heading» {.hidden}\n---\n\n«under it»\n\n## Next",
    "![«caption»](photo.jpg){.hidden}",
    "<div hidden>«attribute»</div>",
    '<p style="display: none">«inline style»</p>',
    "<table><tr><td>Text<!-- «comment in HTML» --></td><td hidden>«cell»</td></tr></table>",
    '<svg viewBox="0 0 9 9" width="9"><!-- «comment in a typed SVG» --><path d="M0 0H9V9Z"/></svg>',
    "<script>// «script»\n</script>",
    "<style>/* «comment in a style» */ .mine { display: none }</style>\n\n[«own style»]{.mine}",
    "::: private\n### «heading that a sheet hides»\n\n«what a sheet hides»\n:::",
    "::: outer\n[«longer selector»]{.inner}\n:::",
    "```{=html}\n<!-- «comment in raw HTML» -->\n```",
    "![A photo](photo.jpg)\n\n![A scan](scan.png)\n\n![A drawing](drawing.svg)",
    "‹prose› [@cited]",
]
CHUNKS = [
    chunk("#| include: false\nimport helper\nword = '«not included»'\nprint('«its output»')"),
    chunk("#| include: false\n#| tags: [parameters]\npassword = '«hidden parameter»'"),
    "::: hidden\n" + chunk("#| tags: [parameters]\nin_div = '«parameter in a div»'") + ":::",
    "::: private\n" + chunk("#| tags: [parameters]\nstyled = '«parameter, styled»'") + ":::",
    "### Setup {.hidden}\n\n"
    + chunk("#| tags: [parameters]\nbelow = '«parameter under a heading»'")
    + "\n### Next",
    chunk("#| tags: [parameters]\nlisted = '‹parameter›'"),
    chunk("#| echo: false\n#| eval: false\n'«neither run nor shown»'"),
    chunk("#| echo: false\n#| output: false\nprint('«echo, output»')"),
    chunk("#| echo: false\nprint('‹printed›')  # «echo»"),
    "::: hidden\n" + chunk("#| echo: false\nprint('«chunk in a div»')") + ":::",
    "::: private\n" + chunk("#| echo: false\nprint('«chunk that a sheet hides»')") + ":::",
    "<!--\n" + chunk("#| echo: false\nprint('«chunk in a comment»')") + "-->",
    "`{python} len('«inline code»')`",
]
ANSWER = "## Question {#prb-a points=1}\n\n‹question›\n\n::: answer\n«answer»\n:::"
SIMULATION = """
import helper
from reroll import result

@result
def unprinted():
    return "«unprinted result»"

@result
def rows():
    return [{"part": "‹cell›", "cost": "«unprinted column»"}]

@result
def parts():
    return {"shown": "‹part›", "other": "«unprinted part»"}
"""
TEMPLATE = [
    "{# «Jinja comment» #}",
    "{% if false %}«branch not taken»{% endif %}",
    "{% set unused = '«variable of a template»' %}",
    "{{ rows | table(columns={'part': 'Part'}) }}",
    "{{ parts.shown }}",
]


class Planter:
    """Writes a project's files, with a marker of random letters for each name."""

    def __init__(self, project, seed):
        self.project = project
        self.random = random.Random(seed)
        self.hidden, self.shown = {}, {}

    def planted(self, text):
        def marker(match):
            markers = self.hidden if match[1] == "«" else self.shown
            letters = "".join(self.random.choices(string.ascii_uppercase, k=10))
            return markers.setdefault(match[2], letters)

        return re.sub("([«‹])(.*?)[»›]", marker, text)

    def write(self, name, text):
        return self.project.write(name, self.planted(text))

    def shuffled(self, blocks):
        return self.random.sample(blocks, len(blocks))

    def found(self, data):
        """The hidden markers that are in a file, and the shown ones that are not, by name."""
        everything = b"\n".join(unpacked(data)).upper().replace(b"\0", b"")  # UTF-16 has zeros
        leaked = {name for name, word in self.hidden.items() if word.encode() in everything}
        missing = {name for name, word in self.shown.items() if word.encode() not in everything}
        return leaked, missing

    def photo(self, name):
        exif, file = Image.Exif(), io.BytesIO()
        exif[0x010E] = self.planted(f"«EXIF of {name}»")
        Image.new("RGB", (8, 8)).save(file, "JPEG", exif=exif)
        return file.getvalue()

    def write_other_files(self):
        self.write("helper.py", "NOTE = '«local module»'")
        self.write("own.css", "/* «CSS comment» */ .private, .outer .inner { display: none }")
        entries = {"cited": "‹cited›", "uncited": "«uncited»", "hidden": "«cited out of sight»"}
        works = [
            f"@book{{{key}, author={{Staff}}, title={{{{{title}}}}}, publisher={{P}}, year=2020}}"
            for key, title in entries.items()
        ]
        self.write("works.bib", "% «comment in a bibliography»\n" + "\n".join(works))
        self.write(
            "drawing.svg",
            '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 9 9"><!-- «SVG comment» -->'
            '<metadata>«SVG metadata»</metadata><text display="none">«SVG layer»</text>'
            '<path d="M0 0H9V9Z"/></svg>',
        )
        self.project.write("photo.jpg", self.photo("a photo"))
        notes = PngImagePlugin.PngInfo()
        notes.add_text("Comment", self.planted("«PNG note»"), zip=True)
        Image.new("RGB", (8, 8)).save(self.project.folder / "scan.png", pnginfo=notes)
        book = openpyxl.Workbook()
        book.active["A1"] = self.planted("«data»")
        pricing = book.create_sheet("Pricing")
        pricing["A1"], pricing.sheet_state = self.planted("«hidden sheet»"), "hidden"
        book.save(self.project.folder / "prices.xlsx")


def quarto(planter):
    planter.write("_quarto.yml", "project: {type: default}\nnote: «project's options»")
    planter.write("_variables.yml", "unused: «unused variable»")
    blocks = "\n\n".join([*planter.shuffled(TEXTS + CHUNKS), ANSWER])
    return planter.write("a.qmd", f"---\n{OPTIONS}client: «unused key»\n---\n\n{blocks}\n")


def r_markdown(planter):
    chunks = [
        chunk("word <- '«not included»'", "r, include=FALSE"),
        chunk("cat('‹printed›')  # «echo»", "r, echo=FALSE"),
        chunk("'«hidden results»'", "r, echo=FALSE, results='hide'"),
        chunk("«comment chunk»", "comment"),
        "`r nchar('«inline code»')`",
    ]
    ending = chunk("knitr::knit_exit()", "r, include=FALSE") + "«after the exit»"
    blocks = "\n\n".join([*planter.shuffled(TEXTS + chunks), ANSWER, ending])
    return planter.write("a.Rmd", f"---\n{OPTIONS}---\n\n{blocks}\n")


def notebook(planter):
    def cell(kind, source, *tags, **more):
        metadata = {"tags": tags, "note": "«cell's metadata»"}
        return {"cell_type": kind, "source": source, "metadata": metadata, **more}

    def attachment(name):
        return {"image/jpeg": base64.b64encode(planter.photo(name)).decode()}

    old = [{"output_type": "stream", "name": "stdout", "text": "«old output»"}]
    pasted = {"a.jpg": attachment("a pasted photo"), "b.jpg": attachment("a deleted photo")}
    cells = [
        *(cell("markdown", text) for text in TEXTS),
        cell("markdown", "![Pasted](attachment:a.jpg)", attachments=pasted),
        cell("markdown", "«removed text»", "remove-cell"),
        cell("code", "import helper  # «removed cell»", "remove-cell"),
        cell("code", "print('‹printed›')  # «echo, removed»", "remove-input"),
        cell("code", "# «echo, hidden»\n1;", "hide-input"),
        cell("code", "print(helper.NOTE) if 'helper' in dir() else 0", "remove-output"),
        cell("code", "print('«hidden cell»')", "hide-cell"),
        cell("code", "print(helper.NOTE) if 'helper' in dir() else 1", "hide-output"),
        cell("code", "1", outputs=old),
    ]
    cells = [cell("raw", f"---\n{OPTIONS}---"), *planter.shuffled(cells), cell("markdown", ANSWER)]
    whole = {"nbformat": 4, "metadata": {"colab": "«notebook's metadata»"}, "cells": cells}
    return planter.write("a.ipynb", json.dumps(whole, ensure_ascii=False))


def three_files(planter):
    planter.write("a.py", SIMULATION)
    answer = "{{ problem_statement() }}\n\n## Question {#prb-a}\n\n::: answer\n«answer»\n:::"
    planter.write("a.md", "\n\n".join([*planter.shuffled(TEXTS + TEMPLATE), answer]))
    layout = "{% extends 'report.html' %}{% block body %}<!-- «layout» -->{{ body }}{% endblock %}"
    planter.write("own.html", layout)
    more = "simulation: a.py\ntemplate: a.md\nlayout: own.html\nappendices: [reproducibility]\n"
    return planter.write("a.yaml", OPTIONS + more + "problems: [{id: a, statement: ‹question›}]")


@pytest.fixture
def planter(project, request):
    planter = Planter(project, seed=request.node.name)
    planter.write_other_files()
    return planter


@pytest.mark.slow
@pytest.mark.parametrize(
    "kind",
    [quarto, notebook, three_files, pytest.param(r_markdown, marks=[needs_r, pytest.mark.slow])],
)
def test_no_edition_in_any_format_holds_what_the_author_hid(planter, kind):
    source = kind(planter)
    only_in_report = set(planter.shown) - {"title", "question"} if kind is three_files else set()
    found, expected = {}, {}
    for to in FORMATS:
        for edition in ("report", "handout"):
            report = build(source, to, edition=edition)
            found[edition, to] = planter.found(report.data)
        expected["report", to] = {"answer"}, set()
        expected["handout", to] = set(), only_in_report
    planter.project.write("roster.csv", "Name,ID\nStudent,1\n")
    arguments = "--roster", "roster.csv", "--edition", "starter", "--jobs", 1, "-o", "out"
    assert command("batch", source, *arguments).status == 0
    folder = [file.read_bytes() for file in Path("out").rglob("*") if file.is_file()]
    found["starter"] = planter.found(b"\n".join(part for data in folder for part in unpacked(data)))
    expected["starter"] = {"data", "hidden sheet"}, only_in_report  # `data:` is for the students
    assert found == expected


@pytest.mark.parametrize("kind", [quarto, notebook])
def test_a_code_appendix_adds_only_modules_and_chunks_that_are_included(planter, kind):
    source = kind(planter)
    leaked, _ = planter.found(build(source, "html", overrides={"appendices": "true"}).data)
    asked_for = {name for name in planter.hidden if name.startswith("echo")}
    assert leaked == {"answer", "local module", *asked_for}


def test_attached_sources_are_found_but_not_what_lies_forgotten_in_them(planter):
    source = notebook(planter)
    leaked, _ = planter.found(build(source, overrides={"attach": "true"}).data)
    assert {"comment", "removed cell", "local module", "hidden sheet"} <= leaked
    forgotten = "EXIF|metadata|old output|uncited|^PNG|^SVG"
    assert {name for name in leaked if re.search(forgotten, name)} == set()
