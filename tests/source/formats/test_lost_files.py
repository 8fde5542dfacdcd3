from markup.pages import page


def test_a_lost_style_sheet_is_a_warning_and_the_others_apply(project):
    project.write("here.css", b".secret { display: none }")
    typed = "---\ncss: [lost.css, here.css]\n---\n\nShown\n\n::: secret\nNot\n:::"
    shown = page(project, typed, "doc.qmd")
    assert "Shown" in shown.text and "Not" not in shown.text
    assert shown.warnings == [(2, "there is no file `lost.css`, so it is ignored")]


def test_a_lost_bibliography_is_a_warning_and_its_keys_stand_in(project):
    project.write("here.bib", "@book{kept, author={Ann Cedar}, title={Queues}, year=1998}")
    typed = "---\nbibliography: [lost.bib, here.bib]\n---\n\nSee [@kept] and [@gone]."
    shown = page(project, typed, "doc.qmd")
    assert "Cedar 1998" in shown.text and "gone" in shown.text
    assert shown.warnings == [
        (2, "there is no file `lost.bib`, so it is ignored"),
        (5, "no reference has the key `gone`"),
    ]
