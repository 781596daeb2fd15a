"""`muster match`, in memory, in SQLite and in a cluster."""

import contextlib
import json
import shutil
import sqlite3

from api_support import ApiTest, ticket_of
from cluster_test import ClusterTest
from server_support import ROOT, metrics, solo, take_bodies, wait_for_metric, wait_until

from muster_client import Code
from muster_client.groups import (
    FindMatches, GetMatch, RatedPlayer, RatedTeam, RecordGame, Result, ResultKind,
)

GAME_RULES = """
tick_seconds = 0.02
datacenters = ["eu"]
[modes.duo]
team_size = 2
roles = { tank = 1, healer = 1 }
max_wait_seconds = 3600
window_growth_per_second = 10
max_window = 300
base_ping = 50
ping_growth_per_second = 1
max_ping = 70
max_team_gap = { start = 10, steps = [[100, 500]], by = "longest" }
lobby = { ready_check = false, backfill = true }
"""


def players_in(match):
    return {player["id"]: player | dict(ticket=ticket, team=number)
            for number, team in enumerate(match["teams"])
            for ticket in team["tickets"] for player in ticket["players"]}


class Details(ApiTest):
    def add(self, *players):
        ticket = ticket_of(*(id for id, *_ in players), mode="duo", waited_ms=200_000)
        for player, (_, rating, role, ping) in zip(ticket["players"], players):
            player.update(rating=rating, roles=[role],
                          pings=[dict(datacenter="eu", microseconds=1000 * ping)])
        self.call("POST", "/v1/tickets", ticket)

    def test_a_game_from_its_match_to_its_result(self):
        self.serve_api(GAME_RULES, allocator="backend", data="data")
        events = self.stream()
        self.add(("ann", 1700, "tank", 20), ("bo", 1650, "healer", 65))
        self.add(("cy", 1500, "tank", 30))
        self.add(("7", 1450, "healer", 40))
        id = events.until("server_requested")["match"]
        path = f"/v1/matches/{id}"
        self.call("POST", path + "/server", dict(address="10.0.0.1", port=1))
        self.assertIn("has not ended yet", self.command("match", id))
        self.call("POST", path + "/reports", dict(player="ann", action="joined"))
        self.call("POST", path + "/answers", dict(player="cy", action="leave"))
        self.add(("di", 1600, "tank", 35))
        events.until("backfill")
        self.command("rules", "--replace", self.write("new.toml", "[modes.duo]\nteam_size = 2"))
        winner = players_in(self.call("GET", path))["ann"]["team"]
        self.call("POST", path + "/end", dict(result=dict(kind="win", winner=winner)))
        self.server.kill()
        self.serve_api(GAME_RULES, allocator="backend", data="data")

        match = json.loads(self.command("match", id, "--json"))
        self.assertEqual(match, self.call("GET", path))
        self.assertEqual([match], self.call("GET", "/v1/players/di/matches")["matches"])
        self.assertEqual((match["rules_version"], match["ending"], match["result"]["winner"]),
                         (1, "completed", winner))
        self.assertEqual(match["relaxed"], [dict(name="team_gap", start=10, value=500)])
        players = players_in(match)
        bo = players["bo"]
        self.assertEqual((bo["rating"], bo["role"], bo["ping_us"]), (1650, "healer", 65000))
        self.assertEqual(bo["ticket"], players["ann"]["ticket"])
        self.assertGreaterEqual(bo["ticket"]["waited_ms"], 200_000)
        self.assertEqual([(each["name"], each.get("value")) for each in bo["ticket"]["relaxed"]],
                         [("window", 300), ("ping", 70), ("recent", None)])
        self.assertGreater(bo["rating_change"], 0)
        self.assertLess(players["7"]["rating_change"], 0)
        self.assertTrue(players["di"]["ticket"]["is_backfill"])

        text = self.command("match", "--player", "bo")
        self.assertRegex(text, r"bo +1650 +\+\S+ +healer +ticket 1 +65 ms +2\S+ s +window from 100")
        self.assertIn(f"Team {winner} won", text)
        self.assertIn("no match with nobody", self.command("match", "--player", "nobody"))
        self.assertEqual(self.refusal("GET", "/v1/matches/5"), (404, 6314))

    def test_a_game_of_the_backends_gets_its_result_by_its_players(self):
        self.serve()
        client = self.subscriber()
        client.enqueue_batch([solo(1), solo(2)])
        [match] = take_bodies(client, 1)
        first, second = (team.tickets[0].players[0].id for team in match.teams)
        teams = [RatedTeam([RatedPlayer(player, 1500)]) for player in (second, first)]
        for winner, change in (0, 32), (1, -32):
            client.call(RecordGame(match.id, "1v1", teams, Result(ResultKind.WIN, winner)))
            past = client.call(GetMatch(match.id))
            self.assertEqual(past.result.winner, 1 - winner)
            self.assertAlmostEqual(past.teams[1].tickets[0].players[0].rating_change, change)


