"""The queue's numbers against other ways to work them out, and its PDF read back."""

import runpy

import numpy as np
import pytest

from reroll import run
from support import ROOT, Pdf, build, refusal, reroll

CONFIG = ROOT / "configs/queue.yaml"


@pytest.fixture(scope="module")
def code():
    return runpy.run_path(ROOT / "engine/simulations/queue.py")


@pytest.mark.parametrize("tellers", [3, 7])
def test_erlangs_formula_matches_the_balance_equations(code, tellers):
    present = np.arange(1, 400)
    weights = np.cumprod(0.42 * 5 / np.minimum(present, tellers))
    chances = weights / (1 + weights.sum())
    bank = code["bank"](0.42, 5, tellers)
    assert bank["chance"] == pytest.approx(chances[present >= tellers].sum())
    assert bank["wait"] == pytest.approx(chances @ np.maximum(present - tellers, 0) / 0.42)


def test_each_first_come_customer_takes_the_teller_who_is_free_soonest(code):
    arrivals, services = np.random.default_rng(1).spawn(2)
    free, expected = np.zeros(3), []
    for now in arrivals.exponential(1 / 0.42, 300).cumsum():
        start = max(now, free.min())
        expected.append(start - now)
        free[free.argmin()] = start + services.exponential(5)
    found = code["simulate"](np.random.default_rng(1), code["bank"](0.42, 5, 3), 300, "fifo")
    assert found == pytest.approx(expected)


def test_an_unstable_queue_is_refused():
    assert "the line grows for ever" in refusal(run, CONFIG, params={"arrival_rate": 0.6})


def test_the_report_gives_the_exact_wait_and_stays_in_its_margins():
    pdf = Pdf(build(CONFIG).data)
    assert "the mean wait is 2.735" in pdf.text
    assert "shortens the mean wait" in pdf.text
    assert "Caution" not in pdf.text
    assert pdf.pages_with_ink_in_the_margins() == []


@pytest.mark.slow
def test_a_simulation_called_queue_can_import_pythons_queue(project):
    code = "import queue, reroll\n@reroll.result\ndef size(): return queue.Queue(7).maxsize"
    project.write("queue.py", code)
    project.write("a.md", "{{ size }}")
    project.write("a.yaml", "title: A\ntemplate: a.md\nsimulation: queue.py")
    ran = reroll("run", "a.yaml", "--json", cwd=project.folder)
    assert '"size": 7' in ran.stdout
