"""When the chunks must run again, reuse the figures that they show before reaching what changed.

Chunks run in order, so a figure depends only on the code down to its own chunk and on what had
been read when it was shown. Drawing it is most of the time that a quick document takes.
"""

from dataclasses import dataclass

from reroll.cache.store import Store
from reroll.compute.drawing import Drawing
from reroll.document.image import Image
from reroll.system import recording
from reroll.system.footprints import Footprint, state_of


@dataclass(frozen=True)
class _Entry:
    image: Image
    facts: dict[str, str]  # that the code had read by then
    footprint: Footprint  # of drawing it, which may read a font of the user's


def get_or_draw(store: Store, key: str, facts: dict[str, str], drawing: Drawing) -> Image:
    """`facts` are what this build has read so far."""
    with recording.paused():
        entry: _Entry | None = store.get(key)
        if entry and _is_fresh(entry, facts) and drawing.skip():
            recording.include(entry.footprint)
            return entry.image
    image, footprint = recording.recorded(drawing.draw)
    has_effects = footprint.unknown or footprint.effect or footprint.written
    if drawing.is_repeatable and not has_effects:
        with recording.paused():
            store.put(key, _Entry(image, facts, footprint))
    return image


def _is_fresh(entry: _Entry, facts: dict[str, str]) -> bool:
    """A library reads some things only as it loads, so this build may not have read them all."""
    needed = entry.footprint.lasting_facts() | entry.facts
    return all(state == (facts.get(fact) or state_of(fact)) for fact, state in needed.items())
