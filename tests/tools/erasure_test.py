"""`muster erase`."""

import base64
import json

from api_support import LOBBY_RULES, ApiTest, ticket_of
from cluster_test import ClusterTest
from command import ROOT
from server_support import RULES, metrics, solo, take_bodies, wait_until
from storage_test import StorageTest

from muster_client import Player, Wish
from muster_client.groups import (
    GetProfile, Locate, PartyAction, PartyRequest, Place, RatedPlayer, RatedTeam, RecordGame,
    Result, ResultKind,
)

ANN = "0b0c6f1e-5a52-4c43-9d0e-6d1f6f0a7a01"


def play(client, one, other):
    client.enqueue_batch([solo(one), solo(other)])
    [match] = take_bodies(client, 1)
    client.call(RecordGame(match.id, "1v1", [RatedTeam([RatedPlayer(each, 1500)])
                                             for each in (one, other)], Result(ResultKind.WIN)))
    take_bodies(client, 1)
    return match.id


class Stored(StorageTest):
    """A past match, the rules that it was made under, a pause, and an erasure under way."""

    def leave_work_undone(self):
        self.start()
        client = self.connect(text_ids=True)
        client.subscribe("gateway")
        play(client, ANN, "bo")
        self.command("rules", "--replace", self.write("new.toml", RULES + "base_window = 77\n"))
        self.command("drain", "2v2", "--reason", "a bad build")
        self.command("erase", "--player", ANN)
        self.server.kill()

    def assert_it_goes_on(self):
        self.start(event_seconds=0.2, history_days=36500)
        self.server.wait_for_log(event="erased")
        self.assertRegex(self.command("match", "--player", "bo"), r"\(erased\) +1500")
        self.assertNotIn("77", self.command("rules", "--version", 1))
        self.assertIn("base_window = 77", self.command("rules"))
        self.assertIn("a bad build", self.command("status"))

    def test_it_survives_a_crash(self):
        self.leave_work_undone()
        self.assert_it_goes_on()

    def test_a_sample_of_it_opens(self):
        self.use_sample(ROOT / "tests" / "stored" / "administered-2.db")
        self.assert_it_goes_on()


class Folder(ApiTest):
    def stored_bytes(self):
        return b"".join(path.read_bytes() for path in (self.folder / "data").iterdir())

    def test_no_byte_of_the_id_is_left_even_after_a_crash(self):
        self.serve(data="data", log_mib=0.05)
        client = self.connect(text_ids=True)
        client.subscribe("gateway")
        first = play(client, ANN, "bo")
        for number in range(150):
            play(client, ANN if number % 10 == 0 else f"a{number}", f"b{number}")
        self.assertEqual(client.call(GetProfile("bo")).recent_opponents, [ANN])
        self.command("ban", "--player", ANN, "--seconds", 600)
        self.command("erase", "--player", ANN)
        self.server.kill()
        self.assertIn(ANN.encode(), self.stored_bytes())

        self.serve(data="data", event_seconds=0.2)
        self.assertEqual(self.server.wait_for_log(event="erased")["players"], 1)
        self.assertNotIn(ANN.encode(), self.stored_bytes())
        client = self.connect(text_ids=True)
        self.assertEqual(metrics(client)["unfinished_erasures"], 0)
        self.assertEqual(client.call(GetProfile(ANN)).standings, [])
        self.assertEqual(client.call(Locate(ANN)).place, Place.IDLE)
        bo = client.call(GetProfile("bo"))
        self.assertEqual((len(bo.standings), bo.recent_opponents), (1, []))
        self.assertIn("no match", self.command("match", "--player", ANN))
        self.assertRegex(self.command("match", first), r"\(erased\) +1500")
        for question in "explain", "profile", "unban":
            self.command(question, "--player", ANN)
        self.assertNotIn(ANN.encode(), self.stored_bytes())

    def test_they_leave_their_party_and_the_queue_without_a_penalty(self):
        self.serve(event_seconds=0.2)
        client = self.connect(text_ids=True)
        party = client.call(PartyRequest(PartyAction.CREATE, Player(ANN), wish=Wish("2v2"))).id
        client.call(PartyRequest(PartyAction.JOIN, Player("bo"), party))
        for player in ANN, "bo":
            client.call(PartyRequest(PartyAction.READY, Player(player)))
        client.call(PartyRequest(PartyAction.START_MATCHING, Player(ANN)))
        self.command("erase", "--player", ANN)
        where = [client.call(Locate(each)) for each in (ANN, "bo")]
        self.assertEqual([(each.place, each.party) for each in where],
                         [(Place.IDLE, 0), (Place.IDLE, party)])
        self.server.wait_for_log(event="erased")
        self.assertEqual(metrics(client)["text_ids"], 1)

    def test_it_waits_for_the_end_of_a_game_that_they_have_left(self):
        self.serve_api(LOBBY_RULES + "lobby = { ready_check = false }", allocator="backend")
        events = self.stream()
        for party in (ANN, "bo"), ("cy", "di"):
            self.call("POST", "/v1/tickets", ticket_of(*party, mode="2v2"))
        path = f"/v1/matches/{events.until('server_requested')['match']}"
        self.call("POST", path + "/server", dict(address="10.0.0.1", port=1))
        self.call("POST", path + "/answers", dict(player=ANN, action="leave"))
        self.assertEqual(self.refusal("DELETE", f"/v1/players/{ANN}"), (409, 6100))
        self.call("POST", path + "/end", dict(result=dict(kind="win", winner=0)))
        self.call("DELETE", f"/v1/players/{ANN}")
        self.assertNotIn(ANN, json.dumps(self.call("GET", path)))


class Cluster(ClusterTest):
    def messages(self):
        [nats] = self.nats
        first, last = (nats.sequence("MUSTER_main", end) for end in ("first", "last"))
        replies = (nats.request("$JS.API.STREAM.MSG.GET.MUSTER_main", b'{"seq":%d}' % sequence)
                   for sequence in range(first, last + 1))
        return b"".join(base64.b64decode(each["message"]["data"]) for each in replies)

    def test_the_next_owner_finishes_it(self):
        self.start_nats(1)
        owner = self.node()
        owner.wait_for_log(event="owner")
        client = self.connect(text_ids=True)
        client.subscribe("gateway")
        match = play(client, ANN, "bo")
        self.command("erase", "--player", ANN)
        wait_until(lambda: ANN.encode() in self.messages(), "the id in the log")
        standby = self.node(event_seconds=0.2)
        owner.stop()
        standby.wait_for_log(event="erased")
        self.assertNotIn(ANN.encode(), self.messages())
        self.assertIn("(erased)", self.command("match", match))
