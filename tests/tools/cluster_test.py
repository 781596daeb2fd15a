"""`muster serve --cluster`, with real NATS nodes."""

import json
import shutil
import signal
import socket
import struct
import subprocess
import time
import urllib.request

from command import MUSTER
from game_servers_test import instance_command
from nats_operator import Operator
from server_support import (
    PATIENCE, ROOT, ServerTest, environment, free_port, is_alive, solo, split_address, wait_until,
)
from witness import KILLS, Witness, waiting

from muster_client import Client, ResumingClient
from muster_client.groups import EndGame, EndReason, GetProfile, Locate

NATS = shutil.which("nats-server") or "/usr/sbin/nats-server"
# Format 1, not the last part, of batch 99, with its checksum.
FIRST_PART_OF_SEVERAL = struct.pack("<HBBIQQQ", 1, 0, 0, 0, 99, 0, 0xCEA8FCE2A7505658) + b"half"


class Nats:
    def __init__(self, folder, name, settings):
        self.url = f"nats://127.0.0.1:{free_port()}"
        self._monitor = f"127.0.0.1:{free_port()}"
        self._file = folder / f"{name}.conf"
        self._file.write_text(
            f'server_name: {name}\nlisten: "{self.url.removeprefix("nats://")}"\n'
            f'http: "{self._monitor}"\njetstream {{ store_dir: "{folder / name}" }}\n{settings}'
        )
        self.name = name
        self.start()

    def start(self):
        self.process = subprocess.Popen([NATS, "-c", self._file], stderr=subprocess.DEVNULL)

    def kill(self):
        self.process.kill()
        self.process.wait()

    def request(self, subject, message):
        with socket.create_connection(split_address(self.url[len("nats://"):]), PATIENCE) as nats:
            head = f"CONNECT {{}}\r\nSUB reply 1\r\nPUB {subject} reply {len(message)}\r\n"
            nats.sendall(head.encode() + message + b"\r\n")
            with nats.makefile("rb") as lines:
                next(line for line in lines if line.startswith(b"MSG "))
                return json.loads(next(lines))

    def monitor(self, page):
        """Empty if the node does not answer, or does with an error."""
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        try:
            with opener.open(f"http://{self._monitor}/{page}", timeout=5) as reply:
                return json.load(reply)
        except OSError:
            return {}

    def stream(self, name):
        """As this node sees it."""
        accounts = self.monitor("jsz?streams=1&config=1").get("account_details", [])
        streams = [each for account in accounts for each in account.get("stream_detail", [])]
        return next((each for each in streams if each["name"] == name), {})

    def sequence(self, stream, end):
        return self.stream(stream).get("state", {}).get(f"{end}_seq", 0)


class ClusterTest(ServerTest):
    def start_nats(self, count, settings=""):
        routes = [f"127.0.0.1:{free_port()}" for _ in range(count)]
        self.nats = []
        for number, route in enumerate(routes):
            urls = json.dumps([f"nats://{each}" for each in routes])
            cluster = f'cluster {{ name: test, listen: "{route}", routes: {urls} }}\n'
            self.nats.append(Nats(self.folder, f"n{number}", settings + cluster * (count > 1)))
            self.addCleanup(self.nats[-1].kill)

    def node(self, address=None, **flags):
        urls = ",".join(each.url for each in self.nats)
        usual = dict(cluster=urls, shard="main", drain_seconds=10)
        # The short lease is only to save time. A long run has the default.
        usual |= {} if KILLS else dict(lease_seconds=2)
        return self.serve(**usual | flags, listen=address or f"127.0.0.1:{free_port()}")

    def client(self, addresses, **options):
        return self.enterContext(
            ResumingClient(addresses, timeout=PATIENCE, resume_seconds=PATIENCE, **options))


