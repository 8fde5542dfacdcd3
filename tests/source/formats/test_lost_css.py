from markup.pages import page


def test_a_lost_style_sheet_is_a_warning_and_the_others_apply(project):
    project.write("here.css", b".secret { display: none }")
    typed = "---\ncss: [lost.css, here.css]\n---\n\nShown\n\n::: secret\nNot\n:::"
    shown = page(project, typed, "doc.qmd")
    assert "Shown" in shown.text and "Not" not in shown.text
    assert shown.warnings == [(2, "there is no file `lost.css`, so it is ignored")]
