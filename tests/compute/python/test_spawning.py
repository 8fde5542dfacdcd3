"""Users' own parallel code, where a new process starts empty."""

import json
import multiprocessing
from pathlib import Path

import pytest

from support import reroll

METHODS = [m for m in ("spawn", "forkserver") if m in multiprocessing.get_all_start_methods()]
CODE = """
import multiprocessing, threading
from dataclasses import dataclass
from functools import cache

OFFSET, scale = 100, None
LOCK = threading.Lock()

@dataclass
class Roll:
    value: int

@cache
def fibonacci(n):
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)

def start(factor):
    global scale
    scale = factor

def work(roll):
    return Roll(OFFSET + scale * fibonacci(roll.value))

def locked(roll):
    with LOCK:
        return roll

def in_parallel(method):
    with multiprocessing.get_context(method).Pool(1, start, [2]) as pool:
        try:
            pool.map(locked, [1])
        except Exception as error:
            assert "`locked` cannot go to another process" in str(error)
        rolls = pool.map(work, [Roll(5), Roll(10)])
    assert all(isinstance(roll, Roll) for roll in rolls)
    return [roll.value for roll in rolls]
"""


def results(source):
    done = reroll("run", source, "--json")
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout)["results"]


@pytest.mark.slow
@pytest.mark.parametrize("method", METHODS)
def test_multiprocessing_works_from_a_simulation_and_from_a_chunk(project, method):
    call = f"in_parallel({method!r})"
    simulation = f"{CODE}\nfrom reroll import result\n@result\ndef x(): return {call}"
    assert results(project.assignment(simulation=simulation))["x"] == [110, 210]
    assert results(project.write("a.qmd", f"```{{python}}{CODE}\nx = {call}\n```"))["x"] == [
        110,
        210,
    ]


@pytest.mark.slow
@pytest.mark.skipif(not Path("/dev/shm").is_dir(), reason="shared memory has no folder here")
def test_joblib_leaves_nothing_behind(project):
    code = """
    import os, numpy, joblib
    from reroll import result

    @result
    def x():
        large = numpy.ones(10**6)
        total = sum(joblib.Parallel(2)(joblib.delayed(numpy.sum)(large) for _ in range(3)))
        made = [name for name in os.listdir("/dev/shm") if str(os.getpid()) in name]
        return {"total": total, "made": made}
    """
    found = results(project.assignment(simulation=code))["x"]
    assert found["total"] == 3e6
    assert found["made"]
    assert not [name for name in found["made"] if Path("/dev/shm", name).exists()]
