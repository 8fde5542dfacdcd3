import json
import os
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from reroll import ReportError
from reroll.system import progress
from reroll.system.processes import interrupts
from reroll.system.processes.pool import Pool
from reroll.system.processes.workers import Worker
from support import not_on_windows, refusal
from workflows.dice import command, dice, eventually, has_ended

BIG = """
from reroll import trials

@result
def big(rng):
    return proportion(trials(lambda rng, n: rng.random(n) < 0.25, 4 * 10**7, rng))
"""


@pytest.mark.slow
def test_every_task_gets_its_own_outcome_and_a_dead_worker_is_replaced():
    tasks = ["1 + 1", "__import__('os')._exit(4)", "1 / 0", "2 + 2"]
    outcomes = dict(Pool(jobs=1).each(eval, tasks))
    assert (outcomes[tasks[0]], outcomes[tasks[3]]) == (2, 4)
    assert "died (exit status 4)" in str(outcomes[tasks[1]])
    assert isinstance(outcomes[tasks[2]], ReportError)


@pytest.mark.slow
def test_endless_tasks_are_taken_a_few_at_a_time_and_leave_no_process():
    before, tasks = psutil.Process().children(), iter(range(10**9))
    outcomes = Pool(jobs=2).each(abs, tasks)
    next(outcomes)
    outcomes.close()
    assert next(tasks) == 4
    assert psutil.Process().children() == before


@pytest.mark.slow
def test_a_time_limit_ends_the_worker_and_what_it_started_and_removes_its_temporary_files(
    either_system,
):
    sleeper = [sys.executable, "-c", "import time; time.sleep(999)"]
    with Worker() as worker:
        child = psutil.Process(worker.call(eval, f"__import__('subprocess').Popen({sleeper}).pid"))
        scratch = worker.call(eval, "__import__('tempfile').mkdtemp()")
        assert "time limit of 0.1 s" in refusal(worker.call, sum, range(10**15), timeout=0.1)
    assert not os.path.exists(scratch)
    eventually(lambda: has_ended(child))


@pytest.mark.slow
@not_on_windows("fork")
def test_a_death_is_seen_even_if_a_forked_child_lives_on():
    code = "import os, time\nos._exit(5) if os.fork() else time.sleep(999)"
    with Worker() as worker:
        assert "exit status 5" in refusal(worker.call, exec, code, timeout=60)


@pytest.mark.slow
def test_progress_in_a_worker_reaches_the_callers_listener():
    heard = []
    token = progress.listener.set(heard.append)
    with Worker() as worker:
        worker.call(progress.advance, "trials", 1, 2)
    progress.listener.reset(token)
    assert heard == [("trials", 1, 2)]


TASK = """
from reroll.errors import Fault
from reroll.system import progress

def tell_of(event, send=progress.listener.get(), fault=Fault):
    send(fault(f"sent a {type(event).__name__}"))

progress.listener.set(tell_of)
with progress.step("running"):
    progress.advance("trials", 1, 2)
    progress.tell(Fault("careful"))
"""


@pytest.mark.slow
def test_one_task_of_many_sends_its_warnings_and_none_of_its_steps():
    heard = []
    token = progress.listener.set(heard.append)
    outcomes = list(Pool(jobs=1).each(exec, [TASK]))
    progress.listener.reset(token)
    assert outcomes == [(TASK, None)]
    assert [fault.message for fault in heard] == ["sent a Fault"]


class Cluster:
    """A real scheduler and two real workers, in a folder of their own, on loopback only."""

    def __init__(self, folder):
        self.folder, self.processes = folder, []

    def start(self):
        self._dask("scheduler", "--port", "0", "--scheduler-file", "scheduler.json")
        self.address = eventually(self._address)
        for _ in range(2):
            self._dask("worker", self.address, "--nthreads", "1", "--no-nanny")

    def _address(self):
        path = self.folder / "scheduler.json"
        words = path.read_text().split('"') if path.exists() else []
        return next((word for word in words if word.startswith("tcp://")), None)

    def _dask(self, *words):
        local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        self.processes.append(
            psutil.Popen(
                [sys.executable, "-m", "dask", *words, *local],
                cwd=self.folder,
                env=os.environ | {"DASK_TEMPORARY_DIRECTORY": str(self.folder)},
                stderr=subprocess.DEVNULL,
            )
        )

    def stop(self):
        for process in self.processes:
            if not has_ended(process):
                process.kill()
            process.wait()


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    distributed = pytest.importorskip("distributed")
    cluster = Cluster(tmp_path_factory.mktemp("cluster"))
    try:
        cluster.start()
        with distributed.Client(cluster.address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
        yield cluster
    finally:
        cluster.stop()


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).glob("[!.]*")}


@pytest.mark.slow
def test_the_cluster_listens_only_on_loopback(cluster):
    sockets = [found for process in cluster.processes for found in process.net_connections()]
    assert {found.laddr.ip for found in sockets if found.status == "LISTEN"} == {"127.0.0.1"}


