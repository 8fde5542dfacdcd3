import os
import subprocess
from pathlib import Path

from reroll.caching import store
from support import REROLL, reroll
from workflows.dice import command, dice

FIGURE = "from reroll import figure\n@figure\ndef bars(ax, ones): ax.bar([1], [ones.successes])"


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


def test_sweep_and_verify_neither_read_nor_fill_it(project, cache):
    dice(project)
    assert command("build", "a", "--no-cache").status == 0
    assert command("sweep", "a", "--seeds", "1-2", "--jobs", 1).status == 0
    assert command("verify", "reports/a.pdf", "--against", "a").status == 0
    assert list(cache.iterdir()) == []
