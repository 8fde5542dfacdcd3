"""The manual is true: its examples run, its tables match the code, and its links lead somewhere.

A page is followed from top to bottom in an empty folder. A block after "`name`:" is that file, or
more of it after "Add to `name`:". A `console` block is run, a `pycon` block is a doctest, and a
quotation must be in the PDF that was built last.
"""

import doctest
import re
import shlex
import shutil
from dataclasses import MISSING, fields
from decimal import Decimal
from fractions import Fraction
from itertools import pairwise
from pathlib import Path
from urllib.parse import unquote

import pytest
from markdown_it import MarkdownIt

import reroll as package
from reroll.publish.html.page import THEME
from reroll.source.config.model import Config, Problem
from reroll.source.config.scalars import as_yaml
from support import ROOT, Pdf, build, reroll

DOCS = ROOT / "docs"
LOOSELY = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def tokens_of(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def rows(page, header):
    """The rows of every table on a page whose first column has this header."""
    tables = re.findall(r"(?m)(?:^\|.*\n)+", (DOCS / page).read_text(encoding="utf-8"))
    cells = [[row.split("|")[1:-1] for row in t.splitlines()] for t in tables]
    found = [row for t in cells if t[0][0].strip() == header for row in t[2:]]
    assert found
    return [[cell.strip(" `") for cell in row] for row in found]


def run_commands(block):
    """Run each `$` line and compare what it prints. Gives the last PDF that was written."""
    written = None
    for command, expected in re.findall(r"(?m)^\$ (.*)\n((?:[^$].*\n)*)", block):
        program, *arguments = shlex.split(command)
        assert program == "reroll"
        done = reroll(*arguments)
        printed = done.stdout + done.stderr
        assert doctest.OutputChecker().check_output(expected, printed, LOOSELY), printed
        is_refusal = re.search("is false|unknown|should be", expected)
        assert bool(done.returncode) == bool(is_refusal), printed
        if arguments[0] == "build" and done.stdout.endswith(".pdf\n"):
            written = Pdf(Path(done.stdout.strip()))
    return written


def follow(page, project):
    """Do what a page says. Gives the last PDF that it builds."""
    prose, pdf, names, is_quoted = "", None, {}, False
    for token in tokens_of(DOCS / page):
        if token.type.startswith("blockquote"):
            is_quoted = token.nesting == 1
        elif token.type == "inline":
            prose = " ".join(token.content.split())
            assert not is_quoted or prose in pdf.text
        elif token.info == "console":
            pdf = run_commands(token.content) or pdf
        elif token.info == "pycon":
            test = doctest.DocTestParser().get_doctest(token.content, names, page, page, 0)
            assert doctest.DocTestRunner().run(test, clear_globs=False).failed == 0
            names = test.globs
        elif token.type == "fence":
            adds, name = re.search(r"(Add to )?`([\w/.]+)`:$", prose).groups()
            project.write(name, (Path(name).read_text() + "\n\n" if adds else "") + token.content)
    return pdf


@pytest.mark.slow
def test_the_tutorial_builds_what_it_shows(project):
    assert "seed 7" in follow("start/tutorial.md", project).text
    assert b"configs/shafts.csv" in Pdf(Path("reports/gap.pdf")).attachments["reroll-record.json"]


@pytest.mark.slow
def test_the_examples_of_the_config_page_run(project):
    assert round(follow("reference/config.md", project).document[0].get_width()) == 595


@pytest.mark.slow
def test_the_examples_of_the_simulations_page_run(project):
    assert "def column(path, name):" in follow("reference/simulations.md", project).text


@pytest.mark.slow
def test_the_examples_of_the_methods_page_run(project):
    assert re.search(r"saves \d\S* ± \d\S* seconds", follow("reference/methods.md", project).text)


@pytest.mark.slow
def test_the_examples_of_the_theme_page_run(project):
    pdf = follow("reference/theme.md", project)
    [statement] = [page for page in pdf.pages if "Add one and one" in page]
    assert "For review" in statement
    assert "Two." not in statement
    assert "can earn 2 points" in Path("reports/memo.html").read_text(encoding="utf-8")


@pytest.mark.slow
def test_the_students_guide_leads_from_a_sheet_to_a_report(project):
    assert "Estimate the chance that it shows 1" in follow("guides/student.md", project).text


@pytest.mark.slow
def test_a_student_who_follows_the_guide_from_the_instructors_starter_gets_full_marks(project):
    follow("guides/instructor.md", project)
    assert Path("reports/dice-grades/gradebook.csv").read_text().count(",10") == 2
    [starter] = Path("reports/dice-starter-class").glob("*00123*.zip")
    shutil.unpack_archive(starter, "own")
    [config] = Path("own").rglob("assignment.yaml")
    blocks = {token.info: token.content for token in tokens_of(DOCS / "guides/student.md")}
    project.write(config.with_name("simulation.py"), blocks["python"])
    project.write(config.with_name("report.md"), blocks["markdown"])
    package.build(config, output="mine.pdf")
    done = reroll("grade", "dice", "mine.pdf", "--roster", "roster.csv", "-o", "marked")
    assert re.search(r"00123.*,10\b", Path("marked/marks.csv").read_text()), done.stderr


@pytest.mark.slow
def test_the_engineers_guide_issues_a_controlled_document(project):
    pages = follow("guides/engineer.md", project).pages
    assert all("R-101 · Revision 01" in page and "Internal" in page for page in pages)


def test_the_config_page_gives_every_key_with_its_default():
    def default(key):
        return "" if key.default in (MISSING, None, "", ()) else as_yaml(key.default).strip('"')

    keys = [(key.name, default(key)) for key in (*fields(Config), *fields(Problem))]
    assert sorted((key, value) for key, value, _ in rows("reference/config.md", "Key")) == sorted(
        keys
    )


def test_params_are_read_as_the_tables_say(project):
    cases = [("Any", *row) for row in rows("reference/config.md", "Typed")]
    cases += rows("reference/simulations.md", "Annotation")
    imports = "from typing import Any\nimport numpy as np, pint\nfrom reroll import result\n"
    imports += "".join(f"from {t.__module__} import {t.__name__}\n" for t in (Decimal, Fraction))
    functions = [
        f"@result\ndef r{n}(p{n}: {annotation}): return p{n}\n"
        for n, (annotation, *_) in enumerate(cases)
    ]
    params = [f"  p{n}: {typed}\n" for n, (_, typed, _) in enumerate(cases)]
    config = project.assignment("", imports + "".join(functions), "params:\n" + "".join(params))
    assert list(map(repr, package.run(config).values())) == [value for *_, value in cases]


def test_a_layout_has_the_blocks_and_names_that_the_theme_page_lists(project):
    blocks = re.findall(r"{% block (\w+)", (THEME / "report.html").read_text(encoding="utf-8"))
    assert [block for block, _ in rows("reference/theme.md", "Block")] == blocks
    names = [name for cell, _ in rows("reference/theme.md", "Name") for name in cell.split("`, `")]
    project.write("configs/own.html", "".join(f"{{{{ {name} is defined }}}} " for name in names))
    page = build(project.assignment(config="layout: own.html"), "html").data
    assert page.partition(b"<!-- reroll-checksum")[0].split() == [b"True"] * len(names)


def test_the_simulations_page_names_the_whole_python_interface():
    text = (DOCS / "reference/simulations.md").read_text(encoding="utf-8")
    assert [name for name in package.__all__ if not re.search(rf"`@?{name}\b", text)] == []


def anchors(page):
    """The anchors that GitHub gives a page's headings."""
    titles = (b.content for a, b in pairwise(tokens_of(page)) if a.type == "heading_open")
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted(DOCS.rglob("*.md"))], ids=lambda page: page.name
)
def test_every_relative_link_leads_somewhere(page):
    broken = []
    for child in (child for token in tokens_of(page) for child in token.children or ()):
        link = child.attrs.get("href") or child.attrs.get("src")
        if link and not re.match(r"\w+:", link):
            path, _, anchor = unquote(link).partition("#")
            target = page.parent / path if path else page
            is_section = anchor and target.suffix == ".md"
            if not target.exists() or (is_section and anchor not in anchors(target)):
                broken.append(link)
    assert broken == []
