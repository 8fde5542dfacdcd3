"""Generated documents, against Pandoc and nbconvert, and against the loss of any word."""

import re
import subprocess
from html import unescape
from itertools import count
from random import Random

import pytest
from nbconvert.filters.markdown_mistune import markdown2html_mistune

from markup.test_dialects import read

# W stands for a new word of four letters, and I for a phrase.
PHRASES = ["W W", "*W*", "**W W**", "`W`", "[W](https://example.org)", "~~W~~", "<b>W</b>", "$W$"]
BLOCKS = [
    "I I\nI", "## I", "- I\n- I", "1. I\n    - I\n2. I", "> I\n> I", "W | W\n--|--\nI | I",
    "<div>\n\nI\n\n</div>",
]  # fmt: skip
PANDOC_PHRASES = ["**W **W", "W^W^", "W~W~", "W\\\nW"]
PANDOC_BLOCKS = [
    "(a) I\n(b) I", "| I\n| I", "## W##", "W\n: I", "<ul><li>*W*</li></ul>",
    "W     W\n----- -----\nW     *W*\nW     W",
    "----------\nW     W\n----- ----\nW     W\nW\n\nW     W\n----------",
    "+--------+--------+\n| W   | W   |\n+========+========+\n| - W | *W* |\n| - W |        |\n"
    "+--------+--------+",
]  # fmt: skip
JUPYTER_PHRASES = ["$ W $", "W~W~W", "W^W^"]
JUPYTER_BLOCKS = ["##W", "I\n- I", "I\n# W"]
SLIPS = [
    "W<W and W>W", "W<b W W>W", "<W>", "**W", "W[^9]", "W <!-- W", "\\textbf{W", "$W", "```\nW",
    "::: W", ":::", "W|W\n-|-\nW|W|W", "<table><tr><td>W<W", "<p align=center>W", "<ul><li>W <W W>",
    "| W | W |", "W  W\n-- --\nW W W", "+--+\n| W | W |", "$$W", "</div>W", "<pre>W<W\nW>W",
]  # fmt: skip
SAME_TAG = {"b": "strong", "del": "s", "th": "td"}
COMPARED = "strong em code a s sub sup h1 h2 ul ol li blockquote table td dt dd".split()


def generate(seed, blocks, phrases, length=25):
    random, numbers = Random(seed), count(100)
    text = "\n\nW\n\n".join(["# W", *random.choices(blocks, k=length)])
    text = re.sub("I", lambda _: random.choice(phrases), text)
    return re.sub("W", lambda _: f"w{next(numbers)}", text)


def outline(html):
    """The words, each formula as one, and the tags that give them meaning."""
    html = re.sub(r'<a class="anchor-link".*?</a>', "", html)
    html = re.sub(r"(?:⟦|\\\(|\$) ?(w\d+) ?(?:⟧|\\\)|\$)", r"math:\1", unescape(html))
    parts = []
    for slash, tag, word in re.findall(r"<(/?)(\w+)[^>]*>|((?:math:)?w\d+|[*#|^~$])", html):
        tag = SAME_TAG.get(tag, tag)
        if word or tag in COMPARED:
            parts.append(word or f"<{slash}{tag}>")
    return parts


@pytest.mark.slow
@pytest.mark.parametrize("name", ["doc.qmd", "doc.Rmd"])
@pytest.mark.parametrize("seed", range(4))
def test_pandoc_reads_the_same(project, name, seed):
    typed = generate(seed, BLOCKS + PANDOC_BLOCKS, PHRASES + PANDOC_PHRASES[:3])
    command = ["pandoc", "--from=markdown", "--mathjax", "--wrap=none"]
    theirs = subprocess.check_output(command, input=typed, encoding="utf-8")
    shown = read(project, typed, name)
    assert outline(shown.html) == outline(theirs)
    assert shown.warnings == []


@pytest.mark.parametrize("seed", range(6))
def test_nbconvert_reads_the_same(project, seed):
    typed = generate(seed, BLOCKS + JUPYTER_BLOCKS, PHRASES + JUPYTER_PHRASES)
    shown = read(project, typed, "doc.ipynb")
    assert outline(shown.html) == outline(markdown2html_mistune(typed))
    assert shown.warnings == []


@pytest.mark.parametrize("name", ["doc.md", "doc.qmd", "doc.Rmd", "doc.ipynb"])
@pytest.mark.parametrize("seed", range(12))
def test_every_word_reaches_the_page_or_a_warning(project, name, seed):
    slips = [slip.replace("::: W", "::: note") for slip in SLIPS]
    if name == "doc.md":  # which refuses the others
        slips = [slip for slip in slips if not re.search(r"\[\^|<!--|\\|```|:::|-\|-", slip)]
    blocks = BLOCKS + PANDOC_BLOCKS + JUPYTER_BLOCKS + slips
    typed = generate(seed, blocks, PHRASES + PANDOC_PHRASES + JUPYTER_PHRASES)
    shown = read(project, typed, name)
    warned = {line for line, _ in shown.warnings}
    for number, line in enumerate(typed.split("\n"), start=1):
        lost = [word for word in re.findall(r"w\d+", line) if word not in shown.text]
        assert not lost or number in warned, line