class Bounds(ApiTest):
    def play(self, client, first, count):
        for start in range(first, first + 2 * count, 2000):
            end = min(start + 2000, first + 2 * count)
            client.enqueue_batch([solo(n) for n in range(start, end)])

    def test_a_search_goes_on_page_by_page_and_into_the_table(self):
        self.serve(data="data", log_mib=0.5)
        client = self.connect()
        self.play(client, 0, 9000)
        wait_for_metric(client, "matches_total", 9000)
        self.play(client, 0, 1)
        wait_for_metric(client, "matches_total", 9001)
        for _ in range(2):
            page = self.connect().call(FindMatches("0"))
            self.assertEqual(len(page.matches), 1)
            self.assertNotEqual(page.next, 0)
            found = json.loads(self.command("match", "--player", 0, "--json"))["matches"]
            self.assertEqual([int(found[0]["id"]) - int(each["id"]) for each in found], [0, 9000])
            self.server.kill()
            self.serve(data="data")

    def test_memory_is_bounded(self):
        self.serve(history_mib=0.01)
        client = self.subscriber()
        self.play(client, 0, 500)
        oldest, *_, newest = take_bodies(client, 500)
        wait_until(lambda: metrics(client)["history_bytes"] <= 0.01 * 2 ** 20, "the oldest to go")
        self.assert_refused(Code.NO_SUCH_MATCH, client.call, GetMatch(oldest.id))
        self.assertEqual(client.call(GetMatch(newest.id)).id, newest.id)

    def test_it_can_be_switched_off(self):
        self.serve(history_days=0)
        self.assertIn("keeps no history", self.command("match", 1, status=1))

    def test_a_match_of_format_1(self):
        (self.folder / "data").mkdir()
        path = shutil.copy(ROOT / "tests/stored/format-1.db", self.folder / "data/muster.db")
        with contextlib.closing(sqlite3.connect(path)) as database:
            id, player = database.execute("SELECT match, player FROM match_players").fetchone()
        self.serve(data="data", history_days=36500)
        self.assertIn("An earlier release", self.command("match", id))
        self.assertIn(f"Match {id}", self.command("match", "--player", player))
        self.command("erase", "--player", player)
        self.assertIn("(erased)", self.command("match", id))


class Cluster(ClusterTest):
    def test_the_standby_has_the_history(self):
        self.start_nats(1)
        owner = self.node(log_mib=0.001)
        owner.wait_for_log(event="owner")
        client = self.subscriber()
        for first in 1, 3:
            client.enqueue_batch([solo(first), solo(first + 1)])
            take_bodies(client, 1)
        before = self.command("match", "--player", 1, "--json")
        self.assertIn('"id":"2"', before)
        standby = self.node()
        owner.stop()
        standby.wait_for_log(event="owner")
        self.assertEqual(self.command("match", "--player", 1, "--json"), before)
