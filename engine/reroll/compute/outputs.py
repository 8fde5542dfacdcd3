"""What a chunk shows, in order: the same things that Jupyter would."""

import base64
import io
import os
import re
import sys
import traceback
from contextvars import ContextVar
from dataclasses import dataclass
from itertools import islice
from pprint import pformat
from typing import Any, Literal

import numpy as np

from reroll import limits
from reroll.compute.workspace import LIBRARIES
from reroll.document.image import Image
from reroll.text.decoding import printable

Kind = Literal["text", "warning", "error", "markdown", "html", "image", "table", "value"]

CUT = "\n[… the rest of this output was cut …]\n"


@dataclass(frozen=True)
class Output:
    kind: Kind
    content: Any
    # knitr works these out for a figure, as its options may be R expressions.
    label: str = ""
    caption: str = ""
    alt: str = ""


@dataclass(frozen=True)
class ChunkResult:
    """A chunk's code as it ran, and its outputs."""

    code: str
    outputs: tuple[Output, ...] = ()
    typeset: bool = False  # knitr has already put the code among the outputs
    evaluated: bool = True


class OutputLimitReached(BaseException):  # so that the user's `except Exception` lets it through
    """A chunk has printed so much that it is probably never going to stop."""


def sent_to_terminal(text: str) -> bool:
    """Divert what a library says as it loads: a warm worker would not say it on the page."""
    for frame, _ in traceback.walk_stack(sys._getframe()):
        if frame.f_code.co_qualname == "Kernel.run":  # beyond it lies whatever called reroll
            break
        if frame.f_code.co_name == "<module>" and frame.f_code.co_filename.startswith(LIBRARIES):
            os.write(2, text.encode(errors="replace"))
            return True
    return False


class Transcript(io.TextIOBase):
    """Stands in for standard output while a chunk runs."""

    encoding = "utf-8"  # progress bars and table printers ask

    def __init__(self, draws: bool) -> None:
        self.draws = draws
        self._outputs: list[Output] = []
        self._text: list[str] = []
        self._characters = self._lines = 0
        self._is_cut = False
        self._shown: list[Any] = []

    def write(self, text: str) -> int:
        if not sent_to_terminal(text):
            self._text += filter(None, [self._within_limits(text)])
        return len(text)

    def _within_limits(self, text: str) -> str:
        """As much of the text as there is room for. The first cut is marked."""
        kept = ""
        if not self._is_cut:
            lines, room = io.StringIO(text).readlines(), limits.OUTPUT_LINES - self._lines
            kept = "".join(lines[:room])[: limits.OUTPUT_CHARACTERS - self._characters]
            self._is_cut = kept != text
            kept += CUT * self._is_cut
        self._characters += len(text)
        self._lines += text.count("\n")
        if self._lines > limits.ENDLESS_LINES or self._characters > 100 * limits.ENDLESS_LINES:
            raise OutputLimitReached
        return kept

    def show(self, kind: Kind, content: Any) -> None:
        """Add a displayed value, which counts as one line towards the limits."""
        if (kept := self._within_limits("\n")) == "\n":
            self.add(kind, content)
        else:
            self._text.append(kept)

    def add(self, kind: Kind, content: Any) -> None:
        self._end_text()
        self._outputs.append(Output(kind, content))

    def finish(self) -> tuple[Output, ...]:
        self._end_text()
        return tuple(self._outputs)

    def _end_text(self) -> None:
        if text := as_on_a_terminal("".join(self._text)):
            self._outputs.append(Output("text", text))
        self._text = []

    def show_figures(self) -> None:
        from reroll.compute import figures

        for figure in figures.open_figures():
            self._show_figure(figure)

    def _show_figure(self, figure: Any) -> None:
        from reroll.compute import figures

        if not any(figure is shown for shown in self._shown):
            self._shown.append(figure)
            self.add("image", figures.render(figure) if self.draws else None)

    def display(self, *values: Any, **_: Any) -> None:
        for value in values:
            package = type(value).__module__.partition(".")[0]
            if package == "matplotlib" and hasattr(value, "savefig"):
                self._show_figure(value)
            elif not _is_artists(value):
                output = rich(value)
                if output.kind == "text":
                    self.write(output.content + "\n")
                else:
                    self.show(output.kind, output.content)


current: ContextVar[Transcript | None] = ContextVar("transcript", default=None)


def as_on_a_terminal(text: str) -> str:
    """Without colour codes, and with only the last state of a progress bar."""
    lines = re.sub(r"\x1b\[[0-9;]*[A-Za-z]", "", text).split("\n")
    return printable("\n".join(line.rstrip("\r").rpartition("\r")[2] for line in lines))


def _is_artists(value: Any) -> bool:
    """What plotting calls return, which Jupyter prints and nobody means to."""
    if type(value).__module__.partition(".")[0] in ("matplotlib", "seaborn", "mpl_toolkits"):
        return True
    if isinstance(value, dict):
        value = tuple(islice(value.values(), 4))
    elif isinstance(value, np.ndarray) and value.dtype == object:
        value = tuple(value.flat[:4])
    return isinstance(value, list | tuple) and any(map(_is_artists, value[:4]))


def rich(value: Any) -> Output:
    """The best form of a value that a page can show."""
    if type(value).__name__ == "DataFrame" and hasattr(value, "columns"):
        if not len(value.columns):
            return Output("text", repr(value))
        return Output("table", value.copy() if hasattr(value, "copy") else value)
    for form in ("markdown", "latex", "svg", "png", "jpeg", "html"):
        method = None if isinstance(value, type) else getattr(value, f"_repr_{form}_", None)
        content = method() if callable(method) else None
        content = content[0] if isinstance(content, tuple) else content
        if not content:
            continue
        if form in ("markdown", "latex"):
            formula = re.fullmatch(r"\$\\displaystyle (.*)\$", content, re.DOTALL)
            return Output("markdown", f"$${formula[1]}$$" if formula else printable(content))
        if form == "html":  # pandas names each styled table at random
            return Output("html", re.sub(r"\bT_[0-9a-f]{5}", "T", printable(content)))
        if form == "svg":
            return Output("image", Image(content.encode()))
        data = base64.b64decode(content) if isinstance(content, str) else content
        return Output("image", Image(data, f"image/{form}"))
    is_container = type(value) in (list, tuple, dict, set)
    text = pformat(value, compact=True, sort_dicts=False) if is_container else repr(value)
    return Output("text", re.sub(r" at 0x[0-9a-f]+>", ">", text))
