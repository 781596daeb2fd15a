"""`muster serve --data`: what survives, and what is refused."""

import contextlib
import json
import os
import resource
import shutil
import sqlite3
import time
import unittest

from game_servers_test import RULES as GAME_RULES, GameServersTest, instance_command
from server_support import (
    PATIENCE, ROOT, RULES, ServerTest, free_port, is_alive, loner, metrics, solo, take_bodies,
    take_events, wait_until,
)
from witness import KILLS, Witness, result_of, waiting

from muster_client import (
    Attribute, Disconnected, Listed, Ping, Player, ResumingClient, Ticket, Wish,
)
from muster_client import groups as g

RICH_RULES = """
tick_seconds = 0.02
datacenters = ["eu", "us"]
[defaults]
window_growth_per_second = 0
max_wait_seconds = 3600
[modes.1v1]
[modes.paused]
[modes.roles]
team_size = 2
roles = { tank = 1, healer = 1 }
base_ping = 50
same = ["region"]
"""


def rich_ticket():
    players = [
        Player(11, 1400.5, b"\xff", ["healer"], [Ping("us", 9000)], blocked=[99], streak=-2),
        Player(12, 1410, roles=["tank"], pings=[Ping("us", 8000), Ping("eu", 1)], recent=[98]),
    ]
    wish = Wish("roles", [Attribute("region", "süd")], b"party")
    return Ticket(wish, players, key=b"rich ticket key!", trace=77, waited_ms=60_000)


def fill(client):
    """One of everything that a server without game servers keeps."""
    client.call(g.ReplaceRules(RICH_RULES))
    client.subscribe("away")
    client.enqueue_batch([solo(1), solo(2)])
    [match] = take_bodies(client, 1)
    client.call(result_of(match))
    client.enqueue(rich_ticket())
    client.call(g.PartyRequest(g.PartyAction.CREATE, Player(21), wish=Wish("1v1")))
    client.call(g.PartyRequest(g.PartyAction.INVITE, Player(21), other=22))
    client.call(g.SetCooldown(31, 1_000_000))
    client.call(g.SetAvailability(mode="paused", status=g.Availability.PAUSED))
    teams = [g.OfferedTeam([solo(41, 9000)], 0), g.OfferedTeam([], 1)]
    client.call(g.Offer(500, 0, teams, lifetime_ms=1_000_000))
    client.close()


class StorageTest(ServerTest):
    def setUp(self):
        super().setUp()
        self.flags = dict(data="data", listen=f"127.0.0.1:{free_port()}", drain_seconds=10)

    def start(self, rules=RULES, **flags):
        return self.serve(rules, **self.flags | flags)

    def use_sample(self, sample):
        shutil.rmtree(self.folder / "data", ignore_errors=True)
        (self.folder / "data").mkdir()
        shutil.copy(sample, self.folder / "data" / "muster.db")

    def query(self, sql):
        with contextlib.closing(sqlite3.connect(self.folder / "data" / "muster.db")) as database:
            with database:
                return database.execute(sql).fetchall()

    def assert_filled(self):
        client = self.connect()
        self.assertEqual(client.call(g.Status()).rules_version, 2)
        [ticket] = next(client.pages()).tickets
        self.assertEqual((ticket.mode, ticket.trace, ticket.payload), ("roles", 77, b"party"))
        self.assertEqual([(p.id, p.rating, p.payload) for p in ticket.players],
                         [(11, 1400.5, b"\xff"), (12, 1410, b"")])
        self.assertTrue(60_000 <= ticket.waited_ms < 60_000 + 1000 * PATIENCE)
        self.assertEqual(client.enqueue(rich_ticket()), ticket.id)
        self.assertIn("süd", client.call(g.Explain(11)).pool)
        ratings = [client.call(g.GetProfile(p)).standings[0].rating for p in (1, 2)]
        self.assertEqual(sorted(ratings), [1468, 1532])
        self.assert_refused(6006, client.enqueue, solo(31))

        self.assertTrue(client.subscribe("away"))
        undelivered = {type(body) for body in take_bodies(client, 3)}
        self.assertLessEqual({g.RatingsChanged, g.Party, g.Invitation}, undelivered)
        client.call(g.PartyRequest(g.PartyAction.ACCEPT_INVITATION, Player(22), party=1))
        self.assertEqual(len(next(client.pages(Listed.PARTIES)).parties[0].members), 2)
        newcomers = [solo(51, mode="paused"), solo(52, mode="paused"), solo(42, 9000)]
        later = [each.id for each in client.enqueue_batch(newcomers)]
        self.assertGreater(min(later), ticket.id)
        while not isinstance(body := take_bodies(client, 1)[-1], g.Backfill):
            pass
        self.assertEqual(body.match.id, 500)
        self.assertEqual([player for player, _ in waiting(client)], [11, 51, 52])


