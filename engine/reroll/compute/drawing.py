"""A figure that a chunk shows, which the cache may have drawn before."""

import gc
import warnings
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, Protocol

from reroll.document.image import Image


class _Transcript(Protocol):
    is_timed: bool

    @property
    def characters(self) -> int: ...


class Drawing:
    def __init__(self, figure: Any, transcript: _Transcript) -> None:
        self.figure = figure
        self._transcript = transcript
        self.is_repeatable = False  # whether drawing it gave an image and nothing more

    def image(self) -> Image:
        return _drawer.get()(self)

    def draw(self) -> Image:
        from reroll.compute import figures

        before = self._transcript.characters
        image = figures.render(self.figure)
        is_silent = self._transcript.characters == before
        self.is_repeatable = is_silent and not self._transcript.is_timed
        return image

    def skip(self) -> bool:
        """Leave it undrawn, unless the code can still reach it: drawing changes its layout."""
        reference, self.figure = weakref.ref(self.figure), None
        gc.collect(1)  # A figure is full of cycles. Only young objects, as that is quick.
        self.figure = reference()
        if self.figure is not None:
            return False
        with warnings.catch_warnings():  # As after drawing, a warning seen before shows again.
            return True


_drawer: ContextVar[Callable[[Drawing], Image]] = ContextVar("drawer", default=Drawing.draw)


@contextmanager
def drawn_by(drawer: Callable[[Drawing], Image]) -> Iterator[None]:
    token = _drawer.set(drawer)
    try:
        yield
    finally:
        _drawer.reset(token)
