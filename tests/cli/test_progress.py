import io
import shutil
import subprocess
import threading

import pytest

from reroll import pipeline
from reroll.cli import console
from reroll.source.job import Request
from reroll.source.load import load_job
from reroll.system import progress
from support import REROLL

WAITING = """
import time
from pathlib import Path
from reroll import result
@result
def patience():
    for _ in range(1200):
        if Path(__file__).with_name("go").exists():
            return 1
        time.sleep(0.05)
    raise ValueError("nothing was shown")
"""


@pytest.mark.slow
def test_a_warning_and_the_running_result_show_before_it_ends(project):
    config = project.assignment("{% if patience > 1 %}{{ nope }}{% endif %}", WAITING)
    command = [*REROLL, "build", config, "--to", "html"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        before = ""
        for line in process.stderr:
            before += line
            if "computing the result `patience`" in line:
                break
        project.write("go", "")
        after = process.stderr.read()
    assert process.returncode == 0
    assert "warning: templates/a.md:1: unknown name `nope`" in before.replace("\\", "/")
    assert "nope" not in after


def steps(source, hear=lambda _: None):
    heard = []
    token = progress.listener.set(lambda event: (heard.append(event.doing), hear(event.doing)))
    try:
        pipeline.draft(load_job(source, Request()))
    finally:
        progress.listener.reset(token)
    return heard


def test_chunks_and_figures_say_that_they_are_running(project):
    simulation = "from reroll import figure\n@figure\ndef line(ax):\n    ax.plot([1, 2])"
    template = "```{python}\n#| label: first\nx = 1\n```\n\n![A line.]({{ line }})"
    heard = steps(project.assignment(template, simulation))
    assert "running the chunk `first` at templates/a.md:1" in heard
    assert "drawing the figure `line`" in heard
    assert heard[-1] == ""


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("Rscript"), reason="needs R")
def test_an_r_chunk_says_that_it_is_running(project):
    text = "```{r slow}\nfor (i in 1:600) if (!file.exists('go')) Sys.sleep(0.05)\n```"
    wanted = "running the chunk `slow` at doc.Rmd:1"
    heard = steps(
        project.write("doc.Rmd", text), lambda at: at == wanted and project.write("go", "")
    )
    assert wanted in heard


def test_quick_work_shows_nothing(capsys, monkeypatch):
    monkeypatch.setattr(console, "QUICK_SECONDS", 600)
    with console.showing_progress(), progress.step("computing"):
        progress.advance("trials", 2, 2)
    assert capsys.readouterr().err == ""


def test_a_terminal_has_a_live_line_with_the_count(monkeypatch):
    shown = threading.Event()

    class Terminal(io.StringIO):
        def isatty(self):
            return True

        def write(self, text):
            if "computing [red]: 1/4 trials" in text:
                shown.set()
            return super().write(text)

    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(console, "QUICK_SECONDS", 0)
    monkeypatch.setattr("sys.stderr", terminal := Terminal())
    with console.showing_progress(), progress.step("computing [red]"):
        progress.advance("trials", 1, 4)
        assert shown.wait(30)
    assert terminal.getvalue().endswith("\x1b[2K")  # which erases the line