class Restarts(StorageTest):
    def test_everything_survives_a_kill_from_the_log_and_from_a_snapshot(self):
        for log_mib in 128, 0.001:
            with self.subTest(log_mib):
                self.start(log_mib=log_mib)
                fill(self.connect())
                if log_mib < 1:
                    self.force_a_snapshot()
                self.server.kill()
                self.start()
                self.assert_filled()
                self.server.stop()
                shutil.rmtree(self.folder / "data")

    def force_a_snapshot(self):
        client = self.connect()
        before = metrics(client)["snapshots_total"]
        wait_until(lambda: client.call(g.SetCooldown(32, 1))
                   and metrics(client)["snapshots_total"] > before, "a snapshot")

    def test_a_store_of_each_format_opens(self):
        samples = sorted((ROOT / "tests" / "stored").glob("format-*.db"))
        self.assertTrue(samples)
        for sample in samples:
            self.use_sample(sample)
            for _ in "as it was", "with batches of this release after its own":
                self.start()
                self.assertEqual(self.connect().call(g.Locate(11)).place, g.Place.QUEUED)
                self.server.stop()
            self.start()
            self.assert_filled()
            self.server.stop()

    def test_sigterm_withdraws_nothing_and_time_stands_still(self):
        rules = RULES.replace("3600", "3")
        self.start(rules)
        old = self.connect()
        ticket = old.enqueue(solo(1))
        self.assertEqual(self.server.stop(), 0)
        time.sleep(3.1)
        self.start(rules)
        new = self.connect()
        self.assertEqual(waiting(new), [(1, ticket)])
        self.assertGreater(new.welcome.epoch, old.welcome.epoch)
        self.assertEqual(new.welcome.first_epoch, old.welcome.epoch)

    def test_a_changed_rules_file_replaces_the_stored_rules(self):
        self.start()
        client = self.subscriber()
        client.enqueue_batch([solo(1, mode="2v2"), solo(2)])
        self.server.kill()
        self.start("[modes.new]\n[modes.1v1]\n")
        client = self.subscriber()
        self.assertEqual([(e.ticket.mode, e.code) for e in take_bodies(client, 1)], [("2v2", 6025)])
        client.enqueue(solo(3, mode="new"))
        self.server.kill()
        self.start("[modes.new]\n[modes.1v1]\n")
        client = self.connect()
        self.assertEqual([each.mode for each in next(client.pages()).tickets], ["1v1", "new"])
        self.assertEqual(client.call(g.Status()).rules_version, 2)

    def test_a_client_resumes_its_subscription_and_its_watch(self):
        self.start()
        client = self.enterContext(ResumingClient(self.server.address, timeout=PATIENCE))
        client.subscribe("gateway")
        watch = client.watch(g.Watched(0))
        client.delta(watch)
        client.enqueue_batch([solo(1), solo(2)])
        take_events(client, 1)
        self.server.kill()
        self.start()
        client.enqueue_batch([solo(3), solo(4)])
        frame = client.events()
        self.assertEqual((frame.follows_gap, [e.sequence for e in frame.events]), (False, [2]))
        wait_until(lambda: client.delta(watch).is_snapshot, "a new snapshot")

    def test_a_snapshot_keeps_events_for_one_of_several_who_is_away(self):
        self.start(log_mib=0.001)
        away, present = self.subscriber(), self.subscriber()
        away.close()
        present.enqueue_batch(map(solo, range(4)))
        take_events(present, 2)
        self.force_a_snapshot()
        self.server.kill()
        self.start()
        back = self.connect()
        self.assertTrue(back.subscribe("gateway", epoch=away.welcome.epoch, after=1))
        self.assertEqual(take_events(back, 1)[0].sequence, 2)

    def test_kills_under_load_lose_and_repeat_nothing(self):
        self.start(log_mib=0.1)
        witness = Witness(self, self.server.address)
        for _ in range(KILLS or 5):
            witness.await_progress()
            self.server.kill()
            self.start(log_mib=0.1)
        witness.judge()

    def test_load_rides_through_a_kill(self):
        self.start()
        load = self.background("load", "--server", self.server.address, "--json",
                               "--resume-seconds", "60",
                               "--tickets", "4000", "--rate", "2000", "--batch", "20")
        client = self.connect()
        wait_until(lambda: metrics(client)["matches_total"] > 100, "matches")
        self.server.kill()
        self.start()
        report = json.loads(load.communicate(timeout=PATIENCE)[0])
        self.assertEqual([report[name] for name in ("matched", "lost", "duplicated")], [4000, 0, 0])


