"""When chunks run again, the figures that they show before reaching the change are reused."""

import pytest

from cache.builds import content, drafted
from reroll.compute import figures
from workflows.dice import edit

PLOT = "import matplotlib.pyplot as plt\nplt.plot([1, 2])\nplt.show()"
READ = "n = int(open('n.log').read())\nprint(n)"


@pytest.fixture
def redrawn(project, tmp_path_factory, monkeypatch):
    """How many figures are drawn after an edit. The draft must equal one made with no cache."""
    cache, drawn, render = tmp_path_factory.mktemp("cache"), [], figures.render
    monkeypatch.setattr(figures, "render", lambda figure: drawn.append(1) or render(figure))

    def count(chunks, file, old, new):
        project.write("n.log", "3")
        text = "".join(f"```{{python}}\n{code}\n```\n\n" for code in chunks)
        source = project.write("doc.qmd", f"Prose.\n\n{text}")
        drafted(source, cache)
        edit(project.folder / file, old, new)
        drawn.clear()
        draft, number = drafted(source, cache)[0], len(drawn)
        assert content(draft) == content(drafted(source, None)[0])
        return number

    return count


def test_only_figures_from_an_edited_chunk_on_are_drawn_again(redrawn):
    assert redrawn([PLOT, "y = 5", "plt.plot([y, 1]);"], "doc.qmd", "y = 5", "y = 6") == 1


def test_only_figures_after_a_changed_file_is_read_are_drawn_again(redrawn):
    later = READ.replace("'n.log'", "'n.' + 'log'") + "\nplt.plot([n, 1]);"
    assert redrawn([f"{PLOT}\n{later}"], "n.log", "3", "4") == 1


def test_a_document_may_read_its_own_text_further_down(redrawn):
    assert redrawn([PLOT, "print(open('doc.qmd').read()[:6])"], "doc.qmd", "Prose", "Verse") == 0


def test_a_figure_that_the_code_still_holds_is_drawn(redrawn):
    held = "import matplotlib.pyplot as plt\nfig, ax = plt.subplots(layout='constrained')"
    assert redrawn([held, f"{READ}\nprint(ax.get_position())"], "n.log", "3", "4") == 1


def test_a_warning_of_drawing_is_not_lost(redrawn):
    lacking = "import matplotlib.pyplot as plt\nplt.title('\\U00013000');"
    assert redrawn([lacking, READ], "n.log", "3", "4") == 1
