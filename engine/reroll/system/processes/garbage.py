"""When the garbage collector runs: seldom during a build, and always between two."""

import gc
from functools import cache


def collect_seldom() -> None:
    """A build makes millions of long-lived objects; the default would walk them over and over."""
    gc.set_threshold(200_000, 20, 100)


def collect_very_seldom() -> None:
    """For a process that lays out one report and exits: few of its objects become garbage."""
    gc.set_threshold(1_000_000, 20, 100)


def free_last_run() -> None:
    """Free a layout, or the arrays of a user's module. Both are held by cycles."""
    gc.collect()
    _exempt_libraries()


@cache
def _exempt_libraries() -> None:
    """Objects that survive the first run belong to libraries, so the collector can skip them."""
    gc.freeze()
