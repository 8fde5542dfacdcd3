import json
import os
import shutil
import sys

import pytest
from pypdf.generic import StreamObject

from reroll.source.record import NAME
from support import ROOT, Pdf, build, reroll

SIMULATION = """
from reroll import figure, mean, result

@result
def average(rng):
    return mean(rng.random(3))

@figure
def walk(ax, rng):
    ax.plot(rng.normal(size=20).cumsum())
"""
TEMPLATE = r"""
# Results

The mean $\mu$ is {{ average }}.

$$x^2$$

![A walk.]({{ walk }})

![Again.]({{ walk }}){fig-alt="It wanders"}
"""
OTHER = r"""
---
css: other.css
---
$\newcommand{\mu}{m} \mu$ *and* **more** letters: Ω, Ж.

```{python}
import decimal, matplotlib, numpy
matplotlib.rcParams["lines.linewidth"] = 9
numpy.set_printoptions(precision=1)
decimal.getcontext().prec = 2
```
"""


@pytest.fixture
def source(project):
    return project.assignment(TEMPLATE, SIMULATION, "date: today\nauthor: Zoë\n")


def test_formulas_and_figures_are_described_and_the_sources_attached(project, source):
    pdf = Pdf(build(source, overrides={"attach": "true"}).data)
    assert pdf.alts == ["\\mu", "x^2", "A walk.", "It wanders"]
    attached = pdf.attachments
    assert json.loads(attached.pop(NAME))["results"]["average"]["n"] == 3
    names = ("a.py", "configs/a.yaml", "templates/a.md")
    assert attached == {name: (project.folder / name).read_bytes() for name in names}


def test_only_the_record_is_attached_by_default(source):
    assert list(Pdf(build(source).data).attachments) == [NAME]


@pytest.mark.slow
def test_the_bytes_depend_on_nothing_but_the_sources(
    project, source, monkeypatch, tmp_path_factory
):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1700000000")  # in Tokyo, already the 15th
    project.write(
        "other.css", "html { font-size: 20pt } @counter-style a { system: cyclic; symbols: x }"
    )
    project.pdf(OTHER)
    here = Pdf(build(source).data)
    assert "November 14, 2023" in here.pages[0]

    elsewhere = tmp_path_factory.mktemp("elsewhere")
    moved = shutil.copytree(project.folder, elsewhere / "möved copy")
    (elsewhere / "matplotlibrc").write_text("lines.linewidth: 7\n")
    settings = {"TZ": "Asia/Tokyo", "LC_ALL": "C", "LANG": "tr_TR.UTF-8", "PYTHONHASHSEED": "5"}
    done = reroll("build", moved / "configs/a.yaml", "-o", "a.pdf", cwd=elsewhere, env=settings)
    assert done.returncode == 0, done.stderr
    assert (elsewhere / "a.pdf").read_bytes() == here.data


def test_no_path_of_the_machine_is_in_the_file(project):
    code = "import warnings, numpy\nwarnings.warn('mind')\nnumpy.log(0)\nopen('absent')"
    pdf = project.pdf(f"$x$\n\n```{{python}}\n#| error: true\n{code}\n```\n")
    objects = [pdf.reader.get_object(number) for number in range(1, pdf.reader.trailer["/Size"])]
    streams = [item.get_data() for item in objects if isinstance(item, StreamObject)]
    everything = b"".join(streams) + (repr(objects) + pdf.text).encode()
    assert b"numpy.log(0)" in everything
    for path in (project.folder, ROOT, sys.prefix, "file:"):
        assert os.fsencode(path) not in everything


def test_a_plot_of_a_million_points_stays_small(project):
    code = "import matplotlib.pyplot as plt\nplt.plot(*rng.normal(size=(2, 10**6)), ',')"
    pdf = project.pdf(f"```{{python}}\n{code}\n```\n")
    assert len(pdf.data) < 500_000
    assert max(image.image.width for image in pdf.reader.pages[0].images) > 600


def test_the_systems_table_of_file_types_changes_no_byte(project, monkeypatch):
    source = project.write("doc.md", "---\nattach: true\ndata: [d.odd]\n---\nText.")
    project.write("d.odd", "1")
    first = build(source).data
    monkeypatch.setattr("mimetypes.guess_type", lambda *_, **__: ("text/x-odd", None))
    assert build(source).data == first
