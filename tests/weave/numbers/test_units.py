import pint
import pytest

from markup.pages import page
from reroll import ReportError
from reroll.weave.numbers.filters import FILTERS, unit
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


CORDS = """
```{python}
#| echo: false
import pint
from reroll import Estimate
u = pint.UnitRegistry()
cord = Estimate(0.139, 0.001, 0.137, 0.141, 100) * u.inch
```

"""


def test_an_estimate_keeps_its_unit_in_prose_and_tables(project):
    prose = '{{ cord }}; {{ cord | unit("mm") }}; {{ cord | interval | unit("mm") }}; '
    prose += '{{ cord.value | unit("mm", 1) }}; {{ cord | plus_minus }}.\n\n'
    table = '{{ {"a": cord} | table(["Cord", "Size"], intervals=true) }}'
    read = page(project, CORDS + prose + table)
    assert "0.1390 in; 3.531 mm; 3.480 to 3.581 mm; 3.5 mm; 0.1390 ± 0.0020 in." in read.text
    assert read.rows == [
        ["Cord", "Size (in)", "95% interval (in)"],
        ["a", "0.1390", "0.1370 to 0.1410"],
    ]


def test_unit_refuses_what_it_cannot_convert():
    inch = Quantity(1, "inch")
    for value, name, cause in [
        (inch, "kg", "inch cannot be shown in kilogram"),
        (inch, "mmm", "knows no unit"),
        (as_text(inch), "mm", "with a unit already"),
    ]:
        with pytest.raises(ReportError, match=cause):
            unit(value, name)


@pytest.mark.parametrize(
    ("value", "name", "text"),
    [
        (Quantity(5, "delta_degC"), "degF", "9 °F"),
        (Quantity(5, "degC"), "°F", "41 °F"),
        (Quantity(0.5, "turn"), "°", "180°"),
        (Quantity(0.5, "turn"), "deg", "180°"),
        (Quantity(60, "rpm"), "deg/s", "360°/s"),
        (Quantity(1, "m^2"), "$cm^2$", "10,000 cm²"),
    ],
)
def test_unit_converts_to_a_unit_however_it_is_typed(value, name, text):
    assert unit(value, name).replace("\xa0", " ") == text


@pytest.mark.parametrize("typed", ["0.02", "0.02 mmm", "1,5 mm", "2 m**9**9**9"])
def test_a_quantity_param_needs_a_number_and_a_unit(project, typed):
    project.write(
        "s.py",
        "import pint\nfrom reroll import result\n@result\ndef a(gap: pint.Quantity): return gap",
    )
    with pytest.raises(ReportError, match="`gap`"):
        page(project, f"---\ntitle: T\nsimulation: s.py\nparams:\n  gap: {typed}\n---\n{{{{ a }}}}")


def test_a_quantity_param_is_in_the_simulations_registry(project):
    code = """
    import pint
    from reroll import result
    u = pint.UnitRegistry()
    @result
    def wide(gap: pint.Quantity, heats: list[u.Quantity]):
        return gap + 1 * u.mm
    """
    project.write("s.py", code)
    front = "---\ntitle: T\nsimulation: s.py\nparams:\n  gap: 0.02 mm\n  heats: [20 °C]\n---\n"
    assert page(project, front + "{{ wide }} at {{ heats }}").text == "1.02 mm at 20 °C"


def test_percentages_share_their_decimals(project):
    rows = page(project, '{{ [[0.9561], [0.5]] | table(["Share"], "percent") }}').rows
    assert rows == [["Share"], ["95.61%"], ["50.00%"]]


def test_a_wide_table_keeps_each_interval_beside_its_estimate(project):
    table = "{% set e = cord.magnitude * 1e-7 %}\n\n"
    table += '{{ [["a", e, e, e, e]] | table(["Name", "A", "B", "C", "D"], intervals=true) }}'
    headers = [row for row in page(project, CORDS + table).rows if row[0] == "Name"]
    assert len(headers) > 1
    assert all(set(row[2::2]) == {"95% interval"} and len(row) % 2 for row in headers)
