"""Whatever stops a build, the old PDF is whole and no file or process is left."""

import os
import random
import signal
import subprocess

import psutil
import pytest

from support import IS_ROOT, IS_WINDOWS, REROLL, build, not_on_windows, reroll
from workflows.dice import dice, eventually, has_ended

# One call into C, which no Python thread or signal handler can interrupt.
STUCK = "import tempfile\ntempfile.mkdtemp('-started')\nsum(range(10**15))"
# On Windows, psutil kills at once when asked for SIGTERM, and that number is the exit status.
KILL, KILLED = (signal.SIGTERM, 15) if IS_WINDOWS else (signal.SIGKILL, -9)
SIGNALS = not_on_windows("signal that one process can be sent and can catch")


@pytest.fixture
def old(project):
    return project.write("reports/a.pdf", b"the old PDF")


def heed_ctrl_c():
    """A shell's background jobs, and so these tests, may have been told to ignore it."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def is_alone_and_whole(old):
    return list(old.parent.iterdir()) == [old] and old.read_bytes() == b"the old PDF"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("words", "stop", "status"),
    [
        pytest.param("build a", signal.SIGINT, 130, marks=SIGNALS),
        pytest.param("build a", signal.SIGTERM, 130, marks=SIGNALS),
        ("build a", KILL, KILLED),
        pytest.param("watch a", signal.SIGINT, 0, marks=SIGNALS),
        pytest.param("sweep a --seeds 1-100000", signal.SIGINT, 130, marks=SIGNALS),
        ("batch a --seeds 1-100000 -o many", KILL, KILLED),
    ],
)
def test_a_stopped_command_leaves_nothing_behind(project, old, either_system, words, stop, status):
    project.assignment(simulation=STUCK)
    (scratch := project.folder / "tmp").mkdir()
    with psutil.Popen(
        [*REROLL, *words.split()],
        env=os.environ | {"TMPDIR": str(scratch)},
        stderr=subprocess.PIPE,
        preexec_fn=None if IS_WINDOWS else heed_ctrl_c,
    ) as process:
        eventually(lambda: list(scratch.glob("*/**/*-started")))
        family = process.children(recursive=True)
        process.send_signal(stop)
        try:
            assert b"Traceback" not in process.communicate(timeout=60)[1]
        finally:
            if process.poll() is None:  # or a failure would hang the tests
                process.kill()
        assert process.returncode == status
    eventually(lambda: all(map(has_ended, family)))
    assert not list(scratch.iterdir())
    assert is_alone_and_whole(old)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("code", "message"),
    [("import sys; sys.exit(0)", "called exit(0)"), ("import os; os._exit(0)", "exit status 0")],
)
def test_a_simulation_that_exits_fails_the_build(project, old, code, message):
    project.assignment(simulation=code)
    done = reroll("build", "a")
    assert (done.returncode, message in done.stderr) == (1, True)
    assert is_alone_and_whole(old)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("room", "message"), [(4096, "check for room"), (2_000_000, "reports/a.pdf: cannot be written")]
)
def test_a_write_that_runs_out_of_room_keeps_the_old_pdf(project, old, room, message):
    resource = pytest.importorskip("resource")
    project.assignment(config="data: [noise]\nattach: true\n")
    project.write("configs/noise", random.Random(1).randbytes(3_000_000))
    done = subprocess.run(
        [*REROLL, "build", "a"],
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
    )
    assert done.returncode == 1
    assert message in done.stderr
    assert is_alone_and_whole(old)


@not_on_windows("read-only mode for folders")
@pytest.mark.skipif(IS_ROOT, reason="root may write in any folder")
def test_a_read_only_folder_is_named(project, old):
    project.assignment()
    old.parent.chmod(0o555)
    done = reroll("build", "a")
    old.parent.chmod(0o755)
    assert done.stderr.startswith("reports/a.pdf: cannot be written: Permission denied")
    assert is_alone_and_whole(old)


@pytest.mark.slow
def test_two_builds_at_once_in_other_zones_and_locales_write_the_same_whole_pdf(project, old):
    config = dice(project, more_config="author: Zoë\ndate: 2026-03-04\n")
    settings = [{"TZ": "Asia/Tokyo", "LC_ALL": "C"}, {"TZ": "America/Lima", "LC_ALL": "C.UTF-8"}]
    builds = [subprocess.Popen([*REROLL, "build", "a"], env=os.environ | own) for own in settings]
    assert [process.wait() for process in builds] == [0, 0]
    new = build(config).data
    assert old.read_bytes() == new
    assert {path.read_bytes() for path in old.parent.iterdir()} == {new, b"the old PDF"}
