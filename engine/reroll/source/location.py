"""Find the file that a call names."""

import os
from pathlib import Path

from reroll.errors import Place, UsageError
from reroll.source.dialects import BY_SUFFIX, CONFIG_SUFFIXES
from reroll.system.paths import as_on_disk


def find_source(source: str | os.PathLike[str]) -> Path:
    """A path, or a NAME for configs/NAME.yaml."""
    source = os.fspath(source)
    for candidate in (source, *(f"configs/{source}{suffix}" for suffix in CONFIG_SUFFIXES)):
        if os.path.isfile(candidate):
            if Path(candidate).suffix.lower() not in BY_SUFFIX:
                hint = "give a .yaml config, or a .md, .qmd, .Rmd or .ipynb document"
                raise UsageError("reroll cannot build this kind of file", Place(candidate), hint)
            return as_on_disk(Path(os.path.abspath(candidate)))
    configs = Path("configs").glob("*")
    names = sorted(path.stem for path in configs if path.suffix in CONFIG_SUFFIXES)
    hint = f"the assignments here are {', '.join(names)}" if names else "try `reroll new NAME`"
    raise UsageError(f"there is no assignment or file `{source}`", hint=hint)
