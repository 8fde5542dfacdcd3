from contextlib import closing

import pytest

from preview.browser import CHROMIUM, Browser
from support import build, not_on_windows
from workflows.dice import eventually

BLOCKS = [
    "```python\nx = 1\n```",
    "```\nplain\n```",
    "$$ a = b $$ {#eq-a}",
    "- one\n- two",
    "> Quoted.",
    "::: {.callout-note}\nNoted.\n:::",
    "#### Four",
    "::: answer\nYes.\n:::",
    "| a | b |\n|---|---|\n| 1 | 2 |",
]
NOTE_AND_NEXT_BLOCK = """[...document.querySelectorAll('.footnote')].map(note => [
    note.getBoundingClientRect().toJSON(),
    note.closest('p').nextElementSibling.getBoundingClientRect().toJSON()])"""


@pytest.mark.slow
@pytest.mark.skipif(not CHROMIUM, reason="chromium is not installed")
@not_on_windows("sh")
def test_a_block_after_a_footnote_stands_below_it(project, tmp_path_factory):
    text = "".join(f"Text.^[A note.]\n\n{block}\n\n" for block in BLOCKS)
    page = project.write("out.html", build(project.write("doc.md", text), "html").data)
    with closing(Browser(page.as_uri(), tmp_path_factory.mktemp("profile"))) as browser:
        eventually(
            lambda: browser.value("document.URL + document.readyState").endswith("lcomplete")
        )
        boxes = browser.value(NOTE_AND_NEXT_BLOCK)
    assert len(boxes) == len(BLOCKS)
    for block, (note, below) in zip(BLOCKS, boxes, strict=True):
        assert below["top"] >= note["bottom"] - 1, block
        assert below["width"] > note["width"] / 2, block
