"""Every footnote is printed once, wherever it is called and however full its page is."""

import re

import pytest

from markup.pages import fault
from reroll.publish.pdf.weasy import weasyprint
from reroll.publish.pdf.weasyprint_patches import footnote_layout
from reroll.publish.pdf.weasyprint_patches.typesetting import extend_weasyprint

FILLER = "Some words that fill a line or two of the page, and then go on for a little more. "
# The first page is laid out again for its contents. The second is too full for its note.
HEAD = "---\ntitle: T\ntoc: true\ncss: a.css\n---\n# Top\n\n\\newpage\n\nGo.\n\n"
HEAD += "\\vspace{540pt}\n\n"
CALL = f"Call.^[N1n {FILLER * 12}]"


def notes(pdf):
    return [re.findall(r"N\d+n", text) for text in pdf.pages]


@pytest.fixture
def carried(project):
    """The line stays, and its note goes on, as the later parts of a long note do."""
    project.write("a.css", ".footnote { footnote-policy: auto }")
    return project


def test_a_note_that_is_carried_to_a_last_page_of_its_own_is_printed(carried):
    assert notes(carried.pdf(HEAD + CALL)) == [[], [], ["N1n"]]


def test_a_carried_note_shares_a_landscape_page_with_that_pages_notes(carried):
    typed = f"{HEAD}{CALL}\n\n::: landscape\nWide.^[N2n]\n:::"
    assert notes(carried.pdf(typed)) == [[], [], ["N1n", "N2n"]]


def test_a_note_that_is_lost_all_the_same_stops_the_build(carried, monkeypatch):
    extend_weasyprint()
    monkeypatch.setattr(weasyprint.layout, "make_all_pages", footnote_layout._make_pages)
    _, line, message = fault(carried.pdf, HEAD + CALL)
    assert (line, message.partition(":")[0]) == (14, "this footnote has no room on any page")


def test_a_line_goes_with_its_note_and_a_note_on_a_number_wraps(project):
    project.write("a.css", "")
    pdf = project.pdf(f"{HEAD}{CALL}\n\n| Load |\n| --: |\n| 12^[N2n {FILLER * 3}] |")
    assert notes(pdf) == [[], [], ["N1n", "N2n"]]
    assert "Call." in pdf.pages[2]
    assert pdf.pages_with_ink_in_the_margins() == []


def test_a_notes_number_stays_on_the_line_of_its_sentence(project):
    start = "Some words are here to fill the line up to the point where a note is called"
    pdf = project.pdf("".join(f"{start} {'i' * k} end.^[N.] More.\n\n" for k in range(10, 20)))
    assert all(f"end.{number} " in pdf.text for number in range(1, 11))
