"""Find Pandoc, and have it turn its tree into a Word file."""

import json
import re
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from reroll.errors import ReportError
from reroll.system import installed
from reroll.word.elements import Json

OLDEST = (2, 17)


@dataclass(frozen=True)
class Pandoc:
    program: str
    tree_version: list[int]  # the only version of the JSON tree that this Pandoc reads

    def write(self, blocks: Sequence[Json], reference: bytes, files: Mapping[str, bytes]) -> bytes:
        """`files` are the images that the blocks name."""
        tree = {"pandoc-api-version": self.tree_version, "meta": {}, "blocks": blocks}
        with tempfile.TemporaryDirectory() as folder:
            for name, data in {**files, "reference.docx": reference}.items():
                Path(folder, name).write_bytes(data)
            options = ["--from=json", "--to=docx", "--reference-doc=reference.docx"]
            # Its own data folder may hold the user's templates, which would change the file.
            options += ["--data-dir=.", "--output=report.docx"]
            _run(self.program, options, json.dumps(tree), folder)
            return Path(folder, "report.docx").read_bytes()


def find_pandoc() -> Pandoc:
    """The first that is new enough. An old one on the PATH does not hide Quarto's."""
    system = installed.this_system()
    problems = []
    for program in installed.find_pandocs(system):
        try:
            return _checked(program)
        except ReportError as error:
            problems.append(str(error))
    raise ReportError(
        f"a Word file needs Pandoc {OLDEST[0]}.{OLDEST[1]} or later, and none was found",
        hint=installed.pandoc_hint(system),
        detail="\n".join(problems),
    )


def _checked(program: str) -> Pandoc:
    version = re.search(r"(\d+)\.(\d+)", _run(program, ["--version"]))
    if not version or (int(version[1]), int(version[2])) < OLDEST:
        raise ReportError(f"{program} is version {version[0] if version else 'unknown'}")
    empty = json.loads(_run(program, ["--from=commonmark", "--to=json"]))
    return Pandoc(program, empty["pandoc-api-version"])


def _run(program: str, options: list[str], given: str = "", folder: str | None = None) -> str:
    try:
        done = subprocess.run(
            [program, *options], input=given.encode(), cwd=folder, capture_output=True, check=False
        )
    except OSError as error:
        raise ReportError(f"{program} cannot be run: {error.strerror}") from error
    if done.returncode:
        raise ReportError(f"{program} failed", detail=done.stderr.decode(errors="replace"))
    return done.stdout.decode(errors="replace")
