import html
import re
from fractions import Fraction
from itertools import product

import icepool
import pytest

from reroll import run
from support import ROOT, Pdf, build, refusal, reroll

CONFIG = ROOT / "configs/cookie.yaml"
OWN = {"scale": 15, "growth_rate": 0.05, "offset": 15, "penalty": 0.5, "decay_rate": 0.2}
PAYOUTS = {
    (5, 3): 1.987812,
    (5, 1): 0.218750,
    (1, 1): -0.775,
    (2, 1): -1.3,
    (4, 4): 0.930462,
    (6, 3): 4.863500,
    (6, 4): 5.692569,
    (6, 5): 6.397277,
}


def wizard_by_icepool(n, m):
    def payout(growth_losses, decay_losses):
        deduction = Fraction(3, 2) * n * Fraction(17, 20) ** (0 if decay_losses else m)
        return Fraction(0) if growth_losses else Fraction(3, 2) ** n - 1 - deduction

    loses = icepool.d6.map(lambda face: int(face == 2))
    return icepool.map(payout, n @ loses, m @ loses)


def prose(**params):
    page = build(CONFIG, "html", params=params).data.decode()
    body = page[page.index("<main") : page.index('id="sec-code"')]
    return " ".join(html.unescape(re.sub(r"<[^>]*>", "", body)).split())


@pytest.fixture(scope="module")
def results():
    return run(CONFIG)


@pytest.fixture(scope="module")
def pdf():
    return Pdf(build(CONFIG).data)


def test_the_wizards_plans_pay_their_known_amounts(results):
    paid = {(trial.n, trial.m): float(trial.cookies) for trial in results["wizard_trials"]}
    assert paid == pytest.approx(PAYOUTS, abs=1e-6)


def test_the_wizards_means_have_their_known_values(results):
    expected = results["wizard"].expected
    assert expected(5, 3) == Fraction(2459375, 7962624)
    means = [float(expected(n, 4)) for n in (4, 5, 6)]
    assert means == pytest.approx([-0.267369, 0.330586, 1.160505], abs=1e-6)


def test_the_means_and_the_best_chance_of_ending_ahead_agree_with_icepool(results):
    wizard = results["wizard"]
    dice = {plan: wizard_by_icepool(*plan) for plan in product(range(1, 9), range(7))}
    for plan, die in dice.items():
        total = sum(cookies * ways for cookies, ways in die.items())
        assert wizard.expected(*plan) == total / die.denominator()
    ahead = max(die.probability(">", 0) for die in dice.values())
    assert ahead == Fraction(5, 6) ** wizard.shortest_win() == Fraction(5, 6) ** 6


def test_the_wizard_has_a_best_m_but_no_best_n(results):
    wizard = results["wizard"]
    best = {max(range(20), key=lambda m: wizard.expected(n, m)) for n in range(1, 20)}
    assert best == {wizard.best_m()} == {4}
    assert (wizard.first_profit(), wizard.best_plan()) == (5, None)


@pytest.mark.parametrize(("growth", "decay"), [(0.1, 0.5), (0.19, 0.01), (0.05, 1), (0.15, 0.8)])
def test_the_searches_agree_with_trying_every_plan(growth, decay):
    params = {"growth_rate": growth, "decay_rate": decay, "plays": 1}
    wizard = run(CONFIG, params=params)["wizard"]
    plans = list(product(range(1, 130), range(10)))
    assert wizard.best_plan() == max(plans, key=lambda plan: wizard.expected(*plan))
    assert wizard.shortest_win() == min(n + m for n, m in plans if wizard.cookies(n, m) > 0)


def test_our_game_is_worth_about_one_cookie_and_the_loaded_one_pays_five_times_in_six(results):
    own, loaded = results["own_best"], results["loaded_best"]
    assert (own.n, own.m, float(own.average.exact)) == (7, 4, pytest.approx(1.005541))
    assert (loaded.n, loaded.m, loaded.cookies) == (1, 2, Fraction("1.635"))
    assert [share.exact for share in results["one_or_two"]] == [0, Fraction(5, 6)]


def test_a_payout_of_exactly_one_cookie_counts_in_the_simulation_too():
    loaded = {"scale": 1.3, "growth_rate": 0.1, "offset": 0, "penalty": 0.43, "decay_rate": 0.5}
    share = run(CONFIG, params={"loaded": loaded})["one_or_two"][1]
    assert share.exact == Fraction(5, 6)
    assert abs(share.error) < 4 * share.se


def test_the_pdf_has_the_formal_shape_and_answers_every_problem(pdf):
    parts = ["Problem Statement", "Methodology", "Results", "Conclusion", "Code", "Reproducibility"]
    assert [part for mark in pdf.bookmarks for part in parts if mark.endswith(part)] == parts
    assert pdf.text.count("Answer.") == 8
    assert any(alt.startswith("A heat map") for alt in pdf.alts)
    assert len(pdf.pages) <= 13
    assert pdf.pages_with_ink_in_the_margins() == []


def test_the_pdf_prints_the_payouts_and_the_verdicts(pdf):
    payouts = [f"{cookies:.3f}".replace("-", "−") for cookies in PAYOUTS.values()]
    verdicts = ["32 cookies", "without bound", "0.3349", "five games of six", "very nearly fair"]
    assert [phrase for phrase in [*payouts, *verdicts] if phrase not in pdf.text] == []
    assert pdf.text.count("would pay 1.930 cookies") == 1


@pytest.mark.slow
@pytest.mark.parametrize(
    ("params", "said", "unsaid"),
    [
        ({"growth_rate": "0.1"}, ["the mean is bounded", "also keeps it below 1"], "no peak"),
        ({"growth_rate": "0.2"}, ["approaches one cookie"], "St Petersburg"),
        (
            {"growth_rate": "3", "decay_rate": "1"},
            ["positive from the first roll", "quit the decay after 1 roll,"],
            "owes the Wizard",
        ),
        ({"plays": "1"}, ["One game gives no interval", "too few games"], "undefined"),
        (
            {"loaded": str(OWN), "own": str(OWN | {"scale": 30})},
            ["falls short of the aim", "still not fair"],
            "five games of six",
        ),
    ],
)
def test_odd_params_are_reported_truthfully(params, said, unsaid):
    text = prose(**params)
    assert [phrase for phrase in said if phrase not in text] == []
    assert unsaid not in text


@pytest.mark.parametrize(
    ("params", "cause"),
    [
        ({"plays": 0}, "`plays`"),
        ({"growth_rate": -0.5}, "`growth_rate`"),
        ({"decay_rate": 1.5}, "`decay_rate`"),
        ({"own": OWN | {"growth_rate": 0.2}}, "growth_rate below 0.2"),
        ({"own": OWN | {"offset": 16}}, "offset may not exceed its scale"),
    ],
)
def test_impossible_params_are_refused(params, cause):
    assert cause in refusal(run, CONFIG, params=params)


@pytest.mark.slow
def test_a_short_sweep_finds_no_false_claim_and_no_bias():
    done = reroll("sweep", CONFIG, "--seeds", "1-30", "--jobs", "1")
    assert done.returncode == 0, done.stdout + done.stderr
