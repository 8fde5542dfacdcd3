import io
import os
import threading
from contextlib import closing
from pathlib import Path

import pytest
from PIL import Image

from reroll import ReportError
from reroll.cache.store import usual_folder
from reroll.source.job import Request
from reroll.workflows.watch import watch
from support import build
from workflows.dice import edit, eventually

SIMULATION = """
import os
from helper import FACTOR
from reroll import result

@result
def total(base):
    with open(os.environ["RUN_LOG"], "a") as log:
        log.write("x")
    listed, unlisted = (int(open(name).read()) for name in ("listed.txt", "unlisted.txt"))
    return FACTOR * base + listed + unlisted
"""


def picture(colour):
    Image.new("RGB", (8, 8), colour).save(data := io.BytesIO(), "png")
    return data.getvalue()


class Watched:
    def __init__(self, source, to, log):
        self.source, self.to, self.log = source, to, log
        self.outcomes = watch(source, Request(to=to), f"out.{to}", usual_folder())
        self.last = None

    def close(self):
        self.outcomes.close()

    def rebuild(self):
        """Check that the next build is new and equal to a cold one. Gives the simulation's runs."""
        self.log.write_text("")
        outcome = next(self.outcomes)
        assert not isinstance(outcome, ReportError), str(outcome)
        runs, data = len(self.log.read_text()), outcome.path.read_bytes()
        assert data == build(self.source, self.to).data
        assert data != self.last
        self.last = data
        return runs


@pytest.fixture
def watched(project, tmp_path_factory, monkeypatch):
    log = tmp_path_factory.mktemp("log") / "runs"
    monkeypatch.setenv("RUN_LOG", str(log))
    monkeypatch.setenv("REROLL_SLOW_SECONDS", "0")
    return lambda source, to="html": closing(Watched(source, to, log))


@pytest.fixture
def source(project):
    project.write("helper.py", "FACTOR = 10")
    project.write("configs/listed.txt", "1")
    project.write("configs/unlisted.txt", "2")
    project.write("configs/own.css", "p { color: navy }")
    project.write("templates/part.md", "An included line.")
    project.write("templates/dot.png", picture("red"))
    template = 'The total is {{ total }}.\n\n{% include "part.md" %}\n\n![A dot.](dot.png)\n'
    config = "params: {base: 5}\ndata: [listed.txt]\ncss: [own.css]\ncover: false\ntoc: false\n"
    return project.assignment(template, SIMULATION, config)


def test_prose_and_style_are_rebuilt_as_from_cold_without_running_the_simulation(source, watched):
    with watched(source, "pdf") as session:
        assert session.rebuild() == 1
        edit(Path("templates/a.md"), "The total is", r"$\def\t{T}\t$ is")
        assert session.rebuild() == 0
        edit(Path("templates/part.md"), "included", "edited")
        assert session.rebuild() == 0
        Path("templates/dot.png").write_bytes(picture("blue"))
        assert session.rebuild() == 0
        edit(Path("configs/own.css"), "navy", "teal")
        assert session.rebuild() == 0
        edit(source, "A Study", "A Better Study")
        assert session.rebuild() == 0


@pytest.mark.slow
def test_whatever_decides_a_result_runs_the_simulation_again(source, watched):
    with watched(source) as session:
        session.rebuild()
        for path, old, new, total in [
            (source, "base: 5", "base: 6", 63),
            ("configs/listed.txt", "1", "3", 65),
            ("configs/unlisted.txt", "2", "4", 67),
            ("helper.py", "10", "20", 127),
            ("a.py", "+ listed", "- listed", 121),
        ]:
            edit(Path(path), old, new)
            assert session.rebuild() == 1
            assert f"The total is {total}." in session.last.decode()


@pytest.mark.slow
def test_a_save_by_renaming_is_seen_even_with_the_old_size_and_time(source, watched):
    with watched(source) as session:
        session.rebuild()
        old = os.stat("helper.py")
        Path("helper.py~").write_text("FACTOR = 30")
        os.utime("helper.py~", ns=(old.st_atime_ns, old.st_mtime_ns))
        os.replace("helper.py~", "helper.py")
        assert session.rebuild() == 1


@pytest.mark.slow
def test_an_error_is_shown_and_the_old_report_kept_until_it_is_mended(source, watched):
    with watched(source) as session:
        session.rebuild()
        for path, good, bad, mended, message in [
            ("templates/a.md", "{{ total }}", "{{ totl }}", "{{ total + 1 }}", "name `totl`"),
            ("configs/a.yaml", "base: 5", "base: [", "base: 6", "configs/a.yaml:"),
            ("helper.py", "10", "1 / 0", "11", "helper.py:1: ZeroDivisionError"),
            ("configs/unlisted.txt", "2", "two", "3", "invalid literal"),
        ]:
            edit(Path(path), good, bad)
            assert message in str(next(session.outcomes))
            assert Path("out.html").read_bytes() == session.last
            edit(Path(path), bad, mended)
            session.rebuild()


@pytest.mark.slow
def test_a_missing_data_file_is_noticed_when_it_arrives(project, watched):
    code = "import numpy, reroll\n@reroll.result\ndef size(): return numpy.loadtxt('late.txt').size"
    with watched(project.assignment("{{ size }}", code)) as session:
        assert "late.txt not found" in str(next(session.outcomes))
        project.write("configs/late.txt", "1 2 3")
        session.rebuild()


@pytest.mark.slow
def test_a_file_that_only_a_c_library_reads_is_watched(project, watched):
    code = "import reroll, scipy.io\n@reroll.result\ndef x(): return scipy.io.mmread('d.mtx').sum()"
    matrix = project.write("configs/d.mtx", "%%MatrixMarket matrix array real general\n1 1\n5\n")
    with watched(project.assignment("{{ x }}", code)) as session:
        session.rebuild()
        edit(matrix, "5", "7")
        session.rebuild()


@pytest.mark.slow
def test_a_template_that_changes_the_simulations_state_leaves_nothing_stale(project, watched):
    code = "import random\ndie = random.Random(1)\ndef roll(): return die.randrange(10**6)"
    with watched(project.assignment("One {{ roll() }}", code)) as session:
        session.rebuild()
        edit(Path("templates/a.md"), "One", "Two")
        session.rebuild()


@pytest.mark.slow
def test_saving_the_code_ends_a_run_that_would_never_end(project, watched, tmp_path_factory):
    started = tmp_path_factory.mktemp("sign") / "started"
    source = project.assignment(
        simulation=f"import os, time\nos.mkdir('{started}')\ntime.sleep(1e6)"
    )

    def mend():
        eventually(started.exists)
        project.write("a.py", "")

    with watched(source) as session:
        threading.Thread(target=mend).start()
        assert "the code changed while it was running" in str(next(session.outcomes))
        session.rebuild()
