"""Show a value as Jupyter does. Only the plainest values are shown without IPython."""

import sys
from collections.abc import Callable
from itertools import islice
from typing import Any

import numpy as np

from reroll.compute.outputs import Output, Transcript
from reroll.compute.python.bundles import best_output

_PLAIN = (bool, int, float, complex, str, type(None), np.ndarray)


def show(value: Any, transcript: Transcript, has_shell: bool, shell: Callable[[], Any]) -> None:
    if _package(value) == "matplotlib" and hasattr(value, "savefig"):
        transcript.show_figure(value)
        return
    if _is_artists(value):
        return
    if _package(value) == "pandas":
        set_up_pandas()
        if type(value).__name__ == "DataFrame" and value.columns.empty:  # its table would be blank
            transcript.publish(Output("text", repr(value)))
            return
    output = None if has_shell else _plain_output(value)
    if output:
        transcript.publish(output)
        return
    ipython = shell()
    bundle, metadata = ipython.display_formatter.format(value)
    if bundle:  # a value may have displayed itself
        ipython.display_pub.publish(bundle, metadata)


def _plain_output(value: Any) -> Output | None:
    if type(value) in _PLAIN or isinstance(value, np.generic):
        return best_output({"text/plain": repr(value)})
    if _package(value) == "pandas" and type(value).__name__ in ("DataFrame", "Series"):
        html = value._repr_html_() if value.ndim == 2 else None
        return best_output({"text/html": html} if html else {"text/plain": repr(value)})
    return None


def _package(value: Any) -> str:
    return type(value).__module__.partition(".")[0]


def _is_artists(value: Any) -> bool:
    """Whether a plotting call returned this. Jupyter prints it, but a report should not."""
    if _package(value) in ("matplotlib", "seaborn", "mpl_toolkits"):
        return not (hasattr(value, "_repr_png_") or hasattr(value, "_repr_html_"))
    if isinstance(value, dict):
        value = tuple(islice(value.values(), 4))
    elif isinstance(value, np.ndarray) and value.dtype == object:
        value = tuple(value.flat[:4])
    return isinstance(value, list | tuple) and any(map(_is_artists, value[:4]))


def set_up_pandas() -> None:
    """Outside Jupyter, pandas shows as many columns as the terminal has room for."""
    pandas = sys.modules.get("pandas")
    if pandas and pandas.get_option("display.max_columns") == 0:
        pandas.set_option("display.max_columns", 20)


def reset_pandas() -> None:
    """A warm worker goes on to other reports, which must not inherit this one's options."""
    if pandas := sys.modules.get("pandas"):
        pandas.reset_option("^display")
        pandas.reset_option("^styler")
