"""HTML blocks in a title, a name or a date stay inside their line of the title block."""

import re

import pytest

from support import build


def title_block(project, front_matter):
    source = project.write("doc.qmd", f"---\n{front_matter}\n---\n\nText.\n".encode())
    html = build(source, to="html").data.decode()
    block = re.search(r'(?s)<header class="title-block">(.*?)</header>', html)[1]
    return [re.sub(r"</?(span|bdi)>", "", line.strip()) for line in block.strip().splitlines()]


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("<center>Dice</center>", "Dice"),
        ("<center>Dice<center>", "Dice"),
        ("<center><h1>Two *dice*</h1></center>", "Two <em>dice</em>"),
        ("<h1>Dice</h1><p>and coins</p>", "Dice<br>and coins"),
        ("Dice<div>and</div>coins", "Dice<br>and<br>coins"),
        ("<div class='big'>Dice</div>", '<span class="big">Dice'),
    ],
)
def test_a_block_in_a_title_becomes_a_line_of_it(project, typed, shown):
    assert title_block(project, f'title: "{typed}"') == [f'<p class="title">{shown}</p>']


def test_names_and_dates_keep_their_places(project):
    typed = 'author: ["<center>Ash</center>", "<p>Elm</p>"]\ndate: "<center>Week 2</center>"'
    assert title_block(project, typed) == ['<p class="author">Ash, Elm</p>', "<p>Week 2</p>"]
