"""Find the file that a call names."""

import os
from pathlib import Path

from reroll.errors import Place, UsageError
from reroll.paths import as_on_disk
from reroll.source.job import CONFIGS, DOCUMENTS


def find_source(source: str | os.PathLike[str]) -> Path:
    """A path, or a NAME for configs/NAME.yaml."""
    source = os.fspath(source)
    for candidate in (source, *(f"configs/{source}{suffix}" for suffix in CONFIGS)):
        if os.path.isfile(candidate):
            if not candidate.lower().endswith(CONFIGS + DOCUMENTS):
                hint = "give a .yaml config, or a .md, .qmd, .Rmd or .ipynb document"
                raise UsageError("reroll cannot build this kind of file", Place(candidate), hint)
            return as_on_disk(Path(os.path.abspath(candidate)))
    names = sorted(path.stem for suffix in CONFIGS for path in Path("configs").glob(f"*{suffix}"))
    hint = f"the assignments here are {', '.join(names)}" if names else "try `reroll new NAME`"
    raise UsageError(f"there is no assignment or file `{source}`", hint=hint)
