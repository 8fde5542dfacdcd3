"""The page: its size and margins, as in the PDF, and its running header and footer."""

from dataclasses import dataclass

from reroll.word.ooxml import RELATIONS, twips, w

TEXT_WIDTH = 388.8  # points
_SIZES = {"letter": (612.0, 792.0), "a4": (595.3, 841.9)}
_TOP, _BOTTOM, _TO_HEADER, _SIDE_WHEN_TURNED = 72, 68.4, 36, 72


@dataclass(frozen=True)
class Paper:
    name: str
    is_landscape: bool = False

    @property
    def shape(self) -> str:
        return "landscape" if self.is_landscape else "portrait"

    @property
    def size(self) -> tuple[float, float]:
        short, long = _SIZES[self.name]
        return (long, short) if self.is_landscape else (short, long)

    @property
    def text_width(self) -> float:
        return self.size[0] - 2 * _SIDE_WHEN_TURNED if self.is_landscape else TEXT_WIDTH

    @property
    def tallest_picture(self) -> float:
        """The height left for a picture, after a heading and a caption."""
        return self.size[1] - _TOP - _BOTTOM - 110

    def section(self, is_first: bool) -> str:
        """The first page of the first section has a header and a footer of its own."""
        margins = {"default": self.shape}
        if is_first and not self.is_landscape:
            margins["first"] = "first"
        references = [
            f'<w:{kind}Reference xmlns:r="{RELATIONS}" w:type="{use}" r:id="{kind}-{name}"/>'
            for kind in ("header", "footer")
            for use, name in margins.items()
        ]
        width, height = self.size
        side = twips((width - self.text_width) / 2)
        edges = {"top": twips(_TOP), "right": side, "bottom": twips(_BOTTOM), "left": side}
        return w(
            "sectPr",
            *references,
            w("pgSz", w=twips(width), h=twips(height), orient=self.shape),
            w("pgMar", **edges, header=twips(_TO_HEADER), footer=twips(_TO_HEADER), gutter=0),
            w("titlePg") if "first" in margins else "",
        )
