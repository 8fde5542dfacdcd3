import numpy as np
import pytest
from PIL import ImageFilter

from reroll.publish.pdf import drawings
from support import Pdf, build

DOCUMENT = r"""
---
execute: {echo: false}
appendices: false
---
Inline $\sqrt{x^2} \le \frac{1}{3}$ and $\color{red}{y} \cancelto{0}{x}$.

$$\left( \begin{array}{c|c} 1 & 2 \\ \hline 3 & 4 \\ 5 & 6 \\ 7 & 8 \end{array} \right)
\overbrace{a + b + c + d}^{n} \boxed{z} \xrightarrow{\text{a long arrow}} \int_0^\infty$$

```{python}
import matplotlib.pyplot as plt
figure, (left, middle, right) = plt.subplots(1, 3, layout="constrained")
left.plot([0, 1, 2, 3], [0, 3, 1, 9], "o--", label=r"$\mu$")
left.fill_between([0, 3], [1, 2], [3, 4], alpha=0.3)
left.set(ylim=(0, 5), ylabel="Clipped")
left.legend()
middle.bar(["a", "b"], [1, 2], color=["C1", "C2"], edgecolor="black")
middle.annotate("Here", (0, 1), (0, 1.7), arrowprops={"arrowstyle": "->"}, rotation=30)
middle.grid()
right.scatter(*rng.random((2, 30)), c=rng.random(30), s=rng.random(30) * 200, alpha=0.5)
right.errorbar([0.5], [0.5], 0.2, capsize=4)
right.imshow(rng.random((3, 3, 4)), extent=(0, 1, 0, 1), aspect="auto", zorder=0)
```
"""


def pixels(source):
    """Blurred a little, as two renderings may smooth an edge differently."""
    [page] = Pdf(build(source).data).document
    # A viewer moves text to whole pixels, and not outlines, so the pixels must be small.
    image = page.render(scale=8, crop=(80, 350, 80, 60)).to_pil().convert("RGB")
    image = image.filter(ImageFilter.BoxBlur(6))
    return np.asarray(image, dtype=int)


def test_our_drawing_of_svg_looks_like_weasyprints(project, monkeypatch):
    source, convert, converted = project.write("doc.qmd", DOCUMENT), drawings.convert, []

    def noting(svg):
        converted.append(convert(svg))
        return converted[-1]

    monkeypatch.setattr(drawings, "convert", noting)
    ours = pixels(source)
    monkeypatch.setattr(drawings, "convert", lambda _: None)
    theirs = pixels(source)
    assert len(converted) == 4
    assert all(converted)
    assert np.abs(ours - theirs).max() < 24


HATCHED = """
---
appendices: false
---
```{python}
#| echo: false
import matplotlib.pyplot as plt
plt.fill([0, 1, 1, 0], [0, 0, 1, 1], facecolor="yellow", edgecolor="blue", hatch="//")
plt.axis("off")
```
"""


def test_hatching_has_as_much_ink_as_weasyprints(project, monkeypatch):
    """Each starts the pattern at another corner, so their pixels cannot be compared."""
    source = project.write("doc.qmd", HATCHED)

    def colours():
        red, _, blue = np.moveaxis(pixels(source), -1, 0)
        return (red - blue > 100).mean(), (blue - red > 20).mean()

    ours = colours()
    monkeypatch.setattr(drawings, "convert", lambda _: None)
    assert min(ours) > 0.005
    assert ours == pytest.approx(colours(), rel=0.1)
