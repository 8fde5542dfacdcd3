"""A web page does not carry what its author's CSS hides, whatever the selector."""

import pytest

from support import build

TEXT = "Shown.\n\n::: sheet\nFirst.\n\nThe sécret.\n:::\n\nLast.\n"


@pytest.mark.parametrize(
    ("css", "is_kept"),
    [
        (".sheet > p:not(:first-child) { display: none }", False),
        ("p { display: block } .sheet p + p { display: none }", False),
        (".sheet p + p { display: none } .sheet:hover p + p { display: block }", True),
        (".sheet p + p { display: none } p { display: block !important }", True),
        ("@media print { .sheet p + p { display: none } }", True),
    ],
)
def test_only_what_a_reader_could_see_is_kept(project, css, is_kept):
    source = project.write("a.md", f"<style>{css}</style>\n\n{TEXT}")
    html = build(source, "html").data.decode()
    assert ("sécret" in html) == is_kept
    assert all(f"{word}.</p>" in html for word in ("Shown", "First", "Last"))
