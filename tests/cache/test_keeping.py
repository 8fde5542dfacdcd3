import os
import sqlite3
import textwrap
from contextlib import closing

import pytest

from cache.builds import HEAD, content, drafted, said
from compute.sheets import chunk
from reroll.cache import why_unrepeatable
from reroll.source.job import Request
from reroll.source.load import load_job
from reroll.system.processes import cleanup
from support import reroll
from workflows.dice import edit


@pytest.fixture(autouse=True)
def all_is_slow(monkeypatch):
    monkeypatch.setenv("REROLL_SLOW_SECONDS", "0")


STUDY = """
import time
from dataclasses import dataclass
import numpy as np
import rules

SIDES = 6
COLOUR = "black"

@dataclass(frozen=True)
class Die:
    sides: int
    def roll(self, rng, n):
        return rng.integers(self.sides, size=n) + 1

def ways(n):
    return 1 if n < 2 else ways(n - 1) + ways(n - 2)

@result(keep=True)
def rolls(rng, n: int):
    ran("ran rolls")
    time.sleep(0)
    return Die(SIDES).roll(rng, n)

@result
def total(rolls):
    ran("ran total")
    return int(rolls.sum()) + rules.bonus()

@result
def paths(steps):
    ran("ran paths")
    np.random.seed(3)
    return ways(steps) + len(open("notes.txt").read())

@figure
def walk(ax, rolls):
    ran("ran walk")
    ax.plot(rolls, color=COLOUR)
    ax.set_xlabel("Roll")
"""
TEXT = "Total {{ total }} by {{ paths }} paths.\n\n![A walk.]({{ walk }})"


@pytest.fixture
def study(project):
    project.write("rules.py", "def bonus():\n    return 10\n")
    project.write("configs/notes.txt", "abc")
    return project.assignment(TEXT, HEAD + STUDY, "params: {n: 20, steps: 9}")


ALL = ["paths", "rolls", "total", "walk"]


@pytest.mark.parametrize(
    ("file", "old", "new", "reruns"),
    [
        ("templates/a.md", "Total", "In all", []),
        ("configs/a.yaml", "A Study", "A Better Study", []),
        ("a.py", "SIDES = 6", "# A fair die.\n\nSIDES = 6", []),
        ("a.py", '"Roll"', '"Throw"', ["walk"]),
        ("a.py", "@figure", "@figure(width=3)", ["walk"]),
        ("a.py", "int(rolls.sum())", "int(rolls.max())", ["paths", "total", "walk"]),
        ("configs/a.yaml", "steps: 9", "steps: 8", ["paths", "total"]),
        ("configs/a.yaml", "n: 20", "n: 21", ALL),
        ("a.py", "Die(SIDES)", "Die(SIDES + 1)", ALL),
        ("a.py", "SIDES = 6", "SIDES = 8", ALL),
        ("a.py", "size=n) + 1", "size=n) + 2", ALL),
        ("rules.py", "10", "11", ALL),
        ("configs/notes.txt", "abc", "abcd", ALL),
        ("configs/a.yaml", "A Study", "A Study\nseed: 2", ALL),
    ],
)
def test_an_edit_reruns_just_what_could_depend_on_it(project, study, cache, file, old, new, reruns):
    assert drafted(study, cache)[1] == ALL
    edit(project.folder / file, old, new)
    draft, ran = drafted(study, cache)
    assert ran == reruns
    assert content(draft) == content(drafted(study, None)[0])


def one_result(project, body, top="", text="{{ x }}"):
    lines = textwrap.indent(textwrap.dedent(body).strip(), "    ")
    code = f"{HEAD}{top}\n@result\ndef x():\n    ran('ran x')\n{lines}\n"
    return project.assignment(text, code)


def fill_database(path, number):
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("create table if not exists t (n)")
        database.execute("insert into t values (?)", [number])


