import pytest

from markup.pages import page
from reroll.resolve.math.mathjax import typeset


@pytest.mark.parametrize(
    ("typed", "read"),
    [
        (r"\SI{12}{\centi\metre}", "12 cm"),
        (r"\qty{-4.5e6}{\joule\per\kilo\gram}", "−4.5 × 10<sup>6</sup> J kg<sup>−1</sup>"),
        (r"\si[per-mode=symbol]{\watt\per\square\metre\per\kelvin}", "W/(m<sup>2</sup> K)"),
        (r"\unit{kg.m/s^2}", "kg m/s<sup>2</sup>"),
        (r"\SI{3.0 +- 0.2}{\us}", "(3.0 ± 0.2) µs"),
        (r"\num{6.674(15)e-11}", "6.674(15) × 10<sup>−11</sup>"),
        (r"\num{1234} \num{7654321} \num{.5} \num{e3}", "1234 7 654 321 0.5 10<sup>3</sup>"),
        (r"\ang{5;6;7} \SI{9}{\degree} \SI{9}{\percent}", "5°6′7″ 9° 9 %"),
        (r"\SIrange{1}{2}{\volt}, \numlist{1;2;3}", "1 V to 2 V, 1, 2 and 3"),
        (r"\num[round-mode=places,round-precision=1]{2.25}", "2.3"),
        (r"\sisetup{round-mode=figures,round-precision=2}\num{0.0996} \num{1234}", "0.10 1200"),
        (r"\SI{{{ 7 }}}{\newton}", "7 N"),
        (r"\newcommand{\unit}[1]{[#1]}\unit{m}", "[m]"),
        (r"\DeclareSIUnit\foot{ft}\SI{2}{\foot}", "2 ft"),
    ],
)
def test_a_quantity_in_text_is_text(project, typed, read):
    made = page(project, typed)
    assert " ".join(made.skeleton.split()) == read
    assert not made.warnings


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        (r"\SI{2}{m/s^2}", r"{2\,\mathrm{m/s^2}}"),
        (r"\qty{2e-3}{\milli\litre\per\hour}", r"{2\times10^{-3}\,\text{mL}\,\text{h}^{-1}}"),
        (r"\newcommand{\g}{\SI{9.8}{N}}\g", r"{9.8\,\mathrm{N}}"),
    ],
)
def test_a_quantity_in_math_is_upright(project, typed, meant):
    assert page(project, f"${typed}$").images == [typeset(meant, False, ()).image]
