"""`muster rate`, and ratings through the server: deviations, corrections and seasons."""

import json
import math
import random

from command import CommandTest
from game_servers_test import RULES as GAME_RULES, GameServersTest
from server_support import ROOT, solo, take_bodies
from storage_test import StorageTest
from witness import result_of

from muster_client import Player, Ticket, Wish
from muster_client import groups as g

HEADER = "game,time,player,team,place\n"
RULES = """
tick_seconds = 0.02
[modes.1v1]
window_per_deviation = 1
window_growth_per_second = 0
ratings = { method = "glicko2", season = 1 }
[modes.patient]
strategy = "patient"
target_wait_seconds = 3
"""


def duels(count):
    """Among 30 players whose skills are their numbers times 30, one a day."""
    rng, rows = random.Random(1), []
    for game in range(count):
        pair = rng.sample(range(1, 31), 2)
        if rng.random() > 1 / (1 + 10 ** (30 * (pair[1] - pair[0]) / 400)):
            pair.reverse()
        rows += [f"{game},{game * 86400},{p},{p},{place}\n" for place, p in enumerate(pair)]
    return HEADER + "".join(rows)


def two_players(match, result):
    teams = [g.RatedTeam([g.RatedPlayer(player, 1500)]) for player in (1, 2)]
    return g.RecordGame(match, "1v1", teams, result)


