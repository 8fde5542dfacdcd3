"""The stack-up sample of release 1.1.0 still builds, to the results that its PDF recorded."""

import json

import pytest

from support import ROOT, Pdf, build
from test_releases import nearly

FOLDER = ROOT / "tests" / "releases" / "1.1.0-stackup"


@pytest.mark.slow
def test_the_old_sample_gives_its_old_results():
    then = json.loads((FOLDER / "reroll-record.json").read_bytes())["results"]
    report = build(FOLDER / "configs" / "stackup.yaml")
    now = dict(report.whole_record.results)
    # A hash of the floats would change with the processor.
    assert now.pop("gaps")["length"] == then.pop("gaps")["length"]
    assert now == nearly(then)
    assert "The best spacer is 5.728 mm long" in Pdf(report.data).text
