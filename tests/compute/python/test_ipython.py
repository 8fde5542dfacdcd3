import builtins
import os
import subprocess
import sys

import pytest

from compute.sheets import appendix, chunk, sheet, shown
from markup.pages import fault

QUIET = "---\nexecute: {echo: false}\n---\n\n"
DISPLAY = "from IPython.display import *\n"


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        (DISPLAY + "for i in 'ab':\n    clear_output(wait=True)\n    print(i)", "b"),
        (DISPLAY + "print('a')\nclear_output(wait=True)", "a"),
        ("note = display('a', display_id=True)\nnote.update('b')", "'b'"),
        ("class A:\n    def _repr_pretty_(self, p, cycle): p.text('neat')\nA()", "neat"),
        ("class A:\n    def _ipython_display_(self): print('own')\nA()", "own"),
        ("display({'text/markdown': '*raw*'}, raw=True)", "raw"),
        ("%precision 2\n2 / 3", "0.67"),
        ("%%html\n<b>bold</b>", "bold"),
        ("#@title Set up\n%%capture\n!pip install x\nprint('a')", ""),
        ("%%capture --no-stdout\nprint('a')", "a"),
        ("pip install x", ""),
        ("x = %time 2 + 3\nx", "5"),
        ("%%time\nx = 4\nx + 1", "5"),
        ("x = 1\n%reset -f\nprint('x' in dir())", "False"),
        ("word = 'two'\n!echo one {word} | cut -c5-", "two"),
        ("len?", ""),
        (DISPLAY + "JSON([1])", "[ 1 ]"),
        (
            "import sympy\nsympy.init_printing(use_latex='mathjax')\n[sympy.pi]",
            r"⟦\left[ \pi\right]⟧",
        ),
        ("import asyncio\nawait asyncio.sleep(0, 'late')", "'late'"),
    ],
)
def test_magics_and_display_work_as_in_jupyter(project, code, expected):
    assert shown(sheet(project, QUIET, chunk(code))) == expected


@pytest.mark.parametrize(
    "setting",
    [
        "%config InteractiveShell.ast_node_interactivity = 'all'",
        "import IPython\nIPython.InteractiveShell.ast_node_interactivity = 'all'",
    ],
)
def test_a_document_may_ask_for_every_expression_to_be_shown(project, setting):
    code = chunk("1\nx = 2\n[x]")
    assert shown(sheet(project, QUIET, chunk(setting), code)) == "1 [2]"
    assert shown(sheet(project, QUIET, chunk("import IPython"), code)) == "[2]"


def test_a_shell_line_that_is_not_run_is_named_on_the_page_and_in_a_warning(project):
    read = sheet(project, QUIET, chunk("x = 1\n!echo a; touch made"), chunk("%%bash\ntouch made"))
    assert shown(read) == "[`echo a; touch made` was not run.] [`%%bash` was not run.]"
    assert [line for line, _ in read.warnings] == [7, 11]
    assert not (project.folder / "made").exists()


@pytest.mark.parametrize(
    "code", ["\n%%time\n1 / 0", "%%capture\nx = 1\n1 / 0", "\n%matplotlib inline\n%time 1 / 0"]
)
def test_an_error_under_a_magic_names_its_line(project, code):
    found = fault(sheet, project, chunk(code))
    assert found == ("doc.qmd", 4, "ZeroDivisionError: division by zero")


def test_timeit_is_owned_up_to_and_changes_no_later_number(project):
    timed = chunk("import random\n%timeit -n 3 -r 2 rng.random(), random.random()")
    draw = chunk("import random\nprint(rng.random(), random.random())")
    read = sheet(project, QUIET, timed, draw)
    assert "per loop" in shown(read)
    assert shown(read).endswith(shown(sheet(project, QUIET, draw)))
    assert "times that it measures change" in appendix(read)


def test_the_shell_leaves_nothing_behind(project, monkeypatch):
    monkeypatch.setenv("HOME", str(project.folder))
    sheet(project, chunk("%precision 1\n%env LEFT=1"))
    assert shown(sheet(project, QUIET, chunk("[1 / 8]"))) == "[0.125]"
    assert "LEFT" not in os.environ
    assert not hasattr(builtins, "__IPYTHON__")
    assert not (project.folder / ".ipython").exists()


@pytest.mark.slow
def test_a_plain_chunk_does_not_load_ipython(project):
    path = project.write("doc.qmd", chunk("import math\ndisplay('a')\nmath.pi"))
    script = "import sys, reroll; reroll.run(sys.argv[1]); print('IPython' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script, path], text=True) == "False\n"
