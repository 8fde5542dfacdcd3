"""Real PDFs are built and compared."""

import io
import json
import shutil

import pypdf
import pytest

from reroll import diff, limits
from reroll.diff.sentences import wording
from support import ROOT, Pdf, build, refusal, reroll

RELEASES = ROOT / "tests" / "releases"
SIMULATION = """
    import numpy as np
    from reroll import figure, mean, requirement, result

    @result
    def load(rng):
        return mean(rng.normal(np.loadtxt("../loads.txt").mean(), 1, 400))

    @result
    def limit(load):
        return requirement(load, at_most=11)

    @figure
    def loads_plot(ax):
        "The loads."
        ax.plot(np.loadtxt("../loads.txt"))
"""
TEMPLATE = """
    # Results

    The load is {{ load.value | digits(4) }}.
    It is {{ "safe" if load.value < 11 else "too high" }}.

    ![The loads.]({{ loads_plot }})
"""
PROSE = (
    "The well-known counterrevolutionary estimate of *run* {0} holds for $a + b = {0}$, as "
    "[the tables](#tables) show.[^n{0}] Its in\xadcom\xadpre\xadhen\xadsion is `seldom` noticed. "
)


def compared(project, old, new, head="", new_head=None):
    for name, text, more in (("old", old, head), ("new", new, new_head or head)):
        source = project.write("doc.md", f"---\ntitle: Notes\n{more}\n---\n\n{text}\n")
        project.write(f"{name}.pdf", build(source).data)
    return diff.compare(project.folder / "old.pdf", project.folder / "new.pdf")


def pairs(changes):
    return [(c.change, c.old and c.old.text, c.new and c.new.text) for c in changes.text]


@pytest.mark.slow
def test_a_new_seed_moves_no_conclusion_and_new_data_does(project):
    config = project.assignment(TEMPLATE, SIMULATION, "data: [../loads.txt]\nattach: true")
    project.write("loads.txt", "9\n10\n11\n")
    first = project.write("first.pdf", build(config, seed=1).data)
    reseeded = diff.compare(first, project.write("second.pdf", build(config, seed=2).data))
    assert diff.as_text(reseeded).startswith("No conclusion moved.")
    assert [(each.kind, each.old, each.new) for each in reseeded.inputs] == [("seed", 1, 2)]
    assert {each.change for each in reseeded.results} == {"within error"}
    assert [each.change for each in reseeded.text] == ["numbers"]
    assert reseeded.figures == []

    project.write("loads.txt", "9\n16\n11\n")
    remeasured = diff.compare(first, project.write("third.pdf", build(config, seed=1).data))
    assert [(each.kind, each.name) for each in remeasured.inputs] == [("file", "loads.txt")]
    results = {each.name: each for each in remeasured.results}
    assert results["load"].change == "beyond error"
    assert (results["limit"].old, results["limit"].new) == ("met", "not met")
    assert pairs(remeasured)[1] == ("words", "It is safe.", "It is too high.")
    assert remeasured.conclusions_moved == 2
    assert [each.change for each in remeasured.figures] == ["redrawn"]
    report = Pdf(diff.as_pdf(remeasured)[0])
    assert "2 conclusions moved." in report.pages[0]
    assert report.pages_with_ink_in_the_margins() == []


@pytest.mark.slow
def test_text_and_figures_that_only_moved_are_no_change(project):
    project.write(
        "plot.svg",
        '<svg xmlns="http://www.w3.org/2000/svg" width="400" height="300">'
        '<circle cx="200" cy="150" r="140" fill="navy"/></svg>',
    )
    parts = ["# Prose", "".join(PROSE.format(n) for n in range(14)), "![A disc.](plot.svg)"]
    parts += ["".join(PROSE.format(n) for n in range(14, 40)), "# Tables"]
    parts += ["| Run | Load |\n|---|---|\n" + "".join(f"| r{n} | {n} |\n" for n in range(70))]
    parts += ["".join(f"- Item {n} has no full stop\n" for n in range(40)), "# Code"]
    parts += ["```python\n" + "".join(f"x = {n} # {'long ' * 18}\n" for n in range(40)) + "```"]
    parts += [f"[^n{n}]: Note {n} is short." for n in range(40)]
    text = "\n\n".join(parts)
    changes = compared(project, text, text, "toc: true", "toc: true\npaper: a4\nfontsize: 12")
    old, new = (Pdf(project.folder / name) for name in ("old.pdf", "new.pdf"))
    assert old.pages[1][:200] != new.pages[1][:200]
    assert (pairs(changes), changes.figures, changes.status) == ([], [], "same")


