"""Fetch MathJax and citeproc-js while the package is built, so that git needs no copy."""

import subprocess
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

BUNDLE = "engine/reroll/resolve/math/mathjax.js"
CITEPROC = "engine/reroll/citations/csl/vendor"


class BundleJavaScript(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if self.target_name != "wheel":
            return
        root = Path(self.root)
        # From PATH: the deno package cannot find its own binary under pip's build isolation.
        command = ("deno bundle --quiet --frozen --minify --format iife --platform browser").split()
        subprocess.run(
            [*command, "--output", str(root / BUNDLE), "typeset.js"],
            cwd=root / "mathjax",
            check=True,
        )
        command = "deno run --quiet --frozen --allow-read --allow-write copy.js".split()
        subprocess.run([*command, str(root / CITEPROC)], cwd=root / "citeproc", check=True)
        build_data["artifacts"] += [f"/{BUNDLE}", f"/{CITEPROC}/"]
