import pytest

from markup.pages import SQUARE, fault, page


@pytest.mark.parametrize(
    ("typed", "skeleton"),
    [
        ("(a) x\n(b) y", "<ol><li>x</li><li>y</li></ol>"),
        ("(ii) x\n(iii) y\n\n      z", "<ol><li>x</li><li>yz</li></ol>"),
        ("a. x\n\n  y\n\nb. z", "<ol><li>xy</li><li>z</li></ol>"),
        ("(a) x\n  - y\n(b) z", "<ol><li>x<ul><li>y</li></ul></li><li>z</li></ol>"),
        ("a) x\n\n    i. y\n    ii. z", "<ol><li>x<ol><li>y</li><li>z</li></ol></li></ol>"),
        ("1. x\n    (a) y\n2. z", "<ol><li>x<ol><li>y</li></ol></li><li>z</li></ol>"),
        ("B. Pascal wrote.", "B. Pascal wrote."),
        ("# H\n- x", "<h1>H</h1><ul><li>x</li></ul>"),
        ("H~2~O, x^2^, ~~no~~, ~5 or ~6", "H<sub>2</sub>O, x<sup>2</sup>, <s>no</s>, ~5 or ~6"),
        ('"a" -- it\'s---(c)... `--x`', "“a” – it’s—(c)… <code>--x</code>"),
        ("a -- https://x.org/a--b, Dr.\\ X", "a – https://x.org/a--b, Dr.\xa0X"),
        ("a<!-- b -->c\n<!-- d\n\ne -->\nf", "acf"),
        ("<div>\n**a**\n</div>", "<div><strong>a</strong></div>"),
        ("<div>\n    <b>a</b>\n</div>", "<div>    <b>a</b></div>"),
        ("a<br>b < c <your name>", "a<br>b &lt; c &lt;your name&gt;"),
        ("<https://x.org/$a$>", "<a>https://x.org/$a$</a>"),
        ("Term\n: meaning", "<dl><dt>Term</dt><dd>meaning</dd></dl>"),
        ("a^[*b*] c[^n]\n\n[^n]: $d$", "a<span><em>b</em></span> c<span>⟦d⟧</span>"),
        ("::: callout-tip\n## Hi\nx\n:::", "<div>Hix</div>"),
        ("::: {.a b=1 .c d='e' -}\nx\n:::", "<div>x</div>"),
        ('::: {.content-visible when-format="html"}\nx\n:::', ""),
    ],
)
def test_markdown_is_read_as_people_write_it(project, typed, skeleton):
    assert page(project, typed).skeleton == skeleton


@pytest.mark.parametrize(
    ("typed", "opening"),
    [
        ("(c) x", '<ol class="lower-alpha-parens" start="3">'),
        ("iv) x", '<ol class="lower-roman-paren" start="4">'),
        ("A.  x", '<ol class="upper-alpha">'),
        ("1) x", '<ol class="decimal-paren">'),
        ("{{< pagebreak >}}\n# H", '<div class="page-break"></div><h1'),
        ("[x]{.underline}", '<p><span class="underline">x'),
    ],
)
def test_markers_and_attributes_reach_the_page(project, typed, opening):
    assert page(project, typed).html.startswith(opening)


@pytest.mark.parametrize(("line", "name"), [("# Heading", "a.md"), ("- a\n- b", "a.qmd")])
def test_a_block_with_no_blank_line_above_is_prose_and_warns(project, line, name):
    read = page(project, f"Text\n{line}", name)
    assert read.text == " ".join(["Text", *line.split()])
    assert read.warnings == [(2, "this line continues the paragraph above it")]


def test_code_in_a_list_wraps_sooner(project):
    read = page(project, f"- a\n\n  ```\n  {'x' * 110}\n  ```")
    assert f"<div>{'x' * 74}</div><div><i>↪ </i>{'x' * 36}</div>" in read.html


def test_a_caption_is_prose(project):
    project.write("a.svg", SQUARE)
    read = page(project, "![It's \\$2 -- *so* $x$](a.svg){#fig-a height=1in}")
    assert "<b>Figure 1.</b> It’s $2 – <em>so</em> ⟦x⟧" in read.html
    assert 'alt="It’s $2 – so x" style="width:2in;"' in read.html


def test_an_image_may_take_its_size_from_a_value(project):
    project.write("a b.svg", SQUARE)
    assert 'style="width:40%;"' in page(project, "![](a b.svg){width={{ 40 }}%}").html


@pytest.mark.parametrize(
    ("typed", "line", "message"),
    [
        ("a\n\n::: x\nb", 3, "this div is never closed"),
        ("a\n\n:::", 3, "this ::: closes no div"),
        ("::: anwser\nb\n:::", 1, "unknown div"),
        ("a\n\nb[^n]", 3, "the footnote [^n] has no text"),
        ("a\nb ![](no.png)", 2, "there is no image `no.png`"),
        ("a\n<!-- b", 2, "this comment is never closed with -->"),
        ("a\n\n" + ">" * 5000, 3, "over the limit of 32 levels of nesting"),
        ("::: a\n" * 5000, 33, "over the limit of 32 levels of nesting"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_broken_markdown_is_refused_at_its_line(project, typed, line, message):
    assert fault(page, project, typed) == ("doc.md", line, message)


@pytest.mark.parametrize("piece", ["$a ", "$5 ", "[a ", "<a ", "`a` ", "\\( "])
def test_thousands_of_openers_keep_their_text(project, piece):
    shown = piece.replace("`", "").replace("\\", "")
    assert page(project, piece * 3000).text == (shown * 3000).strip()


@pytest.mark.parametrize(
    ("typed", "skeleton"),
    [
        ("<div>a\n\nb</div>", "<div>ab</div>"),
        ("a <b>b\n\nc\n\nd</b> e", "a <b>b</b><b>c</b><b>d</b> e"),
        ("a <b>b\n\nc", "a <b>b</b>c"),
        ("a</b> b", "a b"),
        ("<ul><li>a<li>b</ul>", "<ul><li>a</li><li>b</li></ul>"),
        ("::: a\n- x\n  :::\n\ny", "<div><ul><li>x</li></ul></div>y"),
    ],
)
def test_loose_tags_and_fences_still_make_a_tree(project, typed, skeleton):
    assert page(project, typed).skeleton == skeleton


def test_preformatted_html_keeps_its_lines(project):
    pdf = project.pdf("<pre>\nfirst <em>second</em>\n<em>third</em>\n</pre>")
    lines = pdf.document[0].get_textpage().get_text_range().splitlines()
    assert lines[:2] == ["first second", "third"]
