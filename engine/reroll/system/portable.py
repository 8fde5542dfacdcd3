"""All that reroll does differently from one operating system to another, in running processes."""

import errno
import os
import signal
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NoReturn


def deaf_to_ctrl_c() -> dict[str, Any]:
    """Arguments for Popen, so that Ctrl-C reaches only the caller, which then tidies up."""
    if sys.platform == "win32":
        return {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}
    return {"start_new_session": True}


def outliving_the_terminal() -> dict[str, Any]:
    """Arguments for Popen, for a process that must go on when the caller's window is closed."""
    if sys.platform == "win32":
        return {"creationflags": subprocess.CREATE_NO_WINDOW}  # a hidden console of its own
    return {"start_new_session": True}


def can_fork() -> bool:
    """macOS has fork, but its own libraries crash after one."""
    return sys.platform == "linux" and hasattr(os, "fork")


def fork(child: Callable[[], NoReturn]) -> int:
    """Run `child` in a copy of this process, and give the copy's id."""
    if sys.platform == "win32":
        raise OSError("Windows cannot fork")
    return os.fork() or child()


def wait_for(process_id: int) -> int:
    """The exit status of a forked process, as Popen would give it."""
    return os.waitstatus_to_exitcode(os.waitpid(process_id, 0)[1])


def has_children() -> bool:
    """Whether a forked process has left any process of its own. Asking psutil takes longer."""
    if sys.platform != "win32":
        try:
            os.waitpid(-1, os.WNOHANG)
        except ChildProcessError:
            return False
    return True


def keep_from_forks(descriptor: int) -> None:
    """A forked child that held a pipe open would hide its parent's death from the other end."""
    if sys.platform != "win32" and hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=lambda: os.dup2(0, descriptor, inheritable=False))


def cause_of_death(status: int) -> str:
    if status < 0:
        return signal.strsignal(-status) or f"signal {-status}"
    if status > 255:  # Windows tells of a crash by a code such as 0xC0000005
        return f"exit status 0x{status:08X}"
    return f"exit status {status}"


def usable_cores() -> int:
    if sys.platform == "linux" and hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def lower_priority() -> None:
    """Let other processes go first."""
    import psutil

    with suppress(psutil.Error, OSError):
        if sys.platform == "win32":
            psutil.Process().nice(psutil.BELOW_NORMAL_PRIORITY_CLASS)
        else:
            psutil.Process().nice(10)


def is_broken_pipe(error: OSError) -> bool:
    """Whether a write failed because the pipe has no reader. Windows reports that as EINVAL."""
    return error.errno == (errno.EINVAL if sys.platform == "win32" else errno.EPIPE)


def is_held_open(error: OSError) -> bool:
    """Windows will not replace a file that another program has open. Its codes are 5 and 32."""
    return getattr(error, "winerror", None) in (5, 32)
