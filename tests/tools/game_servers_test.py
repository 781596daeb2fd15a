"""The server with real `muster instance` processes."""

import json
import os
import signal
import socket
import struct
import subprocess

import datagram_support as udp
from command import MUSTER
from server_support import (
    PATIENCE, ServerTest, environment, metrics, solo, split_address, take_bodies, wait_for_metric,
    wait_until,
)

from muster_client import Player, Ticket, TicketEnded, Wish
from muster_client.groups import (
    Answer, AnswerAction, Assignment, EndGame, EndReason, GameEnded, GetProfile, Locate,
    MatchAborted, Place, RatingsChanged, ReadyCheck, Released,
)

RULES = """
tick_seconds = 0.02
[instances]
answer_seconds = 60
heartbeat_seconds = 60
[modes.1v1]
[modes.huge]
team_size = 100
"""
KEY = "a key for game servers"


def instance_command(*flags):
    return [MUSTER, "instance", "--port", "0", *flags]


def is_running(pid):
    return os.path.exists(f"/proc/{pid}")


class GameServersTest(ServerTest):
    def setUp(self):
        super().setUp()
        self.seen = []

    def serve_games(self, *flags, rules=RULES, is_lossy=False, **options):
        """Game servers are spawned with `flags`, and talk through `self.relay`."""
        self.relay = udp.Relay(is_lossy)
        self.addCleanup(self.relay.close)
        options = dict(spawns=instance_command(*flags), drain_seconds=10) | options
        self.serve(rules, advertise=self.relay.address, **options)
        self.relay.controller = self.server.controller
        self.client = self.subscriber()

    def start_instance(self, *flags, key=KEY):
        process = subprocess.Popen(
            instance_command("--controller", self.relay.address, *flags),
            env=environment(MUSTER_GAME_SERVER_KEY=key), stderr=subprocess.PIPE,
        )
        self.addCleanup(process.communicate)
        self.addCleanup(process.kill)
        return process, json.loads(process.stderr.readline())["instance"]

    def await_events(self, kind, count, joins=False):
        """Accepts ready checks meanwhile. With `joins`, players also follow their assignments."""
        while len(self.seen_of(kind)) < count:
            for event in self.client.events().events:
                self.seen.append(body := event.body)
                self.client.ack(event.sequence)
                if isinstance(body, ReadyCheck):
                    for player in body.players:
                        self.client.call(Answer(AnswerAction.ACCEPT, player, body.match))
                if joins and isinstance(body, Assignment):
                    self.assertRegex(self.show(body, body.token), f"^welcome {body.player} team")
        return self.seen_of(kind)

    def await_play(self, players):
        """A player is welcome on the instance before the server has heard of it."""
        wait_until(
            lambda: all(self.client.call(Locate(each)).place == Place.PLAYING for each in players),
            "all to play",
        )

    def seen_of(self, kind):
        return [body for body in self.seen if isinstance(body, kind)]

    def show(self, assignment, token):
        door = socket.create_connection((assignment.address, assignment.port), PATIENCE)
        self.enterContext(door).sendall(token.encode() + b"\n")
        with door.makefile() as lines:
            return lines.readline()

    def queue(self, players):
        self.client.enqueue_batch(solo(player, trace=1000 + player) for player in players)

    def pid_of(self, instance):
        return self.server.wait_for_log(event="instance_spawned", instance=instance)["pid"]


class BadNetwork(GameServersTest):
    def test_each_game_is_played_and_rated_once(self):
        self.serve_games("--game-seconds", "4", is_lossy=True)
        self.queue(range(1, 13))
        for ticket_holder in self.await_events(Assignment, 12):
            self.assertEqual(ticket_holder.trace, 1000 + ticket_holder.player)
        for assignment in self.seen_of(Assignment):
            self.assertRegex(self.show(assignment, assignment.token), "^welcome")
        self.await_events(Released, 12)
        self.await_events(RatingsChanged, 6)
        self.assertEqual([game.reason for game in self.seen_of(GameEnded)], [0] * 6)
        self.assertEqual(len(self.seen_of(Assignment)), 12)
        self.assertEqual(len(self.seen_of(RatingsChanged)), 6)
        for player in range(1, 13):
            self.assertEqual(self.client.call(GetProfile(player)).standings[0].games, 1)
        self.server.wait_for_log(event="player_joined", player=5, trace=1005)
        self.assertNotIn(0, self.relay.counts.values())
        self.assertGreater(metrics(self.client)['datagrams_refused_total{cause="replayed"}'], 0)

    def test_a_match_of_200_fits_small_datagrams(self):
        self.serve_games(is_lossy=True)
        self.client.enqueue_batch(
            Ticket(Wish("huge", payload=b"t" * 200), [Player(player, 1500, b"p" * 100)])
            for player in range(1, 201)
        )
        self.await_events(Assignment, 200, joins=True)
        self.await_play(range(1, 201))
        self.assertTrue(1100 < self.relay.longest <= 1200, self.relay.longest)