class Failover(ClusterTest):
    def setUp(self):
        super().setUp()
        # Many batches, and every snapshot, then take several messages.
        self.start_nats(3, "max_payload: 8192\n")
        self.nodes = [self.node(log_mib=0.1) for _ in range(2)]
        self.witness = Witness(self, ",".join(each.address for each in self.nodes))
        self.witness.await_progress()

    def owner(self):
        epochs = [max([0] + [line["epoch"] for line in each.logs(event="owner")])
                  for each in self.nodes]
        return epochs.index(max(epochs))

    def kill_the_owner(self):
        number = self.owner()
        self.nodes[number].kill()
        self.witness.await_progress()
        self.nodes[number] = self.node(self.nodes[number].address, log_mib=0.1)

    def pause_the_owner_past_its_lease(self):
        former = self.nodes[self.owner()]
        times_standing_by = len(former.logs(event="standing_by"))
        former.process.send_signal(signal.SIGSTOP)
        try:
            self.witness.await_progress()
        finally:
            former.process.send_signal(signal.SIGCONT)
        wait_until(lambda: len(former.logs(event="standing_by")) > times_standing_by,
                   "it to stand by")

    def kill_the_leading_nats_node(self):
        def leader():
            stream = self.nats[0].stream("MUSTER_main")
            self.assertEqual(stream.get("config", {}).get("num_replicas", 3), 3)
            name = stream.get("cluster", {}).get("leader")
            return next((each for each in self.nats if each.name == name), None)

        node = wait_until(leader, "a leader")
        node.kill()
        self.witness.await_progress()
        node.start()
        # Until it has the leases too, the loss of another node would be the loss of two.
        for stream in "MUSTER_main", "KV_muster_leases":
            reached = max(each.sequence(stream, "last") for each in self.nats)
            wait_until(lambda: node.sequence(stream, "last") > reached, "it to catch up")
        wait_until(lambda: node.monitor("healthz"), "it to be healthy")

    def endure(self, *faults):
        for _ in range(KILLS or 1):
            for fault in faults:
                fault()
                self.witness.await_progress()
        self.witness.judge()

    def test_the_owner_is_killed(self):
        self.endure(self.kill_the_owner)

    def test_the_owner_is_paused(self):
        self.endure(self.pause_the_owner_past_its_lease)

    def test_a_nats_node_is_killed(self):
        self.endure(self.kill_the_leading_nats_node)

    def test_a_nats_node_that_restarts_keeps_the_snapshot(self):
        wait_until(lambda: self.nats[0].sequence("MUSTER_main", "first") > 1, "a trimmed log")
        self.witness.judge()
        for node in self.nodes:
            node.kill()
        for node in self.nats:
            node.kill()
        for node in self.nats:
            node.start()
        client = self.client(self.node().address)
        self.assertEqual(client.call(GetProfile(2)).standings[0].games, 1)


class OneNatsNode(ClusterTest):
    def test_sigterm_hands_over_without_waiting_for_the_lease(self):
        self.start_nats(1)
        first = self.node(lease_seconds=3600)
        first.wait_for_log(event="owner")
        second = self.node(http="127.0.0.1:0")
        second.wait_for_log(event="standing_by")
        self.assertEqual(second.get("/readyz")[0], 503)
        # The standby sends it on to the owner.
        client = self.client(second.address)
        ticket = client.enqueue(solo(1))
        self.assertEqual(first.stop(), 0)
        self.assertEqual(waiting(client), [(1, ticket)])

    def test_the_fence_holds_even_if_the_lease_does_not(self):
        self.start_nats(1)
        owner = self.node()
        client = self.client(owner.address)
        client.enqueue(solo(1))
        # Another writer gets in between, with a batch that it never finishes.
        self.assertIn("seq", self.nats[0].request("muster.log.main", FIRST_PART_OF_SEVERAL))
        tickets = [(1, 1), (2, client.enqueue(solo(2, 9000)))]
        owner.wait_for_log(event="storage_failed")
        self.assertEqual(waiting(client), tickets)

    def test_the_log_decides_while_the_bucket_of_leases_fails(self):
        self.start_nats(1)
        owner = self.node(lease_seconds=5)
        owner.wait_for_log(event="owner")
        standby = self.node()
        standby.wait_for_log(event="standing_by")
        nats, bucket = self.nats[0], "KV_muster_leases"
        too_small = json.dumps(nats.stream(bucket)["config"] | dict(max_msg_size=1)).encode()
        self.assertNotIn("error", nats.request(f"$JS.API.STREAM.UPDATE.{bucket}", too_small))
        wait_until(lambda: nats.stream(bucket)["state"]["messages"] == 0, "the lease to expire")
        time.sleep(1)  # The standby has seen that by now.

        client = self.client(f"{standby.address},{owner.address}")
        ticket = client.enqueue(solo(1))
        self.assertEqual(owner.logs(event="storage_failed") + standby.logs(event="owner"), [])
        owner.kill()
        self.assertEqual(waiting(client), [(1, ticket)])

    def test_a_game_passes_to_the_new_owner_and_the_former_leaves_it_alone(self):
        self.start_nats(1)
        addresses = [f"127.0.0.1:{free_port()}" for _ in range(2)]
        flags = dict(advertise=",".join(addresses), spawns=instance_command())
        flags["rules"] = ("[instances]\nheartbeat_seconds = 4\n"
                          "[modes.1v1.lobby]\nready_check = false")
        former = self.node(addresses[0], **flags)
        client = self.client(",".join(addresses))
        client.enqueue_batch([solo(1), solo(2)])
        match = wait_until(lambda: client.call(Locate(1)).assignment, "an assignment").match
        game_server = former.wait_for_log(event="instance_spawned")["pid"]
        self.node(addresses[1], **flags).wait_for_log(event="standing_by")

        former.process.send_signal(signal.SIGSTOP)
        try:
            time.sleep(4)  # By its own clock, the game server has been silent for too long.
            client.call(Locate(1))
        finally:
            former.process.send_signal(signal.SIGCONT)
        former.wait_for_log(event="standing_by")
        time.sleep(2.5)  # It would have sent SIGTERM by now.
        self.assertEqual(client.call(Locate(1)).assignment.match, match)
        client.call(EndGame(match, EndReason.ABORTED))
        former.wait_for_log(event="instance_exited", pid=game_server, status=0)

    def test_shards_are_apart_and_one_address_finds_each(self):
        self.start_nats(1)
        node = self.node(shard=["eu", "us"])
        for shard, player in ("us", 1), ("eu", 1), ("us", 2):
            self.client(node.address, shard=shard).enqueue(solo(player, 1000 * player))
        for shard, queued in ("eu", 1), ("us", 2):
            status = self.muster("status", "--server", node.address, "--shard", shard, "--json")
            self.assertEqual(json.loads(status.stdout)["queued"], queued)
        self.assert_refused(6312, Client, node.address, shard="asia")


