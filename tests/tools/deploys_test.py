"""The server's own trouble, and a bad fleet's: neither is charged to a game or a player."""

import glob
import json
import os
import signal
import time
import unittest

from cluster_test import ClusterTest
from game_servers_test import KEY, GameServersTest, instance_command
from server_support import PATIENCE, free_port, is_alive, metrics, solo, wait_until
from storage_test import StorageTest

from muster_client import ResumingClient, TicketEnded
from muster_client import groups as g

RULES = """
tick_seconds = 0.02
[instances]
heartbeat_seconds = 3
[modes.1v1]
recent_opponent_seconds = 0
lobby = { ready_check_seconds = 3 }
"""


class PlayingTest(GameServersTest):
    def play(self):
        self.queue([1, 2])
        self.assignments = self.await_events(g.Assignment, 2, joins=True)
        self.await_play([1, 2])

    def assert_game_goes_on(self):
        time.sleep(3.5)  # Longer than a game server may be silent.
        self.assertEqual(self.client.call(g.Locate(1)).place, g.Place.PLAYING)
        self.client.call(g.EndGame(self.assignments[0].match, g.EndReason.COMPLETED))
        self.assertEqual(self.await_events(g.GameEnded, 1)[0].reason, g.EndReason.COMPLETED)
        self.assertEqual(self.seen_of(g.Penalised), [])


class Restarts(StorageTest):
    def test_ten_in_a_row_under_load_lose_no_game(self):
        def start():
            return self.start(RULES, spawns=instance_command("--game-seconds", "1.5"))

        servers = [start()]
        load = self.background("load", "--server", self.server.address, "--json", "--players", "8",
                               "--seconds", "600", "--resume-seconds", "60")
        for _ in range(10):
            wait_until(lambda: self.server.logs(event="assignment"), "a game to begin")
            self.assertEqual(self.server.stop(), 0)
            servers.append(start())
        wait_until(lambda: self.server.logs(event="game_ended"), "a game to end")
        endings = self.query("SELECT DISTINCT ending FROM matches WHERE ending NOT NULL")
        load.send_signal(signal.SIGINT)
        figures = json.loads(load.communicate(timeout=PATIENCE)[0])
        self.assertEqual((endings, figures["penalised"]), ([("completed",)], 0))
        self.assertGreaterEqual(figures["played"], 10)
        self.assertLessEqual(figures["matched"], figures["queued"], "it has acted on events twice")

        self.server.stop()
        for line in (line for each in servers for line in each.logs(event="instance_spawned")):
            if is_alive(line["pid"]) and not any(
                    each.logs(event="instance_exited", pid=line["pid"]) for each in servers):
                self.end_child(line["pid"])

    def end_child(self, pid):
        with open(f"/proc/{pid}/cmdline") as command:
            if command.read().split("\0")[:2] == instance_command()[:2]:
                os.kill(pid, signal.SIGTERM)


class Stalls(PlayingTest):
    def test_time_that_stood_still_counts_against_nobody(self):
        self.serve_games(rules=RULES, stall_seconds=3)
        self.play()
        self.queue([3, 4])
        wait_until(lambda: self.client.call(g.Locate(3)).must_answer, "a ready check")
        self.server.process.send_signal(signal.SIGSTOP)
        time.sleep(4)
        self.server.process.send_signal(signal.SIGCONT)
        self.await_events(g.Assignment, 4)
        self.assert_game_goes_on()
        self.assertGreaterEqual(self.server.wait_for_log(event="stalled")["ms"], 4000)
        self.assertGreater(metrics(self.client)["stalled_seconds_total"], 3)

    def test_frequent_stalls_do_not_put_deadlines_off_for_ever(self):
        self.serve_games(rules=RULES)
        self.queue([1, 2])
        wait_until(lambda: self.client.call(g.Locate(1)).must_answer, "a ready check")
        for _ in range(5):
            self.server.process.send_signal(signal.SIGSTOP)
            time.sleep(1.1)
            self.server.process.send_signal(signal.SIGCONT)
            time.sleep(1.5)
        self.assertEqual(self.client.call(g.Locate(1)).place, g.Place.COOLDOWN)

    @unittest.skipIf(os.environ.get("MUSTER_SANITIZE"), "a sanitizer must be loaded first")
    def test_a_game_survives_a_step_of_the_clock(self):
        clock = self.folder / "clock"
        clock.write_text("+0")
        [library] = glob.glob("/usr/lib/*/faketime/libfaketimeMT.so.1")
        self.serve_games(rules=RULES, spawns=(), controller="127.0.0.1:0", variables=dict(
            MUSTER_GAME_SERVER_KEY=KEY, LD_PRELOAD=library, FAKETIME_TIMESTAMP_FILE=str(clock),
            FAKETIME_NO_CACHE="1", DONT_FAKE_MONOTONIC="1", FAKETIME_FORCE_MONOTONIC_FIX="0"))
        self.start_instance()
        self.play()
        (self.folder / "later").write_text("+200")
        (self.folder / "later").replace(clock)
        self.server.wait_for_log(event="clock_stepped")
        self.server.wait_for_log(event="clocks_disagree")
        fresh = self.client.call(g.Locate(1)).assignment
        self.assertRegex(self.show(fresh, fresh.token), "^welcome")
        self.assert_game_goes_on()
        counted = metrics(self.client)
        self.assertEqual(counted["clock_steps_total"], 1)
        self.assertGreater(counted["clock_disagreements_total"], 0)


