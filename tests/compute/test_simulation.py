import json
import os
import textwrap

import pytest

from reroll import ReportError, run
from support import Pdf, build, refusal, reroll

HEAD = "import random, sys, numpy as np\nfrom reroll import *\n"


def source(project, code, config=""):
    """`code` starts on line 3 of a.py."""
    return project.assignment("Text.", HEAD + textwrap.dedent(code).lstrip("\n"), config)


def fault(project, code, config=""):
    with pytest.raises(ReportError) as caught:
        run(source(project, code, config))
    [found] = caught.value.faults
    return found.place.file.rpartition("/")[2], found.place.line, found.message


def drawing(name, count=1):
    draws = f"[(rng.random(), random.random(), np.random.rand()) for _ in range({count})]"
    return f"@result\ndef {name}(rng): return {draws}\n"


def test_a_results_random_numbers_depend_on_its_name_and_the_seed_alone(project):
    alone = run(source(project, drawing("b")))
    together = run(source(project, drawing("a", 50) + drawing("b")))
    reseeded = run(source(project, drawing("b")), seed=7)
    assert together["b"] == alone["b"]
    assert len({*alone["b"][0], *together["a"][0], *reseeded["b"][0]}) == 9


def test_a_result_runs_once_and_what_takes_it_cannot_change_it(project):
    code = """
        calls = []
        @result
        def spoilt(table, pair):
            table["faces"].sort()
            pair[1].sort()
        @result
        def table():
            calls.append(1)
            return {"calls": len(calls), "faces": np.array([3, 1])}
        @result
        def pair(table): return table["calls"], [3, 1]
    """
    results = run(source(project, code))
    assert (results["table"]["faces"].tolist(), results["pair"]) == ([3, 1], (1, [3, 1]))


@pytest.mark.parametrize(
    ("code", "config", "expected"),
    [
        (
            "@result\ndef n(): return 1",
            "params: {n: 1}",
            ("a.yaml", 4, "the param `n` is also a result or figure"),
        ),
        ("@result\ndef seed(): return 1", "", ("a.py", 4, "`seed` is a reserved name")),
        ("@result\ndef a(): pass\n" * 2, "", ("a.py", 6, "`a` is defined twice")),
        (
            "@result\ndef a(b): pass\n@result\ndef b(a): pass",
            "",
            ("a.py", 4, "results need each other: a → b → a"),
        ),
        (
            "@result\ndef a(rounds): pass",
            "",
            ("a.py", 4, "`a` takes `rounds`, which is not a param or a result"),
        ),
        (
            "@result\ndef a(rounds): pass",
            "params: {ruonds: 1}",
            ("a.yaml", 4, "unknown key `ruonds`"),
        ),
        (
            "@result\ndef a():\n    raise ValueError('start must be below goal')",
            "",
            ("a.py", 5, "start must be below goal"),
        ),
        (
            "@result\ndef a():\n    if True: raise ValueError('too few')",
            "",
            ("a.py", 5, "too few"),
        ),
        ("@result\ndef a():\n    raise ValueError", "", ("a.py", 5, "ValueError")),
        (
            "@result\ndef a():\n    return int('x')",
            "",
            ("a.py", 5, "ValueError: invalid literal for int() with base 10: 'x'"),
        ),
        ("@result\ndef a():\n    sys.exit(0)", "", ("a.py", 5, "the code called exit(0)")),
        ("sys.exit()", "", ("a.py", 3, "the code called exit(None)")),
        ("\ndef a(:", "", ("a.py", 3, "SyntaxError: invalid syntax")),
        (
            "@result\ndef a():\n    yield 1 / 0",
            "",
            ("a.py", 5, "ZeroDivisionError: division by zero"),
        ),
    ],
)
def test_a_fault_in_a_simulation_is_named_at_its_line(project, code, config, expected):
    assert fault(project, code, config) == expected


def test_an_error_shows_the_users_frames_and_no_others(project):
    project.write("dice.py", "def roll(rng):\n    return rng.choice([])\n")
    code = "from dice import roll\n@result\ndef a(rng):\n    return roll(rng)"
    message = refusal(run, source(project, code))
    assert "dice.py:2: ValueError: a cannot be empty" in message
    assert "called from a.py:6: return roll(rng)" in message
    assert message.count(".py") == 2


def test_a_local_module_is_never_stale_and_is_printed_in_the_appendix(project):
    config = source(project, "from rules.dice import SIDES\n@result\ndef a(): return SIDES")
    project.write("rules/__init__.py", "from . import dice\n")
    for sides in (6, 8):
        # The same size and time, which is all that Python's own cache looks at.
        os.utime(project.write("rules/dice.py", f"SIDES = {sides}\n"), (1e9, 1e9))
        assert run(config) == {"a": sides}
    appendix = Pdf(build(config).data).pages[-1]
    assert "rules/dice.py" in appendix
    assert "SIDES = 8" in appendix


@pytest.mark.slow
def test_results_have_their_documented_shapes_in_json(project):
    code = """
        from dataclasses import make_dataclass
        from fractions import Fraction
        @result
        def a(n):
            print("not part of the JSON")
            return {
                "fraction": Fraction(1, 4),
                "array": np.eye(n, dtype=int),
                "undefined": [np.nan, np.float32("inf")],
                "record": make_dataclass("Best", ["rate"])(np.int64(3)),
                "set": {2, 1},
                "empty": mean([]),
                "share": proportion([True, False], exact=Fraction(1, 2)),
            }
    """
    printed = reroll("run", source(project, code, "params: {n: 2}"), "--json", "--seed", 7)
    report = json.loads(printed.stdout)
    results = report.pop("results")["a"]
    assert report == {"format": 1, "seed": 7, "params": {"n": 2}}
    assert results.pop("share") == pytest.approx(
        {"value": 0.5, "n": 2, "se": 0.125**0.5, "low": 0.09453, "high": 0.90547}
        | {"exact": "1/2", "successes": 1},
        abs=1e-5,
    )
    assert results == {
        "fraction": {"value": 0.25, "exact": "1/4"},
        "array": [[1, 0], [0, 1]],
        "undefined": [None, None],
        "record": {"rate": 3},
        "set": [1, 2],
        "empty": dict.fromkeys(("value", "se", "low", "high", "exact")) | {"n": 0},
    }