def test_words_are_told_from_numbers(project):
    old = r"""# One
He won \$5 after 1 round, by 2, 3, 5. Part B2 fits. The bound is $x < 3$.[^a] This goes.

| Part | Verdict |
|---|---|
| shaft | met |

# Two
It is 3 m long.

[^a]: It is safe."""
    new = r"""# One
He won −\$1,200.50 after 2 rounds, by 2, 1. Part B3 fits. The bound is $x > 3$.[^a]

| Part | Verdict |
|---|---|
| shaft | not met |

# Two
It is 3 mm long. This is new.

[^a]: It is unsafe."""
    changes = compared(project, old, new)
    assert pairs(changes) == [
        (
            "numbers",
            "He won $5 after 1 round, by 2, 3, 5.",
            "He won −$1,200.50 after 2 rounds, by 2, 1.",
        ),
        ("words", "Part B2 fits.", "Part B3 fits."),
        ("words", "The bound is x < 3.¹", "The bound is x > 3.¹"),
        ("removed", "This goes.", None),
        ("words", "shaft | met", "shaft | not met"),
        ("words", "It is 3 m long.", "It is 3 mm long."),
        ("added", None, "This is new."),
        ("words", "It is safe.", "It is unsafe."),
    ]
    assert changes.conclusions_moved == 7


def test_a_bound_in_a_cell_and_a_cautions_dagger_belong_to_their_numbers():
    assert wording("Housing | 0.94 | 2 min") == wording("Housing | > 0.99 | 3 min†")
    assert wording("so p < 0.05") != wording("so p > 0.05")


def test_the_cover_and_the_code_hold_no_conclusions(project):
    code = "# A\n```python\n{}def f():\n    return 1\n```"
    changes = compared(
        project, code.format(""), code.format("import os\n"), "author: Ann", "author: Bo"
    )
    assert pairs(changes) == [("words", "Ann", "Bo"), ("added", None, "import os")]
    assert (changes.status, changes.conclusions_moved) == ("different", 0)


def test_a_reports_text_stays_text_in_the_reviewers_copy(project):
    typed = "<b>bold</b> {{ 6 * 7 }} $x$ *a* <img src=x>"
    changes = compared(project, "Plain.", "Now {% raw %}`" + typed + "`{% endraw %}.")
    data, missing = diff.as_pdf(changes)
    assert typed.replace(" ", "") in Pdf(data).text.replace(" ", "")
    assert (missing, data) == ([], diff.as_pdf(changes)[0])


@pytest.mark.parametrize("name", ["1/study", "1.1.0/study", "1.0.0-class/graded/Ada-Example-001"])
def test_each_releases_pdf_says_the_same_as_itself(name):
    assert diff.compare(RELEASES / f"{name}.pdf", RELEASES / f"{name}.pdf").status == "same"


@pytest.mark.slow
@pytest.mark.parametrize("release", ["1", "1.1.0"])
def test_an_old_pdf_has_the_results_and_answers_of_its_rebuild(project, release):
    folder = shutil.copytree(RELEASES / release, project.folder / "old")
    rebuilt = project.write("new.pdf", build(folder / "study.yaml").data)
    changes = diff.compare(folder / "study.pdf", rebuilt)
    assert changes.results == []
    # Later releases doubt some estimates that these did not, and say so with a dagger.
    assert [c for c in changes.text if c.is_conclusion and "†" not in c.latest.text] == []
    assert len(changes.text) <= 2
    assert "reroll" in {each.name for each in changes.inputs if each.kind == "version"}


def rewritten(project, change):
    writer = pypdf.PdfWriter(clone_from=RELEASES / "1" / "study.pdf")
    change(writer)
    file = io.BytesIO()
    writer.write(file)
    return project.write("other.pdf", file.getvalue())


def test_pdfs_that_cannot_be_read_are_refused(project, monkeypatch):
    good = RELEASES / "1" / "study.pdf"

    def loop(writer):
        document = writer.root_object["/StructTreeRoot"]["/K"][0]
        document.get_object()["/K"].append(document)

    untagged = rewritten(project, lambda writer: writer.root_object.pop("/StructTreeRoot"))
    assert "has no tags" in refusal(diff.compare, good, untagged)
    assert "cannot be read" in refusal(diff.compare, good, rewritten(project, loop))
    assert "not a PDF" in refusal(diff.compare, project.write("a.pdf", "text"), good)
    monkeypatch.setattr(limits, "COMPARED_PAGES", 3)
    assert "limit of 3 pages" in refusal(diff.compare, good, good)


def test_a_pdf_that_was_edited_is_never_called_the_same(project):
    assert compared(project, "Text.", "Text.").status == "same"
    old = project.folder / "old.pdf"
    edited = diff.compare(old, project.write("new.pdf", old.read_bytes() + b"% more\n"))
    assert edited.status == "inconclusive"
    assert "new.pdf was changed after its build" in diff.as_text(edited)


@pytest.mark.slow
def test_the_command_gives_its_status_and_spares_its_inputs(project):
    compared(project, "It holds.", "It fails.")
    before = (project.folder / "new.pdf").read_bytes()

    def run(*arguments):
        return reroll("diff", "old.pdf", *arguments, cwd=project.folder)

    assert run("old.pdf").returncode == 0
    assert run("missing.pdf").returncode == 2
    assert run("new.pdf", "-o", "new.pdf").returncode == 2
    assert (project.folder / "new.pdf").read_bytes() == before
    project.write("changes.pdf", "Someone's notes")
    done = run("new.pdf", "--json", "-o", "changes.pdf")
    assert (done.returncode, json.loads(done.stdout)["conclusions_moved"]) == (1, 1)
    assert "It fails." in Pdf(project.folder / "changes.pdf").text
    assert (project.folder / "changes.backup-1.pdf").read_text() == "Someone's notes"
