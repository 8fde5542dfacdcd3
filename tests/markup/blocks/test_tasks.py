import pytest

from markup.pages import page


@pytest.mark.parametrize(
    ("typed", "text"),
    [
        ("- [ ] a\n- [x] b\n- [X] c", "☐a☑b☑c"),
        ("- [ ] a\n\n  b\n\n- [x] c", "☐a b ☑c"),
        ("1. [x] a\n    (a) [ ] b", "☑a☐b"),
        ("- [x] a\n\n[x]: https://example.org", "☑a"),
        ("a[^n]\n\n[^n]:\n    - [x] b", "a☑b"),
        ("[x] a", "[x] a"),
        ("- [x]a", "[x]a"),
        ("- \\[x] a", "[x] a"),
        ("- [x](https://example.org) a", "x a"),
        ("- a\n\n  [x] b", "a [x] b"),
        ('- {{ "[x]" }} a', "[x] a"),
    ],
)
def test_only_brackets_typed_at_the_start_of_an_item_are_a_box(project, typed, text):
    assert page(project, typed).text == text


def test_boxes_replace_bullets_in_a_font_that_we_ship(project):
    pdf = project.pdf("- [ ] open\n- [x] done\n- plain\n\n1. [x] first")
    assert "☐open☑done" in pdf.text.replace(" ", "")
    assert pdf.text.count("•") == 1
    assert "1." in pdf.text
    fonts = pdf.reader.pages[0]["/Resources"]["/Font"].values()
    names = {font.get_object()["/BaseFont"].partition("+")[2] for font in fonts}
    assert names == {"Reroll-Serif", "Reroll-Mono"}
