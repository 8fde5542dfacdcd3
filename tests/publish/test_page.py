import re
import shutil
import subprocess

import pytest

from markup.pages import SQUARE
from support import Pdf, build, refusal

CONFIG = """
author: A. Student
course: Probability
date: 2026-12-01
problems:
  - {id: sum, points: 2.5, statement: Add.}
  - {id: product, points: 10, statement: Multiply.}
"""
TEMPLATE = """
{{ problem_statement() }}

# Results

## The sum {#prb-sum}

::: answer
Eleven.
:::

{{< pagebreak >}}

## The product {#prb-product}

::: answer
Thirty.
:::
"""


def report(project, config="", template=TEMPLATE, **request):
    source = project.assignment(template, "SIDES = 6\n", CONFIG + config)
    return Pdf(build(source, **request).data)


def page_of(pdf, words):
    """The number of the last page that has the words."""
    return max(number for number, text in enumerate(pdf.pages, start=1) if words in text)


def test_a_report_has_a_cover_contents_scores_headers_and_bookmarks(project):
    pdf = report(project)
    cover, front, *_ = pdf.pages
    assert cover == "A Study A. Student Probability December 1, 2026"
    assert [page_of(pdf, words) for words in ("Eleven", "Thirty", "SIDES")] == [3, 4, 5]
    assert re.sub(r"( ?\.){2,}", "", front).startswith(
        "Contents 1 Results 3 Problem 1 The sum 3 Problem 2 The product 4 "
        "Appendix A Code 5 Appendix B Reproducibility 5 "
        "Score Problem Points Page Score 1 The sum 2.5 3 2 The product 10 4 Total 12.5"
    )
    for number, text in enumerate(pdf.pages[1:], start=2):
        assert f"Page {number} of 5" in text
        assert "A Study A. Student" in text
    marks = [(mark.get_title(), mark.get_dest().get_index() + 1) for mark in pdf.document.get_toc()]
    assert [page for _, page in marks] == [3, 3, 4, 5, 5]
    assert marks[2][0].endswith("The product")
    assert (pdf.reader.metadata.title, pdf.reader.metadata.author) == ("A Study", "A. Student")
    assert pdf.document[0].get_size() == (612, 792)
    assert pdf.pages_with_ink_in_the_margins() == []


def test_paper_logo_css_layout_and_page_per_problem_all_apply(project):
    project.write("configs/logo.svg", SQUARE)
    project.write("configs/style/house.css", '@import "foot.css"; .answer { display: none }')
    project.write("configs/style/foot.css", '@page { @bottom-left { content: "For review" } }')
    project.write(
        "configs/house.html",
        '{% extends "report.html" %}{% block front %}Out of {{ total_points }}.{% endblock %}',
    )
    config = "paper: a4\nlogo: logo.svg\ncss: style/house.css\nlayout: house.html\n"
    pdf = report(
        project,
        config + "page_per_problem: true\nattach: true",
        TEMPLATE.replace("{{< pagebreak >}}", ""),
    )
    assert {tuple(map(round, page.get_size())) for page in pdf.document} == {(595, 842)}
    assert pdf.alts == ["Logo"]
    assert "Out of 12.5." in pdf.pages[1]
    assert "For review" in pdf.pages[1]
    assert "Eleven" not in pdf.text
    assert page_of(pdf, "The product") == page_of(pdf, "The sum") + 1
    assert "configs/style/foot.css" in pdf.attachments
    assert pdf.pages_with_ink_in_the_margins() == []


@pytest.mark.parametrize(
    ("text", "message"),
    [("<p>\n{{ titel }}", "'titel' is undefined"), ("<p>\n{% if %}", "Expected an expression")],
)
def test_a_fault_in_a_layout_is_named_at_its_line(project, text, message):
    project.write("configs/house.html", text)
    said = refusal(report, project, "layout: house.html")
    assert f"house.html:2: the layout fails: {message}" in said


def test_a_handout_has_the_questions_and_no_answers_or_sources(project):
    pdf = report(project, edition="handout")
    assert "Multiply." in pdf.text
    assert not re.search("Eleven|SIDES|Contents", pdf.text)
    [record] = pdf.attachments.values()
    assert b'"results": {}' in record


@pytest.mark.parametrize(("repeats", "count"), [(4, 6), (1, 4), (0, 3)])
def test_a_long_title_and_many_authors_fit_on_the_cover(project, repeats, count):
    project.write("logo.svg", SQUARE.replace("0 0 20 10", "0 0 10 20"))
    title = "On the Ruin of a Gambler Who Plays with Three Dice, " * repeats + "and His Fortune"
    authors = [f"Author Number {number}" for number in range(count)]
    pdf = project.pdf(
        f"---\ntitle: {title}\nsubtitle: {title[:100]}\nauthor: [{', '.join(authors)}]\n"
        "cover: true\nlogo: logo.svg\ninstitution: A College\nassignment: Project 2\nid: 029\n"
        "course: Probability\ninstructor: A. Teacher\ndate: Last line\n---\nBody."
    )
    cover, body = pdf.pages
    assert all(words in cover for words in (title, *authors, "ID 029", "Last line"))
    assert "Author Number 0, Author Number…" in body
    assert pdf.pages_with_ink_in_the_margins() == []


def has_font(language):
    command = ["fc-list", f":lang={language}"]
    return shutil.which("fc-list") and subprocess.run(command, capture_output=True).stdout


@pytest.mark.parametrize(
    ("name", "language"),
    [("Ελένη Дарья Nguyễn Thị Hường", None), ("王小明", "zh-cn"), ("مريم", "ar")],
)
def test_a_name_prints_in_its_own_script(project, name, language):
    if language and not has_font(language):
        pytest.skip(f"no font for the language `{language}` is installed")
    pdf = project.pdf(f"---\ntitle: Dice\nauthor: {name}\ncover: true\n---\nBody.")
    for text in pdf.pages:  # a reader may give right-to-left text in either order
        assert name in text or name[::-1] in text
    assert pdf.reader.metadata.author == name


def test_a_character_that_no_font_has_stops_the_build_at_its_line(project):
    message = refusal(project.pdf, "One.\n\nTwo \U0010fffd.")
    assert "doc.md:3: no font here has" in message
    assert "U+10FFFD" in message


def test_short_blocks_of_code_do_not_follow_a_tall_figure_to_the_next_page(project):
    project.write("a.svg", SQUARE.replace("0 0 20 10", "0 0 10 20"))
    steps = "".join(f"Step {number}.\n\n```python\nx = {number}\n```\n\n" for number in range(6))
    first, second = project.pdf(f"Start.\n\n{steps}![Tall](a.svg){{height=7in}}\n", "a.qmd").pages
    assert "Step 5." in first
    assert "Tall" in second


def test_a_table_in_parts_breaks_between_them(project):
    header = "|".join(f"measurement{number}" for number in range(18))
    rows = "".join("|".join(["1"] * 18) + "\n" for _ in range(14))
    text = "Words.\n\n" * 15 + f"{header}\n{'-|' * 18}\n{rows}"
    first, second = project.pdf(text, "a.qmd").pages
    assert "measurement1 " in first
    assert "measurement17" in second