class Access(ClusterTest):
    def assert_admitted(self, **flags):
        self.assertEqual(self.client(self.node(**flags).address).enqueue(solo(1)), 1)

    def assert_turned_away(self, secret, **flags):
        stranger = self.node(**flags)
        self.assertIn("cannot connect", stranger.wait_for_log(event="storage_failed")["reason"])
        self.assertNotIn(secret, "".join(stranger.lines))

    def test_a_token(self):
        self.start_nats(1, "authorization { token: sesame }\n")
        self.assert_admitted(variables=dict(MUSTER_NATS_TOKEN="sesame"))
        self.assert_turned_away("barley", variables=dict(MUSTER_NATS_TOKEN="barley"))

    def test_a_credentials_file(self):
        operator = Operator(self.folder)
        self.start_nats(1, operator.settings)
        self.assert_admitted(nats_creds=operator.credentials())
        foreign = Operator(self.folder).credentials()
        seed = foreign.read_text().splitlines()[-2]
        self.assert_turned_away(seed, nats_creds=foreign)

    def test_a_password_and_tls(self):
        certificate = self.certify("nats", "IP:127.0.0.1,DNS:localhost")
        key = certificate.with_suffix(".key")
        self.start_nats(1, f"""
            authorization {{ user: muster, password: sesame }}
            tls {{ cert_file: "{certificate}", key_file: "{key}"
                   ca_file: "{certificate}", verify: true }}
        """)
        url = self.nats[0].url.replace("nats://127.0.0.1", "tls://localhost")
        tls = dict(cluster=url, nats_ca=certificate, nats_cert=certificate, nats_key=key)
        access = dict(MUSTER_NATS_USER="muster", MUSTER_NATS_PASSWORD="sesame")
        self.assert_admitted(**tls, variables=access)
        self.assert_turned_away(
            "barley", **tls, variables=access | dict(MUSTER_NATS_PASSWORD="barley"))


class Script(ClusterTest):
    def test_it_starts_and_stops_five_processes(self):
        port = free_port()
        variables = environment(MUSTER=MUSTER, MUSTER_CLUSTER_DIR=str(self.folder),
                                MUSTER_CLUSTER_PORT=str(port))

        def run(action):
            subprocess.run([ROOT / "tools" / "cluster", action], env=variables, check=True,
                           stdout=subprocess.DEVNULL)

        self.addCleanup(run, "stop")
        run("start")
        pids = [int(file.read_text().split()[0]) for file in self.folder.glob("*.pid")]
        self.assertEqual(len(list(filter(is_alive, pids))), 5)
        self.client(f"127.0.0.1:{port + 1}").enqueue(solo(1))
        run("stop")
        self.assertEqual(list(filter(is_alive, pids)), [])
