from importlib.metadata import version

import pytest

from compute.sheets import appendix, chunk, sheet

EVERY = "Every random number in this report comes from the seed"
OWN = "sets its own seed (doc.qmd, line 3)"
NONE = "generator with no seed (doc.qmd, line 3)"


@pytest.mark.parametrize(
    ("code", "sentence"),
    [
        ("np.random.rand(), random.random(), np.random.default_rng(rng)", EVERY),
        ("np.random.default_rng(seed), copy.deepcopy(rng)", EVERY),
        ("import pickle; pickle.loads(pickle.dumps([rng, np.random.mtrand._rand]))", EVERY),
        ("if False: np.random.seed(5)", EVERY),
        ("assert isinstance(np.random.mtrand._rand, np.random.RandomState)", EVERY),
        ("np.random.seed(5)", OWN),
        ("from random import seed as start; start(5)", OWN),
        ("random.Random(5)", OWN),
        ("np.random.Generator(np.random.PCG64(5))", OWN),
        ("import pandas; pandas.Series([1, 2]).sample(random_state=5)", OWN),
        ("np.random.default_rng()", EVERY),
        ("np.random.RandomState(), random.Random(), random.seed()", EVERY),
        ("random.SystemRandom()", NONE),
    ],
)
def test_the_seed_is_described_as_the_code_used_it(project, code, sentence):
    text = appendix(sheet(project, chunk(f"import copy, random, numpy as np\n{code}")))
    assert [each for each in (EVERY, OWN, NONE) if each in text] == [sentence]


def test_a_simulations_own_generator_is_named(project):
    code = "import numpy, reroll\n@reroll.result\ndef x():\n"
    code += "    return numpy.random.default_rng(5).random()"
    project.write("sim.py", code)
    read = sheet(project, "---\nsimulation: sim.py\n---\n{{ x }}", name="doc.md")
    assert "sets its own seed (sim.py, line 4)" in appendix(read)


def test_the_versions_are_those_that_this_report_imported(project):
    first = appendix(sheet(project, chunk("import pandas, yaml")))
    assert f"pandas {version('pandas')}, PyYAML {version('pyyaml')}, WeasyPrint" in first
    second = appendix(sheet(project, chunk("import math\nif False: import pandas")))
    assert f"reroll {version('reroll')}, WeasyPrint" in second


@pytest.mark.parametrize(
    ("header", "body", "says_so"),
    [
        ("appendices: false\nattach: true", chunk("1"), True),
        ("attach: true", "Text.", True),
        ("", "A.", False),
    ],
)
def test_a_page_says_when_sources_are_attached(project, header, body, says_so):
    read = sheet(project, f"---\ntitle: T\n{header}\n---\n{body}")
    assert ("attached to the PDF" in appendix(read)) == says_so
