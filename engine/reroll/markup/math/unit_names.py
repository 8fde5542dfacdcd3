"""The names that siunitx gives to units and their prefixes."""

PREFIXES = {
    "yocto": "y", "zepto": "z", "atto": "a", "femto": "f", "pico": "p", "nano": "n", "micro": "µ",
    "milli": "m", "centi": "c", "deci": "d", "deca": "da", "deka": "da", "hecto": "h", "kilo": "k",
    "mega": "M", "giga": "G", "tera": "T", "peta": "P", "exa": "E", "zetta": "Z", "yotta": "Y",
    "kibi": "Ki", "mebi": "Mi", "gibi": "Gi", "tebi": "Ti",
}  # fmt: skip
POWERS_BEFORE = {"square": "2", "cubic": "3"}
POWERS_AFTER = {"squared": "2", "cubed": "3"}

_NAMED = {
    "ampere": "A", "candela": "cd", "kelvin": "K", "kilogram": "kg", "gram": "g", "metre": "m",
    "meter": "m", "mole": "mol", "second": "s", "becquerel": "Bq", "degreeCelsius": "°C",
    "celsius": "°C", "coulomb": "C", "farad": "F", "gray": "Gy", "hertz": "Hz", "henry": "H",
    "joule": "J", "katal": "kat", "lumen": "lm", "lux": "lx", "newton": "N", "ohm": "Ω",
    "pascal": "Pa", "radian": "rad", "siemens": "S", "sievert": "Sv", "steradian": "sr",
    "tesla": "T", "volt": "V", "watt": "W", "weber": "Wb", "astronomicalunit": "au", "bel": "B",
    "dalton": "Da", "day": "d", "decibel": "dB", "degree": "°", "electronvolt": "eV",
    "hectare": "ha", "hour": "h", "litre": "L", "liter": "L", "arcminute": "′", "minute": "min",
    "arcsecond": "″", "neper": "Np", "tonne": "t", "percent": r"\%", "angstrom": "Å",
    "bar": "bar", "barn": "b", "knot": "kn", "mmHg": "mmHg", "atomicmassunit": "u", "bit": "bit",
    "byte": "B", "kohm": "kΩ", "Mohm": "MΩ", "mohm": "mΩ", "Omega": "Ω",
}  # fmt: skip
# An abbreviation is its own symbol, with u for micro.
_ABBREVIATED = (
    "fg pg ng ug mg g kg pm nm um mm cm dm m km as fs ps ns us ms s fmol pmol nmol umol mmol mol "
    "kmol pA nA uA mA A kA ul ml l hl uL mL L hL mHz Hz kHz MHz GHz THz mN N kN MN Pa kPa MPa GPa "
    "pV nV uV mV V kV nW uW mW W kW MW GW uJ mJ J kJ meV eV keV MeV GeV TeV kWh fF pF nF uF mF F "
    "nH uH mH H nC uC mC C K dB uT mT T"
).split()
UNITS = _NAMED | {name: name.replace("u", "µ") for name in _ABBREVIATED}
