"""What the writer gathers as it goes, for the other parts of the package."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from reroll.word.ooxml import shading, w
from reroll.word.pictures import SizedImage
from reroll.word.styles import Style

FIRST_LISTING = 100_000  # far above the numbers that Pandoc gives its lists
_LONGEST_STEM = 32  # a bookmark's name has at most 40 characters


@dataclass
class Parts:
    labels: frozenset[str]  # every id in the document
    pages: Callable[[], Mapping[str, int]]  # by id; it takes a layout, so it is called only if used
    bookmarks: dict[str, str] = field(default_factory=dict)  # by id
    placed: set[str] = field(default_factory=set)  # the ids whose bookmarks are written
    images: dict[SizedImage, str] = field(default_factory=dict)  # the names of their files
    styles: dict[str, Style] = field(default_factory=dict)  # beyond the theme's
    listings: list[int] = field(default_factory=list)  # the numberings of their lines
    has_page_references: bool = False

    def bookmark(self, label: str) -> str:
        """A name that Word accepts. The count keeps apart labels that would be spelt alike."""
        stem = re.sub(r"^[^A-Za-z]+|[^A-Za-z0-9]", "_", label).lstrip("_")[:_LONGEST_STEM]
        return self.bookmarks.setdefault(label, f"{stem or 'place'}_{len(self.bookmarks) + 1}")

    def place(self, label: str) -> str:
        """The XML of a bookmark, the first time that it is asked for."""
        if not label or label in self.placed:
            return ""
        self.placed.add(label)
        number = len(self.placed)
        start = w("bookmarkStart", id=number, name=self.bookmark(label))
        return start + w("bookmarkEnd", id=number)

    def file_of(self, image: SizedImage) -> str:
        return self.images.setdefault(image, f"image{len(self.images) + 1}.{image.suffix}")

    def new_listing(self) -> int:
        self.listings.append(FIRST_LISTING + len(self.listings))
        return self.listings[-1]

    def coloured(self, colour: str, background: str) -> str:
        """The name of a style of characters."""
        name = " ".join(["Colour", colour or "auto", *(["on", background] if background else [])])
        look = w("color", val=colour or "auto") + (shading(background) if background else "")
        self.styles[name] = Style(name, "character", look=look)
        return name

    def resized(self, style: str, size: float) -> str:
        """The name of a style of paragraphs that differs only in its size."""
        half_points = int(2 * size)
        name = f"{style} {half_points}"
        self.styles[name] = Style(name, based_on=style, size=half_points / 2)
        return name