MATRIX = "%%%%MatrixMarket matrix array real general\n1 1\n%d\n"
READERS = {
    "database": "import sqlite3\ndatabase = sqlite3.connect('../n.db')\n"
    "return database.execute('select sum(n) from t').fetchone()[0]",
    "outside": "return open(os.environ['ELSEWHERE'] + '/n.txt').read()",
    "folder": "import glob\nreturn len(glob.glob('../runs/*.csv'))",
    "absent": "return os.path.exists('../runs/2.csv')",
    "variable": "return os.environ['NUMBER']",
    "numpy": "import numpy\nreturn float(numpy.loadtxt('../runs/1.csv'))",
    "module": "return far.N",
    "named_like_ours": "return os.environ['TEMPERATURE']",
    "link": "return open(os.path.realpath('../latest')).read()",
    "compiled": "import scipy.io\nreturn scipy.io.mmread('d' + '.mtx').sum()",
    "compiled_outside": "import scipy.io\nreturn scipy.io.mmread(f'../runs/{1}.mtx').sum()",
}
TOP = """
import os, sys
sys.path.insert(0, os.environ["ELSEWHERE"])
import far
del sys.modules["far"]
"""


@pytest.mark.parametrize("kind", READERS)
def test_a_change_to_anything_that_was_read_is_seen(
    project, cache, tmp_path_factory, monkeypatch, kind
):
    elsewhere = tmp_path_factory.mktemp("elsewhere")
    monkeypatch.setenv("ELSEWHERE", str(elsewhere))
    monkeypatch.setattr("sys.dont_write_bytecode", False)

    def set_all_to(number):
        fill_database(project.folder / "n.db", number)
        (elsewhere / "n.txt").write_text(str(number))
        (elsewhere / "far.py").write_text(f"N = {10**number}")
        project.write("runs/1.csv", str(number))
        project.write(f"runs/{number}.csv", str(number))
        monkeypatch.setenv("NUMBER", str(number))
        monkeypatch.setenv("TEMPERATURE", str(number))
        if kind == "link":
            (project.folder / "latest").unlink(missing_ok=True)
            (project.folder / "latest").symlink_to(project.write(f"{number}.txt", str(number)))
        if kind.startswith("compiled"):
            project.write("configs/d.mtx" if kind == "compiled" else "runs/1.mtx", MATRIX % number)

    set_all_to(1)
    source = one_result(project, READERS[kind], TOP if kind == "module" else "import os")
    first, _ = drafted(source, cache)
    assert drafted(source, cache)[1] == []
    set_all_to(2)
    assert drafted(source, cache)[0].results != first.results


@pytest.mark.parametrize(
    ("top", "body", "reason"),
    [
        ("import subprocess, sys", "subprocess.run([sys.executable, '-V'])", "another program"),
        ("from time import time as t", "return t() > 0", "clock (`time.time`)"),
        ("import datetime", "return datetime.date.today().year > 0", "clock"),
        ("import numpy", "return str(numpy.datetime64('now')) > ''", "clock"),
        ("import random; own = random.SystemRandom()", "return 1", "no seed repeats"),
        ("import decimal", "own = decimal.getcontext(); own.prec = 50", "decimal's context"),
        ("import csv", "csv.register_dialect('own')", "`csv.register_dialect`"),
        ("import csv", "csv.field_size_limit(2**17)", "`csv.field_size_limit`"),
        ("from mimetypes import add_type as add; E = '.own'", "add('a/b', E)", "add_type`"),
        ("COUNTS = []", "COUNTS.append(1)", "changes `COUNTS`"),
        ("def f(seen=[]): seen.append(1)", "f()", "changes `f`"),
        ("", "global N; N = 1", "sets or imports `N`"),
        ("NUMBERS = (n for n in range(9))", "return next(NUMBERS)", "whether `NUMBERS` changes"),
        ("from functools import cache\n@cache\ndef f(): return 1", "f()", "functools.cache of `f`"),
        ("class Plan: pass", "return [Plan()]", "a `Plan` is not plain data"),
        ("", "s = set(range(99)); s -= set(range(97)) - {9}; return s - {1} and s", "sorted"),
    ],
)
def test_what_cannot_be_kept_is_run_again_and_spoken_of(project, cache, top, body, reason):
    source = one_result(project, body, top, "{{ x is defined }}")
    assert [drafted(source, cache)[1] for _ in range(2)] == [["x"], ["x"]]
    assert said[-1].startswith("could not keep the result `x` (") and reason in said[-1]


def test_a_result_that_is_kept_alone_may_fill_a_memo(project, cache):
    top = "from functools import cache\n@cache\ndef twice(n): return 2 * n"
    source = one_result(project, "return twice(4)", top)
    edit(project.folder / "a.py", "@result", "@result(keep=True)")
    assert [drafted(source, cache)[1] for _ in range(2)] == [["x"], []]


