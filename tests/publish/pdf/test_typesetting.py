"""Where lines and pages break: titles, answers, figures, code and fills."""

import re
from html import unescape

from markup.pages import SQUARE, page
from support import SIDE_MARGINS

FILLER = "Some words that fill a line or two of the page, and then go on for a little more. "


def boxes(pdf, number, words):
    """Left, bottom, right and top of each place where the words stand on a page."""
    text = pdf.document[number].get_textpage()
    searcher, found = text.search(words, match_case=True), []
    while match := searcher.get_next():
        first, last = text.get_charbox(match[0]), text.get_charbox(sum(match) - 1)
        found.append((first[0], first[1], last[2], last[3]))
    return found


def test_a_cover_title_is_balanced_and_centred(project):
    head = "---\ntitle: The Long Wait in a Line at the Bank\ncover: true\n"
    pdf = project.pdf(f"{head}---\nText.")
    lines = pdf.document[0].get_textpage().get_text_range().splitlines()
    assert [line.strip() for line in lines] == ["The Long Wait in", "a Line at the Bank"]
    left, _, right, _ = boxes(pdf, 0, "a Line at the Bank")[0]
    assert abs((left + right) / 2 - 306) < 2
    project.write("plain.css", ".cover .title { --balanced: no }")
    plain = project.pdf(f"{head}css: plain.css\n---\nText.")
    assert plain.document[0].get_textpage().get_text_range().splitlines()[1] == "Bank"


def test_an_answer_takes_some_of_its_text_to_a_new_page(project):
    parts = [
        f"\\newpage\n\n\\vspace{{{height}pt}}\n\n{FILLER * 6}\n\n::: answer\n{FILLER * 3}\n:::"
        for height in range(480, 580, 20)
    ]
    pages = project.pdf("Start.\n\n" + "\n\n".join(parts)).pages
    assert len(pages) > len(parts) + 2  # so some did not fit
    assert all("more. Answer." in text for text in pages if "Answer." in text)


def figure_after(height, following, caption="Shape."):
    return f"\\vspace{{{height}pt}}\n\nLead.\n\n![{caption}](s.svg){{width=5in}}\n\n{following}"


def test_a_figure_that_does_not_fit_lets_paragraphs_pass(project):
    project.write("s.svg", SQUARE)
    cases = [
        figure_after(500, "One.\n\nTwo.^[Note.]\n\n# Next\n\nThree."),
        figure_after(500, "These:\n\n- item"),
        figure_after(500, "Unnumbered.", caption=""),
        figure_after(100, "Fits."),
    ]
    pages = project.pdf("\n\n\\newpage\n\n".join(cases)).pages
    assert "Lead. One. Two." in pages[0] and "Note." in pages[0]
    assert "Figure 1. Shape. Next Three." in pages[1]
    assert "Figure 2. Shape. These:" in pages[3]
    assert "Unnumbered." in pages[5]
    assert "Figure 3. Shape. Fits." in pages[6]


def test_floating_loses_and_repeats_nothing(project):
    project.write("s.svg", SQUARE)
    blocks = []
    for number in range(24):
        blocks += [f"# Part {number}"] if number % 4 == 0 else []
        blocks.append(f"P{number}a {FILLER * (number % 5)}")
        blocks.append(f"![F{number}x](s.svg){{width={3 + number % 3}in}}")
        blocks.append(f"P{number}b {FILLER * (number % 7)}^[N{number}x]")
    text = project.pdf("---\ntitle: T\ntoc: true\nlof: false\n---\n" + "\n\n".join(blocks)).text
    assert re.findall(r"P\d+[ab]", text) == [f"P{n}{part}" for n in range(24) for part in "ab"]
    for kind in "FN":
        assert re.findall(rf"{kind}\d+x", text) == [f"{kind}{n}x" for n in range(24)]
    assert any(text.index(f"F{n}x") > text.index(f"P{n}b") for n in range(24))
    assert all(text.index(f"F{n - 1}x") < text.rindex(f"Part {n}") for n in range(4, 24, 4))


def test_code_wraps_between_words_before_it_splits_one(project):
    lines = [
        "x = " + "1 + " * 18 + "a if_this else b",
        "total = first + " + "a_long_name" * 6,
        "    call(" + "argument," * 12 + ")",
        "z" * 100,
        "y = [" + "10, " * 18 + '"a string"]',
    ]
    html = page(project, "```python\n" + "\n".join(lines) + "\n```").html
    rows = [unescape(re.sub("<.*?>", "", row)) for row in re.findall("</i>(.*?)</div>", html)]
    assert "".join(rows) == "".join(lines)
    assert max(map(len, rows)) <= 80
    assert rows[1::2] == [
        "if_this else b",
        "a_long_name" * 6,
        "argument," * 5 + ")",
        "z" * 20,
        'string"]',
    ]


def test_what_follows_a_fill_ends_at_the_right(project):
    pdf = project.pdf("So it holds. \\hfill QED\n\nName \\hfill Date \\newline Below\n\nAfter.")
    edge = 612 - SIDE_MARGINS[612]
    for first, last in (("So it holds", "QED"), ("Name", "Date")):
        start, end = boxes(pdf, 0, first)[0], boxes(pdf, 0, last)[0]
        assert abs(end[2] - edge) < 1.5
        assert abs(start[1] - end[1]) < 3  # on one line
    assert abs(boxes(pdf, 0, "Below")[0][0] - SIDE_MARGINS[612]) < 1.5
    for typed in ("\\hfill $\\square$", "$\\hfill\\square$"):
        assert re.search('"flush-right">[^<]*square', page(project, f"Done. {typed}").html)


def test_a_fill_keeps_its_place_however_full_the_line_and_the_page_are(project):
    ends = [f"S{n}s {FILLER}{'i ' * n}\\hfill E{n}e" for n in range(90)]
    pdf = project.pdf("\n\n".join(ends))
    assert sorted(re.findall(r"E\d+e", pdf.text)) == sorted(f"E{n}e" for n in range(90))
    for number, text in enumerate(pdf.pages):
        for n in map(int, re.findall(r"E(\d+)e", text)):
            end = boxes(pdf, number, f"E{n}e")[0]
            assert abs(end[2] - 612 + SIDE_MARGINS[612]) < 1.5
            assert all(start[3] < end[1] for start in boxes(pdf, number, f"S{n + 1}s"))
