"""The stack-up's numbers against pandas and numerical integration, and its PDF read back."""

import shutil

import numpy as np
import pandas as pd
import pytest
from scipy import integrate, stats

from reroll import run
from support import ROOT, Pdf, build, refusal

CONFIG = ROOT / "configs/stackup.yaml"
MEASUREMENTS = "configs/stackup/synthetic-lengths.csv"
PARTS = pd.read_csv(ROOT / MEASUREMENTS)
ROOM = stats.norm(
    PARTS["housing"].mean() - PARTS.drop(columns="housing").mean().sum(), PARTS.var().sum() ** 0.5
)


def below(gap, nominal=5.75, tolerance=0.05):
    """The chance of less end play than `gap`, integrated over the spacer's length."""
    ends = nominal - tolerance, nominal + tolerance
    return integrate.quad(lambda spacer: ROOM.cdf(gap + spacer), *ends)[0] / (2 * tolerance)


def outside(low, high, *spacer):
    return below(low, *spacer) + 1 - below(high, *spacer)


def spacer_of(nominal, tolerance):
    return {"spacer": {"nominal": nominal, "tolerance": tolerance}}


@pytest.fixture(scope="module")
def results():
    return run(CONFIG)


def test_the_stacks_are_those_worked_by_hand(results):
    rss = 0.0211**0.5  # 0.10² + 0.06² + 3 × 0.05²
    assert results["stacks"]["worst"] == (-0.06, 0.56)
    assert results["stacks"]["rss"] == pytest.approx((0.25 - rss, 0.25 + rss))


@pytest.mark.parametrize(
    ("spacer", "spec", "tail"),
    [((5.75, 0.05), (0.1, 0.4), 0.01), ((5.5, 0.2), (0.2, 0.45), 0.5), ((6, 0.001), (0, 1), 0.1)],
)
def test_exact_values_match_integration_and_the_simulation_matches_them(spacer, spec, tail):
    found = run(CONFIG, params=spacer_of(*spacer) | {"spec": spec, "tail": tail})
    best = spacer[0] - found["trim"], spacer[1]
    assert below(found["tight_gap"].exact, *spacer) == pytest.approx(tail)
    assert found["rejects"].exact == pytest.approx(outside(*spec, *spacer))
    assert found["centred"].exact == pytest.approx(outside(*spec, *best), abs=1e-12)
    for name in ("tight_gap", "rejects", "centred"):
        assert abs(found[name].error) < found[name].high - found[name].low


def test_a_micron_either_side_of_the_best_spacer_rejects_more(results):
    best = 5.75 - results["trim"]
    shorter, least, longer = (outside(0.1, 0.4, best + step) for step in (-0.001, 0, 0.001))
    assert least < min(shorter, longer)


def test_the_simulated_gaps_follow_the_whole_law(results):
    for gap in (0.12, 0.18, 0.23, 0.28, 0.34):
        count = int((results["gaps"] < gap).sum())
        assert stats.binomtest(count, 200_000, below(gap)).pvalue > 0.001


def test_the_ranking_matches_the_rank_correlations_of_the_model(results):
    """Spearman's is 12 E[F(X) F(G)] - 3, here on a grid over the part and the spacer."""
    shares = (np.arange(300) + 0.5) / 300
    spacers = 5.7 + 0.1 * shares
    gaps = np.linspace(-0.1, 0.6, 500)
    ranks = ROOM.cdf(gaps[:, None] + spacers).mean(axis=1)
    for part, found in results["ranking"].items():
        if part == "spacer":
            grid = ROOM.ppf(shares) - spacers[:, None]
        else:
            own = stats.norm(0, PARTS[part].std()).ppf(shares) * (1 if part == "housing" else -1)
            rest = stats.norm(ROOM.mean(), (ROOM.var() - PARTS[part].var()) ** 0.5).ppf(shares)
            grid = own[:, None] + (rest[:, None] - spacers[5::10]).ravel()
        exact = 12 * (shares[:, None] * np.interp(grid, gaps, ranks)).mean() - 3
        assert abs(found.value - exact) < 4 * found.se
    assert list(results["ranking"])[:3] == ["housing", "spacer", "shaft"]


