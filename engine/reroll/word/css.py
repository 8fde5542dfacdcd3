"""The parts of CSS that a Word file supports: colour, emphasis, lengths and alignment."""

from tinycss2.color3 import RGBA, parse_color

from reroll.document import nodes as n
from reroll.text.lengths import CSS_LENGTH

_POINTS = {"in": 72, "cm": 72 / 2.54, "mm": 72 / 25.4, "pt": 1, "px": 0.75, "em": 11, "ex": 5}


def declared(node: n.Parent) -> dict[str, str]:
    """Its `style`, by property."""
    pairs = (part.partition(":") for part in node.attributes.values.get("style", "").split(";"))
    return {name.strip().lower(): value.strip() for name, _, value in pairs}


def colour_of(typed: str) -> str:
    """As Word spells it; empty if it is not a colour."""
    colour = parse_color(typed)
    if not isinstance(colour, RGBA) or not colour.alpha:
        return ""
    return "".join(f"{round(255 * min(max(part, 0), 1)):02X}" for part in colour[:3])


def background(node: n.Parent) -> str:
    style = declared(node)
    return colour_of(style.get("background-color") or style.get("background", ""))


def points(length: str | None, whole: float) -> float:
    """0 if it is not a length. A percentage is of `whole`."""
    typed = CSS_LENGTH.fullmatch(length or "")
    return float(typed[1]) * _POINTS.get(typed[2], whole / 100) if typed else 0


def alignment(node: n.Parent) -> str:
    typed = declared(node).get("text-align") or node.attributes.values.get("align", "")
    if typed in ("left", "center", "right"):
        return typed
    if "flush-right" in node.attributes.classes:
        return "right"
    return "center" if "center" in node.attributes.classes else ""
