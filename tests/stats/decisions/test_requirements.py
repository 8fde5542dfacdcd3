import pickle
from fractions import Fraction

import numpy as np
import pint
import pytest

import reroll
from reroll import Estimate, requirement
from reroll.compute.serialise import to_json
from support import Pdf, build, refusal

u = pint.get_application_registry()
GAP = Estimate(3.0, 0.5, 2.0, 4.0, 100)


@pytest.mark.parametrize(
    ("limits", "verdict", "margin"),
    [
        ({"at_most": 5}, "met", 1),
        ({"at_most": 4}, "met", 0),
        ({"at_most": 3.5}, "not shown", -0.5),
        ({"at_most": 2}, "not shown", -2),
        ({"at_most": 1}, "not met", -3),
        ({"at_least": 0}, "met", 2),
        ({"at_least": 2.5}, "not shown", -0.5),
        ({"at_least": 5}, "not met", -3),
        ({"at_least": 1.5, "at_most": 9}, "met", 0.5),
        ({"at_least": 2.5, "at_most": 3}, "not shown", -1),
        ({"at_least": 5, "at_most": 6}, "not met", -3),
    ],
)
def test_the_whole_interval_decides(limits, verdict, margin):
    found = requirement(GAP, **limits)
    assert (found.verdict, found.margin, bool(found)) == (verdict, margin, verdict == "met")


def test_a_caution_or_a_missing_end_shows_nothing():
    doubted = Estimate(3.0, 0.5, 2.0, 4.0, 100, caution="too skewed")
    for limit in (1, 9):
        assert requirement(doubted, limit).verdict == "not shown"
        assert requirement(doubted.high, limit).verdict == "not shown"
        bare = requirement(Estimate(3.0, None, None, None, 1), limit)
        assert (bare.verdict, bare.margin) == ("not shown", None)
    assert requirement(doubted, 9).margin.caution == "too skewed"
    open_above = Estimate(3.0, None, 2.0, None, 9)
    assert requirement(open_above, at_least=1).verdict == "met"
    assert requirement(open_above, at_most=99).verdict == "not shown"


def test_an_exact_number_is_met_or_not():
    assert requirement(0.1 + 0.2, at_most=0.3).verdict == "met"
    assert requirement(Fraction(1, 3), at_most=0.3333).verdict == "not met"


def test_limits_are_converted_to_the_estimates_unit():
    found = requirement(GAP * u.mm, at_most=0.25 * u.inch, at_least=0)
    assert (found.verdict, found.margin) == ("met", 2 * u.mm)
    assert str(found) == (
        "met: 3 mm (95% interval 2 to 4 mm), required at least 0 mm and at most 6.35 mm"
    )
    assert pickle.loads(pickle.dumps(found)) == found
    heat = reroll.mean(u.Quantity([19.0, 21.0, 20.5, 19.5], "degC"))
    margin = requirement(heat, at_most=300 * u.K).margin
    assert margin.m_as("delta_degC") == pytest.approx(26.85 - heat.high.magnitude)
    share = requirement(GAP / 1e4, at_most=1000 * u.ppm)
    assert share.margin.magnitude == pytest.approx(600)


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ((GAP,), "needs a limit"),
        ((np.ones(3), 1), "takes an estimate"),
        ((float("nan"), 1), "not nan"),
        ((GAP, "5"), "one finite number, not '5'"),
        ((GAP, GAP), "use difference"),
        ((GAP, 1, 2), "is over `at_most`"),
        ((GAP * u.mm, 5), "needs a unit too"),
        ((GAP * u.mm, 5 * u.s), "cannot be converted"),
        ((GAP, 5 * u.mm), "has no unit"),
    ],
)
def test_what_cannot_be_judged_is_refused(arguments, complaint):
    with pytest.raises((TypeError, ValueError), match=complaint):
        requirement(*arguments)


def test_the_record_has_the_verdict_and_its_grounds():
    recorded = to_json(requirement(GAP, at_most=5))
    assert recorded == {"estimate": to_json(GAP), "at_most": 5, "at_least": None, "verdict": "met"}


SIMULATION = """
import pint
from reroll import Estimate, proportion, requirement, result
u = pint.get_application_registry()

@result
def spec():
    return {
        "Scrap": requirement(Estimate(27e-5, 3e-4, 1e-5, 156e-5, 39), at_most=0.001),
        "Gap": requirement(Estimate(3.0, 0.5, 2.0, 4.004, 99) * u.mm, 4 * u.mm, 1 * u.mm),
        "Mass": requirement(2.00004 * u.kg, at_most=2 * u.kg),
        "Leaks": requirement(proportion([False] * 1000), at_most=1 * u.percent),
        "Life": requirement(Estimate(9.0, 0.5, 8.0, 10.0, 9, caution="too skewed"), at_least=5),
    }
"""


def test_a_report_states_its_failures_and_builds(project):
    template = """
        A {{ spec.Scrap | percent }}. B {{ spec.Gap | unit("µm") }}. C {{ spec.Life }}.
        {% if not spec.Scrap %}D {{ spec.Scrap.verdict }}.{% endif %}

        {{ spec | table }}

        {{ {"Own": spec.Scrap | percent} | table({"name": "What", "margin": "Room"}) }}
    """
    text = Pdf(build(project.assignment(template, SIMULATION)).data).text
    for expected in (
        "A not shown: 0.027% (95% interval 0.001% to 0.156%), required at most 0.1%, "
        "margin −0.056%.",
        "required 1,000 µm to 4,000 µm, margin −4 µm.",
        "required at least 5, margin 3.0†",
        "D not shown.",
        "Requirement Result 95% interval Limit Margin Verdict",
        "2.000 to 4.004 mm",
        "2.00004 kg — at most 2 kg −0.00004 kg not met",
        "at most 1% 0.62% met",
        "not shown†",
        "What Room Own −0.056%",
    ):
        assert expected in text


def test_the_words_follow_the_language(project):
    template = "{{ spec.Mass.verdict }}; {{ spec.Scrap }}\n\n{{ spec | table }}"
    page = build(project.assignment(template, SIMULATION, "lang: de"), to="html").data.decode()
    for expected in ("nicht erfüllt", "nicht belegt: ", "höchstens", "Anforderung", "Befund"):
        assert expected in page
    assert "at most" not in page.split("<main")[1].split("</table>")[0]


def test_a_claim_of_a_requirement_that_is_not_shown_is_false(project):
    config = project.assignment("{% claim spec.Scrap %}It passes.{% endclaim %}", SIMULATION)
    assert "not shown" in refusal(build, config, to="html")
