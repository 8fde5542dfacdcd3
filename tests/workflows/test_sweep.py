import json
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from markup.pages import SQUARE
from reroll import Estimate, mean, proportion, quantile
from reroll.stats.calibration import calibrate
from support import refusal
from workflows.dice import command, dice

WITH_REPLACEMENT = """
@result
def pairs(rng):
    first, second = rng.integers(52, size=(2, 500))
    return {"wrong": proportion(first % 13 == second % 13, exact=Fraction(3, 51))}
"""


def sweep(*options):
    done = command("sweep", "a", "--json", "--jobs", 1, *options)
    return done.status, json.loads(done.out)


@pytest.mark.slow
def test_a_right_simulation_passes_with_the_same_figures_on_any_number_of_cores(project):
    dice(project)
    status, found = sweep("--seeds", "1-200")
    ones = found["estimates"]["ones"]
    assert (status, found["format"], found["seeds"], found["failures"]) == (0, 1, 200, [])
    assert ones["bias_se"] == pytest.approx((5 / 36 / 600 / 200) ** 0.5, rel=0.15)
    assert ones["coverage"] == pytest.approx(0.95, abs=0.05)
    assert sweep("--seeds", "1-200", "--jobs", 2) == (status, found)


@pytest.mark.slow
def test_drawing_with_replacement_is_flagged_and_plotted_beside_a_right_estimate(project):
    dice(project, WITH_REPLACEMENT)
    done = command("sweep", "a", "--seeds", "1-40", "--jobs", 1, "--plot", "plot.svg")
    assert done.status == 1
    assert done.out.endswith("FAILED: 40 seeds, 0 failing; biased: pairs.wrong\n")
    assert "<svg" in (project.folder / "plot.svg").read_text()


@pytest.mark.slow
def test_a_draw_from_the_system_is_named_even_if_the_text_fails(project):
    unseeded = "import random\n@result\ndef luck(): return random.SystemRandom().random()"
    dice(project, unseeded, "{% claim seed != 1 %}Not the first.{% endclaim %}")
    status, found = sweep("--seeds", "1-3")
    assert (status, found["unrepeatable"]) == (1, ["luck"])


@pytest.mark.slow
def test_failures_are_grouped_by_cause_and_a_crash_is_traced_to_its_seed(project):
    crash = "import os\n@result\ndef crash(seed): return seed == 8 and os._exit(3)"
    dice(project, crash, "\n{% claim seed % 5 %}Seed {{ seed }} is good.{% endclaim %}")
    done = command("sweep", "a", "--seeds", "1-20", "--jobs", 1)
    assert "4 of 20 seeds fail in one way: 5, 10, 15, 20\nWith --seed 5:" in done.out
    assert "templates/a.md:9: this claim is false: “Seed 5 is good.”" in done.out
    assert "1 of 20 seeds fail in one way: 8\n" in done.out
    assert "died (exit status 3)" in done.out
    assert done.status == 1


@pytest.mark.slow
def test_variants_are_swept_and_a_failure_gives_the_command_that_shows_it(project):
    dice(project, more_text="{% claim sides < 20 %}A small die.{% endclaim %}")
    _, found = sweep("--seeds", "1-30", "--variants")
    assert 0 < len(found["failures"]) < 30
    for failure in found["failures"]:
        assert failure["message"].endswith(f"a.yaml --seed {failure['seed']} -P sides=20")


def test_sweeping_variants_needs_some(project):
    project.assignment()
    assert "lists no variants" in refusal(command, "sweep", "a", "--variants")


def test_an_event_too_rare_to_be_seen_is_not_a_bias_but_a_missing_common_one_is():
    never = proportion([False] * 100)
    assert not calibrate([replace(never, exact=1e-6)] * 100, 1).biased
    assert calibrate([replace(never, exact=0.01)] * 100, 1).biased


def test_a_few_seeds_that_tie_are_not_a_bias():
    assert not calibrate([mean([1, 2, 6], exact=3.5)] * 2, 1).biased
    assert calibrate([mean([3, 3, 3], exact=3.5)] * 2, 1).biased


