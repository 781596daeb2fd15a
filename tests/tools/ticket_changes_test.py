"""Several modes, ratings for roles and updates: in ticket files, and through a real server."""

import json

from server_support import ServerTest, players_of, solo, take_bodies

from muster_client import Attribute, Ping, Player, Ticket, Update, Wish
from muster_client import groups as g

RULES = """
tick_seconds = 0.02
datacenters = ["eu", "us"]
[defaults]
window_growth_per_second = 0
max_wait_seconds = 3600
[modes.duel]
[modes.near]
base_ping = 50
same = ["map"]
[modes.pairs]
team_size = 2
roles = { tank = 1, damage = 1 }
ratings.by_role = true
"""


def in_pairs(player, role, rating=1500):
    return Ticket(Wish("pairs"), [Player(player, rating, roles=[role])])


def near(player, place, name):
    wish = Wish("near", [Attribute("map", name)])
    return Ticket(wish, [Player(player, 1500, pings=[Ping(place, 9000)])])


class Files(ServerTest):
    def test_a_ticket_plays_in_one_of_its_modes(self):
        tickets = "player,rating,mode\na,1,pairs|duel\nb,1,pairs|duel\n"
        (match,) = self.events(tickets, RULES)
        self.assertEqual(match["mode"], "duel")
        (match,) = self.events(tickets + "c,1,pairs|duel\nd,1,pairs|duel\n", RULES)
        self.assertEqual(match["mode"], "pairs")

    def test_demands_on_the_rating_never_relax(self):
        tickets = "player,rating,min_rating,time\na,1500,1550,0\nb,1500,,0\nc,1550,,90\n"
        self.assertEqual(self.endings(tickets),
                         [("match", 90, ["a", "c"]), ("timeout", 180, ["b"])])

    def test_a_changed_ticket_keeps_its_wait(self):
        tickets = "player,rating,region,changed\na,1000,eu,\nb,1500,us,\na,1000,us,30\n"
        self.assertEqual(self.endings(tickets), [("match", 30, ["a", "b"])])

    def test_a_change_of_no_ticket_is_an_error(self):
        result = self.simulate("player,rating,changed\na,1,\nb,1,5\n")
        self.assertEqual(result.returncode, 2)
        self.assertIn("tickets.csv:3: this changes a ticket, but none", result.stderr)

    def test_check_warns_of_five_against_one(self):
        rules = "[modes.squads]\nteam_size = 5\nmin_players = 6\n"
        for more, warns in ("", True), ("min_team_size = 3", False):
            result = self.muster("check", self.write("rules.toml", rules + more))
            self.assertEqual("allows 5 against 1" in result.stderr, warns, result.stderr)

    def test_check_warns_of_steps_and_packing_without_an_effect(self):
        for keys, words in {
            "pack_teams = true": "pack_teams does nothing",
            "max_team_gap = { start = 1, steps = [[300, 9]] }": "before the last step",
            "max_window = 100\nbase_window = { start = 1, steps = [[1, 500]] }": "beyond max",
            "min_team_size = { start = 2, steps = [[10, 1]] }": "before short_handed_after",
        }.items():
            result = self.muster("check", self.write("a.toml", "[modes.a]\nteam_size = 2\n" + keys))
            self.assertIn(words, result.stderr)


class Served(ServerTest):
    def test_modes_role_ratings_and_updates_survive_a_crash(self):
        server = self.serve(RULES, data="data")
        client = self.connect()
        player = Player(1, 900, attributes=[Attribute("rating.tank", "1500")], roles=["damage"])
        client.enqueue(Ticket(Wish("duel|pairs"), [player]))
        client.call(Update(1, roles=["tank"]))
        server.kill()
        self.serve(RULES, data="data")
        client = self.subscriber()
        client.enqueue_batch([in_pairs(2, "tank"), in_pairs(3, "damage"), in_pairs(4, "damage")])
        [match] = take_bodies(client, 1)
        self.assertEqual((match.mode, players_of(match)), ("pairs", [1, 2, 3, 4]))
        self.assertEqual([team.rating for team in match.teams], [1500, 1500])
        self.assert_refused(6211, client.cancel, 1)

    def test_a_recording_replays_modes_and_updates(self):
        server = self.serve(RULES, record="live.csv")
        client = self.subscriber()
        ticket = client.enqueue(near(1, "eu", "dust"))
        client.enqueue_batch([near(2, "us", "isle"), solo(3, mode="pairs|duel"),
                              solo(4, mode="duel")])
        self.assertEqual(take_bodies(client, 1)[0].mode, "duel")
        self.assert_refused(6308, client.call, Update(1, ticket + 99))
        self.assert_refused(6211, client.call, Update(77))
        client.call(Update(1, pings=[Ping("us", 9000)],
                           ticket_attributes=[Attribute("map", "isle")]))
        self.assertEqual(players_of(take_bodies(client, 1)[0]), [1, 2])
        server.stop()
        result = self.muster("simulate", "live.csv", "--config", "rules.toml", "--events", "-")
        matches = [json.loads(line) for line in result.stdout.splitlines()]
        self.assertCountEqual([(each["mode"], each.get("datacenter")) for each in matches],
                              [("duel", None), ("near", "us")])

    def test_a_game_changes_the_rating_of_the_role_played_which_then_counts(self):
        self.serve(RULES)
        client = self.subscriber()
        client.call(g.SetProfile(1, g.Profile([g.Standing("pairs|tank", 2000, games=50)])))
        teams = [g.RatedTeam([g.RatedPlayer(player, 2000, role="tank")]) for player in (1, 2)]
        client.call(g.RecordGame(50, "pairs", teams, g.Result(g.ResultKind.WIN)))
        [changed] = take_bodies(client, 1)
        self.assertEqual((changed.roles, changed.updates[0].after), (["tank", "tank"], 2016))
        client.enqueue_batch([Ticket(Wish("pairs"), [Player(1)]), in_pairs(3, "tank", 2016),
                              in_pairs(4, "damage", 2016), in_pairs(5, "damage", 2016)])
        [match] = take_bodies(client, 1)
        self.assertEqual([team.rating for team in match.teams], [2016, 2016])
