"""Rebuild what is committed and made: the sample PDFs, the README's picture and the schema."""

from pathlib import Path

import pypdfium2
from PIL import Image, ImageOps

from reroll import build
from reroll.workflows.new import SCHEMA, schema_text

SAMPLES = Path("reports/samples")
PICTURED = (("chuck", 6), ("queue", 5), ("stackup", 1), ("stackup", 7))
GAP = 12


def picture() -> Image.Image:
    pages = [
        ImageOps.expand(
            pypdfium2.PdfDocument(SAMPLES / f"{name}.pdf")[number - 1]
            .render(scale=1, crop=(70, 20, 70, 20))
            .to_pil(),
            1,
            "#999",
        )
        for name, number in PICTURED
    ]
    width, height = pages[0].size
    strip = Image.new("RGB", (len(pages) * (width + GAP) - GAP, height), "white")
    for index, page in enumerate(pages):
        strip.paste(page, (index * (width + GAP), 0))
    return strip.quantize(128)


if __name__ == "__main__":
    for config in sorted(Path("configs").glob("*.yaml")):
        print(build(config, output=SAMPLES / f"{config.stem}.pdf"))
    picture().save("docs/pages.png", optimize=True)
    SCHEMA.write_text(schema_text(), encoding="utf-8")
