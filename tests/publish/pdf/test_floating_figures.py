"""A figure that does not fit leaves no large gap."""

PLOT = """```{python}
#| echo: false
#| fig-cap: Rising.
import matplotlib.pyplot as plt
plt.figure(figsize=(4, 3), layout="constrained").add_subplot(xlabel="across");
```"""
SQUARE = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 9 9"><path d="M0 0H9V9z"/></svg>'


def test_a_plot_that_nearly_fits_shrinks(project):
    text = f"\\vspace{{400pt}}\n\nLead.\n\n{PLOT}"
    assert "Rising." in project.pdf(text).pages[0]
    project.write("rigid.css", "figure { --shrinks: no }")
    assert "Rising." in project.pdf(f"---\ncss: rigid.css\n---\n{text}").pages[1]


def test_an_answer_and_a_table_move_up_but_no_heading(project):
    project.write("s.svg", SQUARE)
    following = "::: answer\nSix.\n:::\n\n| a |\n|---|\n| cell |\n\n# Next\n\nMore."
    pages = project.pdf(f"\\vspace{{400pt}}\n\nLead.\n\n![Shape.](s.svg)\n\n{following}").pages
    assert "Lead. Answer. Six. a cell" in pages[0]
    assert "Figure 1. Shape. Next More." in pages[1]
