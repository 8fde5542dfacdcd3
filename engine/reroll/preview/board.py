"""What the preview shows now. The builders post to it, and the server's threads read it."""

import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from reroll.errors import Fault
from reroll.publish.html.web import LivePage, WebFile


@dataclass(frozen=True)
class Pdf:
    name: str
    data: bytes


@dataclass(frozen=True)
class View:
    """The state of the latest save. The page and its files are from the last good build."""

    save: int = 0  # counts up
    is_building: bool = True
    page: str = ""  # the last good one
    files: Mapping[str, WebFile] = field(default_factory=dict)  # by address
    earlier_files: Mapping[str, WebFile] = field(default_factory=dict)  # a browser may lag
    error: str = ""
    warnings: Sequence[Fault] = ()
    pdf: Pdf | None = None


class Board:
    def __init__(self) -> None:
        self.view = View()
        self._changed = threading.Condition()

    def begin(self) -> int:
        """Something was saved, so the PDF is out of date. Gives the number of this save."""
        with self._changed:
            self._post(replace(self.view, save=self.view.save + 1, is_building=True, pdf=None))
            return self.view.save

    def post_page(self, page: LivePage, warnings: Sequence[Fault]) -> None:
        with self._changed:
            view = View(
                self.view.save,
                is_building=False,
                page=page.html,
                files=page.files,
                earlier_files=self.view.files,
                warnings=warnings,
            )
            self._post(view)

    def post_error(self, save: int, error: str) -> None:
        with self._changed:
            if self.is_latest(save):
                self._post(replace(self.view, is_building=False, error=error, warnings=()))

    def post_pdf(self, save: int, pdf: Pdf, warnings: Sequence[Fault], error: str = "") -> None:
        """`error` says why it is not on the disk too."""
        with self._changed:
            if self.is_latest(save):
                self._post(replace(self.view, pdf=pdf, warnings=warnings, error=error))

    def is_latest(self, save: int) -> bool:
        return save == self.view.save

    def wait_for(self, is_wanted: Callable[[View], bool], seconds: float | None = None) -> View:
        """The first view that is wanted, or whichever there is when time runs out."""
        with self._changed:
            self._changed.wait_for(lambda: is_wanted(self.view), seconds)
            return self.view

    def _post(self, view: View) -> None:
        self.view = view
        self._changed.notify_all()