class KilledInstances(GameServersTest):
    def kill_first_instance_at(self, step):
        """The message of that step is lost with it."""
        killed = []

        def passes(datagram):
            instance, message = udp.instance_and_type(datagram)
            if (instance, message) == (1, step) and not killed:
                killed.append(instance)
                os.kill(self.pid_of(instance), signal.SIGKILL)
            return instance not in killed

        self.relay.passes = passes

    def test_before_anybody_has_joined_another_takes_the_match(self):
        for step in udp.READY, udp.SETMATCH, udp.CMD_ACK, udp.REGISTER_PLAYERS:
            with self.subTest(step):
                self.seen = []
                self.serve_games()
                self.kill_first_instance_at(step)
                self.queue([1, 2])
                assignments = self.await_events(Assignment, 2, joins=True)
                self.assertEqual([each.instance for each in assignments], [2, 2])
                self.server.wait_for_log(event="instance_exited", instance=1, signal=9)
                self.doCleanups()
                self.setUp()

    def test_after_the_assignment_the_players_get_another(self):
        self.serve_games()
        self.queue([1, 2])
        self.await_events(Assignment, 2)
        os.kill(self.pid_of(1), signal.SIGKILL)
        assignments = self.await_events(Assignment, 4, joins=True)
        self.assertEqual([each.instance for each in assignments], [1, 1, 2, 2])

    def test_in_the_game_or_with_its_result_nobody_is_rated_or_penalised(self):
        for has_result in False, True:
            with self.subTest(has_result):
                self.serve_games(*(["--game-seconds", "2"] if has_result else []))
                self.kill_first_instance_at(udp.GAME_ENDED)
                self.queue([1, 2])
                self.await_events(Assignment, 2, joins=True)
                if not has_result:
                    self.await_play([1, 2])
                    os.kill(self.pid_of(1), signal.SIGKILL)
                self.assertEqual(self.await_events(GameEnded, 1)[0].reason, EndReason.INSTANCE_LOST)
                self.assertEqual(self.client.call(Locate(1)).place, Place.IDLE)
                self.assertEqual(self.client.call(GetProfile(1)).standings, [])
                self.doCleanups()
                self.setUp()

    def test_one_that_started_elsewhere_is_missed_by_its_silence(self):
        rules = RULES.replace("heartbeat_seconds = 60", "heartbeat_seconds = 3")
        self.serve_games(rules=rules, variables=dict(MUSTER_GAME_SERVER_KEY=KEY))
        process, instance = self.start_instance()
        wait_for_metric(self.client, "idle_instances", 1)
        self.queue([1, 2])
        self.assertEqual(self.await_events(Assignment, 2)[0].instance, instance)
        process.kill()
        self.assertEqual(self.await_events(Assignment, 4)[-1].instance, 1)


class Refusals(GameServersTest):
    def setUp(self):
        super().setUp()
        self.serve_games(variables=dict(MUSTER_GAME_SERVER_KEY=KEY))

    def bad_datagrams(self, instance, message, sender):
        """By the cause of their refusal."""
        secret, epoch = udp.secret_of(instance, KEY), self.client.welcome.epoch
        counter = 1 << 60
        good = udp.seal(secret, instance, epoch, counter, message, sender=sender)
        return dict(
            malformed=[good[:50]],
            forged=[udp.seal(b"another", instance, epoch, counter + 1, message, sender=sender)],
            expired=[udp.seal(secret, instance, epoch, counter + 2, message, 40, sender)],
            old_epoch=[udp.seal(secret, instance, epoch - 1, counter + 3, message, sender=sender)],
            replayed=[good, good],
        )

    def test_the_server_counts_bad_datagrams(self):
        sender = self.enterContext(udp.loopback_socket())
        for cause, datagrams in self.bad_datagrams(1 << 63, struct.pack("<H", 3), 0).items():
            name = f'datagrams_refused_total{{cause="{cause}"}}'
            self.assertEqual(metrics(self.client)[name], 0)
            for datagram in datagrams:
                sender.sendto(datagram, split_address(self.server.controller))
            wait_for_metric(self.client, name, 1)

    def test_an_instance_counts_bad_datagrams_and_obeys_none(self):
        process, instance = self.start_instance()
        wait_for_metric(self.client, "idle_instances", 1)
        self.queue([1, 2])
        self.await_events(Assignment, 2)
        bad = self.bad_datagrams(instance, struct.pack("<HQ", 131, 1000), 1)
        bad["replayed"] = self.bad_datagrams(instance, struct.pack("<H", 128), 1)["replayed"]
        for datagram in sum(bad.values(), []):
            self.relay.send_to_instance(instance, datagram)
        for cause in bad:
            name = f'instance_datagrams_refused_total{{cause="{cause}"}}'
            wait_until(lambda: metrics(self.client)[name] >= 1, name)
        self.assertIsNone(process.poll())

    def test_an_instance_with_another_key_is_not_taken(self):
        self.start_instance(key="some other key of some length")
        wait_until(lambda: metrics(self.client)['datagrams_refused_total{cause="forged"}'], "one")
        self.assertEqual(metrics(self.client)["instances"], 0)

    def test_a_token_admits_its_player_once_and_in_time(self):
        _, instance = self.start_instance()
        wait_for_metric(self.client, "idle_instances", 1)
        self.queue([1, 2])
        seat = self.await_events(Assignment, 2)[0]
        secret = udp.secret_of(instance, KEY)
        for token, answer in [
            ("nonsense", "refused 6401"),
            (udp.token(b"another", seat.player, seat.match, instance), "refused 6401"),
            (udp.token(secret, seat.player, seat.match + 1, instance), "refused 6401"),
            (udp.token(secret, seat.player, seat.match, instance + 1), "refused 6401"),
            (udp.token(secret, seat.player, seat.match, instance, life_s=-1), "refused 6402"),
            (udp.token(secret, 99, seat.match, instance), "refused 6404"),
            (seat.token, "welcome"),
            (seat.token, "refused 6403"),
            (self.client.call(Locate(seat.player)).assignment.token, "welcome"),
        ]:
            self.assertRegex(self.show(seat, token), "^" + answer)
        for cause, count in dict(forged=4, expired=1, used=1, no_seat=1).items():
            wait_for_metric(self.client, f'tokens_refused_total{{cause="{cause}"}}', count)


