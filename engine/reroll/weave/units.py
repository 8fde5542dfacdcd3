"""A unit beside its number: m/s², 30°, 20 °C. It is typed by name, or comes with a quantity."""

import re
from typing import Any

from reroll.text.tex import tex_text, words
from reroll.weave import numbers
from reroll.weave.numbers import Shown
from reroll.weave.uncertainty import WithLevel, with_level

UNSPACED = ("°", "′", "″", "%")
_DEGREES = re.compile(r"\bdeg(?=[CF]?\b)|º|\^\s*\{?∘\}?")
_EXPONENT = r"[-−]?\d+(?:[./]\d+)?"
_POWER = re.compile(
    rf"\s*(?:\^|\*\*)\s*(?:[{{(](?P<grouped>{_EXPONENT})[}})]|(?P<bare>[-−]?\d+(?:\.\d+)?)\^?)"
)
# A power that is raised already, one that has no raised form, or a sign that has its own TeX.
_SPECIAL = re.compile(rf"([⁻⁰¹²³⁴⁵⁶⁷⁸⁹]+|\^\({_EXPONENT}\)|[°′″%·⋅µμΩΩ])")
_LOWERED = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789")
_SIGNS = {
    "°": r"{}^{\circ}",
    "′": "{}'",
    "″": "{}''",
    "%": r"\%",
    **dict.fromkeys("·⋅", r"{\cdot}"),
    **dict.fromkeys("µμ", r"{\mu}"),
    **dict.fromkeys("ΩΩ", r"{\Omega}"),
}


def is_quantity(value: Any) -> bool:
    """Whether this is one of pint's, which we never import."""
    return any(kind.__module__.partition(".")[0] == "pint" for kind in type(value).__mro__) and (
        hasattr(value, "magnitude")
    )


def name_of(quantity: Any) -> str:
    return format(quantity.units, "~P")  # short and pretty: m/s²


def symbol(name: str) -> Shown:
    """A unit as it is typed (`m/s^2`, `m/s**2`, `degC`), as it is printed."""
    if re.fullmatch(r"\$[^$]+\$", name):
        name = words(name[1:-1].replace("^{", "^{{}")).strip()
    text = _POWER.sub(_raised, _DEGREES.sub("°", name))
    return Shown(text, "".join(map(_as_tex, filter(None, _SPECIAL.split(text)))))


def attach(number: Shown, name: str) -> Shown:
    """The unit stays on the number's line, and is upright in math."""
    if isinstance(number, WithLevel):
        return with_level(attach(number.bare, name), number.level)
    unit = symbol(name)
    if number == numbers.undefined() or not unit:
        return number
    if unit.startswith(UNSPACED) and not unit[1:2].isalpha():  # 30° and 5%/h, but 20 °C
        return Shown(f"{number}{unit}", f"{number.tex}{unit.tex}")
    return Shown(f"{number}\xa0{unit}", rf"{number.tex}\,{unit.tex}")


def _raised(power: re.Match[str]) -> str:
    exponent = (power["grouped"] or power["bare"]).replace("−", "-")
    if exponent.lstrip("-").isdigit():
        return exponent.translate(numbers.SUPERSCRIPTS)
    return f"^({exponent})"


def _as_tex(part: str) -> str:
    if part in _SIGNS:
        return _SIGNS[part]
    if _SPECIAL.fullmatch(part):
        return f"{{}}^{{{part.strip('^()').translate(_LOWERED)}}}"
    return rf"\text{{{tex_text(part)}}}"
