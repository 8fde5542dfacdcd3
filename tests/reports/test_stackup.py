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
    PARTS["housing"].mean() - PARTS.drop(columns="housing").mean().sum(),
    PARTS.var(ddof=0).sum() ** 0.5,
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
    ("spacer", "spec"),
    [((5.75, 0.05), (0.1, 0.4)), ((5.5, 0.2), (0.2, 0.45)), ((6, 0.001), (0, 1))],
)
def test_exact_values_match_integration_and_the_simulation_matches_them(spacer, spec):
    found = run(CONFIG, params=spacer_of(*spacer) | {"spec": spec})
    best, simulated = (spacer[0] - found["trim"], spacer[1]), found["simulated"]
    assert simulated.exact == pytest.approx(outside(*spec, *spacer))
    assert abs(simulated.error) < simulated.high - simulated.low
    assert found["rejects"]["drawn"].value == pytest.approx(simulated.exact)
    assert found["rejects"]["best"].value == pytest.approx(outside(*spec, *best), abs=1e-12)


def test_the_verdicts_rest_on_the_interval_that_normal_theory_gives(results):
    """The true deviations follow from chi-squared, and the true means from those."""
    rng, n = np.random.default_rng(1), len(PARTS)
    variances = (PARTS.var().to_numpy() * (n - 1) / rng.chisquare(n - 1, (9999, 4))).sum(axis=1)
    means = rng.normal(ROOM.mean(), np.sqrt(variances / n))
    room = stats.norm(means[:, None], np.sqrt(variances)[:, None])
    for name, spacer, verdict in (("drawn", 5.75, "not shown"), ("best", 5.728, "met")):
        spacers = spacer + np.linspace(-0.049, 0.049, 50)
        shares = (room.cdf(0.1 + spacers) + room.sf(0.4 + spacers)).mean(axis=1)
        assert results["rejects"][name].high == pytest.approx(np.quantile(shares, 0.975), rel=0.2)
        assert results["verdicts"][name].verdict == verdict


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
            own = stats.norm(0, PARTS[part].std(ddof=0)).ppf(shares) * (
                1 if part == "housing" else -1
            )
            rest = stats.norm(ROOM.mean(), (ROOM.var() - PARTS[part].var(ddof=0)) ** 0.5).ppf(
                shares
            )
            grid = own[:, None] + (rest[:, None] - spacers[5::10]).ravel()
        exact = 12 * (shares[:, None] * np.interp(grid, gaps, ranks)).mean() - 3
        assert abs(found.value - exact) < 4 * found.se
    assert list(results["ranking"])[:3] == ["housing", "spacer", "shaft"]


def test_the_report_states_its_answers_sources_and_synthetic_data(results):
    pdf, rejects = Pdf(build(CONFIG).data), results["simulated"]
    for words in (
        "A. Engineer",
        "December 1, 2026",
        "The measurements are synthetic.",
        f"Housing 80.000 0.100 {PARTS['housing'].min():.3f} {PARTS['housing'].max():.3f}",
        "−0.060 to 0.560 mm, does not meet the specification",
        "0.105 to 0.395 mm, meets it",
        "rejects the normal distribution for none of the 4 parts",
        f"{rejects.successes:,} are out of specification",
        f"an estimated {outside(0.1, 0.4):.1%} of assemblies are out",
        "1.25% is not shown, as the limit lies inside the interval",
        "is met, as the whole interval is within the limit",
        f"The best spacer is {ROOM.mean() - 0.25:.3f} mm long",
        "0.022 mm shorter",
        "measuring more parts would help more",
        "The housing ranks first",
        "Housing + 80.000 0.100 79.900 80.100 Normal",
        "F. Scholz, “Tolerance stack analysis methods,”",
    ):
        assert words in pdf.text
    assert all("DAR-0101 · Revision C" in page for page in pdf.pages)
    assert "Score" not in pdf.text
    assert pdf.attachments[MEASUREMENTS] == (ROOT / MEASUREMENTS).read_bytes()
    assert pdf.pages_with_ink_in_the_margins() == []


@pytest.mark.slow
def test_the_verdicts_turn_with_the_params():
    params = {"spacer": "{nominal: 5.5, tolerance: 0.05}", "spec": "[-0.2, 0.81]"}
    text = Pdf(build(CONFIG, params=params | {"assemblies": "100"}).data).text
    for words in (
        "0.190 to 0.810 mm, meets the specification",  # just: it ends at the limit
        "1.25% is met, as the whole interval is within the limit",
        "0.173 mm longer",
    ):
        assert words in text
    assert "do not fit into the housing" not in text
    assert "measuring more parts would help more" not in text
    text = Pdf(build(CONFIG, params={"allowed": "0.0001"}).data).text
    assert "0.01% is not met, as the whole interval is over the limit" in text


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
        ({"allowed": 1}, "less than 1"),
    ],
)
def test_params_that_make_no_sense_are_refused(params, message):
    assert message in refusal(run, CONFIG, params=params)
