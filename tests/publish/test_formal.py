"""Document control, lists of floats and landscape pages, read back from real PDFs."""

import json
import re

import pytest

from markup.pages import fault
from support import Pdf, Project, build, refusal, reroll

SQUARE = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 10 10"><path d="M0 0H9V9Z"/></svg>'
SECRET = 'Not "for" </style> \\ *release*'
WIDE = "|" + "|".join(f"Column{n}" for n in range(14)) + "|\n" + "|-" * 14 + "|\n"
WIDE += "|1234.567" * 13 + "|last|\n"
REPORT = f"""\
---
title: A Study
author: [{{name: A. *Student*, id: 00123, affiliation: X}}, B. Student]
cover: true
format: {{pdf: {{lof: true, lot: true, papersize: PAPER}}}}
document: {{Number: R-101, revision: 1.10, classification: '{SECRET}'}}
revisions: [{{revision: 01, date: 2026-11-02, note: First issue}}, {{revision: 1.10}}]
approvals: [{{role: Checked, name: C. Engineer}}, {{role: Approved}}]
---

![Unlabelled^[A note.], by [us](#wide)](s.svg){{width=1in}}

::: {{#fig-both layout-ncol=2}}
![Left](s.svg){{#fig-left}}

![Right](s.svg){{#fig-right}}

Both.
:::

\\newpage

# Wide

::: landscape
{WIDE}
: Fourteen columns. {{#tbl-wide}}

![A long caption](s.svg){{width=100% fig-scap="Short"}}
:::

\\newpage

Upright again.
"""


@pytest.fixture(scope="module", params=["letter", "a4"])
def report(request, tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("formal"))
    project.write("s.svg", SQUARE)
    return build(project.write("doc.qmd", REPORT.replace("PAPER", request.param)))


@pytest.fixture(scope="module")
def pdf(report):
    return Pdf(report.data)


def test_every_page_is_marked_as_typed_and_no_key_is_called_ignored(report, pdf):
    assert report.warnings == []
    for page in pdf.pages:
        assert "R-101 · Revision 1.10" in page
        assert SECRET in page
    assert "Document number Revision Classification R-101 1.10" in pdf.pages[0]


def test_the_history_and_the_approvals_follow_the_cover(pdf):
    assert "Revision Date Description 01 November 2, 2026 First issue 1.10" in pdf.pages[1]
    assert "Role Name Signature Date Checked C. Engineer Approved" in pdf.pages[1]


def test_an_id_is_on_the_cover_and_in_the_record_and_is_no_part_of_the_name(pdf):
    assert "A. Student1 (ID 00123) B. Student" in pdf.pages[0]  # 1 marks the affiliation
    assert pdf.reader.metadata.author == "A. Student, B. Student"
    assert json.loads(pdf.attachments["reroll-record.json"])["cover"]["author_ids"] == ["00123", ""]


def test_the_lists_give_the_page_of_each_whole_float(pdf):
    def page_of(caption):
        return next(n for n, page in enumerate(pdf.pages, start=1) if caption in page)

    assert (
        f"List of Figures 1 Unlabelled, by us {page_of('Figure 1.')} 2 Both {page_of('Figure 2.')} "
        f"3 Short {page_of('Figure 3.')} List of Tables 1 Fourteen columns {page_of('Table 1.')}"
    ) in re.sub(r"( ?\.)+", "", pdf.pages[1])
    assert pdf.text.count("A note.") == 1


def test_a_landscape_page_takes_its_heading_and_a_wide_table_whole(pdf):
    is_turned = [page.get_width() > page.get_height() for page in pdf.document]
    assert is_turned == [False, False, False, True, True, False]
    assert sorted(pdf.document[3].get_size()) == pytest.approx(pdf.document[0].get_size())
    assert "Wide Table 1." in pdf.pages[3]
    assert pdf.pages[3].count("Column0") == 1  # an upright page would show it in parts
    assert "Page 4 of 6" in pdf.pages[3]
    assert "A Study" in pdf.pages[3]
    assert "Upright again." in pdf.pages[5]
    assert pdf.pages_with_ink_in_the_margins() == []


def test_a_document_of_one_landscape_div_is_one_page(project):
    project.write("own.css", "@page { size: letter }")
    [page] = project.pdf("---\ncss: own.css\n---\n::: landscape\nText.\n:::\n").document
    assert page.get_size() == (792, 612)


def test_what_runs_off_a_landscape_page_is_refused(project):
    text = '::: landscape\n<p style="margin-left: {}in; white-space: nowrap">Far out</p>\n:::\n'
    assert "Far out" in project.pdf(text.format(8)).text
    assert "runs off the page" in refusal(project.pdf, text.format(10))


