"""A store never goes on silently with less than it acknowledged."""

import contextlib
import json
import re
import select
import shutil
import socket
import sqlite3
import threading

from cluster_test import ClusterTest
from server_support import (
    PATIENCE, ROOT, Repeater, free_port, loner, metrics, solo, split_address, wait_until,
)
from storage_test import StorageTest, fill
from witness import Witness, waiting

from muster_client import groups as g


def number_to_accept(message):
    return re.search(r"--accept-loss (\d+)", message)[1]


class OneMachine(StorageTest):
    def open_database(self):
        database = sqlite3.connect(self.folder / "data" / "muster.db", PATIENCE, 0, None)
        return self.enterContext(contextlib.closing(database))

    def refusal(self):
        result = self.muster("serve", "--data", "data", "--listen", "127.0.0.1:0")
        self.assertEqual(result.returncode, 1, result.stderr)
        return result.stderr

    def test_a_wal_that_is_missing_cut_or_damaged_is_refused_until_the_loss_is_accepted(self):
        def flipped(log):
            return log[: len(log) // 2] + bytes([log[len(log) // 2] ^ 1]) + log[len(log) // 2 + 1:]

        for damage in lambda log: b"", lambda log: log[: len(log) // 2], flipped:
            shutil.rmtree(self.folder / "data", ignore_errors=True)
            self.start()
            client = self.subscriber()
            tickets = [client.enqueue(loner(player)) for player in range(50)]
            self.server.kill()
            wal = self.folder / "data" / "muster.db-wal"
            wal.write_bytes(damage(wal.read_bytes()))
            (self.folder / "data" / "muster.db-shm").unlink()
            number = number_to_accept(self.refusal())

            self.start(accept_loss=number).wait_for_log(event="loss_accepted")
            later = self.connect()
            self.assertLess(len(waiting(later)), 50)
            self.assertGreater(later.enqueue(loner(99)), max(tickets))
            self.assertNotEqual(later.welcome.first_epoch, client.welcome.first_epoch)
            self.assertFalse(later.subscribe("gateway"))
            self.server.kill()
            self.start()
            self.assertEqual(waiting(self.connect())[-1][0], 99)
            self.server.stop()

    def test_a_backup_under_traffic_can_be_restored(self):
        self.start()
        fill(self.connect())
        client, other = self.connect(), self.connect()
        traffic = Repeater(lambda: other.call(g.SetCooldown(32, 1)))
        try:
            self.open_database().execute("VACUUM INTO ?", [str(self.folder / "backup.db")])
            newer = client.enqueue(loner(77))
        finally:
            traffic.stop()
        self.server.stop()

        for file in (self.folder / "data").glob("muster.db*"):
            file.unlink()
        shutil.copy(self.folder / "backup.db", self.folder / "data" / "muster.db")
        self.start(accept_loss=number_to_accept(self.refusal()))
        client = self.connect()
        self.assertEqual(len(client.call(g.GetProfile(1)).standings), 1)
        self.assertEqual(client.call(g.Locate(11)).place, g.Place.QUEUED)
        self.assertGreater(client.enqueue(loner(77)), newer)

    def test_a_write_lock_delays_replies_with_a_warning_and_drops_nobody(self):
        self.start()
        client, database = self.connect(), self.open_database()
        database.execute("BEGIN IMMEDIATE")
        reply = []
        asking = threading.Thread(target=lambda: reply.append(client.enqueue(solo(1))))
        asking.start()
        self.server.wait_for_log(event="storage_locked")
        self.assertEqual(reply, [])
        database.execute("ROLLBACK")
        asking.join(PATIENCE)
        self.assertEqual(waiting(client), [(1, reply[0])])
        self.assertEqual(self.server.logs(event="storage_failed"), [])

    def test_a_long_read_that_makes_the_wal_grow_is_warned_of(self):
        self.start()
        client, database = self.connect(), self.open_database()
        database.execute("BEGIN")
        database.execute("SELECT count(*) FROM log").fetchall()
        rules = "[modes.1v1]\n#" + "x" * 900_000
        wait_until(lambda: client.call(g.ReplaceRules(rules))
                   and self.server.logs(event="wal_growing"), "a warning")
        self.assertGreater(metrics(client)["wal_bytes"], 128 << 20)

    def test_snapshots_are_written_beside_commits_and_shorten_the_log(self):
        self.start(log_mib=0.05)
        witness = Witness(self, self.server.address)
        client = self.connect()
        wait_until(lambda: metrics(client)["snapshots_total"] >= 4, "snapshots")
        wait_until(lambda: self.query("SELECT min(position) FROM log") > [(10,)], "a shorter log")
        self.assertEqual(self.server.logs(level="warn"), [])
        self.server.kill()
        self.start()
        witness.await_progress()
        witness.judge()


class ForgetfulProxy:
    """Stands before NATS, and once makes it answer "no message found" for `sequence`."""

    def __init__(self, url, sequence):
        self.has_struck = False
        self._target = split_address(url.removeprefix("nats://"))
        self._request = b'{"seq":%d}' % sequence
        self._listener = socket.create_server(("127.0.0.1", free_port()))
        self.url = "nats://127.0.0.1:%d" % self._listener.getsockname()[1]
        self._peers = {}
        self._repeater = Repeater(self._step)

    def close(self):
        self._repeater.stop()
        for each in self._listener, *self._peers:
            each.close()

    def _step(self):
        for ready in select.select([self._listener, *self._peers], [], [], 0.05)[0]:
            if ready is self._listener:
                self._accept()
            elif ready in self._peers:
                self._forward(ready)

    def _accept(self):
        near = self._listener.accept()[0]
        try:
            far = socket.create_connection(self._target)
        except OSError:
            return near.close()
        self._peers |= {near: far, far: near}

    def _forward(self, source):
        with contextlib.suppress(OSError):
            if data := source.recv(1 << 16):
                if self._request in data and not self.has_struck:
                    data = data.replace(self._request, re.sub(rb"\d", b"9", self._request))
                    self.has_struck = True
                return self._peers[source].sendall(data)
        self._peers.pop(other := self._peers.pop(source))
        source.close()
        other.close()


class Clusters(ClusterTest, StorageTest):
    def test_no_message_found_is_not_taken_for_a_message_that_is_gone(self):
        self.start_nats(1)
        self.node().wait_for_log(event="owner")
        client = self.connect()
        tickets = [(player, client.enqueue(loner(player))) for player in range(10)]
        self.server.kill()
        proxy = ForgetfulProxy(self.nats[0].url, self.nats[0].sequence("MUSTER_main", "last"))
        self.addCleanup(proxy.close)
        client = self.client(self.node(cluster=proxy.url).address)
        self.assertTrue(proxy.has_struck)
        self.assertEqual(waiting(client), tickets)
        self.assertGreater(client.enqueue(loner(99)), tickets[-1][1])

    def test_an_older_store_or_none_is_refused_until_the_loss_is_accepted(self):
        self.start_nats(1)
        nats, store = self.nats[0], self.folder / "n0"
        node = self.node(marks="marks")
        client = self.client(node.address)
        first = client.enqueue(loner(1))
        nats.process.terminate()
        nats.process.wait()
        shutil.copytree(store, self.folder / "older")
        nats.start()
        last = client.enqueue(loner(2))

        for older, kept in (self.folder / "older", [(1, first)]), (None, []):
            nats.kill()
            shutil.rmtree(store)
            if older:
                shutil.copytree(older, store)
            nats.start()
            self.await_refusal(node)
            self.assert_refused(6311, self.connect)
            node.stop()
            node = self.node(marks="marks")
            number = self.await_refusal(node)
            node.stop()
            # One bad read of what is left must not lose that too.
            proxy = ForgetfulProxy(nats.url, 1)
            self.addCleanup(proxy.close)
            url = proxy.url if older else nats.url
            node = self.node(marks="marks", accept_loss=number, cluster=url)
            client = self.client(node.address)
            self.assertEqual(waiting(client), kept)
            self.assertGreater(ticket := client.enqueue(loner(2)), last)
            last = ticket

    def await_refusal(self, node):
        def refusals():
            return [line for line in node.logs(event="storage_failed") if "lost" in line["reason"]]

        return number_to_accept(wait_until(refusals, "a refusal")[0]["reason"])

    def test_a_stream_of_each_format_opens(self):
        self.start_nats(1)
        nats = self.nats[0]
        wait_until(lambda: nats.monitor("healthz").get("status") == "ok", "NATS")
        for sample in sorted((ROOT / "tests" / "stored").glob("format-*.db")):
            stream = dict(name=f"MUSTER_{sample.stem}", subjects=[f"muster.log.{sample.stem}"])
            nats.request(f"$JS.API.STREAM.CREATE.{stream['name']}", json.dumps(stream).encode())
            with contextlib.closing(sqlite3.connect(f"file:{sample}?immutable=1", uri=True)) as log:
                for (part,) in log.execute("SELECT part FROM log ORDER BY position"):
                    self.assertNotIn("error", nats.request(stream["subjects"][0], part))
            self.node(shard=sample.stem).wait_for_log(event="owner")
            self.assert_filled()
