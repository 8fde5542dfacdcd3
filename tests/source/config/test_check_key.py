"""A problem's `check` key."""

from decimal import Decimal

import pytest

from reroll.errors import ReportError
from reroll.source.config.model import Check
from reroll.source.job import Request
from reroll.source.load import load_job


def checks(folder, typed):
    (folder / "a.md").write_text("Text.\n")
    config = folder / "a.yaml"
    config.write_text(f"title: A\ntemplate: a.md\nproblems:\n  - id: p\n    check: {typed}\n")
    return load_job(config, Request()).config.problems[0].check


@pytest.mark.parametrize("typed", ["wait", "[wait]", "{wait: }", "{wait: {}}"])
def test_a_check_may_be_only_a_name(tmp_path, typed):
    assert checks(tmp_path, typed) == {"wait": Check()}


def test_a_check_may_have_a_tolerance(tmp_path):
    found = checks(tmp_path, "[load, {wait: {tolerance: 1e-2}}]")
    assert found == {"load": Check(), "wait": Check(Decimal("0.01"))}


def test_a_misspelt_option_is_named(tmp_path):
    with pytest.raises(ReportError, match="did you mean `tolerance`"):
        checks(tmp_path, "{wait: {tolerence: 1}}")
