"""A picture on its way from a figure, a formula or a file to the page."""

import base64
from dataclasses import dataclass

SVG = "image/svg+xml"


@dataclass(frozen=True)
class Image:
    data: bytes
    kind: str = SVG
    drawn: bool = False  # by MathJax or matplotlib, whose plain SVG can go straight into the PDF
    cautions: tuple[str, ...] = ()  # of the estimates that it plots

    @property
    def url(self) -> str:
        return f"data:{self.kind};base64,{base64.b64encode(self.data).decode()}"


@dataclass(frozen=True)
class Formula:
    """Typeset math. Lengths are in ems. `rows` are the baselines of an alignment, from the top."""

    image: Image
    width: float
    height: float
    depth: float
    rows: tuple[float, ...]
    strips: tuple["Formula", ...] = ()  # its rows one by one, if a page may end among them
    scale: float = 1  # of its type, to that of the text
    pieces: tuple["Formula", ...] = ()  # its parts side by side, if a line may end among them

    def scaled(self, factor: float) -> "Formula":
        return Formula(
            self.image,
            self.width * factor,
            self.height * factor,
            self.depth * factor,
            tuple(row * factor for row in self.rows),
            tuple(strip.scaled(factor) for strip in self.strips),
            self.scale * factor,
        )


def kind_of(name: str) -> str:
    """The media type of an image file. `mimetypes` would ask the registry on Windows."""
    suffix = name.rpartition(".")[2].lower().replace("jpg", "jpeg")
    return SVG if suffix == "svg" else f"image/{suffix}"
