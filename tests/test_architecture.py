import ast
import os
import re
import subprocess
import sys

import reroll
from support import REROLL, ROOT

PACKAGE = ROOT / "engine" / "reroll"
# From the bottom up.
LAYERS = [
    "text",
    "system",
    "stats",
    "plots",
    "document",
    "source",
    "cache",
    "compute",
    "weave",
    "markup",
    "citations",
    "resolve",
    "publish",
    "word",
    "pipeline",
    "verify",
    "diff",
    "classes",
    "workflows",
    "preview",
    "api",
    "cli",
]
# The rest of the package imports a part only through its __init__.py.
PARTS = ["cache", "citations", "word", "preview", "verify", "diff", "classes"]
BENEATH_ALL = ["errors", "limits"]
MOST_MODULES = 20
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
    "fit",
    "propagate",
    "best",
    "requirement",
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
        if "starter" not in path.parts and (path.parent != PACKAGE or path.stem[0] != "_"):
            yield path, path.relative_to(PACKAGE).parts[0].removesuffix(".py")


def folders(root):
    """Those that hold Python files, named from the root."""
    return {path.parent.relative_to(root) for path in root.rglob("*.py")}


def test_every_module_is_in_a_layer():
    assert {layer for _, layer in modules()} == {*LAYERS, *BENEATH_ALL}


def test_no_stage_imports_a_later_one():
    backwards = [
        (path.relative_to(PACKAGE).as_posix(), name)
        for path, layer in modules()
        for name in imports(path)
        if name.startswith("reroll.") and height(name.split(".")[1]) > height(layer)
    ]
    # The cache stores what compute saw a step do, and compute calls the cache's door.
    assert [
        (file, name)
        for file, name in backwards
        if not (file.startswith("cache/") and name.startswith("reroll.compute."))
    ] == []


def test_a_part_is_entered_only_by_its_door():
    inner = {
        f"reroll.{part}.{path.stem}"
        for part in PARTS
        for path in (PACKAGE / part).iterdir()
        if not path.name.startswith("__")
    }
    past_the_door = [
        (path.relative_to(PACKAGE).as_posix(), name)
        for path, layer in modules()
        for name in imports(path)
        if ".".join(name.split(".")[:3]) in inner and name.split(".")[1] != layer
    ]
    assert past_the_door == []


def test_a_build_imports_no_part_that_it_does_not_use(tmp_path):
    # Python lists each import on standard error, in the worker too.
    built = subprocess.run(
        [*REROLL, "build", "chuck", "--no-cache", "-o", tmp_path / "chuck.pdf"],
        cwd=ROOT,
        env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"},
        capture_output=True,
        text=True,
        check=True,
    )
    loaded = set(re.findall(r"(?m)^import time:.*\| +([\w.]+)$", built.stderr))
    assert {"reroll.compute.simulation", "reroll.publish.pdf.writer"} <= loaded
    optional = (*(f"reroll.{part}." for part in PARTS), "reroll.compute.r.", "IPython.")
    assert {name for name in loaded if f"{name}.".startswith(optional)} == {
        "reroll.cache",
        "reroll.cache.store",
    }


def test_no_folder_is_crowded():
    sizes = {folder: len(list((PACKAGE / folder).glob("[!_]*.py"))) for folder in folders(PACKAGE)}
    assert {folder: size for folder, size in sizes.items() if size > MOST_MODULES} == {}


def test_the_tests_mirror_the_package():
    ours = {folder.as_posix() for folder in folders(PACKAGE)}
    tested = {folder.as_posix() for folder in folders(ROOT / "tests")}
    of_the_whole = ("benchmarks", "releases", "reports")
    assert {folder for folder in tested - ours if not folder.startswith(of_the_whole)} == set()
    assert {folder.split("/")[0] for folder in ours} <= {folder.split("/")[0] for folder in tested}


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
            "claim",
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
