"""Near misses of the classes and attributes that hide. Ignoring one would show what it is on."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping

from reroll.errors import nearest

_CONDITIONAL = ("content-visible", "content-hidden")
_CLASSES = ("hidden", "d-none", *_CONDITIONAL)
_CONDITIONS = [f"{a}-{b}" for a in ("when", "unless") for b in ("format", "profile", "meta")]
_STYLES = ("display:none", "visibility:hidden")


def meant_by(typed: str, keys: Iterable[str], cutoff: float = 0.82) -> str | None:
    """The key that was mistyped, if one was. `hidden-xs` is a name of its own."""
    keys = list(keys)
    if typed in keys or any(typed.startswith(f"{key}-") for key in keys):
        return None
    folded = typed.lower().replace("_", "-")
    swapped = [key for key in keys if sorted(key) == sorted(folded) and key[0] == folded[0]]
    return swapped[0] if swapped else nearest(folded, keys, cutoff)


def in_attributes(classes: Collection[str], values: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    """What was typed, and a hint, for each near miss."""
    meant_classes = set(classes)
    for name in classes:
        if meant := "hidden" if name == "hide" else meant_by(name, _CLASSES):
            meant_classes.add(meant)
            yield name, f"did you mean `{meant}`?"
    is_conditional = not meant_classes.isdisjoint(_CONDITIONAL)
    for key in values:
        cutoff = 0.6 if is_conditional else 0.82  # Other keys are rare on such a block.
        if meant := meant_by(key, [*_CONDITIONS, "hidden"], cutoff):
            yield key, f"did you mean `{meant}`?"
        elif key in _CONDITIONS and not is_conditional:
            yield key, "add the class `.content-visible` or `.content-hidden`"
    for declaration in values.get("style", "").split(";"):
        typed = re.sub(r"\s|!important", "", declaration.lower())
        meant = "display:none" if typed == "display:hidden" else meant_by(typed, _STYLES, 0.87)
        if meant:
            yield declaration.strip(), f"did you mean `{meant}`?"


def is_off(value: object) -> bool:
    """Whether an option's value reads as "do not show this"."""
    word = str(value).lower()
    if word in ("false", "f", "no", "n", "off", "none", "hide", "hidden"):
        return True
    return bool(meant_by(word, ("false", "hide"), 0.75))
