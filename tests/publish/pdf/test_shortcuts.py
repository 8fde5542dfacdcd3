"""The quick ways of typesetting give the pages that WeasyPrint's own ways give."""

import inspect
import io
import re

import pydyf
import pytest
from pypdf import PdfReader

from reroll.errors import ReportError
from reroll.publish.pdf.weasy import weasyprint
from reroll.publish.pdf.weasyprint_patches import (
    drawn_lines,
    line_breaks,
    listing_rows,
    shortcuts,
    typesetting,
)
from support import build

CODE = f"""\
def first(a, b):  # fi -> != <&>
    return "text" if a else b

größe = 1
long = [{"12345, " * 20}]
"""


def report(folder, css=""):
    source = folder / "a.md"
    source.write_text(
        f"---\ntitle: T\nauthor: A\n---\n\n<style>{css}</style>\n\n"
        f'<span style="float: right; margin-inline: 1em">aside<br>two</span> {"Some words. " * 40}'
        f"\n\n| a | b |\n|---|---|\n| [c](#d) | *d* |\n\n# D\n\n```python\n{CODE}```\n",
        encoding="utf-8",
    )
    return build(source).data


def runs_and_words(data):
    """Where each run of text starts, in what colour, and the words of each page."""
    found, rows, colour = [], {}, []

    def before(operator, operands, *_):
        if operator == b"rg":
            colour[:] = map(float, operands)
        elif operator == b"Tm":
            found.append((round(operands[4], 1), round(operands[5], 1), *colour))

    for number, page in enumerate(PdfReader(io.BytesIO(data)).pages):
        rows[number] = page.extract_text(visitor_operand_before=before).split()
    return found, rows


@pytest.mark.parametrize(
    ("css", "plain_rows"),
    [
        ("", 3),
        (".k { color: red } .code { font-size: 6pt; padding-left: 1in }", 3),
        (".k { font-weight: bold !important; background: yellow }", 1),
        (".code { letter-spacing: 0.1pt }", 0),
    ],
)
def test_a_row_in_one_box_has_the_same_words_places_and_colours(
    tmp_path, monkeypatch, css, plain_rows
):
    rows, as_one_box = set(), typesetting.row_as_one_box

    def watched(*arguments):
        if line := as_one_box(*arguments):
            rows.add(line.children[0].text)
        return line

    monkeypatch.setattr(typesetting, "row_as_one_box", watched)
    quick = report(tmp_path, css)
    assert len([row for row in rows if "long" not in row]) == plain_rows
    monkeypatch.setattr(typesetting, "row_as_one_box", lambda *_: None)
    assert runs_and_words(quick) == runs_and_words(report(tmp_path, css))


def test_the_shortcuts_change_no_byte(tmp_path, monkeypatch):
    report(tmp_path, "p { font-size: 9pt } td { letter-spacing: 1pt }")  # must leave no trace
    first, quick = report(tmp_path), report(tmp_path)
    assert first == quick
    monkeypatch.setattr(listing_rows, "draw_text", drawn_lines._draw_text)
    inline, line_break = weasyprint.layout.inline, weasyprint.text.line_break
    monkeypatch.setattr(weasyprint.tinyhtml5.inputstream, "characters_until_regex", {})
    monkeypatch.setattr(weasyprint.css.ComputedStyle, "__missing__", shortcuts._compute)
    monkeypatch.setattr(line_break.Layout, "setup", shortcuts._set_up)
    monkeypatch.setattr(inline, "strut", line_break.strut)
    monkeypatch.setattr(inline, "inline_min_content_width", shortcuts._narrowest)
    monkeypatch.setattr(pydyf.PDF, "write", shortcuts._write)
    monkeypatch.setattr(inline, "split_first_line", line_break.split_first_line)
    monkeypatch.setattr(
        weasyprint.layout.preferred, "split_first_line", line_break.split_first_line
    )
    assert report(tmp_path) == quick


def test_a_missing_character_is_reported_each_time(tmp_path):
    source = tmp_path / "a.md"
    source.write_text("---\ntitle: T\nauthor: A\n---\n\na \U0010fffd\n", encoding="utf-8")
    for _ in range(2):
        try:
            told = str(build(source).warnings)
        except ReportError as error:
            told = str(error)
        assert "10FFFD" in told


def test_kept_line_breaks_are_filed_under_every_property_that_is_read():
    line_break = weasyprint.text.line_break
    readers = ["split_first_line", "create_layout", "first_line_metrics", "line_size"]
    readers = [getattr(line_break, name) for name in (*readers, "get_font_description", "Layout")]
    source = "".join(map(inspect.getsource, readers))
    assert set(re.findall(r"style\['(\w+)'\]", source)) == set(line_breaks.PROPERTIES)
