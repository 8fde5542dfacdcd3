import ast
import re
import subprocess
import sys

import reroll
from support import ROOT

PACKAGE = ROOT / "engine" / "reroll"
# From the bottom up; whatever is not named lies beneath them all.
LAYERS = [
    "processes",
    "text",
    "stats",
    "plots",
    "document",
    "source",
    "caching",
    "compute",
    "weave",
    "markup",
    "resolve",
    "publish",
    "pipeline",
    "classes",
    "workflows",
    "api",
    "cli",
]
STATISTICS = [
    "mean",
    "proportion",
    "quantile",
    "trials",
    "absorb",
    "batch_means",
    "bootstrap",
    "difference",
    "ratio",
    "runs_needed",
    "sensitivity",
    "warmup_length",
]


def imports(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


def height(name):
    return LAYERS.index(name) if name in LAYERS else -1


def modules():
    for path in PACKAGE.rglob("*.py"):
        if "starter" not in path.parts and not path.name.startswith("__"):
            yield path, path.relative_to(PACKAGE).parts[0].removesuffix(".py")


def test_no_stage_imports_a_later_one():
    backwards = [
        (path.name, name)
        for path, layer in modules()
        for name in imports(path)
        if name.startswith("reroll.") and height(name.split(".")[1]) > height(layer)
    ]
    assert backwards == []


def test_only_the_command_line_prints():
    printers = {
        layer
        for path, layer in modules()
        for node in ast.walk(ast.parse(path.read_text()))
        if isinstance(node, ast.Call) and ast.unparse(node.func) in ("print", "sys.exit")
    }
    assert printers == {"cli"}


def test_simulations_use_only_the_public_names():
    used = {name for path in ROOT.glob("engine/simulations/*.py") for name in imports(path)}
    ours = {name.removeprefix("reroll.") for name in used if name.startswith("reroll.")}
    for path in ROOT.glob("engine/simulations/*.py"):
        ours.update(re.findall(r"\breroll\.(\w+)", path.read_text(encoding="utf-8")))
    assert {"result", "figure", "replicate"} <= ours <= set(reroll.__all__)


def test_the_public_names_are_these_and_load_no_typesetter():
    assert sorted(reroll.__all__) == sorted(
        [
            "build",
            "run",
            "result",
            "figure",
            "Estimate",
            "ReportError",
            "replicate",
            "plots",
            *STATISTICS,
        ]
    )
    code = (
        "import sys; from reroll import *; print({'matplotlib', 'weasyprint'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