class Games(StorageTest, GameServersTest):
    def start_games(self, seconds):
        self.start(GAME_RULES, spawns=instance_command("--game-seconds", seconds))
        self.client = self.subscriber()

    def test_a_ready_check_and_a_running_game_go_on(self):
        self.start_games("2")
        self.queue([1, 2])
        check = take_events(self.client, 2, ack=False)[1].body
        self.client.call(g.Answer(g.AnswerAction.ACCEPT, 1, check.match))
        self.server.kill()

        self.start_games("2")
        self.assertEqual([self.client.call(g.Locate(p)).must_answer for p in (1, 2)], [False, True])
        first, second = self.await_events(g.Assignment, 2)
        self.assertRegex(self.show(first, first.token), "^welcome")
        game_server = self.pid_of(first.instance)
        self.addCleanup(wait_until, lambda: not is_alive(game_server), "the game server to exit")
        self.server.kill()

        self.start_games("2")
        token = self.client.call(g.Locate(second.player)).assignment.token
        self.assertRegex(self.show(second, token), "^welcome")
        self.assertEqual(self.await_events(g.GameEnded, 1)[0].reason, g.EndReason.COMPLETED)
        self.await_events(g.RatingsChanged, 1)
        self.assertEqual(self.query("SELECT player, games FROM profiles"), [(1, 1), (2, 1)])
        self.assertEqual(self.query("SELECT id, ending FROM matches"), [(first.match, "completed")])

    def test_stored_games_of_each_format_open(self):
        """In a sample, 1 and 2 play, and of 3 and 4 the first has accepted their ready check."""
        samples = sorted((ROOT / "tests" / "stored").glob("games-*.db"))
        self.assertTrue(samples)
        for sample in samples:
            self.use_sample(sample)
            self.start(GAME_RULES, controller="127.0.0.1:0")
            client = self.connect()
            places = [client.call(g.Locate(player)) for player in (1, 2, 3, 4)]
            self.assertEqual([each.place for each in places[:2]], 2 * [g.Place.PLAYING])
            self.assertEqual([each.must_answer for each in places[2:]], [False, True])
            client.call(g.EndGame(places[0].match, g.EndReason.COMPLETED,
                                  g.Result(g.ResultKind.WIN, 0)))
            self.assertCountEqual(self.query("SELECT rating FROM profiles"), [(1468,), (1532,)])
            self.server.stop()


