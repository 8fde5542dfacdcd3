import pytest

from reroll import pipeline
from reroll.source.job import Request
from reroll.source.load import load_job
from support import Pdf, build, refusal

SIMULATION = """
    from reroll import figure

    @figure(height=1)
    def bars(ax, rng, servers, size):
        print("drew", servers, size, rng.integers(10**9))
        ax.bar([0], [servers])
"""


def assignment(project, template):
    return project.assignment(template, SIMULATION, "params: {size: 5}")


def test_each_placing_has_its_own_arguments_and_the_figures_stream(project, capsys):
    template = "![A]({{ bars(servers=2) }})\n\n![B]({{ bars(servers=3, size=7) }})"
    pdf = Pdf(build(assignment(project, template)).data)
    first, second = (line.split() for line in capsys.readouterr().out.splitlines())
    assert first[:3] == ["drew", "2", "5"]
    assert second[:3] == ["drew", "3", "7"]
    assert first[3] == second[3]
    assert pdf.alts == ["A", "B"]


def test_a_figure_can_be_called_under_another_name(project, capsys):
    template = "{% for plot in [bars] %}\n![A]({{ plot(servers=4) }})\n{% endfor %}"
    pipeline.draft(load_job(assignment(project, template), Request()))
    assert capsys.readouterr().out.startswith("drew 4 5")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("bars(server=2)", "did you mean `servers`?"),
        ("bars(2)", "takes its arguments by name"),
        ("bars(size=2)", "the figure `bars` needs `servers`"),
        ("bars(servers=2, ax=1)", "cannot give a figure `ax`"),
        ("bars(servers=tow)", "tow"),
    ],
)
def test_wrong_arguments_are_refused_at_the_templates_line(project, call, message):
    found = refusal(build, assignment(project, f"Text.\n\n![A]({{{{ {call} }}}})"))
    assert "a.md:3: " in found
    assert message in found


def test_an_argument_that_nothing_gives_is_refused_before_the_run(project):
    assert "`bars` takes `servers`" in refusal(build, assignment(project, "![A]({{ bars }})"))
