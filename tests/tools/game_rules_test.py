"""A game's own rules, and what the host does meanwhile, through the muster command."""

import json
from pathlib import Path

from command import MUSTER, CommandTest

CLANS = str(Path(MUSTER).with_name("clan_dimension.so"))
PATIENT = str(Path(MUSTER).with_name("patient_policy.so"))
DUOS = "[modes.duo]\nteam_size = 2\nroles = { tank = 1, healer = 1 }\n"


class RulesTest(CommandTest):
    def run_with(self, tickets, *arguments):
        result = self.muster("simulate", self.write("t.csv", tickets), "--events", "-", *arguments)
        self.assertEqual(result.returncode, 0, result.stderr)
        return [json.loads(line) for line in result.stdout.splitlines()], result.stderr


class Columns(RulesTest):
    def test_roles_and_pings(self):
        (match,) = self.events(
            "player,rating,roles,ping.EU West,ping.us\n"
            "a,1,tank,20,30\nb,1,tank | healer,25.5,30\nc,1,healer,20,\nd,1,,20,10\n",
            DUOS + "base_ping = 25.5\n",
        )
        self.assertEqual(match["datacenter"], "EU West")
        self.assertEqual(match["roles"], dict(a="tank", b="tank", c="healer", d="healer"))

    def test_tickets_that_cannot_play_are_rejected(self):
        events = self.events(
            "player,rating,roles,party,block\n"
            "a,1,mage,,\nb,1,tank,p,\nc,1,tank,p,\nd,1,,q,d|e\ne,1,,q,\n", DUOS
        )
        self.assertEqual([event["code"] for event in events], [6017, 6017, 6019])
        self.assertEqual(events[0]["reason"], 'the rules have no role "mage"')

    def test_avoid_lists(self):
        endings = self.endings("player,rating,recent,block\na,1,b|ghost,a\nb,1,,\nc,1,,a|b\n")
        self.assertEqual(endings, [("match", 30, ["a", "b"]), ("timeout", 180, ["c"])])

    def test_bots_are_null_and_have_a_rating_and_a_role(self):
        (match,) = self.events(
            "player,rating,roles\na,1490,tank\nb,1510,tank\n", DUOS + "bot_fill_seconds = 60\n"
        )
        self.assertEqual((match["time"], sorted(match["teams"])), (60, [["a", None], ["b", None]]))
        team = match["teams"].index(["a", None])
        self.assertEqual(match["bots"][team], dict(team=team, rating=1510, role="healer"))

    def test_dimensions_streaks_and_factions(self):
        (match,) = self.events(
            "player,rating,streak,maps,level,faction,party\n"
            "a,1400,3,x | y,10,,p\nb,1400,,y|z,20,,p\nc,1590,-1,,17,monster,\n",
            '''[modes.hunt]
            streak_shift = 25
            factions = [{ name = "monster" }, { name = "hunters", team_size = 2 }]
            dimensions = [{ shared_item = "maps" }, { distance = "level", within = 2 }]''',
        )
        self.assertEqual((match["time"], match["teams"]), (0, [["c"], ["a", "b"]]))
        self.assertEqual(match["factions"], ["monster", "hunters"])
        self.assertEqual(match["shared"], {"maps": "y"})

    def test_a_leaver_is_replaced_in_their_role(self):
        events = self.events(
            "player,rating,roles,time,leave\n"
            "a,1,tank,0,10\nb,1,tank,0,\nc,1,healer,0,\nd,1,healer,0,\n"
            "e,1,healer,5,\nf,1,tank,5,3\ng,1,,20,\n", DUOS
        )
        filled = [(e["time"], e["id"], e["roles"]) for e in events if e.get("backfill")]
        self.assertEqual(filled, [(10, 1, {"f": "tank"}), (20, 1, {"g": "tank"})])

    def test_a_bad_ping_names_its_line(self):
        result = self.simulate("player,rating,ping.eu\na,1,fast\n", "[modes.d]\nbase_ping = 5\n")
        self.assertEqual(result.returncode, 2)
        self.assertIn('tickets.csv:2: a ping of "fast" is not a number', result.stderr)

    def test_the_sample_suits_the_rules(self):
        rules = DUOS + 'base_ping = 60\ndimensions = [{ distance = "level", within = 1 }]\n'
        result = self.muster("simulate", "--sample", "2000", "--config", self.write("r", rules))
        self.assertRegex(result.stdout, r"matched 1\d{3},.* rejected 0")
        self.assertIn("estimate error", result.stdout)


class Actions(RulesTest):
    def test_pause_cap_and_close(self):
        events, _ = self.run_with(
            "player,rating\n" + "".join(f"p{n},1\n" for n in range(5)),
            "--at", "0", "pause=1v1", "--at", "4.5", "open=1v1", "--at", "5", "cap=1v1:1",
            "--at", "9", "close=1v1",
        )
        self.assertEqual(
            [(event["type"], event["time"], event.get("code")) for event in events],
            [("match", 5, None), ("match", 6, None), ("cancelled", 9, 6023)],
        )

    def test_new_rules_and_an_explanation(self):
        rules = self.write("new.toml", "[modes.1v1]\nbase_window = 900\n")
        events, summary = self.run_with(
            "player,rating,mode\na,0,\nb,900,\nc,0,2v2\n",
            "--at", "7", f"rules={rules}", "--at", "2", "explain=a",
        )
        self.assertEqual([(e["type"], e["time"]) for e in events], [("cancelled", 7), ("match", 7)])
        self.assertIn('At 2 s, "a": matches in 38 s as the window widens', summary)

    def test_bad_actions_stop_before_any_event(self):
        tickets = self.write("t.csv", "player,rating\na,1\nb,1\n")
        for action in ("dance", "pause=9v9", "cap=1v1", "cap=1v1:-1", "explain=z", "rules=none"):
            result = self.muster("simulate", tickets, "--events", "-", "--at", "5", action)
            self.assertEqual((result.returncode, result.stdout), (2, ""), action)


class Plugins(RulesTest):
    def test_the_example_dimension(self):
        events, _ = self.run_with("player,rating,clan\na,1,x\nb,1,x\nc,1,y\n", "--plugin", CLANS)
        self.assertCountEqual(events[0]["teams"], [["a"], ["c"]])

    def test_the_example_policy(self):
        events, _ = self.run_with("player,rating\na,0\nb,60\n", "--plugin", PATIENT)
        self.assertEqual((events[0]["type"], events[0]["time"]), ("match", 5))

    def test_selftest(self):
        for arguments, checks in (((), 2), (("--plugin", PATIENT), 7)):
            result = self.muster("selftest", *arguments)
            self.assertEqual((result.returncode, result.stdout.count("  ok  ")), (0, checks))
        for unfit in (CLANS, "absent.so"):
            self.assertEqual(self.muster("selftest", "--plugin", unfit).returncode, 2)
