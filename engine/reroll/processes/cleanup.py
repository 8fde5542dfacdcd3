"""End the processes that belong to a scratch folder, and remove the folder.

Run as a script this is the guard, which does so when its input closes. That happens even when
reroll is killed outright. A thread in a worker could not do it: one long call into a C library
would keep the thread from running.
"""

import os
import sys

TYPE_CHECKING = False  # as in `typing`, which is slow to import

if TYPE_CHECKING:  # the guard imports nothing until it has to act
    from psutil import Process

# Every process inherits this variable, so it can be found even when its parent has gone.
MARK = "REROLL_SCRATCH"
PATIENCE = 3  # seconds


def end_processes(folder: str, leader: int | None = None) -> None:
    """All but this one. `leader` is known to be among them, whatever its variables say."""
    import time

    import psutil

    deadline = time.monotonic() + PATIENCE
    while found := _living(folder, leader):
        is_late = time.monotonic() > deadline
        for process in found:
            try:
                # A tracker frees semaphores and shared memory once the rest are gone, and exits.
                if is_late or "resource_tracker" not in " ".join(process.cmdline()):
                    process.kill()
            except psutil.Error:
                continue
        if is_late:
            return
        leader = None
        time.sleep(0.002)


def _living(folder: str, leader: int | None) -> "list[Process]":
    import psutil

    found: dict[int, Process] = {}
    others: dict[int, list[Process]] = {}  # by the id of the parent
    for process_id in psutil.pids():
        try:
            process = psutil.Process(process_id)
            if process_id == os.getpid() or process.status() == psutil.STATUS_ZOMBIE:
                continue
            if process_id == leader or _belongs(process, folder):
                found[process_id] = process
            else:
                others.setdefault(process.ppid(), []).append(process)
        except (psutil.Error, OSError):  # it has ended, or is another user's
            continue
    parents = list(found)
    while parents:  # those that were started with no variables
        parent = found[parents.pop()]
        for child in others.pop(parent.pid, []):
            if child.create_time() >= parent.create_time():  # Windows reuses a dead parent's id
                found[child.pid] = child
                parents.append(child.pid)
    return list(found.values())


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
