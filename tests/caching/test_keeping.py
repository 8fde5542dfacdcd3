import os
import random
import sqlite3
import textwrap
from contextlib import closing

import pytest

from caching.builds import HEAD, content, drafted
from compute.sheets import chunk
from support import reroll
from workflows.dice import edit

STUDY = """
import time
from dataclasses import dataclass
from functools import cache
import numpy as np
import rules

SIDES = 6
COLOUR = "black"

@dataclass(frozen=True)
class Die:
    sides: int
    def roll(self, rng, n):
        return rng.integers(self.sides, size=n) + 1

@cache
def ways(n):
    return 1 if n < 2 else ways(n - 1) + ways(n - 2)

@result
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


@pytest.mark.parametrize(
    ("file", "old", "new", "reruns"),
    [
        ("templates/a.md", "Total", "In all", []),
        ("a.py", "SIDES = 6", "# A fair die.\n\nSIDES = 6", []),
        ("a.py", '"Roll"', '"Throw"', ["walk"]),
        ("a.py", "black", "red", ["walk"]),
        ("a.py", "int(rolls.sum())", "int(rolls.max())", ["total"]),
        ("a.py", "return 1 if", "return 2 if", ["paths"]),
        ("a.py", "SIDES = 6", "SIDES = 8", ["rolls", "total", "walk"]),
        ("a.py", "size=n) + 1", "size=n) + 2", ["rolls", "total", "walk"]),
        (
            "a.py",
            "SIDES = 6",
            "np.seterr(all='raise')\nSIDES = 6",
            ["paths", "rolls", "total", "walk"],
        ),
        ("rules.py", "10", "11", ["total"]),
        ("configs/notes.txt", "abc", "abcd", ["paths"]),
        ("configs/a.yaml", "steps: 9", "steps: 8", ["paths"]),
        ("configs/a.yaml", "A Study", "A Study\nseed: 2", ["paths", "rolls", "total", "walk"]),
    ],
)
def test_an_edit_reruns_just_what_could_depend_on_it(project, study, cache, file, old, new, reruns):
    assert drafted(study, cache)[1] == ["paths", "rolls", "total", "walk"]
    edit(project.folder / file, old, new)
    draft, ran = drafted(study, cache)
    assert ran == reruns
    assert content(draft) == content(drafted(study, None)[0])


def one_result(project, body, top=""):
    lines = textwrap.indent(textwrap.dedent(body).strip(), "    ")
    code = f"{HEAD}{top}\n@result\ndef x():\n    ran('ran x')\n{lines}\n"
    return project.assignment("{{ x }}", code)


def fill_database(path, number):
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("create table if not exists t (n)")
        database.execute("insert into t values (?)", [number])


READERS = {
    "database": "import sqlite3\ndatabase = sqlite3.connect('../n.db')\n"
    "return database.execute('select sum(n) from t').fetchone()[0]",
    "outside": "return open(os.environ['ELSEWHERE'] + '/n.txt').read()",
    "folder": "import glob\nreturn len(glob.glob('../runs/*.csv'))",
    "absent": "return os.path.exists('../runs/2.csv')",
    "variable": "return os.environ['NUMBER']",
    "numpy": "import numpy\nreturn float(numpy.loadtxt('../runs/1.csv'))",
    "module": "return far.N",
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

    set_all_to(1)
    source = one_result(project, READERS[kind], TOP if kind == "module" else "import os")
    first, _ = drafted(source, cache)
    assert drafted(source, cache)[1] == []
    set_all_to(2)
    assert drafted(source, cache)[0].results != first.results


@pytest.mark.parametrize(
    "body",
    [
        "import subprocess, sys\nreturn subprocess.run([sys.executable, '-V']).returncode",
        "import time\nreturn time.time() > 0",
        "import datetime\nreturn datetime.date.today().year > 0",
        "import numpy\nreturn numpy.random.default_rng().random() < 2",
        "import decimal\ndecimal.getcontext().prec = 50\nreturn 1",
        "COUNTS.append(1)\nreturn 1",
        "return next(NUMBERS)",
    ],
)
def test_what_cannot_be_known_or_has_an_effect_is_never_kept(project, cache, body):
    source = one_result(project, body, "COUNTS = []\nNUMBERS = (n for n in range(9))")
    assert [drafted(source, cache)[1] for _ in range(2)] == [["x"], ["x"]]


@pytest.mark.parametrize(
    ("top", "body"),
    [
        ("from random import random", "return random()"),
        ("from numpy.random import rand", "return rand()"),
        ("from scipy.stats import norm", "return norm.rvs() + norm(1, 2).cdf(0)"),
        ("import simpy, time", "env = simpy.Environment(); env.run(2); return env.now"),
        ("import pandas as pd", "return pd.Series([1, 2]).mean()"),
        ("from pathlib import Path", "return Path(__file__).resolve().parent.exists()"),
    ],
)
def test_everyday_code_is_kept(project, cache, top, body):
    source = one_result(project, body, top)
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
        ("import string\nstring.digits = '1'", "return string.digits"),
    ],
)
def test_what_code_reaches_without_spelling_it_counts(project, cache, monkeypatch, top, body):
    monkeypatch.setattr("string.digits", "put back afterwards")
    first, _ = drafted(one_result(project, body, top), cache)
    second, _ = drafted(one_result(project, body, top.replace("1", "3")), cache)
    assert first.results != second.results


def test_nothing_is_kept_once_a_compiled_library_that_is_not_known_has_loaded(project):
    one_result(project, "print('running')\nreturn 1", "import zmq")
    assert ["running" in reroll("run", "a").stderr for _ in range(2)] == [True, True]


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
    assert [fault.place.line for fault in draft.woven.document.warnings] == [9]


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


# A line with a bar has two forms. They share state in all the ways that a student's code does.
FORMS = {
    "a.py": r"""
        import random, rules, numpy as np; from functools import cache
        K = 1 | K = 2
        LOG = [] | LOG = [0]
        own = np.random.default_rng(1) | own = np.random.default_rng(2)
        class Box: size = 1 | class Box: size = 2
        def scale(x, by=1): return K * x * by | def scale(x, by=3): return K * x * by
        @cache
        def table(): return [int(open("n.txt").read())] | def table(): return [7]
        @cache
        def luck(n): return random.random() | def luck(n): return n / 2
        @result
        def a(rng): return scale(rng.random()) | def a(): LOG.append(own.random()); return luck(1)
        @result
        def b(): table().append(1); return Box() | def b(p): Box.size += p; return Box()
        @result
        def c(a, b): b.size += 1; return a + sum(table()) | def c(a): return a + len(LOG) + luck(1)
        @result
        def d(b): return b.size + own.random() + rules.bonus() | def d(): return globals()["K"]
        def save(x): open("m.txt", "w").write(str(x))
        @result
        def e(p): save(p); return rules.STATE[0] | def e(c): save(c); return 0
        @result
        def f(): import rules; return rules.bonus() + luck(1) | def f(): return open("m.txt").read()
    """,
    "rules.py": """
        STATE = [1] | STATE = [2]
        def bonus(): return STATE[0] | def bonus(): STATE[0] += 1; return 5
    """,
    "configs/n.txt": "3 | 4",
    "configs/a.yaml": """
        title: T
        template: a.md
        simulation: ../a.py
        params: {p: 1} | params: {p: 2}
        seed: 1 | seed: 2
    """,
    "configs/a.md": """
        {{ [a, c, d, e, f, p] }}
        {{ b.size }} {{ LOG }} | {{ scale(2) }} {{ table() }}
    """,
}
LINES = {
    file: [line.strip().split(" | ") for line in text.strip().split("\n")]
    for file, text in FORMS.items()
}


@pytest.mark.parametrize("seed", range(2))
def test_after_any_edits_the_cache_gives_what_no_cache_does(project, cache, seed):
    chance = random.Random(seed)
    choices = [line for lines in LINES.values() for line in lines if len(line) > 1]
    forms = {line[0]: chance.choice(line) for line in choices}
    for _ in range(30):
        line = chance.choice(choices)
        forms[line[0]] = line[1 - line.index(forms[line[0]])]
        for file, lines in LINES.items():
            text = "\n".join(forms.get(line[0], line[0]) for line in lines)
            project.write(file, HEAD + text if file == "a.py" else text)
        source = project.folder / "configs" / "a.yaml"
        assert content(drafted(source, cache)[0]) == content(drafted(source, None)[0]), forms
    assert len(list(cache.iterdir())) > 10
