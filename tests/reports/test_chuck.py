import json
import shutil
from fractions import Fraction

import icepool
import pytest
import sympy

import reroll
from support import ROOT, Pdf, build, refusal
from support import reroll as command

CHUCK = ROOT / "configs" / "chuck.yaml"


@pytest.fixture(scope="module")
def results():
    return reroll.run(CHUCK)


@pytest.fixture(scope="module")
def pdf():
    report = build(CHUCK)
    assert report.warnings == []
    return Pdf(report.data)


def test_one_round_has_the_known_exact_values(results):
    assert results["win_probability"] == Fraction(91, 216)
    assert results["expected_winnings"] == results["average_winnings"].exact == Fraction(-17, 216)
    assert results["variance"] == Fraction(57815, 46656)
    assert (results["fair_total"], results["fair_payouts"]) == (50, [(2, 20), (3, 5)])


def test_a_visit_has_the_known_exact_values(results):
    assert results["mean_rounds"].exact == Fraction(6604632, 1931107)
    assert results["success_rate"].exact == Fraction(806107, 1931107)
    assert float(results["rounds_if_success"].exact) == pytest.approx(3.281402, abs=5e-7)
    assert float(results["rounds_if_bankrupt"].exact) == pytest.approx(3.519530, abs=5e-7)


def test_other_params_agree_with_icepool_and_sympy():
    found = reroll.run(CHUCK, params={"payouts": [1, 3, 7], "start": 3, "goal": 9})
    won = (3 @ (icepool.d6 == 6)).map({0: -1, 1: 1, 2: 3, 3: 7})
    assert (found["expected_winnings"], found["variance"]) == (won.mean(), won.variance())
    stay = sympy.Matrix(8, 8, lambda now, then: sympy.Rational(won.probability(int(then - now))))
    win = sympy.Matrix([sympy.Rational(won.probability(">=", 8 - now)) for now in range(8)])
    visits = (sympy.eye(8) - stay).inv()
    assert found["success_rate"].exact == Fraction(str((visits * win)[2]))
    assert found["mean_rounds"].exact == Fraction(str(sum(visits.row(2))))


def test_a_trajectory_starts_at_the_start_and_stops_at_the_first_end():
    for seed in range(15):
        first, *between, last = reroll.run(CHUCK, seed=seed)["trajectory"]
        assert first == 2
        assert set(between) <= {1, 2, 3}
        assert last in (0, 4, 5, 6)


def test_the_report_has_the_formal_shape(pdf):
    marks = pdf.bookmarks
    assert [mark for mark in marks if mark[1] == " "] == [
        "1 Problem Statement", "2 Methodology", "3 Results", "4 Conclusion",
    ]  # fmt: skip
    assert sum(mark.startswith("Problem ") for mark in marks) == pdf.text.count("Answer.") == 7
    assert marks[-2:] == ["Appendix A: Code", "Appendix B: Reproducibility"]
    assert "A. Student" in pdf.pages[0]
    assert "Total 60" in pdf.pages[1]
    assert pdf.pages_with_ink_in_the_margins() == []


def test_the_report_states_its_answers(pdf, results):
    for answer in (
        "Milica Cudina",
        "with probability 91/216, or 42.13%",
        "the house, by 7.87 cents on the dollar",
        "15a + b = 50",
        f"rounds played was {results['mean_rounds'].value:.2f}",
        f"({results['success_rate'].successes} of 100), against an exact 41.74%",
    ):
        assert answer in pdf.text


@pytest.mark.slow
@pytest.mark.parametrize(
    ("params", "sentences"),
    [
        ({"payouts": "[1, 3, 5]", "goal": "30"}, ["Neither side has", "make the game fair."]),
        (
            {"payouts": "[2, 2, 2]", "rounds": "1"},
            ["with the gambler", "No positive", "no interval"],
        ),
        ({"payouts": "[1, 1, 1]", "gamblers": "1"}, ["is empty.", "Our 1 gambler places"]),
    ],
)
def test_the_words_follow_the_params(params, sentences):
    pdf = Pdf(build(CHUCK, seed=7, params=params).data)
    assert [sentence for sentence in sentences if sentence not in pdf.text] == []
    assert "undefined" not in pdf.text
    assert pdf.pages_with_ink_in_the_margins() == []


def test_a_start_at_the_goal_is_refused_in_plain_words():
    message = refusal(reroll.run, CHUCK, params={"start": 4})
    assert message.endswith("start (4) must be less than goal (4)")


@pytest.mark.slow
def test_a_short_sweep_passes_over_the_variants():
    swept = command("sweep", CHUCK, "--seeds", "1-60", "--variants")
    assert swept.returncode == 0, swept.stdout


@pytest.mark.slow
def test_gamblers_who_stop_only_at_exactly_the_goal_are_flagged(project):
    for part in ("configs", "templates", "engine/simulations"):
        shutil.copytree(ROOT / part, project.folder / part)
    code = project.folder / "engine/simulations/chuck.py"
    code.write_text(code.read_text().replace("(wealth < goal)", "(wealth != goal)"))
    swept = command("sweep", "chuck", "--seeds", "1-200", "--json")
    assert swept.returncode == 1
    assert json.loads(swept.stdout)["estimates"]["mean_rounds"]["biased"]
