"""After any edits, a build with the cache is the same as one without."""

# ruff: noqa: E501 (each function of the study is one line)

import csv
import random
import shutil
from collections import Counter

import matplotlib
import pandas as pd
import pytest

from cache.builds import content, drafted, said
from reroll.system.processes import cleanup

HEAD = """
import csv, os, random, tempfile, time, rules
import matplotlib as mpl, numpy as np, pandas as pd, scipy.io
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from reroll import figure, result
def slow(value): time.sleep(0.011); return value
"""
# A line with bars has several forms. The first can be kept, and the others share state in all the
# ways that a student's code does.
FORMS = {
    "a.py": r"""
        K = 1 | K = 2
        LOG = [] | LOG = [0]
        COLOURS = ["white", "red"] | COLOURS = ["white", "blue"]
        mpl.colormaps.register(mpl.colors.ListedColormap(COLOURS), name="own", force=True)
        csv.register_dialect("own")
        own = np.random.default_rng(1) | own = np.random.default_rng(2)
        @dataclass | @dataclass(eq=False)
        class Plan: cost: int = 1 | class Plan: cost: int = 2
        PLANS = [Plan(), Plan(5)]
        @pd.api.extensions.register_series_accessor("own")
        class Own: __init__ = lambda s, _: None; n = 1 | class Own: __init__ = lambda s, _: None; n = 2
        def scale(x, by=1): return K * x * by | def scale(x, by=3): return K * x * by
        def is_first(plan): return plan is PLANS[0]
        def fields(): return len(next(csv.reader(["1;2"], "own")))
        def scratch(): path = tempfile.mkdtemp() + "/t"; Path(path).write_text("5"); return path
        @cache
        def luck(n): return random.random() | def luck(n): return n / 2
        @result(keep=True) | @result
        def a(rng): return slow(scale(rng.random())) | def a(): LOG.append(own.random()); return slow(1)
        @result | @result(keep=True)
        def b(): return slow(PLANS[0]) | def b(p): return slow(Plan(p)) | def b(p): Plan.cost += p; return PLANS[1]
        @result
        def c(a, b): return a + b.cost | def c(a, b): b.cost += 1; return a | def c(): return slow(luck(1))
        @result(keep=True) | @result
        def d(c): return slow(c + rules.bonus() + len(LOG)) | def d(): return slow(own.random())
        @result
        def e(p): Path("m.txt").write_text(str(p)); return 0 | def e(): csv.register_dialect("own", delimiter=";"); Path("m.txt").write_text("0")
        @result(keep=True) | @result
        def f(e): return slow([Path("m.txt").read_text(), fields()]) | def f(): return globals()["K"]
        @result(keep=True) | @result
        def g(): return slow([scipy.io.mmread("d.mtx").sum(), os.environ["TEMPERATURE"], Path("../latest").resolve().read_text()])
        @result
        def h(): return int(pd.Series([0]).own.n) | def h(): return slow(Path(scratch()).read_text())
        @figure
        def heat(ax): ax.axis("off"); ax.imshow([[1, 2]], cmap="own") | def heat(ax, c): ax.axis("off"); ax.imshow([[c, random.random(), 0]], cmap="own")
    """,
    "rules.py": """
        STATE = [1] | STATE = [2]
        def bonus(): return STATE[0] | def bonus(): STATE[0] += 1; return 5
    """,
    "configs/d.mtx": """
        %%MatrixMarket matrix array real general
        1 1
        3 | 4
    """,
    "configs/a.yaml": """
        title: T
        template: a.md
        simulation: ../a.py
        appendices: false
        params: {p: 1} | params: {p: 2}
        seed: 1 | seed: 2
    """,
    "configs/a.md": """
        {{ [a, c, d, e, p] }} {{ f }} {{ g }} {{ h }} {{ is_first(b) }} {{ fields() }}
        {{ b.cost }} {{ LOG }} | {{ scale(2) }} {{ b == PLANS[0] }}

        ![Heat.]({{ heat }}) | ![Warmth.]({{ heat }})

        {{ luck(1) }} | Prose.
    """,
    "TEMPERATURE": "20 | 30",
    "latest": "jan.csv | feb.csv",
}
LINES = {
    file: [line.strip().split(" | ") for line in text.strip().split("\n")]
    for file, text in FORMS.items()
}


@pytest.fixture
def scratch(tmp_path_factory, monkeypatch):
    """As a worker has. Afterwards, the libraries are as they were."""
    folder = tmp_path_factory.mktemp("scratch")
    monkeypatch.setenv(cleanup.MARK, str(folder))
    monkeypatch.setattr("tempfile.tempdir", str(folder))
    yield folder
    csv.unregister_dialect("own")
    matplotlib.colormaps.unregister("own")
    del pd.Series.own


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.*(Overwriting the cmap|registration of accessor)")
def test_after_any_edits_the_cache_gives_what_no_cache_does(project, cache, scratch, monkeypatch):
    def save(file):
        lines = (line[chosen.get((file, n), 0)] for n, line in enumerate(LINES[file]))
        text = "\n".join(lines)
        if file == "TEMPERATURE":
            monkeypatch.setenv(file, text)
        elif file == "latest":
            (project.folder / file).unlink(missing_ok=True)
            (project.folder / file).symlink_to(text)
        else:
            project.write(file, HEAD + text if file == "a.py" else text + "\n")

    monkeypatch.setenv("REROLL_SLOW_SECONDS", "0.01")
    chance, chosen, outcomes = random.Random(0), {}, Counter()
    for month in ("jan", "feb"):
        project.write(f"{month}.csv", month)
    for file in LINES:
        save(file)
    places = [(f, n) for f in LINES for n, line in enumerate(LINES[f]) if len(line) > 1]
    for place in chance.sample(places, len(places)):
        # Undoing an edit now and then keeps the code mostly of the kind that can be kept.
        undone = chance.choice(list(chosen)) if len(chosen) > 2 else place
        chosen.pop(undone, None)
        chosen[place] = chance.randrange(1, len(LINES[place[0]][place[1]]))
        for file in {place[0], undone[0]}:
            save(file)
        source = project.folder / "configs" / "a.yaml"
        right = content(drafted(source, None)[0])
        for _ in range(2):
            assert content(drafted(source, cache)[0]) == right, chosen
            outcomes.update(note.split()[0] for note in said)
            shutil.rmtree(scratch)
            scratch.mkdir()
    assert outcomes["reused"] > 10 and outcomes["could"] > 2, outcomes
