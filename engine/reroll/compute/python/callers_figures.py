"""Keep a report's code away from the matplotlib of the program that runs it."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib
from matplotlib._pylab_helpers import Gcf  # pyplot's list of figures; the last is the current one


@contextmanager
def set_aside() -> Iterator[None]:
    """The block starts with no figures. Then the caller's are back, with rcParams and backend."""
    figures = Gcf.figs.copy()
    Gcf.figs.clear()
    try:
        with matplotlib.rc_context(), _backend_restored():
            yield
    finally:
        Gcf.destroy_all()
        Gcf.figs.update(figures)


@contextmanager
def _backend_restored() -> Iterator[None]:
    """`matplotlib.use` cannot go back to "not chosen yet", and would start a window system."""
    tables: list[Any] = [matplotlib.rcParams, matplotlib.rcParamsDefault]
    names = [table._get("backend") for table in tables]
    loaded = getattr(sys.modules.get("matplotlib.pyplot"), "_backend_mod", None)
    try:
        yield
    finally:
        for table, name in zip(tables, names, strict=True):
            table._set("backend", name)
        if pyplot := sys.modules.get("matplotlib.pyplot"):
            vars(pyplot)["_backend_mod"] = loaded
