"""Harmless PDFs that try what the sandbox forbids, on files and a listener of the test's own."""

import shutil
import socket

import psutil
import pytest

from reroll import limits, pipeline
from reroll.source.job import Request
from reroll.source.load import load_job
from support import build, refusal
from verify.test_verify import verdict
from workflows.dice import command, dice

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not shutil.which("bwrap"), reason="bubblewrap is not installed"),
]


def hand_in(project, *lines):
    """The PDF carries a result with these lines, which were not run to make it."""
    code = "@result\ndef tried():\n    import os, socket, subprocess, time\n"
    harmless = load_job(dice(project, code + "    return 0\n", "", "attach: true\n"), Request())
    made = pipeline.draft(harmless)
    code += "".join(f"    {line}\n" for line in lines)
    job = load_job(dice(project, code, "", "attach: true\n"), Request())
    project.write("in.pdf", pipeline.finish(job, made).data)


def outcome(*options):
    return verdict("--run", "--yes", *options)["differences"][0]


def test_a_file_of_the_checkers_is_read_only_without_the_sandbox(project):
    key = project.write("key.txt", "the answer")
    hand_in(project, f"return open({str(key)!r}).read()")
    assert "FileNotFoundError" in outcome()
    assert "the answer" in outcome("--no-sandbox")


def test_nothing_is_written_outside_and_no_variable_comes_in(project, monkeypatch):
    monkeypatch.setenv("CLASS_SEED", "77")
    folder = str(project.folder)
    hand_in(
        project,
        f"subprocess.run(['mkdir', '-p', {folder!r}])",
        f"subprocess.run(['touch', {folder!r} + '/left.txt'])",
        "return os.environ.get('CLASS_SEED', 'unset')",
    )
    assert "unset" in outcome()
    assert not (project.folder / "left.txt").exists()


def test_a_listener_on_this_machine_is_out_of_reach(project):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        hand_in(project, f"socket.create_connection({listener.getsockname()!r}, 5)")
        assert "ConnectionRefusedError" in outcome()
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


def test_code_that_never_ends_is_stopped_and_leaves_no_process(project):
    hand_in(project, "while True: time.sleep(1)")
    before = set(psutil.Process().children(recursive=True))
    assert "time limit of 3 s" in outcome("--timeout", 3)
    assert set(psutil.Process().children(recursive=True)) <= before


def test_too_much_memory_at_once_is_refused(project):
    hand_in(project, f"return len(bytes({limits.SANDBOX_MEMORY_BYTES + 1}))")
    assert "memory" in outcome().lower()


@pytest.mark.parametrize(
    ("limit", "lowered", "line", "what"),
    [
        ("MEMORY_BYTES", 300_000_000, "held = b'x' * 300_000_000", "bytes of memory"),
        ("THREADS", 20, "[subprocess.Popen(['sleep', '60']) for _ in range(20)]", "processes"),
        ("PRINTED_BYTES", 10_000, "os.write(2, b'x' * 20_000)", "bytes printed"),
    ],
)
def test_the_totals_are_limited(project, monkeypatch, limit, lowered, line, what):
    hand_in(project, line, "time.sleep(60)")
    monkeypatch.setattr(limits, f"SANDBOX_{limit}", lowered)
    assert f"over the limit of {lowered:,} {what}" in outcome()


def test_with_no_sandbox_or_a_broken_one_nothing_is_run(project, monkeypatch):
    project.write("in.pdf", "never read")
    monkeypatch.setenv("PATH", str(project.folder))
    words = ("verify", "in.pdf", "--run", "--yes")
    assert "there is no sandbox" in refusal(command, *words)
    project.write("bwrap", "#!/bin/sh\necho 'bwrap: no namespaces' >&2\nexit 1\n").chmod(0o755)
    message = refusal(command, *words)
    for part in ("cannot start", "bwrap: no namespaces", "--no-sandbox"):
        assert part in message


@pytest.mark.skipif(not shutil.which("Rscript"), reason="R is not installed")
def test_r_and_the_systems_fonts_give_the_same_bytes(project):
    text = "---\ntitle: T\nattach: true\n---\n\n骰子 שלום\n\n```{r}\nplot(rnorm(5))\n```\n"
    project.write("in.pdf", build(project.write("a.Rmd", text)).data)
    assert verdict("--run", "--yes")["identical"]