def test_what_is_quick_is_simply_run(project, cache, monkeypatch):
    monkeypatch.setenv("REROLL_SLOW_SECONDS", "1000")
    source = one_result(project, "return 1")
    assert [drafted(source, cache)[1] for _ in range(2)] == [["x"], ["x"]]
    assert said == []


@pytest.mark.slow
def test_a_build_says_what_it_reused_and_suggests_keeping_what_it_ran_again(project):
    one_result(project, "return 1")
    assert "cache:" not in reroll("run", "a").stderr
    assert "cache: reused the result `x`, saving" in reroll("run", "a").stderr
    one_result(project, "return 2")
    assert "mark it @result(keep=True)" in reroll("run", "a").stderr


def test_a_temporary_file_is_made_again(project, cache, monkeypatch, tmp_path_factory):
    scratch = tmp_path_factory.mktemp("scratch")
    monkeypatch.setenv(cleanup.MARK, str(scratch))
    monkeypatch.setattr("tempfile.tempdir", str(scratch))
    source = one_result(project, "return tempfile.mkdtemp()", "import tempfile")
    assert drafted(source, cache)[0].results != drafted(source, cache)[0].results
    assert "temporary file" in said[-1]


def test_nothing_is_kept_among_too_many_files(project, cache, monkeypatch):
    monkeypatch.setattr("reroll.limits.CACHE_FILES", 2)
    for number in range(3):
        project.write(f"configs/{number}.txt", "")
    source = one_result(project, "return 1")
    assert [drafted(source, cache)[1] for _ in range(2)] == [["x"], ["x"]]
    assert "over 2 files" in said[-1]


@pytest.mark.parametrize("is_installed", [False, True])
def test_a_module_elsewhere_is_the_users_unless_pip_put_it_there(
    project, cache, tmp_path_factory, monkeypatch, is_installed
):
    elsewhere = tmp_path_factory.mktemp("elsewhere")
    (elsewhere / "timer.py").write_text("import time\ndef seconds(): return time.time()")
    if is_installed:
        (elsewhere / "timer-1.0.dist-info").mkdir()
    monkeypatch.syspath_prepend(elsewhere)
    source = one_result(project, "return 1", "import sys, timer\ndel sys.modules['timer']")
    drafted(source, cache)
    assert drafted(source, cache)[1] == ([] if is_installed else ["x"])


def test_a_figure_that_saves_a_file_does_not_rerun_the_results(project, cache):
    top = "@figure\ndef bars(ax): ax.bar([1], [2]); open('bars.txt', 'w').write('one')"
    source = one_result(project, "return 1", top, "{{ x }}\n\n![Bars.]({{ bars }})")
    drafted(source, cache)
    edit(project.folder / "a.py", "one", "two")
    assert [drafted(source, cache)[1] for _ in range(2)] == [[], []]


def test_a_value_with_shared_parts_is_kept_with_them_shared(project, cache):
    body = "level = [PLANS[0]]\nfor _ in range(8): level = [level, level]\nreturn Box(level, PLANS)"
    top = "from dataclasses import dataclass, field\nPLANS = [[1]]\n@dataclass\n"
    top += "class Box:\n    level: list = field(repr=False)\n    plans: list\n"
    top += "def same(box): return box.plans is PLANS and box.level[0] is box.level[1]"
    source = one_result(project, body, top, "{{ same(x) }}")
    first, _ = drafted(source, cache)
    second, ran = drafted(source, cache)
    assert (content(second), ran) == (content(first), [])


