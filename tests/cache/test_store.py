import json
import os
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest

from reroll.cache import store
from support import REROLL, reroll
from workflows.dice import command, dice

FIGURE = "from reroll import figure\n@figure\ndef bars(ax, ones): ax.bar([1], [ones.successes])"


@pytest.mark.slow
def test_the_bytes_are_those_of_no_cache_whatever_has_befallen_it(project, cache):
    dice(project, FIGURE, "\n![Bars.]({{ bars }})")

    def built(*options):
        assert reroll("build", "a", *options).returncode == 0
        return Path("reports/a.pdf").read_bytes()

    right = built("--no-cache")
    assert list(cache.iterdir()) == []
    at_once = [subprocess.Popen([*REROLL, "build", "a", "-o", f"{n}.pdf"]) for n in (1, 2)]
    assert [process.wait() for process in at_once] == [0, 0]
    assert Path("1.pdf").read_bytes() == Path("2.pdf").read_bytes() == built() == right
    first, second, third, *_ = sorted(cache.iterdir())
    third.write_bytes(second.read_bytes())
    first.write_bytes(first.read_bytes()[:-9])
    second.write_bytes(second.read_bytes()[:-3] + b"bad")
    assert built() == right


def test_a_cache_that_cannot_be_written_is_only_a_miss(project):
    with store.using(project.write("a file", "") / "cache"):
        assert [store.kept(abs, -2), store.kept(abs, -2)] == [2, 2]


def test_what_was_used_longest_ago_is_thrown_out_and_nothing_else(cache, monkeypatch):
    monkeypatch.setattr("reroll.limits.CACHE_BYTES", 4_500)
    (cache / "notes.txt").write_bytes(bytes(9_000))
    kept = store.Store(cache)
    for key in "abcde":
        kept.put(key, bytes(1_000))
    for path in cache.iterdir():
        os.utime(path, (1, 1))
    for key in "abde":
        kept.get(key)
    kept.trim()
    assert [key for key in "abcde" if kept.get(key)] == list("abde")
    assert (cache / "notes.txt").exists()


@pytest.mark.slow
def test_sweep_and_verify_neither_read_nor_fill_it(project, cache):
    dice(project)
    assert command("build", "a", "--no-cache").status == 0
    assert command("sweep", "a", "--seeds", "1-2", "--jobs", 1).status == 0
    assert command("verify", "reports/a.pdf", "--against", "a").status == 0
    assert list(cache.iterdir()) == []


READS = """
import glob, numpy, os, sqlite3, subprocess, sys
from reroll import mean, trials

@result
def outside(rng):
    draw = lambda rng, size: numpy.full(size, int(open(os.environ["ELSEWHERE"]).read()))
    return mean(trials(draw, 2**24 + 1, rng)).value if os.path.exists("large") else draw(rng, 1)

@result
def counts():
    tables = sqlite3.connect("n.db").execute("select count(*) from sqlite_master").fetchone()[0]
    if os.path.exists("program"):
        subprocess.run([sys.executable, "-c", ""])
    return [tables, len(glob.glob("runs/*"))]
"""


@pytest.fixture
def elsewhere(project, tmp_path_factory, monkeypatch):
    dice(project, READS)
    project.write("configs/n.db", b"")
    path = tmp_path_factory.mktemp("elsewhere") / "n.txt"
    path.write_text("1")
    monkeypatch.setenv("ELSEWHERE", str(path))
    return path


@pytest.mark.slow
def test_a_batch_is_stale_after_a_change_to_whatever_it_read(project, elsewhere):
    def is_built():
        said = command("batch", "a", "--seeds", "1-1", "--jobs", 1).err
        return said.splitlines()[-1].startswith("1 built")

    assert (is_built(), is_built()) == (True, False)
    elsewhere.write_text("2")
    assert is_built()
    project.write("configs/runs/1.csv", "")
    assert is_built()
    with closing(sqlite3.connect("configs/n.db")) as database:
        database.execute("create table t (n)")
    assert (is_built(), is_built()) == (True, False)
    project.write("configs/program", "")
    assert (is_built(), is_built()) == (True, True)


@pytest.mark.slow
def test_what_the_workers_of_a_result_read_counts_as_read(project, elsewhere, monkeypatch):
    monkeypatch.setenv("REROLL_SLOW_SECONDS", "0")
    project.write("configs/large", "")
    found = []
    for number in "12":
        elsewhere.write_text(number)
        found.append(
            json.loads(command("run", "a", "--json", "--jobs", 2).out)["results"]["outside"]
        )
    assert found == [1, 2]
