"""A matplotlib backend with no windows: `plt.show()` shows figures in the report."""

from typing import Any

from matplotlib.backend_bases import FigureManagerBase
from matplotlib.backends.backend_agg import FigureCanvasAgg

from reroll.compute import outputs


class _Manager(FigureManagerBase):
    def show(self) -> None:
        """A figure is shown when its chunk ends."""

    @classmethod
    def pyplot_show(cls, *, block: Any = None) -> None:
        if transcript := outputs.current.get():
            transcript.show_figures()


class FigureCanvas(FigureCanvasAgg):
    manager_class = _Manager