def fill_with_what_is_learnt(client):
    """Player 1 has won game 7, and the patient mode has seen only ratings near 25."""
    client.call(two_players(7, g.Result(g.ResultKind.WIN, 0)))
    client.enqueue_batch([solo(100 + n, 25 + n // 2 / 1000, "patient") for n in range(60)])
    take_bodies(client, 31)


class Rate(CommandTest):
    def rate(self, games, *flags):
        return self.muster("rate", self.write("games.csv", games), *flags)

    def test_each_game_is_predicted_before_it_is_learnt(self):
        games = HEADER + "".join(f"{game},2025-05-0{game},{player},{player},{place}\n" for (
            game, player, place) in [
                (1, "a", 1), (1, "b", 2), (2, "a", 2), (2, "b", 1), (3, "c", 1), (3, "d", 1)])
        figures = json.loads(self.rate(games, "--method", "elo", "--json").stdout)
        upset = 1 / (1 + 10 ** (64 / 400))
        self.assertEqual((figures["games"], figures["scored_games"]), (3, 2))
        self.assertAlmostEqual(figures["log_loss"], -(math.log(0.5) + math.log(upset)) / 2)
        self.assertEqual(figures["accuracy"], 0.25)

    def test_all_methods_are_shown_and_beat_a_coin(self):
        methods = json.loads(self.rate(duels(1500), "--json").stdout)["methods"]
        self.assertCountEqual(methods, ["elo", "royale", "glicko2", "openskill"])
        self.assertLess(max(each["log_loss"] for each in methods.values()), 0.55)
        self.assertRegex(self.rate(duels(50)).stdout, r"glicko2 +0\.\d{4} +\d+\.\d%")

    def test_a_file_from_a_spreadsheet_gives_the_same(self):
        saved = "Results\n" + duels(40).replace(",", ";").replace("place", " Place ")
        self.assertEqual(self.rate(saved.replace("\n", "\r\n").encode("utf-16")).stdout,
                         self.rate(duels(40)).stdout)

    def test_a_date_as_a_number_is_noted_and_names_stay_text(self):
        rows = "1,45778,=1+1,red,1\n1,45778,b,Red,1\n1,45778,c,blue,2\n1,45778,d,blue,2\n"
        result = self.rate(HEADER + rows, "--output", "-")
        self.assertIn('"45778" is read as seconds', result.stderr)
        self.assertIn('"\'=1+1",1532,0,1\n"b",1532,0,1\n', result.stdout)

    def test_a_fault_is_named_with_its_line(self):
        for rows, cause in {
            "1,5,a,a,1\n2,4,b,b,1": "3: this game is earlier",
            "1,5,a,a,1\n1,6,b,b,2": '3: the game "1" has another time',
            "1,5,a,a,1\n1,5,a,b,2": '3: the player "a" is in this game twice',
            "1,5,a,x,1\n1,5,b,x,2": '3: the team "x" has another place',
            "1,5,a,a,DNF": '2: the place "DNF"',
            "1,5,a,a": '2: the row has no "place"',
            "1,01/02/2025,a,a,1": '2: the time "01/02/2025"',
            "": "1: there is no game",
        }.items():
            result = self.rate(HEADER + rows)
            self.assertEqual(result.returncode, 2)
            self.assertIn("games.csv:" + cause, result.stderr)
        self.assertIn('no "team" column', self.rate("game,time,player,place").stderr)
        self.assertIn("--load needs", self.rate(duels(1), "--load").stderr)


class Served(StorageTest):
    def standing(self, player, mode="1v1"):
        standings = self.connect().call(g.GetProfile(player)).standings
        return next(each for each in standings if each.mode == mode)

    def test_the_outcome_is_loaded_beside_other_modes(self):
        self.start(RULES)
        self.connect().call(g.SetProfile(30, g.Profile([g.Standing("patient", 1234)])))
        result = self.muster("rate", self.write("games.csv", duels(600)), "--method", "glicko2",
                             "--mode", "1v1", "--load", "--server", self.server.address,
                             "--output", "ratings.csv")
        self.assertIn("Loaded the glicko2 ratings of 30 players", result.stdout)
        best = self.standing(30)
        self.assertGreater(best.rating, self.standing(1).rating + 500)
        self.assertIn(f'"30",{best.rating:.7g},{best.deviation:.7g},{best.games}\n',
                      (self.folder / "ratings.csv").read_text())
        self.assertEqual(self.standing(30, "patient").rating, 1234)

    def test_newcomers_look_wider_and_their_match_has_odds(self):
        self.start(RULES)
        client = self.subscriber()
        client.call(g.SetProfile(1, g.Profile([g.Standing("1v1", 1900, deviation=300)])))
        client.enqueue_batch([Ticket(Wish("1v1"), [Player(player)]) for player in (1, 2)])
        [match] = take_bodies(client, 1)
        self.assertEqual({team.rating: round(team.odds, 3) for team in match.teams},
                         {1900: 0.909, 1500: 0.091})
        client.call(result_of(match))
        self.assertLess(self.standing(2).deviation, 330)

    def test_a_role_has_its_own_deviation_and_setting_one_mode_leaves_another_correctable(self):
        self.start(RULES + """[modes.duo]
            team_size = 2
            roles = { tank = 1, damage = 1 }
            window_per_deviation = 1
            window_growth_per_second = 0
            ratings = { method = "glicko2", by_role = true }""")
        client = self.connect()
        client.call(two_players(7, g.Result(g.ResultKind.WIN, 0)))
        tank = g.Standing("duo|tank", 1700, 90, deviation=60)
        client.call(g.SetProfile(1, g.Profile([self.standing(1), tank])))
        client.enqueue(Ticket(Wish("duo"), [Player(1, roles=["tank"])]))
        self.assertAlmostEqual(client.call(g.Explain(1)).window, 160, delta=0.1)
        client.call(two_players(7, g.Result()))
        self.assertEqual(self.standing(1).games, 0)

    def test_a_new_season_resets_a_whole_mode(self):
        self.start(RULES)
        client = self.connect()
        client.call(g.SetProfile(1, g.Profile([g.Standing("1v1", 1900, 50, 2, 50)])))
        client.call(g.ReplaceRules(RULES.replace("season = 1", "season = 2")))
        standing = self.standing(1)
        self.assertEqual((standing.rating, standing.games, round(standing.deviation)),
                         (1700, 0, 200))

    def assert_learnt(self):
        client = self.subscriber("later")
        won = self.standing(1)
        self.assertEqual((round(won.rating), round(won.deviation)), (1662, 290))
        client.call(two_players(7, g.Result(g.ResultKind.WIN, 1)))
        self.assertEqual(round(self.standing(1).rating), 1338)
        # With nothing learnt, this gap would be nothing to wait for.
        client.enqueue_batch([solo(3, 25, "patient"), solo(4, 25.24, "patient")])
        client.enqueue_batch([solo(5), solo(6)])
        self.assertEqual(take_bodies(client, 2)[1].mode, "1v1")
        self.assertIn("waits for a better match", client.call(g.Explain(3)).summary)

    def test_what_is_learnt_survives_a_kill(self):
        self.start(RULES)
        fill_with_what_is_learnt(self.subscriber())
        self.server.kill()
        self.start(RULES)
        self.assert_learnt()

    def test_a_sample_of_it_opens(self):
        self.use_sample(ROOT / "tests" / "stored" / "learnt-2.db")
        self.start(RULES)
        self.assert_learnt()


class WithGameServers(GameServersTest):
    def test_a_game_of_the_lobby_can_be_made_void(self):
        self.serve_games("--game-seconds", "0.1", rules=GAME_RULES)
        self.queue([1, 2])
        [changed] = self.await_events(g.RatingsChanged, 1, joins=True)
        self.assert_refused(6305, self.client.call, two_players(changed.match + 1, g.Result()))
        self.client.call(two_players(changed.match, g.Result()))
        [standing] = self.client.call(g.GetProfile(1)).standings
        self.assertEqual((standing.rating, standing.games), (1500, 0))
