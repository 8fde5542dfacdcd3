import numpy as np
import pandas as pd
import pint
import pytest
from scipy import stats

import reroll
from reroll import best
from reroll.stats.cautions import collecting
from support import Pdf, build

u = pint.get_application_registry()


def systems(*means, runs=30):
    rng = np.random.default_rng(3)
    return {name: rng.normal(mean, 1, runs) for name, mean in zip("abcdef", means, strict=False)}


@pytest.mark.parametrize("paired", [False, True])
def test_a_gap_behind_a_clear_winner_is_scipys_interval_at_bonferronis_level(paired):
    samples = systems(0, 5, 2)
    found = best(samples, paired=paired)
    assert (found.name, found.candidates) == ("b", ["b"])
    assert (found.gaps["b"].value, found.gaps["b"].low, found.gaps["b"].high) == (0, 0, 0)
    for name in "ac":
        pair = samples["b"], samples[name]
        test = stats.ttest_rel(*pair) if paired else stats.ttest_ind(*pair, equal_var=False)
        gap = found.gaps[name]
        assert (gap.low, gap.high) == pytest.approx(test.confidence_interval(0.975))


def test_smallest_mirrors_largest():
    samples = systems(0, 0.1, 3)
    found = best(samples, smallest=True, exact={"a": 0})
    mirrored = best(pd.DataFrame(samples) * -1)
    assert sorted(found.candidates) == ["a", "b"]
    assert (found.candidates, found.gaps) == (mirrored.candidates, mirrored.gaps)
    assert found.means["a"] == reroll.mean(samples["a"], exact=0)


def test_pairing_settles_what_shared_noise_hides():
    shared = np.random.default_rng(1).normal(0, 20, 30)
    samples = {name: sample + shared for name, sample in systems(0, 2).items()}
    assert best(samples).candidates == ["b", "a"]
    assert best(samples, paired=True).candidates == ["b"]


@pytest.mark.parametrize("paired", [False, True])
@pytest.mark.parametrize("samples", [{"a": [1], "b": [2]}, {"a": [0.1] * 9, "b": [0.7] * 9}])
def test_with_no_interval_nothing_is_ruled_out(samples, paired):
    with collecting():
        found = best(samples, paired=paired)
    assert found.candidates == ["b", "a"]
    assert found.caution
    assert found.gaps["a"].high is None


def test_units_are_kept_and_converted():
    samples = systems(0, 5)
    found = best({"a": samples["a"] * u.m, "b": 100 * samples["b"] * u.cm})
    assert found.gaps["a"].high.m_as("m") == pytest.approx(best(samples).gaps["a"].high)


@pytest.mark.parametrize(
    ("scenarios", "options", "complaint"),
    [
        ([[1, 2], [3, 4]], {}, "samples by name"),
        ({"a": [1, 2]}, {}, "two or more"),
        ({"a": [1, 2], "b": []}, {}, "'b' has no outcomes"),
        ({"a": [1, 2], "b": [1, np.nan]}, {}, "'b' holds an outcome that is missing"),
        ({"a": [1, 2], "b": [1, 2, 3]}, {"paired": True}, "'b' has 3"),
        ({"a": [1, 2], "b": [1, 2] * u.m}, {}, "all need a unit"),
        ({"a": [1, 2], "b": [1, 2]}, {"exact": {"c": 1}}, "names of the scenarios"),
        ({"a": reroll.mean([1, 2]), "b": [1, 2]}, {}, "not the estimates"),
    ],
)
def test_what_cannot_be_compared_is_refused(scenarios, options, complaint):
    with pytest.raises((TypeError, ValueError), match=complaint):
        best(scenarios, **options)


SIMULATION = """
from reroll import best, result

@result
def choice():
    noise = [1, -1, 0, 2, -2, 0]
    costs = {"lean": 10, "safe": 11, "bulk": 30}
    return best({name: [cost + x for x in noise] for name, cost in costs.items()}, smallest=True)
"""


def test_a_choice_prints_in_prose_and_as_a_table(project):
    template = 'So {{ choice }}.\n\n{{ choice | table(formats="money") }}'
    text = Pdf(build(project.assignment(template, SIMULATION)).data).text
    assert "So the best is one of lean and safe (95% confidence)." in text
    assert "Scenario Mean Gap to the best 95% interval Verdict" in text
    assert "bulk $30.00 $20.00 $16.85 to $22.15 ruled out" in text


@pytest.mark.parametrize(("form", "is_recorded"), [("", False), ("| table", True)])
def test_the_record_has_the_means_only_if_the_page_does(project, form, is_recorded):
    config = project.assignment(f"{{{{ choice {form} }}}}", SIMULATION, "appendices: false")
    assert any(b"bulk" in each for each in Pdf(build(config).data).attachments.values()) is (
        is_recorded
    )