class Spawning(GameServersTest):
    def test_arguments_stay_text_and_keys_stay_behind(self):
        script = 'printf "%s|%s" "$1" "$MUSTER_ADMIN_KEY" > told.tmp; mv told.tmp told'
        self.serve(
            RULES + "[warm_pool]\nenabled = true\n", dict(MUSTER_ADMIN_KEY=KEY),
            ["sh", "-c", script, "sh", "[a,b] $(false); {port}"], ports="47700-47799",
        )
        wait_until((self.folder / "told").exists, "the child")
        self.assertRegex((self.folder / "told").read_text(), r"^\[a,b\] \$\(false\); 477\d\d\|$")

    def test_past_the_limit_a_match_fails_until_a_process_is_reaped(self):
        self.serve_games(max_spawned=1)
        self.queue([1, 2])
        first = self.await_events(Assignment, 2)[0]
        self.queue([3, 4])
        self.assertEqual(self.await_events(MatchAborted, 1)[0].code, 6104)
        self.client.call(EndGame(first.match, EndReason.ABORTED))
        self.assertEqual({each.player for each in self.await_events(Assignment, 4)[2:]}, {3, 4})
        self.assertFalse(is_running(self.pid_of(first.instance)))

    def test_a_server_that_stops_leaves_no_child(self):
        self.serve_games()
        self.queue([1, 2])
        self.await_events(Assignment, 2, joins=True)
        self.await_play([1, 2])
        self.server.process.terminate()
        self.assertEqual(self.await_events(GameEnded, 1)[0].reason, EndReason.ABORTED)
        self.client.close()
        self.assertEqual(self.server.wait_for_exit(), 0)
        self.assertFalse(is_running(self.pid_of(1)))

    def test_a_server_that_stops_ends_a_ready_check_and_its_tickets(self):
        self.serve_games()
        self.queue([1, 2])
        take_bodies(self.client, 2)
        self.server.process.terminate()
        self.assertEqual([each.code for each in self.await_events(TicketEnded, 2)], [6307] * 2)
        self.assertEqual([each.code for each in self.seen_of(MatchAborted)], [6307])


class Commands(GameServersTest):
    def load(self, *flags):
        result = self.muster("load", "--server", self.server.address, "--json", *flags)
        self.assertEqual(result.returncode, 0, result.stderr)
        return json.loads(result.stdout)

    def test_load_acts_as_players(self):
        self.serve(RULES, spawns=instance_command("--game-seconds", "0.2"))
        flags = "--players", "4", "--seconds"
        self.assertEqual(self.load(*flags, "0.2", "--no-auto-queue")["queued"], 0)
        wait_until(lambda: self.load(*flags, "2")["played"] >= 4, "a game for each")
        self.serve(RULES, spawns=instance_command())
        silent = self.load(*flags, "2", "--no-auto-accept")
        self.assertEqual((silent["asked"], silent["accepted"]), (4, 0))

    def test_the_demo_plays_two_rounds_and_leaves_no_process(self):
        demo = subprocess.Popen(
            [MUSTER, "demo", "--json", "--game-seconds", "1"], text=True,
            stdout=subprocess.PIPE, stderr=subprocess.PIPE,
        )
        self.addCleanup(demo.kill)
        demo.wait(PATIENCE)
        # A child that lived on would hold the pipes open.
        totals, story = demo.communicate(timeout=0.5)
        self.assertEqual(demo.returncode, 0, story)
        self.assertIn("wants a rematch", story)
        figures = json.loads(totals)
        self.assertEqual((figures["games_finished"], figures["ratings_changed"]), (4, 16))
        self.assertTrue(figures["warm_claims"] >= 2 and figures["cold_spawns"] >= 1, figures)
