"""What a build loads, and when."""

import os
import re
import subprocess
import sys

import pytest

from reroll.cache import kept, using
from reroll.errors import ReportError
from reroll.source.job import Request
from reroll.source.load import load_job
from reroll.system.processes.workers import ONE_THREAD
from support import REROLL

PLOTTED = """---
title: A line
---

```{python}
import matplotlib.pyplot as plt

plt.plot([1, 2])
plt.show()
```
"""


@pytest.mark.slow
def test_a_change_of_prose_loads_neither_the_plotter_nor_the_checker_of_configs(tmp_path):
    source = tmp_path / "work" / "line.qmd"
    source.parent.mkdir()
    variables = {"PYTHONPROFILEIMPORTTIME": "1", "REROLL_SLOW_SECONDS": "0"}

    def loaded_by(prose):
        source.write_text(f"{PLOTTED}\n{prose}\n")
        built = subprocess.run(
            [*REROLL, "build", source],
            env=os.environ | variables,
            capture_output=True,
            text=True,
            check=True,
        )
        return set(re.findall(r"(?m)^import time:.*\| +(\w+)$", built.stderr))

    slow = {"matplotlib", "pydantic"}
    assert slow <= loaded_by("It rises.")
    assert slow & loaded_by("It goes up.") == set()


@pytest.mark.slow
def test_numpy_is_held_to_one_thread_before_an_option_loads_it():
    code = """if True:
        import os, sys
        from reroll.cli.main import main

        def stop_at_numpy(event, details):
            if event == "import" and details[0].startswith("numpy"):
                print(*(name for name in os.environ if name.endswith("_THREADS")), flush=True)
                os._exit(0)

        sys.addaudithook(stop_at_numpy)
        main(["batch", "missing.yaml", "--seeds", "1", "--seed", "random"])
    """
    bare = {name: value for name, value in os.environ.items() if not name.endswith("_THREADS")}
    said = subprocess.check_output([sys.executable, "-c", code], env=bare, text=True)
    assert set(said.split()) == set(ONE_THREAD)


def test_a_kept_config_is_the_one_that_was_typed(tmp_path):
    source = tmp_path / "a.md"

    def job(settings, **keeping):
        source.write_text(f"---\n{settings}\n---\n\nText.\n")
        return load_job(source, Request(), **keeping)

    with using(tmp_path / "cache"):
        for settings in 2 * ["params: {n: 29}", "params: {n: '29'}"]:
            fresh, recalled = job(settings), job(settings, keep=kept)
            assert recalled.config == fresh.config
            assert type(recalled.params["n"]) is type(fresh.params["n"])
            with pytest.raises(ReportError, match="seed"):
                job(f"{settings}\nseed: -1", keep=kept)
    assert len(list((tmp_path / "cache").iterdir())) == 2
