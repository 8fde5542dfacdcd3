"""What a chunk shows, in order: the same things that Jupyter would."""

import io
import os
import re
import sys
import traceback
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass, replace
from typing import Any, Literal, ParamSpec

from reroll import limits
from reroll.compute.drawing import Drawing
from reroll.compute.python.child_output import ChildOutput
from reroll.stats.cautioned_numbers import noticing
from reroll.system.libraries import LIBRARIES
from reroll.text.decoding import printable
from reroll.text.words import Words

P = ParamSpec("P")
Kind = Literal[
    "code", "text", "warning", "error", "markdown", "html", "image", "value",
    "table",  # a DataFrame's HTML
    "notice",  # a warning of the build, which is not on the page
    "omission",  # one that is on the page too, in place of what was left out
]  # fmt: skip

CUT = "\n[… the rest of this output was cut …]\n"


@dataclass(frozen=True)
class Output:
    kind: Kind
    content: Any
    # knitr works these out for a figure, as its options may be R expressions.
    label: str = ""
    caption: str = ""
    alt: str = ""
    line: int = 1  # of the chunk, for a warning


@dataclass(frozen=True)
class Code(Output):
    """Code that knitr has placed among a chunk's outputs."""

    language: str = "r"


@dataclass(frozen=True)
class Plot(Output):
    """An image with the options that knitr worked out. If it has no content, it has an address."""

    address: str = ""
    number: str = ""  # among the plots of its chunk, if there are several
    subcaption: str = ""
    out_width: str = ""
    out_height: str = ""
    inches: float | None = None  # the width at which it was drawn
    align: str = ""
    is_held: bool = False


@dataclass(frozen=True)
class ChunkResult:
    """A chunk's code as it ran, and its outputs."""

    code: str
    outputs: tuple[Output, ...] = ()
    typeset: bool = False  # knitr has already put the code among the outputs
    evaluated: bool = True
    is_included: bool = True  # False if knitr evaluated `include` to FALSE.
    ends_document: bool = False  # it called knitr::knit_exit()
    cautions: tuple[str, ...] = ()  # of the numbers that it turned into text


def noting_cautions(run: Callable[P, ChunkResult]) -> Callable[P, ChunkResult]:
    """Printed text cannot keep a number's caution, so the chunk's result keeps it."""

    def noting(*arguments: P.args, **named: P.kwargs) -> ChunkResult:
        with noticing() as noticed:
            result = run(*arguments, **named)
        return replace(result, cautions=tuple(noticed.cautions))

    return noting


class OutputLimitReached(BaseException):  # so that the user's `except Exception` lets it through
    """A chunk has printed so much that it is probably never going to stop."""


def sent_to_terminal(text: str) -> bool:
    """Keep a library's import messages off the page: a reused worker would not print them."""
    for frame, _ in traceback.walk_stack(sys._getframe()):
        if frame.f_code.co_qualname == "Kernel.run":  # beyond it lies whatever called reroll
            break
        if frame.f_code.co_name == "<module>" and frame.f_code.co_filename.startswith(LIBRARIES):
            os.write(2, text.encode(errors="replace"))
            return True
    return False


def _line_running() -> int:
    """The line of the chunk's own top level."""
    for frame, line in traceback.walk_stack(sys._getframe()):
        if frame.f_code.co_name == "<module>" and frame.f_code.co_filename.startswith("<chunk"):
            return line
    return 1


