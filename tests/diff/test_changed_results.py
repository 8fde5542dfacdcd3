from types import SimpleNamespace

import numpy as np
import pint
import pytest
from scipy import stats

from reroll import best, mean, proportion, requirement
from reroll.compute.serialise import to_json
from reroll.diff.results import changed_results, written


def changes(old, new, left_out=False):
    records = (SimpleNamespace(results=to_json(r), results_left_out=left_out) for r in (old, new))
    return changed_results(*records)[0]


def kind(old, new):
    (change,) = changes({"x": old}, {"x": new})
    return change.change


def test_two_means_get_welchs_test():
    rng = np.random.default_rng(1)
    one, other = rng.normal(0, 1, 12), rng.normal(1, 3, 30)
    (change,) = changes({"x": mean(one)}, {"x": mean(other)})
    expected = stats.ttest_ind(other, one, equal_var=False)
    assert (change.errors, change.p_value) == pytest.approx((expected.statistic, expected.pvalue))


def test_many_estimates_raise_few_false_alarms_and_hide_no_real_change():
    rng = np.random.default_rng(2)
    old, new = ([mean(rng.normal(size=50)) for _ in range(500)] for _ in range(2))
    new[7] = mean(rng.normal(1.5, size=50))
    found = changes({"x": old}, {"x": new})
    assert sum(each.p_value < 0.01 for each in found) > 2
    assert [each.name for each in found if each.change == "beyond error"] == ["x[7]"]


def test_a_share_of_none_still_has_an_error():
    def share(count):
        return proportion(np.arange(100) < count)

    assert kind(share(0), share(4)) == "within error"
    assert kind(share(0), share(30)) == "beyond error"


def test_units_are_converted():
    amount = pint.get_application_registry().Quantity
    sample = np.random.default_rng(3).normal(20, 1, 50)
    metres, celsius = mean(amount(sample, "m")), mean(amount(sample, "degC"))
    assert kind(metres, mean(amount(1000 * sample, "mm"))) == "within error"
    assert kind(metres, mean(amount(sample, "mm"))) == "beyond error"
    assert kind(celsius, mean(amount(sample + 273.15, "K"))) == "within error"
    assert kind(metres, mean(amount(sample, "s"))) == "no error"
    assert kind(metres, mean(sample)) == "no error"


def test_what_has_no_error_is_not_judged():
    assert kind(mean([1.0]), mean([2.0])) == "no error"
    assert kind(1, 2) == kind("a", "b") == kind([1, 2], [1]) == "no error"
    assert changes({"x": 0.1 + 0.2}, {"x": 0.3}) == []


def test_verdicts_are_conclusions():
    sample = np.random.default_rng(4).normal(0, 1, 100)
    old, new = ({"x": requirement(mean(sample + shift), at_most=1)} for shift in (0, 1))
    moved = changes(old, new)[-1]
    assert (moved.name, moved.change, moved.old, moved.new) == ("x", "verdict", "met", "not shown")
    old, new = ({"x": best({"a": sample, "b": sample + shift})} for shift in (-2, 2))
    assert [(c.old, c.new) for c in changes(old, new) if c.change == "verdict"] == [("a", "b")]


def test_a_result_that_a_pdf_leaves_out_was_not_removed():
    assert [each.change for each in changes({"x": 1}, {"y": 1})] == ["removed", "added"]
    assert changes({"x": 1}, {"y": 1}, left_out=True) == []


@pytest.mark.parametrize("odd", [{"se": "x"}, {"level": 7}, {"n": -1}, {"low": 9}, {"unit": [1]}])
def test_a_damaged_estimate_is_still_shown(odd):
    good = to_json(mean([1.0, 2.0, 4.0]))
    found = changes({"x": good}, {"x": good | odd | {"value": 5}})
    assert found
    assert all(written(each.new) for each in found)
