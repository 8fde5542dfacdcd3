"""The committed samples are those that today's sources give. `make samples` rebuilds them."""

import pytest

from reroll import pipeline
from reroll.source.job import Request
from reroll.source.load import load_job
from reroll.source.submission import read_submission
from support import ROOT


@pytest.mark.parametrize("config", sorted(ROOT.glob("configs/*.yaml")), ids=lambda path: path.stem)
def test_a_sample_has_the_current_sources_and_results(config):
    record = read_submission(ROOT / "reports" / "samples" / f"{config.stem}.pdf").record
    job = load_job(config, Request())
    assert record.hashes == job.published_hashes
    assert scalars(record.results) == scalars(pipeline.draft(job).results, near=True)


def scalars(value, path="", near=False):
    """The last bits of a float, and so the hash of a long list, depend on the processor."""
    if near and isinstance(value, float):
        return {path: pytest.approx(value, rel=1e-9)}
    if not isinstance(value, dict | list):
        return {} if path.endswith("sha256") else {path: value}
    items = value.items() if isinstance(value, dict) else enumerate(value)
    return {
        at: leaf for key, item in items for at, leaf in scalars(item, f"{path}.{key}", near).items()
    }
