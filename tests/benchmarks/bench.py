"""reroll against R Markdown, Quarto and an earlier release. Name benchmarks to run only those.

Each has a cache of its own, which is emptied before every run unless the heading says otherwise.
"""

import argparse
import compileall
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from measure import interleaved, once
from saving import add_sentence, previewing, replace_in

ROOT = Path(__file__).parents[2]
REROLL = [sys.executable, "-P", "-m", "reroll"]
RENDER = 'rmarkdown::render("chuck.Rmd", quiet=TRUE{})'


def config(name):
    return ROOT / "configs" / f"{name}.yaml"


def peers(r_code, quarto=True):
    found = {}
    has_r = shutil.which("Rscript") and shutil.which("pdflatex")
    if has_r and not subprocess.run(["Rscript", "-e", "library(rmarkdown)"]).returncode:
        found["R Markdown"] = ["Rscript", "-e", r_code]
    else:
        print("R Markdown is missing: it needs Rscript, the rmarkdown package and pdflatex.\n")
    if quarto and shutil.which("quarto"):
        found["Quarto"] = ["quarto", "render", "chuck.qmd", "--no-execute-daemon"]
    elif quarto:
        print("Quarto is missing: `quarto` is not on PATH.\n")
    return found


def table(costs, against=None):
    print("| | Wall | CPU | Peak memory |" + " reroll ÷ this: wall, CPU, memory |" * bool(against))
    print("| --- | --: | --: | --: |" + " --: |" * bool(against))
    for name, cost in costs.items():
        ratios = ""
        if against:
            pairs = zip(vars(costs[against]).values(), vars(cost).values(), strict=True)
            ratios = f" {', '.join(f'{ours / theirs:.2f}' for ours, theirs in pairs)} |"
        print(f"| {name} | {cost} |{ratios}")


def preview(folder, runs=7):
    """From saving a sentence to the server's sending the page, with a full cache"""
    for part in ("configs", "templates", "engine/simulations"):
        shutil.copytree(ROOT / part, folder / part)
    render = peers(RENDER.format(""), quarto=False).get("R Markdown")
    times = {"chuck": [], "chuck.qmd": [], "R Markdown": []}
    if render:
        once(render, folder)  # to warm the disk's cache
    for source, prose in (("chuck", "templates/chuck.md"), ("chuck.qmd", "chuck.qmd")):
        with previewing([*REROLL, "preview", source, "--no-open"], folder) as wait_for:
            for _ in range(runs):
                started = time.perf_counter()
                wait_for("page", add_sentence(folder / prose))
                times[source].append(time.perf_counter() - started)
                wait_for("pdf", "ready")  # so that R has the machine to itself
                if render and source == "chuck":
                    times["R Markdown"].append(once(render, folder, before=None).wall)
    walls = {name: median(each) for name, each in times.items() if each}
    print("| | Wall | Share of R Markdown's |\n| --- | --: | --: |")
    for name, wall in walls.items():
        share = f"{wall / walls['R Markdown']:.3f}" if render else ""
        print(f"| {name} | {wall:.2f} s | {share} |")


def rebuild(folder, runs=7):
    """`build` after a change of prose, with a full cache"""
    # The last chunk lists the file's own text, so any edit reruns them all. reroll needs no such.
    text = (folder / "chuck.qmd").read_text(encoding="utf-8")
    (folder / "plain.qmd").write_text(text.partition("# Code appendix")[0], encoding="utf-8")
    ours = {
        "reroll": [*REROLL, "build", "chuck.qmd"],
        "reroll, without the last chunk": [*REROLL, "build", "plain.qmd"],
    }
    for command in ours.values():
        once(command, folder, before=None)

    def edit():
        add_sentence(folder / "chuck.qmd")
        add_sentence(folder / "plain.qmd")

    commands = ours | peers(RENDER.format(""), quarto=False)
    table(interleaved(commands, folder, runs, before=edit), "reroll")


def first(folder, runs=7):
    """A first build, with an empty cache"""
    commands = {"reroll": [*REROLL, "build", "chuck.qmd"], **peers(RENDER.format(""))}
    table(interleaved(commands, folder, runs), "reroll")