class Transcript(io.TextIOBase):
    """Stands in for standard output while a chunk runs."""

    encoding = "utf-8"  # progress bars and table printers ask

    def __init__(
        self, draws: bool, words: Words | None = None, children: ChildOutput | None = None
    ) -> None:
        self.draws, self.words = draws, words or Words()
        self._children = children
        self._process = os.getpid()
        self._warnings: list[Output] = []
        self._outputs: list[Output] = []
        self._text: list[str] = []
        self._characters = self._lines = 0
        self._is_cut = False
        self._shown: list[Any] = []
        self._named: dict[str | None, int] = {}  # where each is among the outputs
        self._clears_next = False
        self.was_stopped = False  # even if the code caught the exception
        self.is_timed = False
        self.shows_children = True

    def write(self, text: str) -> int:
        if os.getpid() != self._process:  # A fork's copy of the transcript would be lost with it.
            if (processes := sys.modules.get("multiprocessing")) and processes.parent_process():
                os.write(self.fileno(), text.encode(errors="replace"))
        elif self._is_cut or not sent_to_terminal(text):  # The check is slow, so skip it once cu
            self.add_text(text)
        return len(text)

    def fileno(self) -> int:
        """For `subprocess.run(…, stdout=sys.stdout)`."""
        return 1

    def catch_up(self) -> None:
        """Add what subprocesses have printed, so that it keeps its place among the outputs."""
        if not self._children or os.getpid() != self._process:
            return
        printed = self._children.take()
        self.was_stopped |= self._children.is_endless
        if self.shows_children and (kept := self._within_limits(printed)):
            self._text.append(kept)

    def warn(self, message: str) -> None:
        """A warning of the build. It comes last, so that it does not part the printed lines."""
        self._warnings.append(Output("notice", message, line=_line_running()))

    def add_text(self, text: str) -> None:
        if not self._is_cut:
            self.catch_up()
        if kept := self._within_limits(text):
            self._text.append(kept)

    def _within_limits(self, text: str) -> str:
        """As much of the text as there is room for. The first cut is marked."""
        if self._clears_next and text:
            self.clear()
        kept = ""
        if not self._is_cut:
            lines = io.StringIO(text[: limits.OUTPUT_CHARACTERS]).readlines()
            room = limits.OUTPUT_LINES - self._lines
            kept = "".join(lines[:room])[: limits.OUTPUT_CHARACTERS - self._characters]
            self._is_cut = kept != text
            kept += CUT * self._is_cut
        self._characters += len(text)
        self._lines += text.count("\n")
        if self._lines > limits.ENDLESS_LINES or self._characters > 100 * limits.ENDLESS_LINES:
            self.was_stopped = True
            raise OutputLimitReached
        return kept

    def show(self, kind: Kind, content: Any) -> None:
        """Add a displayed value, which counts as one line towards the limits."""
        if (kept := self._within_limits("\n")) == "\n":
            self.add(kind, content)
        else:
            self._text.append(kept)

    def add(self, kind: Kind, content: Any) -> None:
        self.catch_up()
        self._end_text()
        self._outputs.append(Output(kind, content, line=_line_running()))

    def finish(self) -> tuple[Output, ...]:
        self._end_text()
        return (*self._outputs, *self._warnings)

    def _end_text(self) -> None:
        if text := as_on_a_terminal("".join(self._text)):
            self._outputs.append(Output("text", text))
        self._text = []

    def show_figures(self) -> None:
        from reroll.compute import figures

        # Only the drawings refer to the figures, so they can tell whether the code still does.
        for drawing in [Drawing(figure, self) for figure in figures.open_figures()]:
            self._show_drawing(drawing)

    def show_figure(self, figure: Any) -> None:
        self._show_drawing(Drawing(figure, self))

    def _show_drawing(self, drawing: Drawing) -> None:
        if self._clears_next:
            self.clear()
        if not any(drawing.figure is shown for shown in self._shown):
            self.add("image", drawing.image() if self.draws else None)
            self._shown.append(drawing.figure)

    @property
    def characters(self) -> int:
        """How much has been printed or shown, with warnings."""
        return self._characters

    def publish(self, output: Output, name: str | None = None) -> None:
        """Show a value. One with a name takes the place of the last with that name."""
        if name in self._named:
            self._outputs[self._named[name]] = output
        elif output.kind == "text" and name is None:
            self.add_text(output.content + "\n" if output.content else "")
        else:
            self.show(output.kind, output.content)
            if isinstance(output, Plot) and not self._is_cut:  # It keeps the size it asked for.
                self._outputs[-1] = output
            if name and not self._is_cut:
                self._named[name] = len(self._outputs) - 1

    def clear(self, wait: bool = False) -> None:
        """Forget what has been shown: now, or with `wait`, when more comes."""
        if not self._clears_next:
            self.catch_up()
        self._clears_next = wait
        if not wait:
            self._outputs = [output for output in self._outputs if output.kind == "notice"]
            self._text = []
            self._shown = []
            self._named = {}
            self._characters = self._lines = 0
            self._is_cut = False


current: ContextVar[Transcript | None] = ContextVar("transcript", default=None)


def as_on_a_terminal(text: str) -> str:
    """Without colour codes, and with only the last state of a progress bar."""
    lines = re.sub(r"\x1b\[[0-9;]*[A-Za-z]", "", text).split("\n")
    return printable("\n".join(line.rstrip("\r").rpartition("\r")[2] for line in lines))
