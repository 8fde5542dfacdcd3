"""Work that is done once: a figure's drawing, and a report's run."""

import io
import shutil
import sys

import pytest

from reroll import pipeline
from reroll.compute import figures
from reroll.compute.python.warming import warm_up
from reroll.source.job import Request
from reroll.source.load import load_job
from reroll.system.footprints import Footprint
from reroll.system.processes.isolation import isolated
from reroll.system.processes.workers import Worker
from reroll.system.recording import recording


def chart(layout):
    figure = figures.blank(None, None)
    figure.set_layout_engine(layout)
    left, right = figure.subplots(1, 2)
    left.plot([1, 3, 2], label="$x_1$")
    left.set(xlabel="Round", ylabel="Wealth")
    left.legend()
    right.set(title="Square", aspect="equal")
    return figure


@pytest.mark.parametrize("layout", ["constrained", "tight"])
def test_a_figure_is_drawn_once_and_laid_out_as_matplotlib_would(layout):
    with figures.style():
        figure, draws = chart(layout), []
        engine, canvas = figure.get_layout_engine(), figure.canvas
        canvas.mpl_connect("draw_event", draws.append)
        figures.render(figure)
        usual = chart(layout)
        usual.savefig(io.BytesIO(), format="svg")
    assert len(draws) == 1
    assert (figure.get_layout_engine(), figure.canvas) == (engine, canvas)
    for ours, theirs in zip(figure.axes, usual.axes, strict=True):
        assert ours.get_position().bounds == pytest.approx(theirs.get_position().bounds)


def test_starting_ipython_saves_no_file_beside_the_report(tmp_path):
    source = tmp_path / "report.qmd"
    source.write_text("---\ntitle: T\n---\n\n```{python}\nimport IPython\n```\n", encoding="utf-8")
    with pipeline.computed_to_weave(load_job(source, Request())) as values:
        assert values.workspace.written == set()


@pytest.mark.skipif(sys.platform != "linux", reason="needs /proc")
def test_removing_a_folder_is_recorded_where_it_happens(tmp_path):
    folder = tmp_path.resolve() / "old"
    folder.mkdir()
    (folder / "README").touch()
    with recording(Footprint()) as footprint:
        shutil.rmtree(folder)
    assert footprint.written == {str(folder), str(folder / "README")}


@pytest.mark.slow
def test_a_warm_worker_draws_the_same_bytes_as_a_cold_one(tmp_path):
    source = tmp_path / "report.qmd"
    code = "import matplotlib.pyplot as plt\nplt.hist(rng.random(9))\nplt.title(r'Qé $\\alpha_1$');"
    source.write_text(f"---\ntitle: T\n---\n\n```{{python}}\n{code}\n```\n", encoding="utf-8")
    job = load_job(source, Request())
    with Worker() as worker:
        cold = worker.call(isolated, pipeline.draft, job).rendered
    with Worker() as worker:
        worker.call(warm_up, job)
        warm = [worker.call(isolated, pipeline.draft, job).rendered for _ in range(2)]
    assert "data-c=" in repr(cold)
    assert list(map(repr, warm)) == [repr(cold)] * 2
