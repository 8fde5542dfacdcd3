"""Lists that a comment, a chunk or a missing space breaks up."""

import pytest

from markup.pages import page


@pytest.mark.parametrize("gap", ["\n", "\n\n"])
def test_a_comment_starts_a_new_list_with_its_own_numbers(project, gap):
    shown = page(project, f"1. a\n\n<!-- -->{gap}5. b\n\n$$", "doc.qmd")
    assert shown.skeleton.startswith("<ol><li>a</li></ol><ol><li>b</li></ol>")
    assert 'start="5"' in shown.html
    assert [line for line, _ in shown.warnings] == [5 + len(gap)]


def test_a_comment_between_tight_items_leaves_one_list(project):
    shown = page(project, "1. a\n<!-- 1. x -->\n1. b", "doc.qmd")
    assert shown.skeleton == "<ol><li>a</li><li>b</li></ol>"


def test_an_item_that_became_code_is_warned_of(project):
    shown = page(project, "1. a\n\n```\nx\n```\n\n    a. b\n\nText\n\n    x = 1", "doc.qmd")
    assert shown.warnings == [
        (7, "this item is indented but is in no list, so it is printed as code")
    ]


def test_a_capital_that_starts_no_list_is_warned_of(project):
    [(line, message)] = page(project, "A. Dice\n   - two\n\nB. Ash wrote\nit.", "doc.qmd").warnings
    assert line == 1 and message.startswith("a capital letter and one space")