class Standbys(ClusterTest):
    def test_an_owner_whose_loop_hangs_is_replaced(self):
        self.start_nats(1)
        owner = self.node()
        owner.wait_for_log(event="owner")
        standby = self.node()
        ticket = self.client(owner.address).enqueue(solo(1))
        # Its loop then waits for the text of the rules.
        file = self.folder / "rules.toml"
        text = file.read_text()
        file.unlink()
        os.mkfifo(file)
        owner.reload()
        try:
            standby.wait_for_log(event="owner")
        finally:
            file.write_text(text)
        owner.wait_for_log(event="loop_stalled")
        owner.wait_for_log(event="storage_failed")
        self.assertEqual(self.client(standby.address).call(g.Locate(1)).ticket, ticket)

    def test_a_referral_that_the_certificate_lacks_is_passed_over(self):
        self.start_nats(1)
        authority = self.certify("node")
        tls = dict(tls_cert="node.pem", tls_key="node.key", public_address="localhost")
        owner = self.node(**tls)
        owner.wait_for_log(event="owner")
        standby = self.node(**tls)
        standby.wait_for_log(event="standing_by")
        with ResumingClient(f"{standby.address},{owner.address}", ca_file=authority) as client:
            self.assertGreater(client.enqueue(solo(1)), 0)

    def test_a_node_whose_game_servers_would_know_only_itself_says_so(self):
        self.start_nats(1)
        self.node(spawns=instance_command()).wait_for_log(event="no_advertise")

    def test_a_host_that_does_not_resolve_is_no_bad_option(self):
        # It is too long for a name, so no resolver is asked.
        result = self.muster("serve", "--listen", f"{'x' * 300}:{free_port()}")
        self.assertEqual(result.returncode, 1, result.stderr)


class BadFleets(GameServersTest):
    def test_a_command_that_fails_pauses_its_mode_until_it_works(self):
        rules = "tick_seconds = 0.02\ninstances.spawn_seconds = 2\nmodes.1v1.max_wait_seconds = 5"
        script = 'test -e mended && exec "$@"'
        self.serve_games(rules=rules, spawns=["sh", "-c", script, "sh", *instance_command()])
        self.queue([1, 2, 3, 4])
        self.await_events(g.MatchAborted, 1)
        self.assertEqual(self.server.wait_for_log(event="outage_began")["mode"], "1v1")
        self.assertEqual(self.client.call(g.Status()).outages, [g.Outage("1v1", "")])
        status = self.muster("status", "--server", self.server.address)
        self.assertIn("1v1 is paused", status.stdout)
        self.assertEqual(self.server.wait_for_log(event="instance_exited")["level"], "warn")
        self.queue([5])
        self.assertIn("no game server", self.client.call(g.Explain(5)).summary)
        self.assertEqual({each.code for each in self.await_events(TicketEnded, 5)}, {6001})
        self.assertEqual((len(self.seen_of(g.ReadyCheck)), self.seen_of(g.Penalised)), (2, []))
        counted = metrics(self.client)
        self.assertEqual(counted["outages"], 1)
        self.assertIn(counted["failed_starts_total"], range(3, 12))

        (self.folder / "mended").touch()
        self.server.wait_for_log(event="outage_ended")
        self.queue([1, 2])
        self.await_events(g.Assignment, 2, joins=True)

    def test_a_match_waits_for_a_server_that_starts_elsewhere(self):
        self.serve_games(spawns=(), controller="127.0.0.1:0",
                         variables=dict(MUSTER_GAME_SERVER_KEY=KEY))
        self.queue([1, 2])
        self.await_events(g.ReadyCheck, 1)
        self.assertEqual(metrics(self.client)["matches_without_instance"], 1)
        self.start_instance()
        self.await_events(g.Assignment, 2, joins=True)
        self.assertEqual(self.seen_of(g.MatchAborted), [])
