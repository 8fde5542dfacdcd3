"""`verify` of a PDF whose linear algebra ran on another kind of processor."""

import json
from dataclasses import replace

import pytest

from compute.sheets import chunk
from reroll.source.submission import read_submission
from reroll.verify import checking, processors
from support import reroll
from workflows.dice import command

CODE = "import numpy as np\nx = rng.multivariate_normal([0] * 6, np.eye(6) + 1)\nn = 7\nprint(x, n)"


@pytest.mark.slow
@pytest.mark.skipif(not processors._can_imitate(), reason="it needs OpenBLAS on x86")
def test_another_processor_is_no_forgery_and_excuses_none(project, monkeypatch):
    source = project.write("a.qmd", f"---\ntitle: T\nseed: 1\nattach: true\n---\n{chunk(CODE)}")
    reroll("build", source, "-o", "a.pdf", env={"OPENBLAS_CORETYPE": "Sandybridge"})
    monkeypatch.setenv("OPENBLAS_CORETYPE", "Haswell")
    monkeypatch.setattr(processors, "KINDS", ("Sandybridge",))
    [found] = json.loads(command("verify", "a.pdf", "--against", source, "--json").out)["pdfs"]
    assert found["status"] == "matches"
    assert 'method="cholesky"' in found["notes"][-1]

    honest = read_submission(project.folder / "a.pdf")
    for change, status in [({"x": [0.5] * 6}, "inconclusive"), ({"n": 8}, "differs")]:
        record = replace(honest.record, results=honest.record.results | change)
        forged = replace(honest, record=record, data=honest.data + b"\n")
        assert checking.rebuild_against(forged, source, 120).status == status
