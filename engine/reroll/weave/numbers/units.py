"""A unit beside its number: m/s², 30°, 20 °C. It is typed by name, or comes with a quantity."""

import re
from typing import Any

from reroll.errors import ReportError
from reroll.stats.quantities import unit_of, unit_of_gaps
from reroll.text.tex import tex_text, words
from reroll.weave.numbers import writing
from reroll.weave.numbers.uncertainty import (
    WithLevel,
    WithoutInterval,
    with_level,
    without_interval,
)
from reroll.weave.numbers.writing import Interval, Shown

UNSPACED = ("°", "′", "″", "%")
_DEGREES = re.compile(r"\bdeg(?=[CF]?\b)|º|\^\s*\{?∘\}?")
_ANGLE = re.compile(r"°(?![A-Z])")  # and not °C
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
    """Whether this is one of pint's quantities, or an estimate of them, or its interval."""
    return unit_of(value.estimate if isinstance(value, Interval) else value) is not None


def converted(quantity: Any, name: str) -> Any:
    """A quantity in plain numbers of the unit that a template names."""
    own = quantity.units
    try:
        wanted = own._REGISTRY.Unit(_ANGLE.sub("degree", str(symbol(name))))
    except Exception:  # pint's parser fails in many ways
        hint = f'the number is in {own}; name a unit as pint does, such as "{own:~C}"'
        raise ReportError(f"pint knows no unit `{name}`", hint=hint) from None
    if "delta_" in f"{own:D}":  # a rise of 5 Δ°C is a rise of 9 °F, and not 41
        wanted = unit_of_gaps(wanted)
    try:
        return quantity.m_as(wanted)
    except TypeError:  # pint's DimensionalityError
        raise ReportError(f"a number in {own} cannot be shown in {wanted}") from None


def name_of(quantity: Any) -> str:
    return format(quantity.units, "~P")  # short and pretty: m/s²


def symbol(name: str) -> Shown:
    """A unit as it is typed (`m/s^2`, `m/s**2`, `degC`), as it is printed."""
    if re.fullmatch(r"\$[^$]+\$", name):
        name = words(name[1:-1].replace("^{", "^{{}")).strip()
    text = _POWER.sub(_raised, _DEGREES.sub("°", name))
    return Shown(text, "".join(map(_as_tex, filter(None, _SPECIAL.split(text)))))


class WithUnit(Shown):
    """Text that ends with a unit."""


def has_unit(text: Shown) -> bool:
    return isinstance(getattr(text, "bare", text), WithUnit)


def attach(number: Shown, name: str) -> Shown:
    """The unit stays on the number's line, and is upright in math."""
    if isinstance(number, WithLevel):
        return with_level(attach(number.bare, name), number.level)
    if isinstance(number, WithoutInterval):
        return without_interval(attach(number.bare, name))
    unit = symbol(name)
    if number in (writing.undefined(), writing.no_interval()) or not unit:
        return number
    if unit.startswith(UNSPACED) and not unit[1:2].isalpha():  # 30° and 5%/h, but 20 °C
        return WithUnit(f"{number}{unit}", f"{number.tex}{unit.tex}")
    return WithUnit(f"{number}\xa0{unit}", rf"{number.tex}\,{unit.tex}")


def _raised(power: re.Match[str]) -> str:
    exponent = (power["grouped"] or power["bare"]).replace("−", "-")
    if exponent.lstrip("-").isdigit():
        return exponent.translate(writing.SUPERSCRIPTS)
    return f"^({exponent})"


def _as_tex(part: str) -> str:
    if part in _SIGNS:
        return _SIGNS[part]
    if _SPECIAL.fullmatch(part):
        return f"{{}}^{{{part.strip('^()').translate(_LOWERED)}}}"
    return rf"\text{{{tex_text(part)}}}"
