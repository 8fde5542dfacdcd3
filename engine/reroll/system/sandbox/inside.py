"""The sandbox's side of a call."""

import json
import os
import pickle
import sys
from contextlib import suppress
from dataclasses import asdict
from typing import NoReturn

from reroll import limits
from reroll.errors import ReportError
from reroll.system.processes import garbage, scratch


def serve() -> NoReturn:
    request, replies = sys.stdin.buffer.read(), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)  # what the code prints must not mix with the reply
    _set_limits()
    garbage.collect_seldom()
    scratch.adopt_inherited()
    function, arguments = pickle.loads(request)
    try:
        reply = ["value", function(*arguments)]
    except ReportError as error:
        reply = ["error", error.faults[0].message]
    replies.write(json.dumps(reply, default=asdict).encode())
    replies.flush()
    os._exit(0)  # without waiting for threads that the code left


def _set_limits() -> None:
    """The system refuses a burst at once, where the caller would see it a moment too late."""
    if sys.platform != "linux":
        return
    import resource

    wanted = {
        resource.RLIMIT_DATA: limits.SANDBOX_MEMORY_BYTES,
        resource.RLIMIT_FSIZE: limits.SANDBOX_FILE_BYTES,
        resource.RLIMIT_CORE: 0,
    }
    # Only in the sandbox are its processes counted apart from the user's. There, Python is the
    # child of bubblewrap's process 1.
    if os.getpid() == 2:
        wanted[resource.RLIMIT_NPROC] = 2 * limits.SANDBOX_THREADS
    for kind, most in wanted.items():
        with suppress(ValueError):  # it is lower already
            resource.setrlimit(kind, (most, most))
