"""End the processes that belong to a scratch folder, and remove the folder.

Run as a script this is the guard, which does so when its input closes. That happens even when
reroll is killed outright. A thread in a worker could not do it: one long call into a C library
would keep the thread from running.
"""

import os
import sys
from contextlib import suppress

TYPE_CHECKING = False  # as in `typing`, which is slow to import

if TYPE_CHECKING:  # the guard imports little until it has to act
    from psutil import Process

# Every process inherits this variable, so it can be found even when its parent has gone.
MARK = "REROLL_SCRATCH"
PATIENCE = 3  # seconds


def end_processes(folder: str, leader: int | None = None) -> None:
    """This process is spared. `leader` is included even if it has lost the marking variable."""
    import time

    import psutil

    deadline = time.monotonic() + PATIENCE
    found: set[Process] = set()
    # On Windows a killed process lingers with its files open, and its variables cannot be read.
    while found := _living(found | _members(folder, leader)):
        is_late = time.monotonic() > deadline
        for process in found:
            if is_late or not _is_tracker(process):
                with suppress(psutil.Error):
                    process.kill()
        if is_late:
            return
        leader = None
        time.sleep(0.002)


def _members(folder: str, leader: int | None) -> "set[Process]":
    """Those with the mark, and their descendants, whose variables may be cleared or hidden.

    Only these are asked for more: on Windows, each status or parent costs a list of all processes.
    """
    import psutil

    marked = set()
    for process_id in psutil.pids():
        with suppress(psutil.Error, OSError):  # it has ended, or is another user's
            process = psutil.Process(process_id)
            if process_id != os.getpid() and (process_id == leader or _belongs(process, folder)):
                marked.add(process)
    members = set[psutil.Process]()
    for process in sorted(marked, key=lambda each: each.pid):
        if process not in members:
            members.add(process)
            with suppress(psutil.Error, OSError):
                members.update(process.children(recursive=True))
    return {process for process in members if process.pid != os.getpid()}


def _living(processes: "set[Process]") -> "set[Process]":
    import psutil

    living = set()
    for process in processes:
        with suppress(psutil.Error, OSError):
            if process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                living.add(process)
    return living


def _is_tracker(process: "Process") -> bool:
    """A tracker frees semaphores and shared memory once the rest are gone, and exits."""
    import psutil

    try:
        return "resource_tracker" in " ".join(process.cmdline())
    except (psutil.Error, OSError):
        return False


def _belongs(process: "Process", folder: str) -> bool:
    own = process.environ().get(MARK, "")
    return own == folder or own.startswith(folder + os.sep)


def _guard(folder: str) -> None:
    """Each line of input names one more file to remove, in place of the last."""
    last_line = b""
    for line in sys.stdin.buffer:
        last_line = line
    import shutil
    import site

    site.main()  # which finds psutil; the guard starts without it, to start fast
    end_processes(folder)
    shutil.rmtree(folder, ignore_errors=True)
    partial = bytes.fromhex(last_line.decode())
    if partial and os.path.exists(partial):
        os.remove(partial)


if __name__ == "__main__":
    _guard(sys.argv[1])
