import re
import shutil
import subprocess

import pytest

from support import Pdf, build

DOCUMENT = r"""
---
execute: {echo: false}
appendices: false
---
This is less than the $3 \times \frac{1}{6} = \frac{1}{2}$ that $n$ chances suggest.

$$P(\text{win}) = 1 - \frac{125}{216} \ne \frac{a+b}{2h}$$ {#eq-win}

Between $\mathbb{E}[\mathbf{X}] \le \theta$ and $\ce{A -> B}$.

\begin{align} a &= b \\ c &= d \end{align}

Before the figure.

```{python}
import matplotlib.pyplot as plt
_, ax = plt.subplots(layout="constrained")
ax.bar(["i", "Größe"], [-1, 2], hatch="//")
ax.set(ylabel="Profit of the first office", yticks=[-1, 2])
ax.set_xlabel(r"$\alpha+\beta$", math_fontfamily="cm")
_ = ax.set_title("Sans bold", fontfamily="DejaVu Sans", weight="bold")
```

After the figure.
"""


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    source = tmp_path_factory.mktemp("lettering") / "doc.qmd"
    source.write_text(DOCUMENT.lstrip(), encoding="utf-8")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("REROLL_CACHE", str(source.with_name("cache")))
        return Pdf(build(source).data)


def unspaced(text):
    return "".join(text.split())


def fonts_of(resources):
    resources = resources.get_object()
    yield from (font.get_object() for font in resources.get("/Font", {}).values())
    for part in resources.get("/XObject", {}).values():
        if "/Resources" in part.get_object():
            yield from fonts_of(part.get_object()["/Resources"])


def test_formulas_and_labels_are_copied_where_they_stand(report):
    expected = """
        This is less than the 3 × 1/6 = 1/2 that n chances suggest.
        P(win) = 1 − 125/216 ≠ (a+b)/(2h) (1)
        Between 𝔼[X] ≤ θ and A → B.
        a = b c = d (2) (3)
        Before the figure.
        i Größe α+β −1 2 Profit of the first office Sans bold
        After the figure.
    """
    assert unspaced(report.text).startswith(unspaced(expected))


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs Poppler's pdftotext")
def test_pdftotext_gives_whole_sentences_and_labels(report):
    done = subprocess.run(["pdftotext", "-", "-"], input=report.data, capture_output=True)
    lines = done.stdout.decode().splitlines()
    assert "This is less than the 3 × 1/6 = 1/2 that n chances suggest." in lines
    assert {"Profit of the first office", "Größe", "Sans bold"} <= set(lines)
    assert "P(win)=1−125/216≠(a+b)/(2h)" in map(unspaced, lines)
    assert done.stderr == b""


def test_their_font_is_embedded_and_not_type_3(report):
    fonts = list(fonts_of(report.reader.pages[0]["/Resources"]))
    assert {font["/Subtype"] for font in fonts} == {"/Type0", "/Type1"}
    for font in fonts:
        if font["/Subtype"] == "/Type1":
            assert font["/FontDescriptor"]["/FontFile3"]["/Subtype"] == "/Type1C"


def test_more_glyphs_than_one_font_holds(project):
    letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
    styles = ["mathrm", "mathbf", "mathit", "mathsf", "mathtt", "boldsymbol"]
    lines = [rf"$\{style}{{{letters}}}$" for style in styles]
    report = Pdf(build(project.write("doc.qmd", "\n\n".join(lines))).data)
    assert unspaced(report.pages[0]).startswith(letters * len(styles))
    names = {font["/BaseFont"] for font in fonts_of(report.reader.pages[0]["/Resources"])}
    assert sum(name.endswith("+RerollDrawn") for name in names) == 2


def test_a_copied_fraction_keeps_its_value(project):
    copied = {
        r"\frac{10^3}{2}": "(10^3)/2",
        r"2\frac{1}{3}": "2 1/3",
        r"\frac12\frac13": "1/2 1/3",
        r"\frac{x_i^{n+1}}{\sqrt{a+b}}": "(x_i^(n+1))/(√(a+b))",
        r"\frac{\sqrt[3]{8}}{3\frac14}": "(8^(1/3))/(3 1/4)",
        r"\frac{\binom{4}{2}}{f'}": "((4 2))/(f′)",
    }
    text = project.pdf("\n\n".join(f"So ${tex}$ it is." for tex in copied)).text
    assert re.findall(r"So (.*?) it is", text) == list(copied.values())
