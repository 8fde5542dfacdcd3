"""Write a project as one file: a notebook, a Quarto document or our own Markdown."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

SUFFIXES = {"notebook": ".ipynb", "qmd": ".qmd", "md": ".md"}


@dataclass(frozen=True)
class Code:
    text: str
    tags: tuple[str, ...] = ()


Cell = Code | str  # a string is Markdown

# Jupyter has no `rng` of its own. A build writes its seed into the first cell, so both draw alike.
SEEDING = (
    Code("seed = 1", ("parameters",)),
    Code("import numpy as np\n\nrng = np.random.default_rng(seed)"),
)


def as_typed(kind: str, markdown: str) -> str:
    """Someone else's Markdown, in which nothing is to be taken for Jinja."""
    if kind == "md" and re.search(r"\{[{%#]", markdown):
        return f"{{% raw %}}{markdown}{{% endraw %}}"
    return markdown


def text_of(kind: str, header: str, cells: Iterable[Cell]) -> str:
    """`kind` is a key of SUFFIXES, and `header` is YAML."""
    front_matter = f"---\n{header.strip()}\n---"
    filled = [cell for cell in cells if isinstance(cell, Code) or cell.strip()]
    if kind == "notebook":
        return _notebook(front_matter, filled)
    blocks = [_chunk(cell) if isinstance(cell, Code) else cell.strip("\n") for cell in filled]
    return "\n\n".join([front_matter, *blocks]) + "\n"


def _chunk(code: Code) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code.text))])
    options = [f"#| tags: [{', '.join(code.tags)}]"] if code.tags else []
    return "\n".join([fence + "{python}", *options, code.text.strip("\n"), fence])


def _notebook(front_matter: str, cells: list[Cell]) -> str:
    entries = [_entry("raw", front_matter)]
    for cell in cells:
        if isinstance(cell, Code):
            metadata = {"tags": list(cell.tags)} if cell.tags else {}
            unrun: dict[str, Any] = {"metadata": metadata, "execution_count": None, "outputs": []}
            entries.append(_entry("code", cell.text) | unrun)
        else:
            entries.append(_entry("markdown", cell))
    kernel = {"display_name": "Python 3", "language": "python", "name": "python3"}
    notebook = {
        "cells": [entry | {"id": f"cell-{i}"} for i, entry in enumerate(entries, start=1)],
        "metadata": {"kernelspec": kernel, "language_info": {"name": "python"}},
        "nbformat": 4,
        "nbformat_minor": 5,
    }
    return json.dumps(notebook, indent=1, ensure_ascii=False, sort_keys=True) + "\n"


def _entry(kind: str, text: str) -> dict[str, Any]:
    return {"cell_type": kind, "metadata": {}, "source": text.strip("\n").splitlines(keepends=True)}
