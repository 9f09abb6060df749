import os
import signal
import threading
import time

import pytest

from crowdlens.core.errors import InputError
from crowdlens.core.parallel import cluster, parallel_map
from crowdlens.core.progress import redirect_progress


@pytest.mark.parametrize("options", [{"jobs": 1}, {"jobs": 2}, {"jobs": 2, "processes": True}])
def test_results_keep_their_order(options):
    assert parallel_map(abs, range(0, -9, -1), label="", **options) == list(range(9))


def test_progress_is_reported_for_the_outer_map_alone():
    updates = []
    with redirect_progress(lambda *step: updates.append(step)):
        sums = parallel_map(
            lambda n: sum(parallel_map(abs, [n, -n], label="inner")), [1, 2], label="outer"
        )
    assert sums == [2, 4]
    assert updates == [("outer", 0, 2), ("outer", 1, 2), ("outer", 2, 2)]


def test_task_error_propagates_to_the_caller():
    def raise_error(item):
        raise InputError(f"bad {item}")

    with pytest.raises(InputError, match="bad"):
        parallel_map(raise_error, [1, 2], label="")


def test_a_cluster_needs_its_extra(monkeypatch):
    monkeypatch.setattr("crowdlens.core.errors.find_spec", lambda module: None)
    with pytest.raises(InputError, match=r"\[cluster\]"), cluster("tcp://127.0.0.1:9"):
        pass


@pytest.fixture
def two_worker_client(tmp_path):
    from distributed import Client, LocalCluster

    settings = {"host": "127.0.0.1", "dashboard_address": None, "local_directory": tmp_path}
    scheduler = {"dashboard_address": "127.0.0.1:0", "dashboard": False}
    with (
        LocalCluster(
            n_workers=2, threads_per_worker=1, scheduler_kwargs=scheduler, **settings
        ) as local,
        Client(local, set_as_default=False) as client,
    ):
        yield client


def test_cluster_result_equals_local_result_after_a_worker_dies(two_worker_client, cli, tmp_path):
    from crowdlens.votes.simulation import simulate_show

    simulate_show(4, 8).to_csv(tmp_path / "show.csv", index=False)
    arguments = (
        "votes",
        "backtest",
        tmp_path / "show.csv",
        "--rules",
        "rank",
        "--rows",
        "--format",
        "csv",
    )
    local = cli(*arguments, "--jobs", "1").frame
    pids, killed, finished = two_worker_client.run(os.getpid), [], threading.Event()

    def kill_a_busy_worker():
        while not (killed or finished.is_set()):
            busy = [address for address, tasks in two_worker_client.processing().items() if tasks]
            if busy:
                os.kill(pids[busy[0]], signal.SIGKILL)
                killed.append(busy[0])
            time.sleep(0.01)

    killer = threading.Thread(target=kill_a_busy_worker)
    killer.start()
    try:
        remote = cli(*arguments, "--cluster", two_worker_client.scheduler.address)
    finally:
        finished.set()
        killer.join()
    assert killed
    assert remote.frame.equals(local)


@pytest.fixture
def empty_cluster(tmp_path, monkeypatch):
    from distributed import LocalCluster

    monkeypatch.setattr("crowdlens.core.dask_cluster.TIMEOUT_SECONDS", 2)
    scheduler = {"dashboard_address": "127.0.0.1:0", "dashboard": False}
    with LocalCluster(
        n_workers=0, host="127.0.0.1", dashboard_address=None, scheduler_kwargs=scheduler
    ) as local:
        yield local


def test_a_scheduler_without_workers_is_an_error(empty_cluster):
    with pytest.raises(InputError, match="no workers"), cluster(empty_cluster.scheduler_address):
        parallel_map(abs, [1, 2], label="")


@pytest.mark.parametrize("delay", [0, 0.5])
def test_a_scheduler_that_stops_is_an_error(empty_cluster, delay):
    def stop_and_map():
        timer = threading.Timer(delay, empty_cluster.close)
        timer.start()
        if not delay:
            timer.join()
        parallel_map(abs, [1, 2], label="")

    with (
        pytest.raises(InputError, match="stopped answering"),
        cluster(empty_cluster.scheduler_address),
    ):
        stop_and_map()


def test_a_worker_process_that_dies_is_an_error():
    with pytest.raises(ChildProcessError, match="lack of memory"):
        parallel_map(os._exit, [1, 1], label="", jobs=2, processes=True)
