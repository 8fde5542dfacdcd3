import numpy as np

from reroll.compute import figures

CLOUD = """
```{python}
#| echo: false
import matplotlib.pyplot as plt
x, y, shade = rng.normal(size=(3, 100_000))
plt.scatter(x, y, c=shade, s=4)
```
"""


def test_leaving_out_hidden_marks_does_not_change_the_picture(project, monkeypatch):
    def picture():
        return project.pdf(CLOUD).document[0].render(scale=1).to_numpy().astype(int)

    thinned = picture()
    monkeypatch.setattr(figures, "CROWDED_MARKS", 10**9)
    difference = np.abs(thinned - picture())
    assert difference.any()
    assert difference.max() < 64


def test_a_bare_number_in_math_is_text(project):
    pdf = project.pdf(r"Play $100$ rounds for $\$2$, $-0.5$ or ${{ 12345 }}$, and not $2x$.")
    assert "Play 100 rounds for $2, −0.5 or 12,345, and not" in pdf.text
    assert pdf.alts == ["2x"]