def twenty(folder, runs=1):
    """Twenty seeds, with an empty cache"""
    batch = 'rm -rf out; exec "$@" batch chuck.qmd --seeds 1-20 -o out'
    loop = "for (seed in 1:20) " + RENDER.format(", params=list(seed=seed), envir=new.env()")
    commands = {"reroll": ["sh", "-c", batch, "sh", *REROLL], **peers(loop, quarto=False)}
    table(interleaved(commands, folder, runs), "reroll")


def study(folder, runs=3):
    """A study whose results take a minute"""
    shutil.copytree(Path(__file__).with_name("study"), folder, dirs_exist_ok=True)
    # The size that takes a minute here, by two short runs that differ only in their size.
    run = [*REROLL, "run", "study.yaml", "--no-cache", "-P"]
    once([*run, "days=2"], folder)
    short, longer = (once([*run, f"days={days}"], folder).wall for days in (2, 102))
    days = round(60 * 100 / (longer - short))
    build = [*REROLL, "build", "study.yaml", "-P", f"days={days}"]
    cold = once(build, folder).wall
    edits = {
        "A changed label": lambda: replace_in(folder / "study.py", "Mean wait", "Mean wait again"),
        "A changed sentence": lambda: add_sentence(folder / "study.md"),
    }
    walls = {}
    for name, edit in edits.items():
        walls[name] = median(once(build, folder, before=edit).wall for _ in range(runs))
    print("| | Cache | Wall |\n| --- | --- | --: |")
    print(f"| First build, of {days:,} days | empty | {cold:.1f} s |")
    for name, wall in walls.items():
        print(f"| {name} | full | {wall:.1f} s |")


def quick(folder, runs=9):
    """Commands that should not keep anyone waiting, with an empty cache"""
    (folder / "slip.yaml").write_text("title: T\ntemplate: chuck.qmd\nautor: A\n")
    commands = {"--help": [*REROLL, "--help"], "run chuck": [*REROLL, "run", config("chuck")]}
    slip = interleaved({"an unknown key": [*REROLL, "build", "slip.yaml"]}, folder, runs, status=1)
    table(interleaved(commands, folder, runs) | slip)


def samples(folder, runs=3):
    """The sample reports, with an empty cache"""
    names = sorted(path.stem for path in ROOT.glob("configs/*.yaml"))
    table(interleaved({name: [*REROLL, "build", config(name)] for name in names}, folder, runs))


def scale(folder):
    """Ten times the work, with an empty cache"""
    paragraph = "Each of these sentences is here only to fill a part of the page. " * 9 + "\n\n"
    kinds = {
        ("pages", 10): lambda n: "".join(f"# Part {k}\n\n{paragraph * 5}" for k in range(n)),
        ("formulas", 200): lambda n: "".join(
            f"So $x^{{{k}}} = \\frac1{{{k}}}$.\n\n" for k in range(n)
        ),
        ("table rows", 500): lambda n: (
            "| k | Square | Root |\n|---|---|---|\n"
            + "".join(f"| {k} | {k * k} | {k**0.5:.3f} |\n" for k in range(n))
        ),
        ("code lines", 500): lambda n: (
            "```python\n" + "".join(f"total = max(total, {k})  # step\n" for k in range(n)) + "```"
        ),
    }
    print("| | Wall | Ten times as many | Ratio | Memory | Ten times as many |")
    print("| --- | --: | --: | --: | --: | --: |")
    for (name, size), document in kinds.items():
        costs = []
        for count in (size, 10 * size):
            (folder / "long.md").write_text(document(count))
            costs.append(once([*REROLL, "build", "long.md"], folder, weigh=True))
        small, large = costs
        print(
            f"| {size} {name} | {small.wall:.1f} s | {large.wall:.1f} s "
            f"| {large.wall / small.wall:.1f} "
            f"| {small.megabytes:.0f} MB | {large.megabytes:.0f} MB |"
        )


