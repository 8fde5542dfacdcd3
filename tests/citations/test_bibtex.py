import pytest

from markup.pages import fault, page

LIBRARY = """
Kept by ann@example.org
@string{press = "Dice Press"}
@book{torn, title = {Never closed, year = 1990,
@book{odds, title = {50% Odds}, author = {A. Müller}, publisher = press, year = 2001, month = Sept}
Ask bo@example.org about the next one.
% @book{old, title = {Gone}}
@book{odds, title = {50% Odds}, author = {A. Müller}, publisher = press, year = 2001, month = Sept}
@thesis{runs, title = {Runs}, subtitle = {A Study}, school = {Nowhere}, date = {2002-03}}
@article{lost, title = {Lost}, author = {B. Sample}, journal = jrnl, year = 2003}
"""


def citing(project, text, name="a.qmd", keys="", library=LIBRARY):
    project.write("a.bib", library)
    return page(project, f"---\nbibliography: a.bib\n{keys}\n---\n{text}", name)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
def test_faults_in_what_nobody_cites_do_not_matter(project, encoding):
    read = citing(project, "[@odds; @runs]", "a.md", library=LIBRARY.encode(encoding))
    assert read.text == (
        "[1, 2] References A. Müller. 50% Odds. Dice Press, September 2001."
        "Runs: A Study. Nowhere, 2002."
    )
    assert read.warnings == []


def test_a_fault_in_a_cited_entry_is_named_at_its_line(project):
    assert citing(project, "[@lost]").warnings == [
        (9, "in the reference `lost`: `jrnl` is not defined, and is left out")
    ]
    assert [line for line, _ in citing(project, "[@torn]").warnings] == [3]
    assert fault(citing, project, "[@torn]", "a.md")[:2] == ("a.bib", 3)


def test_of_two_entries_with_one_key_the_first_is_used(project):
    read = citing(project, "[@a]", "a.md", library="@misc{a, title={One}}\n@misc{a, title={Two}}")
    assert read.text.endswith("One.")
    assert [line for line, _ in read.warnings] == [2]


@pytest.mark.parametrize(("nocite", "titles"), [("@a", "A."), ("@*", "A.B."), ("@b, @a", "B.A.")])
def test_works_are_listed_without_being_cited(project, nocite, titles):
    library = "@misc{a, title={A}}\n@misc{b, title={B}}"
    read = citing(project, "Text.", "a.md", keys=f"nocite: '{nocite}'", library=library)
    assert read.text == f"Text. References {titles}"


LIKE_LABELS = """
@book{alg-one, title = {One}, author = {A. Sample}, publisher = {P}, year = 2001}
@book{def-two, title = {Two}, author = {B. Sample}, publisher = {P}, year = 2002}
@book{plain, title = {Three}, author = {C. Sample}, publisher = {P}, year = 2003}
"""


@pytest.mark.parametrize(
    ("name", "start"),
    [
        ("a.md", "Sample [1], [2], [see 1, p. 3; 3], [1, 2]. References"),
        ("a.qmd", "A. Sample (2001), (B. Sample 2002), (see A. Sample 2001, 3; C. Sample 2003)"),
    ],
)
def test_a_key_that_starts_like_a_label_is_cited_if_nothing_has_that_label(project, name, start):
    text = "@alg-one, [@def-two], [see @alg-one, p. 3; @plain], [@alg-one; @def-two]."
    read = citing(project, text, name, library=LIKE_LABELS)
    assert read.text.startswith(start)
    assert read.warnings == []


def test_a_label_wins_over_a_work_with_the_same_key(project):
    text = "@def-two, [-@def-two], [@def-two; @def-two], @def-none.\n\n::: {#def-two}\nA.\n:::\n"
    read = citing(project, text, library=LIKE_LABELS)
    assert read.text.startswith("Definition 1, 1, Definition 1, Definition 1, Definition ??.")
    assert "References" not in read.text


def test_an_address_in_any_field_is_printed_as_it_was_typed(project):
    address = "https://example.org/~ann/a_b--c%20d?x=1&y=2#top"
    fields = rf"howpublished = {{\url{{{address}}}}}, note = {{\href{{{address}}}{{A copy}}}}"
    read = citing(project, "[@web]", "a.md", library=f"@misc{{web, title = {{Dice}}, {fields}}}")
    assert read.text == f"[1] References Dice. {address}. A copy."
