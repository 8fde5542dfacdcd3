"""What reroll doubts about a number or a claim, the reader is told on the page."""

import io
import pickle
import re
import zipfile

import numpy as np
import pytest

from reroll import plots
from reroll.compute import figures
from reroll.errors import ReportError
from reroll.stats.cautioned_numbers import Count
from reroll.stats.estimates import Estimate
from support import Pdf, build

CODE = """
import math
import numpy as np
from reroll import figure, plots, proportion, result
from reroll.stats.cautions import warn
from reroll.stats.cautioned_numbers import Count
from reroll.stats.estimates import Estimate

@result
def wait():
    return Estimate(2.5, 0.1, 2.3, 2.7, 50, caution=warn("", "too few runs", "run more"))

@result
def blind():
    return Estimate(0.0, None, None, None, 50, caution="no hits")

@result
def cut():
    return Count(7, "still drifting")

@result
def fails():
    return Estimate(0.008, 0.004, 0.003, 0.02, 500)

def root(x):
    return math.sqrt(x)

@figure
def both(ax, wait, fails):
    plots.intervals(ax, {"wait": wait, "fails": fails})
"""


def built(tmp_path, text, to="html", name="doc.md", **request):
    (tmp_path / "s.py").write_text(CODE)
    (tmp_path / name).write_text(
        f"---\ntitle: T\nsimulation: s.py\nappendices: false\n---\n\n{text}\n", "utf-8"
    )
    return build(tmp_path / name, to, **request)


def page(tmp_path, text, **options):
    html = built(tmp_path, text, **options).data.decode().partition("<body")[2]
    return " ".join(re.sub(r"<[^>]*>", "", html).split())


def test_whatever_is_made_of_a_cautioned_number_is_marked(tmp_path):
    forms = [
        "wait", "2 * wait + 1", "wait.value", "1 / wait.low", "wait.se ** 2", "wait.half_width",
        "wait | interval", "wait | plus_minus | percent", "wait | round(1)", "wait | float",
        "wait.value | int", "wait | money", "wait | unit('mm')", "'%.1f' % wait.value",
        "'{:.1f}'.format(wait)", "'%.1f' | format(wait.value)", "root(wait.value)",
        "'about ' ~ wait.value", "[wait, 1]", "[wait.value, 1] | sum", "cut", "0.5 * cut + 1",
        "cut | plural('run')", "wait | digits(1) | markdown", "[wait] | map('digits') | join",
    ]  # fmt: skip
    clean = ["wait.n", "fails", "fails.value | percent"]
    text = page(tmp_path, "\n\n".join(f"Begin {{{{ {form} }}}} end" for form in forms + clean))
    shown = re.findall(r"Begin (.*?) end", text)
    assert [form for form, each in zip(forms + clean, shown, strict=True) if "†" in each] == forms
    assert text.count("too few runs; run more") == text.count("still drifting") == 1


@pytest.mark.slow
@pytest.mark.parametrize("to", ["pdf", "docx"])
def test_a_mark_and_its_note_are_in_every_format(tmp_path, to):
    data = built(tmp_path, "Wait {{ wait.value }} and $w = {{ wait }}$.", to).data
    if to == "pdf":
        text = Pdf(data).text
    else:
        text = re.sub(
            "<[^>]*>", "", zipfile.ZipFile(io.BytesIO(data)).read("word/document.xml").decode()
        )
    assert text.count("†") == 3
    assert text.count("Caution: too few runs; run more.") == 1


@pytest.mark.parametrize(
    ("text", "marks"),
    [
        ("{{ [['a', wait], ['b', fails]] | table(['x', 'y'], intervals=true) }}", 2),
        ("![Both.]({{ both }})", 1),
        ("$$w = {{ wait }}$$", 0),  # its dagger is drawn with the formula
        ("Is `{python} f'{wait.value:.1f}'`, not `{python} fails.value`.", 1),
        ("```{python}\nprint(wait.low)\n```\n\n```{python}\nprint(wait)\n```", 1),
    ],
)
def test_tables_plots_displays_and_chunks_have_the_note(tmp_path, text, marks):
    shown = page(tmp_path, text, name="doc.qmd" if "python" in text else "doc.md")
    assert shown.count("† Caution: too few runs") == 1
    assert shown.count("†") == marks + 1


def test_a_caution_with_no_mark_still_reaches_the_reader(tmp_path):
    assert "rests on it: too few runs; run more." in page(tmp_path, "No number.")


@pytest.mark.parametrize(
    ("condition", "note"),
    [
        ("fails < 0.01", "0.01 lies within the interval"),
        ("0.01 > fails", "0.01 lies within the interval"),
        ("fails < fails * 1.1", "overlap"),
        ("blind < 1e-9", "has no interval"),
        ("blind.high < 1e-9", "has no interval"),
        ("fails < 0.03", None),
        ("fails >= 0.003", None),
        ("fails.value < 0.01", None),
        ("blind.high is none", None),
    ],
)
def test_a_claim_that_the_sample_does_not_settle_is_not_shown(tmp_path, condition, note):
    text = page(tmp_path, f"{{% claim {condition} %}}**It is rare.**{{% endclaim %}}")
    assert ("It is rare.†" in text) == ("not shown" in text) == bool(note)
    assert (note or "") in text
    assert "**" not in text


def test_a_claim_tells_the_cautions_of_its_numbers(tmp_path):
    assert "Long.†" in page(tmp_path, "{% claim wait.value > 1 %}Long.{% endclaim %}")
    with pytest.raises(ReportError) as caught:
        built(tmp_path, "{% claim blind.low > 0 %}Dearer.{% endclaim %}")
    assert "no hits" in str(caught.value)


def test_a_caution_outlasts_a_pickle():
    estimate = pickle.loads(pickle.dumps(Estimate(1.0, 0.1, 0.8, 1.2, 9, caution="few")))
    assert (estimate.low * 2).caution == "few"
    assert (pickle.loads(pickle.dumps(Count(3, "few"))) + 1).caution == "few"


def test_a_legend_leaves_the_multiplier_of_the_axis_clear():
    with figures.style():
        figure = figures.blank(None, 2)
        ax = figure.subplots(1, 2)[1]
        plots.convergence(ax, np.random.default_rng(1).normal(1e-7, 1e-8, 200), exact=1e-7)
        figure.draw_without_rendering()
        assert ax.yaxis.offsetText.get_text()
        boxes = ax.get_legend().get_window_extent(), ax.yaxis.offsetText.get_window_extent()
        assert not boxes[0].overlaps(boxes[1])
