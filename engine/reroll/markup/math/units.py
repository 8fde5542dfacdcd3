"""siunitx's numbers and units, written out as plain TeX for math or for text."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Context, Decimal

from reroll.markup.math.unit_names import POWERS_AFTER, POWERS_BEFORE, PREFIXES, UNITS
from reroll.text.tex import options_of, take_arguments, text_groups

# What each command takes: n is a number, l a list of numbers, and u a unit.
COMMANDS = {
    "num": "n", "si": "u", "unit": "u", "SI": "nu", "qty": "nu", "ang": "n", "numrange": "nn",
    "SIrange": "nnu", "qtyrange": "nnu", "numlist": "l", "SIlist": "lu", "qtylist": "lu",
    "numproduct": "n", "qtyproduct": "nu", "tablenum": "n",
}  # fmt: skip
_COMMAND = re.compile(r"\\(?:([A-Za-z]+)(?:\s*\[([^\]]*)\])?|.)", re.DOTALL)
_DIGITS = r"(?:\d+[.,]?\d*|[.,]\d+)"
_NUMBER = re.compile(
    rf"(?P<sign>[-+<>]|\\(?:pm|approx|sim|[lg]eq?))?(?P<digits>{_DIGITS})?(?P<compact>\([\d.]+\))?"
    rf"(?:\\pm(?P<error>{_DIGITS}))?(?:[eEdD](?P<exponent>[-+]?\d{{1,9}}))?"
)
_TEXT_SIGNS = {
    "-": "−", r"\pm": "±", r"\approx": "≈", r"\sim": "∼", r"\le": "≤", r"\leq": "≤", r"\ge": "≥",
    r"\geq": "≥", r"\times": "×", r"\cdot": "·",
}  # fmt: skip
_SCRIPT = re.compile(r"([_^])\s*(?:\{([^{}]*)\}|(-?\w))")
_UNIT_PART = re.compile(r"\\([A-Za-z]+)\s*(?:\{([^{}]*)\})?|[.~\s]+")
_ANGLES = ("°", "′", "″")
_THIN_SPACE = "\u202f"


def write_out(tex: str, is_math: bool, setup: Mapping[str, str], own: Collection[str]) -> str:
    """`setup` is from `\\sisetup`, and `own` names the macros that the author has defined."""
    parts, position = [], 0
    for command in _COMMAND.finditer(tex):
        name = command[1]
        if name not in COMMANDS or name in own or command.start() < position:
            continue
        given = take_arguments(tex, command.end(), len(COMMANDS[name]))
        if not given:  # such as the \qty(…) of physics
            continue
        arguments, end = given
        writer = _Writer(is_math, {**setup, **options_of(command[2] or "")})
        written = "{" + writer.command(name, arguments) + "}"
        if is_math and any(command.start() in group for group in text_groups(tex)):
            written = f"${written}$"
        parts += [tex[position : command.start()], written]
        position = end
    return "".join(parts) + tex[position:]


@dataclass
class _Factor:
    symbol: str
    power: str
    is_divisor: bool


@dataclass(frozen=True)
class _Writer:
    is_math: bool
    options: Mapping[str, str]

    @property
    def space(self) -> str:
        return r"\," if self.is_math else "\xa0"

    def command(self, name: str, arguments: list[str]) -> str:
        kinds = COMMANDS[name]
        unit = self.unit(arguments.pop()) if kinds.endswith("u") else ""
        if name == "ang":
            parts = zip(arguments[0].split(";"), _ANGLES, strict=False)
            return "".join(self.number(part) + self.words(sign) for part, sign in parts if part)
        if not arguments:
            return unit
        if kinds.startswith("l"):
            *others, last = (self.quantity(each, unit) for each in arguments[0].split(";"))
            return self.words(", ").join(others) + self.words(" and ") + last if others else last
        phrase = self.options.get("range-phrase", " to ").replace("--", "–")
        if "\\" not in phrase:
            phrase = self.words(phrase)
        return phrase.join(self.quantity(each, unit) for each in arguments)

    def words(self, text: str) -> str:
        return rf"\text{{{text}}}" if self.is_math else text

    def sign(self, tex: str) -> str:
        return f"{tex} " if self.is_math and tex else _TEXT_SIGNS.get(tex, tex)

    def between(self, tex: str) -> str:
        return f"{tex} " if self.is_math else f"\xa0{_TEXT_SIGNS[tex]}\xa0"

    def raised(self, power: str) -> str:
        if self.is_math:
            return f"^{{{power}}}"
        return rf"\textsuperscript{{{power.replace('-', '−')}}}"

    def quantity(self, typed: str, unit: str) -> str:
        if "x" in typed and "\\" not in typed:
            return self.between(r"\times").join(self.quantity(x, unit) for x in typed.split("x"))
        number = self.number(typed, has_unit=bool(unit))
        if not unit or unit in map(self.words, _ANGLES):
            return number + unit
        return number + self.space + unit

    def number(self, typed: str, has_unit: bool = False) -> str:
        tight = re.sub(r"\s|\\,", "", typed).replace("+-", r"\pm").replace("±", r"\pm")
        number = _NUMBER.fullmatch(tight)
        if not number:  # a placed value, or a formula
            return typed if self.is_math or not re.search(r"[\\^]", typed) else f"${typed}$"
        digits = number["digits"] or ""
        if digits and not number["compact"] and not number["error"]:
            digits = self.rounded(digits)
        written = self.sign(number["sign"] or "") + self.grouped(digits) + (number["compact"] or "")
        exponent = int(number["exponent"] or 0)
        if number["error"]:
            written += self.between(r"\pm") + self.grouped(number["error"])
            if exponent or has_unit:
                written = f"({written})"
        if digits and exponent:
            written += self.between(r"\times")
        if exponent or (number["exponent"] and not digits):
            written += self.options.get("exponent-base", "10") + self.raised(str(exponent))
        return written

    def rounded(self, digits: str) -> str:
        mode, precision = self.options.get("round-mode"), self.options.get("round-precision", "2")
        if mode not in ("places", "figures") or not re.fullmatch(r"\d\d?", precision):
            return digits
        value, places = Decimal(digits.replace(",", ".")), int(precision)
        if mode == "figures":
            value = Context(max(places, 1), ROUND_HALF_UP).plus(value)
            places -= value.adjusted() + 1
        exact = Context(len(digits) + 200, ROUND_HALF_UP)
        return f"{value.quantize(Decimal(1).scaleb(-places), context=exact):f}"

    def grouped(self, digits: str) -> str:
        """In threes from the point, on a side that has five digits or more."""
        if not digits:
            return ""
        whole, _, decimals = digits.replace(",", ".").partition(".")
        gap = r"\," if self.is_math else _THIN_SPACE
        if self.options.get("group-separator") == ",":
            gap = "{,}"
        if len(whole) > 4:
            first = len(whole) % 3 or 3
            whole = gap.join([whole[:first], *re.findall(r"\d{3}", whole[first:])])
        if len(decimals) > 4 and gap != "{,}":
            decimals = gap.join(re.findall(r"\d{1,3}", decimals))
        point = "{,}" if self.options.get("output-decimal-marker") == "," else "."
        return (whole or "0") + (point + decimals if decimals else "")

    def unit(self, typed: str) -> str:
        factors = _factors(typed)
        if factors is None:
            return self.literal(typed)
        gap = self.space
        below = [factor for factor in factors if factor.is_divisor]
        above = [factor for factor in factors if not factor.is_divisor]
        if not below or self.options.get("per-mode", "power") in ("power", "reciprocal"):
            return gap.join(self.factor(f, "-" if f.is_divisor else "") for f in factors)
        top = gap.join(map(self.factor, above)) or "1"
        bottom = gap.join(map(self.factor, below))
        return f"{top}/({bottom})" if len(below) > 1 else f"{top}/{bottom}"

    def factor(self, factor: _Factor, sign: str = "") -> str:
        power = (sign + factor.power).removeprefix("--")
        symbol = self.words(factor.symbol)
        return symbol if power == "1" else symbol + self.raised(power)

    def literal(self, typed: str) -> str:
        """A unit that is spelt out, as in `kg.m/s^2`."""

        def spelt(part: re.Match[str]) -> str:
            if not part[1]:
                is_point = re.fullmatch(r"\d\.\d", typed[part.start() - 1 : part.end() + 1])
                return part[0] if is_point else self.space
            if part[1] in POWERS_AFTER:
                return f"^{{{POWERS_AFTER[part[1]]}}}"
            symbol = "/" if part[1] == "per" else PREFIXES.get(part[1]) or UNITS.get(part[1])
            return self.words(symbol) + (part[2] or "") if symbol else part[0]

        def script(found: re.Match[str]) -> str:
            text = found[2] or found[3] or ""
            return self.raised(text) if found[1] == "^" else rf"\textsubscript{{{text}}}"

        typed = typed.strip()
        written = _UNIT_PART.sub(spelt, typed)
        return rf"\mathrm{{{written}}}" if self.is_math else _SCRIPT.sub(script, written)


def _factors(typed: str) -> list[_Factor] | None:
    """None unless the unit is made of siunitx's names alone."""
    if _UNIT_PART.sub("", typed):
        return None
    factors: list[_Factor] = []
    prefix, power, is_divisor = "", "1", False
    for name, argument in _UNIT_PART.findall(typed):
        if name in PREFIXES:
            prefix += PREFIXES[name]
        elif name == "per":
            is_divisor = True
        elif name in POWERS_BEFORE or name == "raiseto":
            power = POWERS_BEFORE.get(name, argument)
        elif factors and (name in POWERS_AFTER or name == "tothe"):
            factors[-1].power = POWERS_AFTER.get(name, argument)
        elif name in UNITS:
            factors.append(_Factor(prefix + UNITS[name], power, is_divisor))
            prefix, power, is_divisor = "", "1", False
        elif name:
            return None
    return None if prefix or is_divisor else factors
