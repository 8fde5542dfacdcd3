"""Plots in another tool's document look as they do in that tool."""

import json

import pytest

CODE = """import matplotlib.pyplot as plt
line, = plt.plot([0, 20000])
plt.xlabel("hours waited")
print(line.get_color(), plt.rcParams["font.family"][0], *plt.gcf().get_size_inches())
"""
CHUNK = f"```{{python}}\n{CODE}```\n"
CELL = {"cell_type": "code", "metadata": {}, "source": CODE, "outputs": []}
NOTEBOOK = json.dumps({"cells": [CELL], "metadata": {}, "nbformat": 4, "nbformat_minor": 4})


@pytest.mark.parametrize(
    ("name", "text", "style", "tick"),
    [
        ("a.ipynb", NOTEBOOK, "sans-serif 6.4 4.8", "15000"),
        ("a.qmd", f"---\nformat: pdf\n---\n{CHUNK}", "sans-serif 5.5 3.5", "15000"),
        ("a.md", CHUNK, "#1f4e79 STIXGeneral 5.4 2.7", "15,000"),
    ],
    ids=["jupyter", "quarto", "ours"],
)
def test_a_plot_has_the_style_of_its_own_tool(project, name, text, style, tick):
    printed = project.pdf(text, name).text
    assert style in printed
    assert ("#1f4e79" in printed) == (name == "a.md")
    assert tick in printed
    assert printed.count("hours waited") > 1  # in the code, and as the label
