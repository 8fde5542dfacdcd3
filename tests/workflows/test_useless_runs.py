"""`watch` and `preview` share a Session, which stops a run that a later save has made useless."""

import threading
from contextlib import closing

import pytest

from reroll import ReportError
from reroll.cache import usual_folder
from reroll.source.job import Request
from reroll.workflows import session as sessions
from reroll.workflows.watch import watch
from workflows.dice import edit, eventually

pytestmark = pytest.mark.slow

SIMULATION = """
import os, time
from reroll import result

def wait(seconds):
    if seconds:
        open(os.environ["SIGN"], "a").write("x")
        time.sleep(seconds)
    return seconds

@result
def waited(pause):
    return wait(pause + float(open("pause.txt").read()))
"""


@pytest.fixture
def saving(project, tmp_path_factory, monkeypatch):
    """Watch a report, and make an edit once its code has begun to wait."""
    sign = tmp_path_factory.mktemp("sign") / "started"
    monkeypatch.setenv("SIGN", str(sign))
    monkeypatch.setenv("REROLL_SLOW_SECONDS", "0")
    monkeypatch.setattr(sessions, "GUARD_SECONDS", 0.05)

    def start(file, old, new, param=0, data=0, text=0):
        project.write("configs/pause.txt", str(data))
        template = f"We waited {{{{ waited + wait({text}) }}}} s."
        config = f"params: {{pause: {param}}}\ndata: [pause.txt]\n"
        source = project.assignment(template, SIMULATION, config)

        def save():
            eventually(sign.exists)
            edit(project.folder / file, old, new)

        threading.Thread(target=save).start()
        return closing(watch(source, Request(to="html"), "out.html", usual_folder())), sign

    return start


@pytest.mark.parametrize(
    ("endless", "file", "changed"),
    [
        ("param", "configs/a.yaml", "the seed or a param"),
        ("data", "configs/pause.txt", "the data"),
        ("text", "templates/a.md", "the text"),
    ],
)
def test_a_save_ends_a_run_that_would_never_end(saving, endless, file, changed):
    watching, _ = saving(file, "99999", "0", **{endless: 99999})
    with watching as outcomes:
        assert f"{changed} changed while it was running" in str(next(outcomes))
        assert "We waited 0" in next(outcomes).path.read_text()


def test_a_save_of_prose_lets_the_results_finish_and_reuses_them(saving):
    watching, sign = saving("templates/a.md", "We waited", "\n\nIt took", param=0.5)
    with watching as outcomes:
        next(outcomes)  # which may be stopped once the results are kept
        outcome = next(outcomes)
        assert not isinstance(outcome, ReportError)
        assert "It took 0.5" in outcome.path.read_text()
    assert sign.read_text() == "x"
