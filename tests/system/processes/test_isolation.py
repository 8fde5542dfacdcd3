import gc
import json
from pathlib import Path

import psutil
import pytest

from reroll.system.processes.isolation import isolated
from reroll.system.processes.workers import Worker
from support import reroll
from workflows.dice import command, dice, has_ended

# Each run leaves a weak reference to an array of its module where the next run can see it.
WITNESS = """
import sys, weakref
import numpy as np

TABLE = np.zeros(10)
earlier = vars(sys).setdefault("earlier_tables", [])
held = sum(table() is not None for table in earlier)
earlier.append(weakref.ref(TABLE))

@result
def check(seed):
    assert seed == 1 or held == 0, f"{held} earlier runs are still in memory"
    assert seed != 3, "this one fails"
    return held
"""


@pytest.mark.slow
@pytest.mark.parametrize(("name", "last"), [("sweep", 24), ("batch", 4)])
def test_a_worker_holds_nothing_of_an_earlier_run_even_one_that_failed(project, name, last):
    dice(project, WITNESS)
    done = command(name, "a", "--seeds", f"1-{last}", "--jobs", 1)
    assert "this one fails" in done.out + done.err
    assert "still in memory" not in done.out + done.err


@pytest.mark.slow
def test_an_isolated_call_leaves_the_workers_libraries_exempt_from_collection():
    with Worker() as worker:
        worker.call(int)  # they become exempt after its first call
        assert worker.call(isolated, int, "7") == 7
        assert worker.call(gc.get_freeze_count) > 0


MEDDLER = """
import builtins, os, string

@result
def meddle():
    seen = [string.digits, os.environ.get("MEDDLED", "no"), hasattr(builtins, "meddled")]
    string.digits, os.environ["MEDDLED"], builtins.meddled = "changed", "yes", True
    assert seen == ["0123456789", "no", False]
    return 1

from jinja2.filters import FILTERS
FILTERS["length"] = lambda value, usual=FILTERS["length"]: usual(value) + 1
"""


@pytest.mark.slow
def test_whatever_the_code_does_to_its_process_a_batch_equals_single_builds(project, either_system):
    dice(project, MEDDLER, "{{ 'ab' | length }}")
    assert reroll("batch", "a", "--seeds", "1-2", "--jobs", 1, "-o", "many").returncode == 0
    assert reroll("build", "a", "--seed", 2, "-o", "one.pdf").returncode == 0
    assert Path("many/a-seed-2.pdf").read_bytes() == Path("one.pdf").read_bytes()
    assert command("sweep", "a", "--seeds", "1-2", "--jobs", 1).status == 0


@pytest.mark.slow
def test_a_crash_or_a_hang_costs_one_report_and_leaves_no_process(project, either_system):
    code = """
import os, subprocess, sys, time
@result
def trouble(seed):
    child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(999)"])
    open(f"child-{seed}", "w").write(str(child.pid))
    if seed == 1:
        os._exit(7)
    time.sleep(999 if seed == 3 else 0)
"""
    dice(project, code)
    done = command("sweep", "a", "--seeds", "1-3", "--jobs", 2, "--timeout", 15, "--json")
    failures = {each["seed"]: each["message"] for each in json.loads(done.out)["failures"]}
    assert failures.keys() == {1, 3}
    assert "exit status 7" in failures[1]
    assert "time limit" in failures[3]
    children = [int(path.read_text()) for path in Path("configs").glob("child-*")]
    assert len(children) == 3
    assert not [
        pid for pid in children if psutil.pid_exists(pid) and not has_ended(psutil.Process(pid))
    ]
