"""The theme's fonts."""

from importlib.util import find_spec
from pathlib import Path

# Matplotlib ships these, so the text, the figures and the math share one family everywhere.
FONTS = {
    ("Reroll Serif", "normal", "normal"): "STIXGeneral.ttf",
    ("Reroll Serif", "bold", "normal"): "STIXGeneralBol.ttf",
    ("Reroll Serif", "normal", "italic"): "STIXGeneralItalic.ttf",
    ("Reroll Serif", "bold", "italic"): "STIXGeneralBolIta.ttf",
    ("Reroll Mono", "normal", "normal"): "DejaVuSansMono.ttf",
    ("Reroll Wide", "normal", "normal"): "DejaVuSerif.ttf",  # Vietnamese, which STIX lacks in part
}


def font_path(file: str) -> Path:
    spec = find_spec("matplotlib")  # found, not imported: that takes a third of a second
    assert spec and spec.origin
    return Path(spec.origin).parent / "mpl-data" / "fonts" / "ttf" / file


def font_faces(addresses: dict[str, str]) -> str:
    return "".join(
        f'@font-face{{font-family:"{family}";font-weight:{weight};font-style:{style};src:url("{addresses[file]}")}}\n'
        for (family, weight, style), file in FONTS.items()
        if file in addresses
    )