@pytest.mark.slow
def test_a_cluster_gives_the_same_sweep(project, cluster):
    dice(project)
    sweep = ["sweep", "a", "--seeds", "1-30", "--json"]
    assert command(*sweep, "--scheduler", cluster.address).out == command(*sweep, "--jobs", 1).out


@pytest.mark.slow
def test_a_cluster_and_two_cores_give_the_same_trials_as_one_core(project, cluster):
    dice(project, BIG)
    alone = command("run", "a", "--json", "--jobs", 1).out
    assert '"n": 40000000' in alone
    assert command("run", "a", "--json", "--jobs", 2).out == alone
    assert command("run", "a", "--json", "--scheduler", cluster.address).out == alone


@pytest.mark.slow
def test_a_cluster_makes_replications_and_gives_those_of_one_core(project, cluster):
    workers = [process.pid for process in cluster.processes[1:]]
    code = f"""
import time, psutil, simpy
from reroll import replicate

@result
def runs(rng):
    def model(rng, gap):
        time.sleep(0.05)  # so that sharing the runs pays
        env = simpy.Environment()
        env.run(env.timeout(rng.exponential(gap)))
        is_far = any(above.pid in {workers} for above in psutil.Process().parents())
        return {{"end": env.now, "is_far": is_far}}
    return replicate({{gap: lambda rng, gap=gap: model(rng, gap) for gap in (1, 2)}}, 30, rng)
"""
    dice(project, code)
    near, far = (
        json.loads(command("run", "a", "--json", "--no-cache", *where).out)["results"]["runs"]
        for where in (["--jobs", 1], ["--scheduler", cluster.address])
    )
    assert not any(near["1"]["is_far"])
    assert sum(far["1"]["is_far"]) > 20
    assert (far["1"]["end"], far["2"]["end"]) == (near["1"]["end"], near["2"]["end"])


@pytest.mark.slow
def test_a_cluster_gives_the_same_bytes_and_loses_nothing_with_a_worker(project, cluster):
    """The first report to start kills the Dask worker that it runs under."""
    fuse = cluster.folder / "fuse"
    workers = [process.pid for process in cluster.processes[1:]]
    code = f"""
import os, psutil
@result
def measured():
    [above] = [p.pid for p in psutil.Process().parents() if p.pid in {workers}] or [None]
    if above:
        assert not os.getcwd().startswith({str(project.folder)!r})
        try:
            os.mkdir({str(fuse)!r})
            os.kill(above, 9)
        except FileExistsError:
            pass
    return open("data.txt").read()
"""
    dice(project, code, more_config="data: [data.txt]\n")
    project.write("configs/data.txt", "12.5")
    batch = ["batch", "a", "--seeds", "1-3"]
    assert command(*batch, "--scheduler", cluster.address, "-o", "far").status == 0
    assert sum(map(has_ended, cluster.processes)) == 1
    command(*batch, "--jobs", 1, "-o", "near")
    assert len(contents("far")) == 4
    assert contents("far") == contents("near")


@pytest.mark.slow
def test_losing_the_scheduler_stops_the_work_with_a_plain_message(cluster):
    code = f"import os, time; os.kill({cluster.processes[0].pid}, 9); time.sleep(999)"
    outcomes = Pool(scheduler=cluster.address).each(exec, [code])
    assert refusal(list, outcomes).startswith("the Dask scheduler went away")


@pytest.mark.slow
def test_a_worker_with_other_libraries_is_refused_and_the_last_is_missed(tmp_path, monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr("reroll.system.processes.pool.WAIT_FOR_A_WORKER", 0.5)
    other = tmp_path / "other/simpy-0.1.dist-info"
    other.mkdir(parents=True)
    (other / "METADATA").write_text("Name: simpy\nVersion: 0.1\n")
    cluster = Cluster(tmp_path)
    try:
        cluster._dask("scheduler", "--port", "0", "--scheduler-file", "scheduler.json")
        pool = Pool(scheduler=eventually(cluster._address))
        worker = "worker", pool.scheduler, "--nthreads", "1", "--no-nanny"
        cluster._dask(*worker)
        kill = f"import os; os.kill({cluster.processes[1].pid}, 9)"
        assert refusal(list, pool.each(exec, [kill])).startswith("the last Dask worker went away")
        monkeypatch.setenv("PYTHONPATH", str(other.parent))
        cluster._dask(*worker)
        assert "other libraries: simpy 0.1 there" in refusal(list, pool.each(abs, [1]))
    finally:
        cluster.stop()


@pytest.mark.slow
def test_a_ctrl_c_that_a_library_swallows_still_ends_the_wait():
    def careless_library():
        with suppress(KeyboardInterrupt):
            signal.raise_signal(signal.SIGTERM)
        yield

    with interrupts.tracked(), Worker() as worker, pytest.raises(KeyboardInterrupt):
        worker.call(sum, range(10**15), meanwhile=careless_library(), timeout=30)
