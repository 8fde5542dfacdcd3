import os
import subprocess
import sys

import pytest

DOCUMENT = """
```{python}
import matplotlib.pyplot as plt
assert plt.get_fignums() == []
plt.rcParams["lines.linewidth"] = 9
plt.plot([1, 2])
```
"""
SIMULATION = """
import matplotlib
import matplotlib.pyplot as plt
matplotlib.use("pdf")
plt.style.use("ggplot")
plt.close("all")
plt.figure()
"""
RUN = """
import matplotlib, reroll
def settings():
    return dict(dict.items(matplotlib.rcParams))  # as they are, with no backend chosen for them
before = settings()
for source in ("doc.qmd", "configs/a.yaml"):
    reroll.run(source)
    assert settings() == before
import matplotlib.pyplot as plt
"""
WITH_FIGURES = f"""
import matplotlib.pyplot as plt
plt.switch_backend("svg")
plt.rcParams["lines.linewidth"] = 4
first, second = plt.figure(), plt.figure()
plt.figure(first)
{RUN}
assert plt.gcf() is first and not first.axes and not second.axes
assert plt.get_fignums() == [1, 2] and plt.figure(2) is second
assert type(plt.figure().canvas).__name__ == "FigureCanvasSVG"
"""
WITHOUT_PYPLOT = f"""
{RUN}
assert plt.get_fignums() == []
assert matplotlib.get_backend(auto_select=False) is None
assert type(plt.figure().canvas).__module__.startswith("matplotlib.")
assert plt.get_backend() != "pdf"
"""


@pytest.mark.slow
@pytest.mark.parametrize("caller", [WITH_FIGURES, WITHOUT_PYPLOT], ids=["figures", "no pyplot"])
def test_run_leaves_its_callers_matplotlib_alone(project, caller):
    project.write("doc.qmd", DOCUMENT)
    project.assignment(simulation=SIMULATION)
    env = {name: value for name, value in os.environ.items() if name != "MPLBACKEND"}
    done = subprocess.run([sys.executable, "-c", caller], env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