def test_halving_a_spread_is_the_same_as_halving_it_in_the_inputs(project, results):
    best = 5.75 - results["trim"]
    assert results["halved"]["spacer"] == pytest.approx(outside(0.1, 0.4, best, 0.025))
    for folder in ("configs", "templates", "engine/simulations"):
        shutil.copytree(ROOT / folder, folder)
    tighter = PARTS.assign(housing=(PARTS["housing"] + PARTS["housing"].mean()) / 2)
    project.write(MEASUREMENTS, tighter.to_csv(index=False))
    assert run("stackup")["centred"].exact == pytest.approx(results["halved"]["housing"])


def test_the_report_states_its_answers_sources_and_synthetic_data(results):
    pdf, rejects = Pdf(build(CONFIG).data), results["rejects"]
    for words in (
        "A. Engineer",
        "December 1, 2026",
        "The measurements are synthetic.",
        f"Housing 80.000 0.100 {PARTS['housing'].mean():.3f} {PARTS['housing'].std():.3f}",
        "−0.060 to 0.560 mm, does not meet the specification",
        "0.105 to 0.395 mm, meets it",
        f"fall below {results['tight_gap'].value:.4f} mm, a percentile that clears",
        f"Specification 0.100 to 0.400 {rejects.successes:,}",
        f"the model puts {outside(0.1, 0.4):.2%} of assemblies out",
        f"The best spacer is {ROOM.mean() - 0.25:.3f} mm long",
        "0.022 mm shorter",
        "measuring more parts would help more",
        "The housing ranks first",
        "Housing + 80.000 0.100 79.900 80.100 Normal",
        "F. Scholz, “Tolerance stack analysis methods,”",
    ):
        assert words in pdf.text
    assert all("DAR-0101 · Revision B" in page for page in pdf.pages)
    assert "Score" not in pdf.text
    assert pdf.attachments[MEASUREMENTS] == (ROOT / MEASUREMENTS).read_bytes()
    assert pdf.pages_with_ink_in_the_margins() == []


def test_the_verdicts_turn_with_the_params():
    params = {"spacer": "{nominal: 5.5, tolerance: 0.05}", "spec": "[-0.2, 0.81]"}
    text = Pdf(build(CONFIG, params=params | {"assemblies": "100"}).data).text
    for words in (
        "0.190 to 0.810 mm, meets the specification",  # just: it ends at the limit
        "is open at one end",
        "0.173 mm longer",
        "more assemblies are worth simulating",
    ):
        assert words in text
    assert "do not fit into the housing" not in text


def test_measurements_saved_by_a_spreadsheet_give_the_same_results(project, results):
    for folder in ("configs", "templates", "engine/simulations"):
        shutil.copytree(ROOT / folder, folder)
    saved = PARTS.iloc[:, ::-1].to_csv(index=False, lineterminator="\r\n")
    project.write(MEASUREMENTS, saved.encode("utf-8-sig"))
    assert run("stackup")["rejects"] == results["rejects"]
    saved = PARTS.rename(columns=str.title).to_csv(index=False, sep=";", decimal=",")
    project.write(MEASUREMENTS, f"Maße\n\n{saved};;;\n".encode("cp1252"))
    assert run("stackup")["rejects"] == results["rejects"]
    project.write(MEASUREMENTS, PARTS.to_csv(index=False).replace("14.016", "NaN", 1))
    assert "lengths.csv:2: give the left bearing in mm" in refusal(run, "stackup")
    project.write(MEASUREMENTS, "a,b\n1,2")
    assert "needs rows under housing, left bearing" in refusal(run, "stackup")


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"spec": [0.4, 0.1]}, "`spec` is the least end play, then a greater one"),
        ({"spec": [6, 7]}, "more end play than the parts leave"),
        ({"drawing": {"shaft": {"nominal": 1, "tolerance": 1}}}, "`drawing` must list housing"),
        (spacer_of(5.75, 0), "greater than or equal to 0.001"),
        ({"tail": 1}, "less than or equal to 0.5"),
    ],
)
def test_params_that_make_no_sense_are_refused(params, message):
    assert message in refusal(run, CONFIG, params=params)
