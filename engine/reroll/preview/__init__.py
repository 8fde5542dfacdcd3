"""Show a report in the browser, and update it at each save."""

from reroll.preview.board import Board
from reroll.preview.building import keep_building
from reroll.preview.server import serving

__all__ = ["Board", "keep_building", "serving"]