@pytest.mark.parametrize(
    ("top", "body"),
    [
        ("from random import random", "return random()"),
        ("from numpy.random import rand", "return rand()"),
        ("from scipy.stats import norm", "return norm.rvs() + norm(1, 2).cdf(0)"),
        ("import simpy, datetime", "env = simpy.Environment(); env.run(2); return env.now"),
        ("import pandas as pd", "return pd.Series([1, 2]).mean()"),
        ("import pint; u = pint.UnitRegistry()", "return (2 * u.m / u.s).to('km/h')"),
        ("import pint; u = pint.get_application_registry()", "return 2 * u.m"),
        ("import pint, reroll", "return reroll.mean(pint.Quantity(list(range(20)), 'mm'))"),
        ("import heapq", "queue = [2]; heapq.heappush(queue, 1); return queue"),
        ("import pandas as pd", "return pd.DataFrame({'a': ['x'], 'b': [1.5]})"),
        (
            "import pandas as pd",
            "days = pd.date_range('2020', periods=2, tz='UTC')\n"
            "return pd.DataFrame({'a': pd.Categorical(['x', 'y'])}, days)",
        ),
        (
            "import collections, fractions, numpy, reroll",
            "return reroll.mean(range(20)), collections.Counter('aa'), fractions.Fraction(1, 3), "
            "numpy.ma.array([1.0]), numpy.float32(1), range(3)",
        ),
        ("", "return {'heads', 'tails'} - {'tails'}"),
        ("from pathlib import Path", "return Path(__file__).resolve().parent.exists()"),
    ],
)
def test_everyday_code_is_kept(project, cache, top, body):
    source = one_result(project, body, top, "{{ x is defined }}")
    first, _ = drafted(source, cache)
    edit(project.folder / "a.py", "@result", "# A comment.\n@result")
    second, ran = drafted(source, cache)
    assert (second.results, ran) == (first.results, [])


@pytest.mark.parametrize(
    ("top", "body"),
    [
        (
            "LIMIT = 1",
            "import pandas\nreturn len(pandas.DataFrame({'n': [2]}).query('n > @LIMIT'))",
        ),
        ("class A: pass\nclass B(A): n = 1", "return A.__subclasses__()[0].n"),
        ("def rule_a(): return 1", "return globals()['rule_' + 'a']()"),
        (
            "import pandas as pd\n@pd.api.extensions.register_series_accessor('own')\n"
            "class Own:\n    def __init__(self, s): self.n = 1",
            "n = pd.Series([0]).own.n; delattr(pd.Series, 'own'); return n",
        ),
        ("import string\nstring.digits = '1'", "return string.digits"),
    ],
)
def test_what_code_reaches_without_spelling_it_counts(project, cache, monkeypatch, top, body):
    monkeypatch.setattr("string.digits", "put back afterwards")
    first, _ = drafted(one_result(project, body, top), cache)
    second, _ = drafted(one_result(project, body, top.replace("1", "3")), cache)
    assert first.results != second.results


def test_a_file_that_a_result_wrote_is_written_again_if_it_is_gone(project, cache):
    source = one_result(project, "open('out.txt', 'w').write('made')\nreturn 1")
    assert [drafted(source, cache)[1] for _ in range(2)] == [["x"], []]
    os.remove("configs/out.txt")
    assert drafted(source, cache)[1] == ["x"]


def test_a_caution_is_given_again_at_its_new_line(project, cache):
    source = one_result(
        project, "return ratio([1, 2, 3], [1, -1, 0.5])", "from reroll import ratio"
    )
    drafted(source, cache)
    edit(project.folder / "a.py", "@result", "\n\n@result")
    draft, ran = drafted(source, cache)
    assert ran == []
    assert [fault.place.line for fault in draft.warnings] == [9]


def test_chunks_are_kept_as_a_whole(project, cache):
    code = "from sys import audit\nimport numpy as np, pandas as pd, matplotlib.pyplot as plt\n"
    code += "from IPython.display import Math\nnp.set_printoptions(precision=2)\naudit('ran one')"
    last = "audit('ran two')\nplt.plot(rng.random(3))\ndisplay(Math('x'), pd.DataFrame({'a': [1]}))"
    text = "Dice.\n\n" + chunk(code) + chunk(last) + "`{python} np.ones(1) / 3`"
    source = project.write("a.qmd", text)
    drafted(source, cache)
    edit(source, "Dice.", "Two\n\nmore lines.")
    draft, ran = drafted(source, cache)
    assert (content(draft), ran) == (content(drafted(source, None)[0]), [])
    edit(source, "[1]", "[2]")
    assert drafted(source, cache)[1] == ["one", "two"]


def test_chunks_whose_module_reads_the_clock_are_never_up_to_date(project, cache):
    project.write("h.py", "from datetime import date\ndef day(): return date.today()")
    source = project.write("a.qmd", chunk("import h\nprint(h.day())"))
    assert "clock" in why_unrepeatable(
        load_job(source, Request()), drafted(source, None)[0].footprint
    )
    drafted(source, cache)
    assert "could not keep the Python chunks" in said[-1]