class Tables(StorageTest):
    def test_profiles_and_matches_can_be_queried_while_it_runs(self):
        self.start()
        client = self.subscriber()
        client.enqueue_batch([solo(7, 1500), solo(2**64 - 1, 1520)])
        [match] = take_bodies(client, 1)
        client.call(result_of(match))
        self.assertEqual(self.query("SELECT id, mode, ratings FROM matches"),
                         [(match.id, "1v1", "[1500,1520]")])
        self.assertEqual(self.query("SELECT team, player FROM match_players"), [(0, 7), (1, -1)])
        client.call(g.SetProfile(2**64 - 1, None))
        self.assertEqual(self.query("SELECT * FROM profiles"), [(7, "1v1", 1532, 1, 1)])
        self.assertEqual(self.query("PRAGMA journal_mode"), [("wal",)])

        self.server.stop()
        self.start(history_days=0.00001)
        wait_until(lambda: self.query("SELECT * FROM matches") == [], "the match to expire")

    @unittest.skipIf(os.environ.get("MUSTER_SANITIZE"), "it needs 300,000 matches")
    def test_the_first_pruning_of_many_matches_needs_no_temporary_folder(self):
        # SQLite passes over a folder that it cannot write to, so the test watches one instead.
        (temporary := self.folder / "temporary").mkdir()
        before = temporary.stat().st_mtime_ns
        self.start(history_days=0.0001, variables=dict(SQLITE_TMPDIR=str(temporary)))
        load = self.muster("load", "--server", self.server.address, "--tickets", "600000")
        self.assertEqual(load.returncode, 0, load.stderr)
        [(oldest,)] = self.query("SELECT min(id) FROM matches")
        wait_until(lambda: self.query("SELECT min(id) FROM matches") != [(oldest,)], "the pruning")
        self.assertEqual(temporary.stat().st_mtime_ns, before)


class Refusals(StorageTest):
    def assert_refused_untouched(self, cause):
        before = (self.folder / "data" / "muster.db").read_bytes()
        result = self.muster("serve", "--data", "data", "--listen", "127.0.0.1:0")
        self.assertEqual(result.returncode, 1)
        self.assertIn(cause, result.stderr)
        self.assertEqual((self.folder / "data" / "muster.db").read_bytes(), before)

    def test_a_second_server(self):
        self.start()
        result = self.muster("serve", "--data", "data", "--listen", "127.0.0.1:0")
        self.assertEqual((result.returncode, result.stderr),
                         (1, "muster: another server is using data\n"))

    def test_a_newer_or_damaged_store(self):
        self.start()
        fill(self.connect())
        self.server.stop()
        database = self.folder / "data" / "muster.db"
        good = database.read_bytes()
        for sql, cause in [
            ("PRAGMA user_version = 3", "needs a later release"),
            ("PRAGMA application_id = 7", "not a store of Muster's"),
            ("DELETE FROM log WHERE position = 3", "a batch is missing"),
            ("DELETE FROM log WHERE position = 1", "a batch is missing"),
            ("DELETE FROM log", "its log is empty"),
            ("UPDATE log SET part = substr(part, 1, 33) WHERE position = 3", "fails its checksum"),
        ]:
            with self.subTest(sql):
                database.write_bytes(good)
                self.query(sql)
                self.assert_refused_untouched(cause)
        for content in b"not a database" * 100, good[: len(good) // 2]:
            database.write_bytes(content)
            self.assert_refused_untouched("it is damaged")

    def test_a_batch_of_another_history(self):
        self.start().stop()
        database = self.folder / "data" / "muster.db"
        common, [(length,)] = database.read_bytes(), self.query("SELECT max(position) FROM log")
        takeovers = []
        for _ in range(2):
            database.write_bytes(common)
            (self.folder / "data" / "muster.mark").unlink()
            self.start()
            self.connect().enqueue(loner(1))
            self.server.stop()
            takeovers += self.query(f"SELECT hex(part) FROM log WHERE position = {length + 1}")
        self.query(f"UPDATE log SET part = x'{takeovers[0][0]}' WHERE position = {length + 1}")
        self.assert_refused_untouched("a batch is missing")

    def test_a_full_disk_acknowledges_nothing_that_it_has_not_kept(self):
        server = self.start(http="127.0.0.1:0")
        client, acknowledged = self.connect(), []
        unlimited = resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (1_000_000, unlimited[1]))
        with self.assertRaises(Disconnected):
            for player in range(4000):
                acknowledged.append((player, client.enqueue(loner(player))))
        self.assertTrue(acknowledged)
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (0, unlimited[1]))
        server.wait_for_log(event="storage_failed")
        wait_until(lambda: server.get("/readyz")[0] == 503, "it to be unready")
        self.assertIn("cannot store", self.assert_refused(6311, self.connect).message)

        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, unlimited)
        with ResumingClient(server.address) as client:
            self.assertEqual(waiting(client), acknowledged)

    def test_without_a_store_it_says_so(self):
        self.assertIn("keeps nothing", self.serve().wait_for_log(event="listening")["storage"])
