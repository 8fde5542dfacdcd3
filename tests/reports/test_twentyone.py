import html
import re
from collections import Counter
from fractions import Fraction
from itertools import combinations, product
from math import sqrt

import numpy as np
import pytest

from reroll import run
from support import ROOT, Pdf, build, refusal, reroll

CONFIG = ROOT / "configs/twentyone.yaml"
STANDARD = {**dict.fromkeys(range(1, 10), 4), 10: 16}
SMALL = {1: 3, 2: 1, 5: 2, 9: 2, 11: 1}


def by_brute_force(deck, ace, cards, target):
    worth = {1: (1, 11) if ace == "either" else (ace,)}
    hands = Counter(combinations(Counter(deck).elements(), cards))
    wins = sum(
        count
        for hand, count in hands.items()
        if target in map(sum, product(*(worth.get(card, (card,)) for card in hand)))
    )
    return Fraction(wins, hands.total())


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


@pytest.mark.parametrize(("ace", "hands"), [(1, 1772), (11, 1508), ("either", 2012)])
def test_each_rule_for_aces_has_its_known_probability(ace, hands):
    probability = run(CONFIG, params={"ace": ace})["probability"]
    assert probability == Fraction(hands, 22100) == by_brute_force(STANDARD, ace, 3, 21)


def test_a_seventeenth_ten_changes_the_probability():
    assert run(CONFIG, params={"deck": STANDARD | {10: 17}})["probability"] == Fraction(1900, 23426)


@pytest.mark.parametrize(("cards", "target"), [(1, 11), (2, 12), (3, 13), (4, 28), (9, 64)])
def test_counting_and_dealing_agree_with_brute_force_on_another_deck(cards, target):
    found = run(CONFIG, params={"deck": SMALL, "cards": cards, "target": target})
    for ace, estimate in zip([1, 11, "either"], found["by_rule"], strict=True):
        exact = by_brute_force(SMALL, ace, cards, target)
        assert estimate.exact == exact
        assert abs(estimate.error) <= 4 * sqrt(exact * (1 - exact) / estimate.n)


def test_every_ordered_hand_of_distinct_cards_is_dealt_equally_often():
    game = run(CONFIG, params={"deck": dict.fromkeys(range(2, 7), 1)})["game"]
    dealt = Counter(zip(*game.deal(np.random.default_rng(1), 60_000), strict=True))
    assert len(dealt) == 5 * 4 * 3
    assert all(len(set(hand)) == 3 and abs(count - 1000) < 130 for hand, count in dealt.items())


def test_a_total_too_large_for_a_byte_does_not_wrap_around():
    found = run(CONFIG, params={"deck": {100: 4}, "target": 300})
    assert found["pooled"].value == found["probability"] == 1


def test_the_runs_come_in_the_order_of_attempts_and_pool_to_their_sum(results):
    runs = results["runs"]
    assert [each.n for each in runs] == [1000] * 5 + [10_000] * 5
    assert {each.exact for each in runs} == {Fraction(443, 5525)}
    assert results["pooled"].successes == sum(each.successes for each in runs)
    assert results["spreads"][1000] == pytest.approx(np.std([r.value for r in runs[:5]], ddof=1))


def test_the_spread_of_many_runs_follows_the_square_root_law(results):
    theta = 443 / 5525
    theory = [sqrt(theta * (1 - theta) / n) for n in (25, 100, 400, 1600, 6400)]
    assert results["ladder"] == pytest.approx(theory, rel=0.25)


def test_the_pdf_has_the_shape_that_the_sheet_demands(pdf):
    for field in ("A. Student", "December 1, 2026", "Engineering Probability", "Assignment 3"):
        assert field in pdf.pages[0]
    parts = ["Problem Statement", "Methodology", "Results", "Conclusion", "Code", "Reproducibility"]
    assert [part for mark in pdf.bookmarks for part in parts if mark.endswith(part)] == parts
    assert pdf.text.count("Answer.") == 5
    assert "def winning_hands" in pdf.text
    assert len(pdf.pages) <= 12
    assert pdf.pages_with_ink_in_the_margins() == []


def test_the_pdf_reports_every_run_and_every_rule(pdf, results):
    for each in results["runs"]:
        assert f"{each.n:,} {each.successes} {100 * each.value:.2f}%" in pdf.text
    for row in ("1 1,772 8.0181%", "11 1,508 6.8235%", "1 or 11 2,012 9.1041%"):
        assert row in pdf.text


@pytest.mark.slow
@pytest.mark.parametrize(
    ("params", "said", "unsaid"),
    [
        ({"target": "99"}, ["no hand makes 99", "Not at all"], "standard errors."),
        ({"deck": "{7: 3}"}, ["every hand makes 21"], "The deck is the standard one"),
        ({"attempts": "[1]", "repeats": "1"}, ["in 1 attempt.", "no spread to"], "pools them"),
        ({"attempts": "[500, 500]"}, ["Runs of one size cannot"], "should divide"),
        ({"ace": "either", "cards": "2"}, ["each ace as suits", "32/663"], "three cards"),
        ({"target": "3"}, ["1/5525", "success is so rare"], "where theory gives"),
    ],
)
def test_odd_params_are_reported_truthfully(params, said, unsaid):
    text = prose(**params)
    assert [phrase for phrase in said if phrase not in text] == []
    assert unsaid not in text


def test_a_seed_whose_spread_goes_the_wrong_way_says_so():
    params = {"attempts": [1000, 1001]}
    verdicts = {}
    for seed in range(1, 9):
        spreads = run(CONFIG, seed=seed, params=params)["spreads"]
        verdicts["did fall" if spreads[1001] < spreads[1000] else "did not fall"] = seed
    assert len(verdicts) == 2
    for verdict, seed in verdicts.items():
        page = build(CONFIG, "html", seed=seed, params={"attempts": "[1000, 1001]"}).data.decode()
        assert f"spread {verdict}" in page


@pytest.mark.parametrize(
    ("params", "cause"),
    [
        ({"ace": 2}, "`ace`"),
        ({"attempts": []}, "`attempts`"),
        ({"attempts": [-5]}, "attempts"),
        ({"repeats": 0}, "`repeats`"),
        ({"deck": {5: -1}}, "deck"),
        ({"cards": 53}, "cannot draw 53 from a deck of 52"),
        ({"deck": {7: 70_000}}, "at most 65,536 cards"),
    ],
)
def test_impossible_params_are_refused(params, cause):
    assert cause in refusal(run, CONFIG, params=params)


@pytest.mark.slow
def test_a_short_sweep_of_the_variants_passes():
    done = reroll("sweep", CONFIG, "--seeds", "1-20", "--variants", "--jobs", "1")
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.slow
def test_a_sweep_flags_a_copy_that_draws_with_replacement(project):
    for name in ("configs/twentyone.yaml", "templates/twentyone.md"):
        project.write(name, (ROOT / name).read_bytes())
    code = (ROOT / "engine/simulations/twentyone.py").read_text()
    code = code.replace("self.size - drawn", "self.size")
    code = code.replace("indices[later] >= indices[earlier]", "0")
    project.write("engine/simulations/twentyone.py", code)
    done = reroll("sweep", "twentyone", "--seeds", "1-40", "--jobs", "1")
    assert done.returncode == 1
    assert "biased" in done.stdout + done.stderr
