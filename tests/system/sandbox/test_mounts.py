import subprocess
import sys
from pathlib import Path
from shutil import which

import pytest

from reroll.errors import ReportError
from reroll.system.sandbox.bubblewrap import mounts
from reroll.system.sandbox.calls import Sandbox, open_sandbox
from support import ROOT, needs_links

needs_sandbox = pytest.mark.skipif(not which("bwrap"), reason="bubblewrap is not installed")


def seen(sandbox, path):
    """What a program in the sandbox reads in a file."""
    command = [*sandbox.command, "cat", path]
    return subprocess.run(command, env=sandbox.variables, capture_output=True, text=True).stdout


@needs_links
def test_a_private_folder_is_covered_under_each_name_and_a_library_in_it_is_not(tmp_path):
    real, link = tmp_path.resolve() / "real", tmp_path.resolve() / "link"
    (real / "course/lib").mkdir(parents=True)
    link.symlink_to(real)
    library = str(real / "course/lib")
    assert mounts([link, Path(library)], [real / "course", tmp_path / "elsewhere"]) == [
        *("--ro-bind", str(real), str(link), "--size", "4096", "--tmpfs", str(link / "course")),
        *("--ro-bind", str(real), str(real), "--size", "4096", "--tmpfs", str(real / "course")),
        *("--ro-bind", library, library),
    ]


@pytest.mark.slow
@needs_sandbox
def test_a_key_in_or_beside_the_environment_or_reroll_is_hidden(project, monkeypatch):
    names = ("key.py", "lib/course/key.py", "lib/key.py", "lib/library.py")
    for name in names:
        project.write(name, "text")
    monkeypatch.setattr(sys, "prefix", str(project.folder))
    monkeypatch.setattr("reroll.system.sandbox.calls.Sandbox.call", lambda *_, **__: 0)
    sandbox = open_sandbox([project.folder, Path("lib/course"), Path("lib/key.py")])
    assert [seen(sandbox, project.folder / name) for name in names] == ["", "", "", "text"]
    assert seen(sandbox, ROOT / "engine/reroll/limits.py")
    assert not seen(sandbox, ROOT / "engine/simulations/chuck.py")


@pytest.mark.slow
def test_a_reply_is_only_data_of_the_type_that_was_asked_for():
    assert Sandbox().call(list[int], sorted, [2, 1], timeout=60) == [1, 2]
    with pytest.raises(ReportError, match="without a result that can be read"):
        Sandbox().call(int, sorted, [2, 1], timeout=60)
