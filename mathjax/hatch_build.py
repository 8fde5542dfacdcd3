"""Bundle MathJax while the package is built, so that neither git nor a user needs a copy."""

import subprocess
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

BUNDLE = "engine/reroll/resolve/mathjax.js"


class BundleMathJax(BuildHookInterface):  # type: ignore[type-arg]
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
        build_data["artifacts"].append(f"/{BUNDLE}")
