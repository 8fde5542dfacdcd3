"""Time a command, and weigh all of its processes."""

import os
import shutil
import subprocess
import time
from contextlib import suppress
from dataclasses import dataclass
from statistics import median

import psutil


@dataclass
class Cost:
    wall: float
    cpu: float
    megabytes: float = 0

    def __str__(self):
        return f"{self.wall:.2f} s | {self.cpu:.2f} s | {self.megabytes:.0f} MB"


def empty_cache():
    """The one that bench.py made."""
    shutil.rmtree(os.environ["REROLL_CACHE"])
    os.mkdir(os.environ["REROLL_CACHE"])


def once(command, folder, status=0, weigh=False, before=empty_cache):
    """Weighing polls the processes, which takes a core, so most timed runs do not."""
    if before:
        before()
    started, peak = time.perf_counter(), 0
    with open(os.path.join(folder, "log"), "w+") as log:
        process = subprocess.Popen(list(map(str, command)), cwd=folder, stdout=log, stderr=log)
        while not (ended := os.wait4(process.pid, os.WNOHANG if weigh else 0))[0]:
            with suppress(psutil.Error):
                parent = psutil.Process(process.pid)
                family = [parent, *parent.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
            time.sleep(0.02 if time.perf_counter() - started < 10 else 0.5)
        wall = time.perf_counter() - started
        process.returncode = os.waitstatus_to_exitcode(ended[1])
        if process.returncode != status:
            log.seek(0)
            raise SystemExit(f"{command} failed:\n{log.read()}")
    return Cost(wall, ended[2].ru_utime + ended[2].ru_stime, peak / 1e6)


def interleaved(commands, folder, runs, status=0, before=empty_cache):
    """Median costs by name. A first round, not timed, weighs them and warms the disk's cache."""
    weights = {
        name: once(command, folder, status, weigh=True, before=before)
        for name, command in commands.items()
    }
    rounds = [
        {name: once(c, folder, status, before=before) for name, c in commands.items()}
        for _ in range(runs)
    ]
    return {
        name: Cost(
            median(costs[name].wall for costs in rounds),
            median(costs[name].cpu for costs in rounds),
            weights[name].megabytes,
        )
        for name in commands
    }
