"""A real Dask scheduler with two worker processes, on loopback."""

import threading

import pytest
from distributed import Client, LocalCluster

from lsc_platform.compute.events import Notice
from lsc_platform.compute.workers import Workers
from lsc_platform_tests.support.corpora import PLANTED, SMALL_SGNS, Site
from lsc_platform_tests.support.waiting import wait_for

pytestmark = pytest.mark.slow


def has_encoded():
    import sys

    return "lsc_platform.contextual.encoder" in sys.modules


def test_results_equal_the_local_ones_though_a_worker_is_killed(site, tmp_path, plain_encoder):
    import psutil

    def prepare(each):
        each.add_texts()
        each.study(
            sgns=SMALL_SGNS | {"epochs": 100},
            controls={"shuffles": 2, "seeds": 1},
            contextual={"model": str(plain_encoder), "targets": [PLANTED, "song"]},
        )

    prepare(site)
    site.build("ranked_change")
    with (
        LocalCluster(
            n_workers=1, threads_per_worker=1, host="127.0.0.1", dashboard_address=None, memory_limit=0
        ) as cluster,
        Client(cluster) as client,
    ):
        remote = Site(tmp_path / "remote", Workers(cluster=cluster.scheduler_address))
        prepare(remote)
        with remote.workers:
            (plain,) = client.nthreads()

            def start_gpu_worker_once_awaited(event):
                if isinstance(event, Notice) and "waiting for a worker" in event.text:
                    cluster.new_spec["options"] = cluster.new_spec["options"] | {"resources": {"GPU": 1}}
                    cluster.scale(2)

            remote.run("usage_matrices", listener=start_gpu_worker_once_awaited)
            assert len(client.nthreads()) == 2
            assert client.run(has_encoded) == {address: address != plain for address in client.nthreads()}
            victim = psutil.Process(client.run(lambda: psutil.Process().pid)[plain])

            def kill_while_training():
                wait_for(
                    lambda: any((remote.root / "store/cache/models").glob("*/*.parquet")) and client.processing()[plain]
                )
                victim.kill()

            killer = threading.Thread(target=kill_while_training)
            killer.start()
            remote.run("ranked_change")
            killer.join()
            assert not victim.is_running()
    assert remote.result("ranked_change").equals(site.result("ranked_change"))
