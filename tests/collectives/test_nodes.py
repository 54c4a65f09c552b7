"""On vcluster's nodes, whose network is the only one that these tests multicast on."""

import json
import re

import pytest

from validation.collectives import read_report
from validation.program import PROGRAM

MIB = 1 << 20


def datagrams(done):
    return {what: int(count) for count, what in re.findall(r"(\d+) (sent|accepted|dropped|repaired)", done.stderr)}


@pytest.mark.parametrize("settings", [{}, {"shm": 0, "multicast": "eth0"}, {"switches": "racks"}], ids=str)
def test_random_calls_on_uneven_nodes(suite, cluster, tmp_path, settings):
    """The split communicators have from none to three ranks on a node, in any order."""
    (tmp_path / "racks").write_text("tacit-switches 1\nnode0 left\nnode1 right\nnode2 left\n")
    done = suite(cluster(3, 3), "Property.World:Property.Split*", **settings)
    assert "warning" not in done.stderr


def test_pending_duplicates_beside_the_hosts_hierarchical_collectives(suite, cluster):
    """Open MPI 5 has these by default, and they make communicators of their own on first use."""
    suite(cluster(2, 2), "Lifetime.*Pending*", warmup="", env={"OMPI_MCA_coll_han_priority": "100"})


def test_without_trees_the_host_serves_all_that_spans_nodes(suite, cluster):
    report = read_report(suite(cluster(2, 2), "Smoke.*", trees=0).stderr)
    assert (report["allreduce"]["calls"], report["allreduce"]["accelerated"]) == (4, 0)


@pytest.mark.parametrize(("port", "sums"), [("1: DOWN", 2), ("4: ACTIVE", 0)])
def test_the_host_gets_long_blocks_and_on_an_rdma_network_all_long_messages(suite, cluster, port, sums):
    folder = "/sys/class/infiniband/pretend0/ports/1"
    script = f'mount -t tmpfs tmpfs /sys/class && mkdir -p {folder} && echo {port} >{folder}/state && exec "$0" "$@"'
    report = read_report(suite([*cluster(2, 1), "sh", "-c", script], "Long.*", tuning="").stderr)
    assert (report["allreduce"]["accelerated"], report["allgather"]["accelerated"]) == (sums, 0)


def test_multicast_with_late_roots_and_receivers_loses_nothing(suite, cluster):
    counts = datagrams(suite(cluster(3, 2, mtu=1500), "Multicast.Late*", multicast="eth0"))
    assert counts["accepted"] > 1.9 * counts["sent"]


def test_multicast_with_some_loss(suite, cluster):
    counts = datagrams(suite(cluster(4, 2, mtu=1500), "Multicast.SomeLoss", multicast="eth0"))
    assert 0.03 * counts["accepted"] < counts["repaired"] < 0.5 * counts["accepted"]


def test_multicast_with_total_loss(suite, cluster):
    counts = datagrams(suite(cluster(4, 1), "Multicast.TotalLoss", multicast="eth0"))
    assert counts["accepted"] <= 9  # from the set-up, before the loss begins
    assert counts["repaired"] > 1000


def test_multicast_among_duplicate_stale_truncated_and_foreign_datagrams(suite, cluster):
    counts = datagrams(suite(cluster(4, 1), "Multicast.Junk", multicast="eth0"))
    assert counts["dropped"] > counts["accepted"] / 2 > 500


def test_a_network_without_multicast_gets_trees_and_one_warning(suite, cluster):
    done = suite(cluster(3, 1), "Smoke.*", multicast="eth0", env={"LOSS_PERCENT_AT_START": "100"})
    assert done.stderr.count("warning: multicast through eth0 does not reach all nodes") == 1
    assert read_report(done.stderr)["broadcast"]["accelerated"] == 3


def test_a_full_dev_shm_on_one_node(suite, cluster):
    """Open MPI is told to do without /dev/shm, in a way that also breaks its own idea of the nodes."""
    shrink = ["sh", "-c", '[ $(hostname) != node1 ] || mount -o remount,size=512k /dev/shm; exec "$0" "$@"']
    done = suite([*cluster(2, 2), *shrink], "Smoke.*", env={"OMPI_MCA_btl": "self,tcp", "PMIX_MCA_gds": "hash"})
    assert len(re.findall("warning: cannot claim .* in /dev/shm on node1", done.stderr)) == 1
    assert read_report(done.stderr)["allreduce"]["accelerated"] == 4


@pytest.fixture
def wire_bytes(launch, tmp_path):
    def call(start, collective, size, **settings):
        options = [f"--only={collective}", f"--sizes={size}", "--rounds=1", "--output=."]
        launch([*start, PROGRAM, "bench", "collectives", *options], **settings)
        (row,) = json.loads((tmp_path / "collectives.json").read_text())["measurements"]
        return row["host"]["wire_bytes"], row["tacit"]["wire_bytes"]

    return call


def test_multicast_sends_a_broadcast_about_once(wire_bytes, cluster):
    host, ours = wire_bytes(cluster(8, 1), "broadcast", MIB, multicast="eth0")
    assert MIB < ours < 1.2 * MIB
    assert host > 6.9 * MIB


def test_only_leaders_send_an_allreduce(wire_bytes, cluster):
    host, ours = wire_bytes(cluster(2, 4), "allreduce", 1024)
    assert 2000 < ours < host / 3
