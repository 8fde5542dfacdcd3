from dataclasses import FrozenInstanceError, replace

import pytest

from markup.pages import page
from reroll.document import nodes as n
from reroll.document.tree import find, rewrite, walk
from reroll.errors import Place

HERE = Place("a.md", 1)
A, B, C = (n.Text(HERE, letter) for letter in "abc")
FIGURE = n.Float(HERE, (n.Span(HERE, (A,)), B), kind="fig", caption=(C,))


def test_a_walk_is_in_reading_order():
    assert list(find(n.Text, FIGURE)) == [A, B, C]


def test_a_rewrite_replaces_removes_and_splices_in_a_copy():
    changes = {"a": replace(A, text="z"), "b": (), "c": (C, C)}
    changed = rewrite(FIGURE, n.Text, lambda text: changes[text.text])
    assert [text.text for text in find(n.Text, changed)] == ["z", "c", "c"]
    assert rewrite(FIGURE, n.Link, lambda link: ()) is FIGURE
    with pytest.raises(FrozenInstanceError):
        FIGURE.number = "1"


def test_every_node_has_the_line_that_made_it(project):
    text = "One\n*two*\n\n{{ [[3]] | table(['$x$']) }}\n\n- \\textbf{four}\n\n<b>five</b>"
    document = page(project, text).document
    words = {node.text.strip(): node.place.line for node in find((n.Text, n.Value), document)}
    assert words.items() >= {"One": 1, "two": 2, "3": 4, "four": 6, "five": 8}.items()
    assert all(node.place.line for node in walk(*document.body))
