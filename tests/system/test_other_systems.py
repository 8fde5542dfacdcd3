"""What Windows and macOS do, as far as it can be brought about on any system."""

import os
import subprocess
import sys

import psutil
import pytest

from reroll import limits
from reroll.cache.store import Store
from reroll.system.libraries import spellings
from reroll.system.processes import cleanup
from reroll.system.processes.workers import Worker
from support import needs_links, not_on_windows, refusal

SLEEP = [sys.executable, "-c", "import time; time.sleep(60)"]


@pytest.mark.slow
def test_a_child_whose_variables_are_hidden_is_ended(tmp_path, monkeypatch):
    code = f"import subprocess; c = subprocess.Popen({SLEEP}); print(c.pid, flush=True); c.wait()"
    variables = os.environ | {cleanup.MARK: str(tmp_path)}
    command = [sys.executable, "-c", code]
    with subprocess.Popen(command, env=variables, stdout=subprocess.PIPE) as parent:
        child = psutil.Process(int(parent.stdout.readline()))

        def denied(process):
            raise psutil.AccessDenied(process.pid)

        monkeypatch.setattr(psutil.Process, "environ", denied)
        monkeypatch.setattr(psutil.Process, "cmdline", denied)
        cleanup.end_processes(str(tmp_path), parent.pid)
        assert not child.is_running() or child.status() == psutil.STATUS_ZOMBIE


@pytest.mark.slow
@not_on_windows("pass_fds")
def test_a_death_is_seen_even_if_a_program_inherited_the_pipe():
    code = f"import os, subprocess\nsubprocess.Popen({SLEEP}, pass_fds=[3, 4])\nos._exit(5)"
    with Worker() as worker:
        assert "exit status 5" in refusal(worker.call, exec, code, timeout=30)


@needs_links
def test_a_library_is_known_however_the_search_path_spells_its_folder(tmp_path):
    cellar, opt, other = (tmp_path.resolve() / name for name in ("cellar", "opt", "other"))
    cellar.mkdir()
    opt.symlink_to(cellar)
    other.symlink_to(cellar)
    found = spellings([str(opt)], ["", str(tmp_path), str(other)])
    assert set(found) == {f"{folder}{os.sep}" for folder in (cellar, opt, other)}


def test_an_entry_that_cannot_be_removed_does_not_stop_the_trimming(tmp_path, monkeypatch):
    store, remove, tried = Store(tmp_path), os.remove, []
    for key in "abcd":
        store.put(key, key)

    def remove_all_but_the_first(path):
        tried.append(path)
        if len(tried) == 1:
            raise PermissionError
        remove(path)

    monkeypatch.setattr(limits, "CACHE_ENTRIES", 1)
    monkeypatch.setattr(os, "remove", remove_all_but_the_first)
    store.trim()
    assert len(os.listdir(tmp_path)) == 2
