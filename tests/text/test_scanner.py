import pytest

from reroll.text.attributes import Braces, parse_braces
from reroll.text.scanner import link_targets, split_math


def test_braces_give_an_id_classes_and_every_pair():
    typed = """{#fig-a, .wide - title="not #b or c=d" k='1' k=2,width=80%, layout=[1,2]}"""
    pairs = ("title", "not #b or c=d"), ("k", "1"), ("k", "2"), ("width", "80%")
    assert parse_braces(typed) == Braces(
        "fig-a", ("wide", "unnumbered"), (*pairs, ("layout", "[1,2]"))
    )


def test_math_is_split_from_prices_and_escaped_dollars():
    assert split_math(r"Pay $5 or \$6 for $x^2$.") == [r"Pay $5 or \$6 for ", "$x^2$", "."]


@pytest.mark.parametrize(
    ("text", "targets"),
    [
        ("![From [a site](https://example.org).](a.png)", ["https://example.org", "a.png"]),
        ('[see](notes) and ![](my plot (1).png "1) A title")', ["notes", "my plot (1).png"]),
        (f"[long]({'a' * 900})", ["a" * 900]),
        ("[![](<a).png>)](b.png)", ["a).png", "b.png"]),
    ],
)
def test_each_link_has_its_own_target(text, targets):
    assert link_targets(text) == targets