def test_a_bias_of_the_detectable_size_is_found_nine_times_in_ten():
    rng = np.random.default_rng(1)

    def swept(shift):
        return calibrate([mean(run, exact=0) for run in rng.normal(shift, size=(60, 5))], 1)

    right = [swept(0) for _ in range(100)]
    detectable = np.mean([found.detectable_bias for found in right])
    assert not any(found.biased for found in right)
    assert 80 <= sum(swept(detectable).biased for _ in range(100)) <= 97


@pytest.mark.slow
@pytest.mark.parametrize(
    "text",
    [
        "---\nabstract: \"{{ '@fig-no' | markdown if seed == 4 else 'Fine.' }}\"\n---\nText.",
        "# One {#sec-a0}\n\n@sec-a{{ (seed == 4) | int }}",
        "$x^2{{ '^3' | markdown if seed == 4 else 3 }}$",
        "![A sketch]({{ 'no' if seed == 4 else 'a' }}.svg) ![](a.svg)",
    ],
)
def test_a_sweep_fails_under_just_the_seed_that_a_build_would(project, text):
    project.write("a.svg", SQUARE)
    project.write("doc.md", text)
    found = json.loads(command("sweep", "doc.md", "--seeds", "1-6", "--json", "--jobs", 1).out)
    assert [failure["seed"] for failure in found["failures"]] == [4]


def intervals(misses, seeds, **fields):
    """Estimates of 0 with no bias, of which some miss."""
    values = [(-1) ** seed * (3 if seed < misses else 1) for seed in range(seeds)]
    return [Estimate(value, 1, value - 2, value + 2, 100, 0, **fields) for value in values]


@pytest.mark.parametrize(("seeds", "limit"), [(50, 14), (200, 35), (1000, 131)])
def test_intervals_fail_where_an_exact_test_shows_over_a_tenth_missing(seeds, limit):
    assert stats.binom.sf(limit - 1, seeds, 0.1) < 0.001 < stats.binom.sf(limit - 2, seeds, 0.1)
    assert calibrate(intervals(limit - 1, seeds), 1).passed
    found = calibrate(intervals(limit, seeds), 1)
    assert (found.misses_too_often, found.biased, found.silent_misses) == (True, False, limit)


def test_misses_pass_with_a_caution_or_a_lower_level_or_at_eight_in_a_hundred():
    assert calibrate(intervals(60, 100, caution="it is a chain"), 1).passed
    assert calibrate(intervals(50, 100, level=0.5), 1).passed
    assert calibrate(intervals(800, 10_000), 1).passed


@pytest.mark.parametrize("exact", [0.5, 0.9])
def test_one_sample_under_every_seed_is_not_called_biased(exact):
    estimate = mean(np.random.default_rng(0).random(1000), exact=exact)
    for same in (estimate, 60 * estimate):
        found = calibrate([same] * 50, 1)
        assert (found.ignores_seed, found.biased, found.misses_too_often) == (True, False, False)


def test_a_value_that_is_rightly_the_same_under_every_seed_passes():
    rng = np.random.default_rng(0)
    assert calibrate([mean([1, 6, 2, 5, 3, 4], exact=3.5)] * 50, 1).passed
    assert calibrate([proportion([False] * 100, exact=1e-6)] * 50, 1).passed
    medians = [quantile(rng.integers(5, size=500), 0.5, exact=2) for _ in range(50)]
    assert calibrate(medians, 1).passed


@pytest.mark.slow
def test_a_sweep_names_narrow_intervals_and_a_seed_of_the_codes_own(project):
    code = """
import numpy
from reroll import mean

@result
def own():
    return mean(numpy.random.default_rng(0).random(1000), exact=0.5)

@result
def shared(rng):
    return mean(rng.normal() + rng.normal(size=1000), exact=0)
"""
    dice(project, code)
    done = command("sweep", "a", "--seeds", "1-15", "--jobs", 1)
    assert done.status == 1
    assert "own: every seed gave the same value" in done.out
    assert done.out.endswith("0 failing; intervals miss too often: shared; ignores the seed: own\n")
