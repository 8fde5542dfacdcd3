import pint
import pytest

from markup.pages import page
from reroll.weave.filters import FILTERS, unit
from reroll.weave.placing import as_text

Quantity = pint.get_application_registry().Quantity
TYPED = [
    (9.81, "m/s^2", "9.81 m/s²"),
    (9.81, "m/s**2", "9.81 m/s²"),
    (9.81, "m/s^2^", "9.81 m/s²"),
    (5, "kg·m^{-3}", "5 kg·m⁻³"),
    (5, "$m^2$", "5 m²"),
    (5, "$s^{-1}$", "5 s⁻¹"),
    (5, "$/h", "5 $/h"),
    (5, "MPa m^0.5", "5 MPa m^(0.5)"),
    (5, "µΩ", "5 µΩ"),
    (30, "°", "30°"),
    (5, "%", "5%"),
    (20, "°C", "20 °C"),
    (20, "degC", "20 °C"),
    (2.1e11, "Pa", "2.1 × 10¹¹ Pa"),
    (210_000_000_000, "Pa", "2.1 × 10¹¹ Pa"),
    (1_234_567_891, "bytes", "1,234,567,891 bytes"),
]


@pytest.mark.parametrize(("value", "name", "text"), TYPED)
def test_a_unit_is_typeset(value, name, text):
    assert unit(value, name).replace("\xa0", " ") == text


def test_each_unit_can_be_set_as_math(project):
    formulas = [f"$x = {{{{ {value} | unit('{name}') }}}}$" for value, name, _ in TYPED]
    safe = [formula for formula in formulas if formula.count("$") == 2]
    assert page(project, "\n\n".join(safe)).text.count("⟦") == len(safe)
    assert unit(9.81, "m/s^2").tex == r"9.81\,\text{m/s}{}^{2}"


def test_a_quantity_brings_its_unit():
    shown = [
        as_text(Quantity(9.81, "m/s**2")),
        as_text(Quantity(30, "degree")),
        as_text(Quantity([1.5, 2.0], "kN")),
        FILTERS["digits"](Quantity(20, "degC"), 1),
        FILTERS["unit"](Quantity(0.25, "m"), "mm"),
        FILTERS["percent"](Quantity(5, "mm/m")),
    ]
    expected = ["9.81 m/s²", "30°", "1.5 and 2 kN", "20.0 °C", "250 mm", "0.5%"]
    assert [text.replace("\xa0", " ") for text in shown] == expected
