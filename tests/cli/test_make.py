"""What make does before it needs an environment, and what it would pass on."""

import os
import subprocess

from support import ROOT, not_on_windows

pytestmark = not_on_windows("make")


def make(*arguments):
    clean = {name: value for name, value in os.environ.items() if not name.startswith("MAKE")}
    return subprocess.run(["make", *arguments], cwd=ROOT, env=clean, capture_output=True, text=True)


def test_a_bare_make_lists_the_targets():
    listed = {line.split()[1] for line in make().stdout.splitlines()}
    assert {"report", "reports", "preview", "watch", "sweep", "class", "test", "bench"} <= listed


def test_a_wrong_or_missing_assignment_lists_the_names():
    for arguments in (["report"], ["report", "ASSIGN=chuk"]):
        made = make(*arguments)
        assert made.returncode == 2
        assert "chuck cookie queue stackup twentyone" in made.stderr


def test_an_author_reaches_the_command_as_typed():
    author = 'Zoë O\'Neil "$(date)" `id` $5'
    echoing = ["PYTHON=true", "REROLL=printf '%s\\n'"]
    made = make("report", "ASSIGN=chuck", "SEED=7", f"AUTHOR={author}", *echoing)
    assert made.stdout.splitlines() == [
        "build",
        "chuck",
        "--seed",
        "7",
        "--set",
        f"author={author}",
    ]


def test_grade_is_given_its_files_as_typed():
    echoing = ["PYTHON=true", "REROLL=printf '%s\\n'"]
    files = ["ROSTER=my class.csv", "SUBMISSIONS=all $5 (1).zip"]
    made = make("grade", "ASSIGN=chuck", *files, "SEED=7", "ARGS=--marks m.csv", *echoing)
    assert made.stdout.splitlines() == [
        *("grade", "chuck", "all $5 (1).zip", "--roster", "my class.csv"),
        *("--seed", "7", "--marks", "m.csv"),
    ]
    assert "Name both" in make("grade", "ASSIGN=chuck", files[0], *echoing).stderr