def test_a_layout_of_ones_own_has_params_names_and_the_footer(project):
    layout = '<html lang="en"><title>A</title><style>{{ styles }}</style>'
    layout += "{{ params.job + 1 }} {{ config.author }} {{ author_ids }}"
    project.write("configs/own.html", layout)
    keys = "layout: own.html\nparams: {job: 1}\ndocument: {number: R-7}\nauthor: {name: A, id: 07}"
    config = project.assignment(config=keys)
    text = Pdf(build(config, params={"job": "1e3"}).data).text
    assert "1001 ('A',) ('07',)" in text
    assert "R-7" in text
    assert "('B',) ('',)" in Pdf(build(config, overrides={"author": "B"}).data).text


@pytest.mark.slow
def test_grade_finds_a_student_by_the_id_beside_their_name(project):
    keys = "author: [{name: Al, id: 007}]\nproblems: [{id: a, points: 1}]"
    config = project.assignment("# A {#prb-a}\n\n::: answer\nYes.\n:::", config=keys)
    project.write("in/x.pdf", build(config).data)
    project.write("roster.csv", "Name,ID\nAlbert One,007\nBea Two,008\n")
    done = reroll("grade", config, "in", "--roster", "roster.csv", "-o", "out")
    assert re.findall("missing: (.*)", done.stdout + done.stderr) == ["Bea Two (008)"]


@pytest.mark.parametrize(
    ("key", "message"),
    [
        ("document: {numbr: 1}", "did you mean `number`?"),
        ("document: R-101", "`document` should be keys with values"),
        (f"document: {{revision: {'A' * 21}}}", "at most 20 characters"),
        ("revisions: [{note: First}]", "the key `revision` is missing"),
        ("approvals: [{role: Checked, nme: B}]", "did you mean `name`?"),
        ("author: [{name: A, email: b}]", "an author has no key `email`"),
        ("author: [{id: 1}]", "this author has no `name`"),
        ("author: [{name: A, id: [1]}]", "an author's `id` should be text"),
    ],
)
def test_a_bad_key_is_refused_at_its_line(project, key, message):
    said = refusal(build, project.assignment(config=key))
    assert "a.yaml:4" in said
    assert message in said


def test_a_documents_own_keys_of_like_names_still_build(project):
    text = "---\ndocument: memo\nrevision: 3\nplot: true\n---\n{{< meta document >}}\n"
    made = build(project.write("doc.qmd", text), "html")
    assert [fault.message for fault in made.warnings] == [
        "these would change the page, and are ignored: `document`"
    ]


def test_a_step_of_several_blocks_is_tagged_as_a_label_and_a_body(project):
    pdf = project.pdf("::: {#alg-a}\n1. Loop:\n\n   More.\n\n   a. draw;\n   b. count.\n:::\n")

    def items(element):
        kids = [kid.get_object() for kid in element.get("/K", [])]
        kids = [kid for kid in kids if isinstance(kid, dict)]
        if element.get("/S") == "/LI":
            yield [kid["/S"] for kid in kids]
        for kid in kids:
            yield from items(kid)

    assert list(items(pdf.reader.root_object["/StructTreeRoot"])) == [["/Lbl", "/LBody"]] * 3


def test_intervals_are_aligned_as_numbers_in_any_language(project):
    table = "| Spanne |\n| --- |\n| 9.5 bis 10.5 |\n| undefiniert |"
    source = project.write("doc.md", f"---\nlang: de\n---\n{table}")
    assert b'<td class="right nowrap">9.5 bis 10.5' in build(source, to="html").data


def test_a_layout_names_an_image_in_either_quotes_and_is_not_empty(project):
    project.write("s.svg", SQUARE)
    project.write("own.html", '<img src=\'s.svg\'><img alt="" src="s.svg">{{ body }}')
    source = project.write("doc.md", "---\nlayout: own.html\n---\n`<img src='b.png'>`")
    assert build(source, to="html").data.count(b'src="data:image/svg') == 2
    project.write("own.html", "\n")
    assert fault(build, source, "html") == ("own.html", None, "this layout gives an empty page")


def test_a_layout_that_leaves_out_the_approvals_is_told_so(project):
    layout = '{% extends "report.html" %}{% block front %}HERE{% endblock %}'
    config = project.assignment(config="layout: own.html\napprovals: [{role: Checked}]")
    project.write("configs/own.html", layout)
    [warning] = build(config).warnings
    assert warning.message == "the layout leaves out the revisions and approvals"
    project.write("configs/own.html", layout.replace("HERE", "{{ front }}"))
    assert not build(config).warnings


def test_a_revision_may_be_dated_today(project, monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1796083200")
    keys = "lang: de\ndate-format: ddd D MMM\nrevisions: [{revision: A, date: today}]"
    assert "Di. 1 Dez." in project.pdf(f"---\n{keys}\n---\nText.").text