def dense(folder):
    """A plot of a million points, against one of a hundred, with an empty cache"""
    print("| | More time | More bytes |\n| --- | --: | --: |")
    for call in ("scatter(x, y, s=1)", "plot(y)", "scatter(x, y, c=y, s=1)"):
        costs = []
        for points in (100, 1_000_000):
            code = f"import matplotlib.pyplot as plt\nx, y = rng.normal(size=(2, {points}))"
            (folder / "dots.md").write_text(f"```{{python}}\n{code}\nplt.{call}\n```\n")
            wall = once([*REROLL, "build", "dots.md"], folder).wall
            costs.append((wall, (folder / "dots.pdf").stat().st_size))
        seconds, size = (large - small for small, large in zip(*costs, strict=True))
        print(f"| `{call}` | {seconds:.1f} s | {size / 1e6:.2f} MB |")


DRAWS_ALONE = """
import numpy as np, os, sys
cores = len(os.sched_getaffinity(0))
for core in range(cores):
    if not os.fork():
        rng = np.random.Generator(np.random.PCG64(core))
        for _ in range(10**9 // cores // 2**16):
            for left in (52, 51, 50):
                rng.integers(left, size=2**16, dtype=np.uint16)
        sys.exit()
for core in range(cores):
    os.wait()
"""


def big(folder):
    """Big runs, with an empty cache"""
    hands = ["run", config("twentyone"), "-P", "attempts=[1e9]", "-P", "repeats=1"]
    commands = {
        "a billion hands": [*REROLL, *hands],
        "NumPy's draws alone": [sys.executable, "-c", DRAWS_ALONE],
    }
    table(interleaved(commands, folder, 2), "a billion hands")
    print()
    million = ["build", config("chuck"), "-P", "rounds=1e6", "-P", "gamblers=1e6"]
    table({"chuck, a million rounds and gamblers": once([*REROLL, *million], folder, weigh=True)})


def beside_earlier(folder, *words):
    """One run of a command, and one by the Python that REROLL_EARLIER names."""
    pythons = {"reroll": sys.executable, "The earlier release": os.environ.get("REROLL_EARLIER")}
    costs = {}
    for name, python in pythons.items():
        if python:
            shutil.rmtree(folder / "reports", ignore_errors=True)
            costs[name] = once([python, *REROLL[1:], *words], folder, weigh=True)
        else:
            print("An earlier release is missing: set REROLL_EARLIER to its Python.\n")
    table(costs, "reroll")


def sweep(folder):
    """chuck under 1,000 seeds; `sweep` uses no cache"""
    beside_earlier(folder, "sweep", config("chuck"))


def roster(folder):
    """A class of 60, each with a variant of chuck; `batch` uses no cache"""
    rows = "".join(f"Student {number},{number:05}\n" for number in range(60))
    (folder / "roster.csv").write_text(f"Name,SID\n{rows}")
    beside_earlier(folder, "batch", config("chuck"), "--roster", "roster.csv")


if __name__ == "__main__":
    repeated = (preview, rebuild, first, twenty, study, quick, samples)
    benchmarks = {each.__name__: each for each in (*repeated, scale, dense, big, sweep, roster)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(benchmarks))
    parser.add_argument("--runs", type=int, help="how many timed runs to take the median of")
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - benchmarks.keys():
        parser.error(f"no benchmark {min(unknown)}; there are: {', '.join(benchmarks)}")
    compileall.compile_dir(ROOT / "engine" / "reroll", quiet=1)  # as installing does
    print(f"{os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}")
    for name in arguments.names or benchmarks:
        with tempfile.TemporaryDirectory() as scratch, tempfile.TemporaryDirectory() as cache:
            os.environ["REROLL_CACHE"] = cache
            shutil.copytree(Path(__file__).with_name("peers"), scratch, dirs_exist_ok=True)
            print(f"\n## {benchmarks[name].__doc__} (`{name}`)\n", flush=True)
            if arguments.runs and benchmarks[name] in repeated:
                benchmarks[name](Path(scratch), arguments.runs)
            else:
                benchmarks[name](Path(scratch))
