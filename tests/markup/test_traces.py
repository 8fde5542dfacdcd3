"""What we cannot set never turns into other words or another number."""

import pytest

from markup.pages import page
from reroll.document.nodes import EquationRow, Math
from reroll.document.tree import find


@pytest.mark.parametrize(
    ("typed", "tex"),
    [
        ("$5% + 3 % = 8%$", r"5\% + 3 \% = 8\%"),
        ("$$\np = 5%\n$$", r"p = 5\%"),
        ("$$\np = 5% % private\n$$", r"p = 5{\color{red}\%\ldots}"),
        ("$$\np = x % 5% private\n$$", "p = x"),
    ],
)
def test_a_percentage_keeps_its_sign_and_a_comment_stays_hidden(project, typed, tex):
    made = page(project, typed, "doc.qmd")
    [formula] = find(Math, made.document)
    assert formula.description == tex
    assert [message[:8] for _, message in made.warnings] == ["a bare %"]


def test_an_unknown_command_keeps_its_name_and_its_arguments_apart(project):
    made = page(project, r"A \nicefrac{1}{2} and \input{part} B", "doc.qmd")
    assert made.text == r"A \nicefrac{1}{2} and \input{part} B"
    assert made.html.count("stand-in") == len(made.warnings) == 2


def test_struck_words_stay_struck(project):
    assert page(project, r"A \st{old}").html == page(project, r"A \sout{old}").html


def test_each_row_keeps_its_tag(project):
    made = page(project, r"$$a \tag{1} \\ b \tag{2}$$")
    assert [row.tag for row in find(EquationRow, made.document)] == ["1", "2"]


def test_a_power_of_two_is_not_printed_as_one_of_ten(project):
    assert "2<sup>10</sup>" in page(project, r"\num[exponent-base=2]{1e10}").html
