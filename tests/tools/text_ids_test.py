"""Players whose ids are not numbers, in every way in and out."""

import hmac
import json

from api_support import ApiTest, quoted, ticket_of
from game_servers_test import GameServersTest
from server_support import ROOT, RULES, metrics, players_of, solo, take_bodies, wait_until
from storage_test import StorageTest

from muster_client import Player, Replica, Ticket, Wish
from muster_client import groups as g

ODD_IDS = ["7", "007", "7.0", "-7", "ann", "Ann", "a/b?c d%", "'; --\"\n", "\0", "é" * 64,
           "e\u0301", "é", str(2**64 - 1), str(2**64)]


def hash_of(id):
    return int.from_bytes(hmac.digest(b"player", id.encode(), "sha256")[:8], "little")


def game_of(match, winner, loser):
    teams = [g.RatedTeam([g.RatedPlayer(each, 1500)]) for each in (winner, loser)]
    return g.RecordGame(match, "1v1", teams, g.Result(g.ResultKind.WIN, 0))


def fill_with_text_ids(client):
    """For a server with `--allocator backend`. Match 1 has a server, and match 2 asks for one."""
    client.subscribe("gateway")
    for players in ("ann", "bo"), ("cy", "007"):
        client.enqueue_batch(solo(each) for each in players)
        while not isinstance(request := take_bodies(client, 1)[-1], g.ServerRequested):
            pass
        if "ann" in players:
            client.call(g.AssignServer(request.match, "10.0.0.1", 7777))


class TextIds(ApiTest, StorageTest):
    def test_each_id_is_a_player_of_its_own_in_both_protocols(self):
        self.serve_api()
        for number, id in enumerate(ODD_IDS):
            self.queue(id, rating=1000 * number)
        self.assertEqual([self.locate(id)["ticket"] for id in ODD_IDS],
                         [str(1 + number) for number in range(len(ODD_IDS))])
        tickets = next(self.connect(text_ids=True).pages()).tickets
        self.assertEqual([each.players[0].id for each in tickets], ODD_IDS)
        self.assertEqual(self.connect().cancel(7), 1)
        self.assertEqual(self.connect(text_ids=True).cancel("007"), 2)

    def test_an_id_and_the_number_of_its_hash_stay_two_players(self):
        self.serve_stored()
        ids = ["ann", str(hash_of("ann")), str(hash_of("bo")), "bo", str(hash_of("cy")), "cy"]
        for number, id in enumerate(ids[:4]):
            self.queue(id, rating=1000 * number)
        self.queue(*ids[4:], mode="2v2")
        self.server.kill()
        self.serve_stored()
        tickets = self.call("GET", "/v1/tickets")["tickets"]
        self.assertEqual([player["id"] for each in tickets for player in each["players"]], ids)
        self.assertEqual([self.locate(id)["ticket"] for id in ids], list("123455"))

    def test_events_watches_blocks_and_numbers(self):
        self.serve_api()
        client, by_number = self.connect(text_ids=True), self.subscriber("numbers")
        client.subscribe("texts")
        client.enqueue(Ticket(Wish("1v1"), [Player("ann", 1500, blocked=["bo"])]))
        client.enqueue_batch([solo("bo"), solo("cy", 1590), solo("0", 9000)])
        self.assertIn(players_of(take_bodies(client, 1)[0]), (["ann", "cy"], ["bo", "cy"]))
        numbers = players_of(take_bodies(by_number, 1)[0])
        self.assertIn("cy", by_number.call(g.Identify(numbers=numbers)).ids)
        self.assertEqual(by_number.call(g.Identify(["cy", "5"])).numbers, [hash_of("cy"), 5])

        party = client.call(g.PartyRequest(g.PartyAction.CREATE, Player("di"), wish=Wish("2v2"))).id
        members = Replica(g.Member)
        members.apply(client.delta(client.watch(g.Watched.PARTY_MEMBERS, party)))
        self.assertEqual([each.player for each in members.values()], ["di"])
        self.assert_refused(6305, client.call, g.Locate("x" * 129))

    def test_tables_commands_and_the_dashboard(self):
        self.serve_stored(http="127.0.0.1:0")
        client = self.connect(text_ids=True)
        client.subscribe("gateway")
        client.enqueue_batch([solo("ann"), solo("007")])
        take_bodies(client, 1)
        for match, players in enumerate([("ann", "007"), ("7", "1e3"), ("007", "7")], 1):
            client.call(game_of(match, *players))
        self.assertCountEqual(self.query("SELECT player, games FROM profiles"),
                              [("ann", 1), (b"007", 2), (7, 2), (b"1e3", 1)])
        self.assertCountEqual(self.query("SELECT player FROM match_players"), [("ann",), ("007",)])

        where = "--server", self.server.address
        self.muster("enqueue", "--player", "a b/é", "--mode", "1v1", *where)
        self.assertEqual(self.locate("a b/é")["place"], "queued")
        page = json.loads(self.server.get(f"/dashboard/explain?player={quoted('a b/é')}")[1])
        self.assertIn("a b/é has waited", page["lines"][0])
        self.queue("007", rating=9000)
        self.assertEqual(self.muster("cancel", "--player", "7", *where).returncode, 1)
        self.assertEqual(self.muster("cancel", "--player", "007", *where).returncode, 0)

    def test_a_command_finds_the_player_whom_an_earlier_one_hashed(self):
        self.serve_api()
        self.connect().enqueue(solo(hash_of("ann")))
        result = self.muster("explain", "--player", "ann", "--server", self.server.address)
        self.assertIn("ann has waited", result.stdout)

    def test_only_ids_in_use_are_kept_and_their_number_is_bounded(self):
        self.serve_api(RULES + "[parties]\ninvitation_seconds = 0.1", event_seconds=0.1,
                       max_text_ids=4)
        client = self.connect(text_ids=True)
        client.call(game_of(1, "ann", "bo"))
        self.queue("cy")
        self.call("DELETE", f"/v1/tickets/{self.queue('di', rating=9000)}")
        self.assertEqual(self.refusal("POST", "/v1/tickets", ticket_of("ed")), (429, 6013))
        self.assertEqual(self.locate("ed")["place"], "idle")
        wait_until(lambda: metrics(client)["text_ids"] == 3, "one to be forgotten")
        self.assertEqual(client.call(g.GetProfile("ann")).recent_opponents, ["bo"])
        self.assertEqual(self.ticket(1)["players"][0]["id"], "cy")

    def test_a_sample_of_them_opens(self):
        self.use_sample(ROOT / "tests" / "stored" / "allocated-2.db")
        self.serve_stored(None, allocator="backend")
        self.assertEqual(self.locate("ann")["assignment"]["address"], "10.0.0.1")
        self.call("POST", f"/v1/matches/{self.locate('007')['match']}/server",
                  dict(address="10.0.0.2", port=1))
        self.assertEqual(self.locate("cy")["place"], "playing")


class OnGameServers(GameServersTest):
    def test_the_roster_and_the_log_have_them(self):
        self.serve_games("--game-seconds", "600")
        self.client = self.connect(text_ids=True)
        self.client.subscribe("texts")
        self.client.enqueue_batch([solo("ann"), solo("bo")])
        self.await_events(g.Assignment, 2, joins=True)
        self.await_play(["ann", "bo"])
        self.server.wait_for_log(event="assignment", player="ann")
        self.server.wait_for_log(event="player_joined", player="bo")
