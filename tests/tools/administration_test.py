"""The commands for whoever is on call."""

import json

from server_support import RULES, ServerTest, metrics, solo, take_bodies, wait_until

from muster_client import Code
from muster_client.groups import GetRules, Locate, Profile, SetProfile, Standing

PLACES = 'datacenters = ["eu", "1v1"]\n' + RULES


class Pauses(ServerTest):
    def test_a_drained_mode_waits_and_says_why_through_a_restart(self):
        self.serve(data="data")
        self.assertIn("1v1 is drained", self.command("drain", "1v1", "--reason", "bad \x1b build"))
        self.command("cap", "1v1", 7)
        self.connect().enqueue_batch([solo(1), solo(2)])
        self.server.kill()
        self.serve(data="data")
        self.assertRegex(self.command("status"), "The mode 1v1 was drained and capped at 7 "
                         r"matches a tick by an administrator \d+ s ago: bad [^\x1b]+ build")
        client = self.subscriber()
        self.assertEqual(metrics(client)['paused{cause="drained",datacenter="",mode="1v1"}'], 1)
        self.assertIn("paused", self.command("explain", "--player", 1))

        self.assertIn("is 7", self.command("open", "1v1"))
        take_bodies(client, 1)
        self.assertNotIn("paused", "".join(metrics(client)))
        [cap] = json.loads(self.command("status", "--json"))["restrictions"]
        self.assertEqual((cap["status"], cap["max_matches_per_tick"]), ("open", 7))
        self.command("cap", "1v1", "none")
        self.assertNotIn("administrator", self.command("status"))

    def test_names(self):
        self.serve(PLACES)
        self.assertIn("--mode or --datacenter", self.command("close", "1v1", status=2))
        self.assertIn(' "3v3". Its modes are 1v1, 2v2', self.command("drain", "3v3", status=1))
        self.assertIn("whole number", self.command("cap", "eu", "many", status=2))
        self.command("close", "1v1", "--mode")
        self.command("drain", "eu")
        self.assert_refused(Code.MODE_CLOSED, self.connect().enqueue, solo(1))
        self.assertIn("The data centre eu was drained", self.command("status"))

    def test_changes_need_an_administrator(self):
        key = "a-backend-key-for-the-tests"
        self.serve(variables=dict(MUSTER_BACKEND_KEY=key))
        own = "--key-file", self.write("key", key)
        for words in ("drain 1v1", "ban --player 1 --seconds 9", "erase --player 1",
                      "penalties off", "rules --replace rules.toml"):
            self.assertIn("administrator's key", self.command(*words.split(), *own, status=1))
        self.assertEqual(self.command("rules", *own), RULES)


class Rules(ServerTest):
    def test_every_version_can_be_shown_through_a_restart(self):
        self.serve(data="data", log_mib=0.001)
        self.assertIn("colour", self.command(
            "rules", "--replace", self.write("bad.toml", "colour = 1"), status=2))
        for version in 2, 3:
            self.assertIn(f"version {version}", self.command(
                "rules", "--replace", self.write("new.toml", f"[modes.m{version}]")))
        for _ in range(2):
            self.assertEqual([self.command("rules", "--version", each) for each in (1, 2, 3)],
                             [RULES, "[modes.m2]", "[modes.m3]"])
            self.server.kill()
            self.serve(data="data", log_mib=0.001)
        self.assert_refused(Code.UNKNOWN_NAME, self.connect().call, GetRules(4))

    def test_the_default_rules_are_shown_as_a_file_that_does_the_same(self):
        self.serve(rules=None)
        shown = self.write("shown.toml", self.command("rules"))
        self.assertEqual(self.muster("simulate", "--sample", "3000", "--events", "-").stdout,
                         self.muster("simulate", "--sample", "3000", "--events", "-",
                                     "--config", shown).stdout)


class Players(ServerTest):
    def test_a_ban_can_last_for_years(self):
        self.serve()
        client = self.connect(text_ids=True)
        client.enqueue(solo("ann"))
        self.assertIn("withdrawn", self.command("ban", "--player", "ann", "--seconds", 86400 * 730))
        self.assertIn("730 days", self.command("explain", "--player", "ann"))
        self.assert_refused(Code.COOLDOWN, client.enqueue, solo("ann"))
        self.assertIn("may queue again", self.command("unban", "--player", "ann"))
        self.assertIn("was not banned", self.command("unban", "--player", "ann"))
        client.enqueue(solo("ann"))

        self.command("ban", "--player", "bo", "--seconds", 60)
        self.command("penalties", "off")
        self.assertIn("switched off", self.command("status"))
        self.assertEqual(client.call(Locate("bo")).cooldown_ms, 0)

    def test_setting_a_rating_keeps_the_rest(self):
        self.serve(RULES + "roles = { tank = 1, healer = 1 }")
        self.connect(text_ids=True).call(
            SetProfile("ann", Profile([Standing("1v1", 1600, 12, -2)], ["bo"])))
        self.command("profile", "--player", "ann", "--mode", "1v1", "--rating", 1700)
        self.command("profile", "--player", "ann", "--mode", "2v2", "--role", "tank", "--games", 3)
        profile = json.loads(self.command("profile", "--player", "ann", "--json"))
        self.assertEqual([(each["mode"], each["rating"], each["games"], each["streak"])
                          for each in profile["standings"]],
                         [("1v1", 1700, 12, -2), ("2v2|tank", 1500, 3, 0)])
        self.assertIn("Recent opponents: bo", self.command("profile", "--player", "ann"))
        self.assertIn("no mode", self.command("profile", "--player", "ann", "--mode", "x",
                                              "--rating", 1, status=1))

    def test_explain_tells_the_endings_apart(self):
        self.serve()
        client = self.connect(text_ids=True)
        client.enqueue_batch([solo("late", 9000, waited_ms=3_600_000), solo("ann"), solo("bo"),
                              solo("gone", 5000)])
        client.cancel("gone")
        wait_until(lambda: metrics(client)["queued_tickets{mode=\"1v1\"}"] == 0, "a tick")
        for player, words in dict(late="timed out", ann="were matched", gone="was cancelled",
                                  stranger="does not know this id").items():
            self.assertIn(words, self.command("explain", "--player", player))

    def test_large_ids_are_logged_as_text_too(self):
        self.serve(log_level="debug")
        self.connect().enqueue(solo(1, trace=4939141869305660764))
        line = self.server.wait_for_log(event="ticket_accepted")
        self.assertEqual((line["trace"], line["trace_id"], line["ticket_id"]),
                         (4939141869305660764, "4939141869305660764", "1"))

    def test_a_name_is_the_same_in_either_unicode_form(self):
        for in_rules, given in ("\u00e9lite", "e\u0301lite"), ("e\u0301lite", "\u00e9lite"):
            self.serve(f'{RULES}[modes."{in_rules}"]')
            client = self.subscriber()
            client.enqueue_batch([solo(1, mode=given), solo(2, mode=f"2v2|{given}")])
            self.assertEqual(take_bodies(client, 1)[0].mode, in_rules)
            self.command("drain", given)
            self.assertEqual(self.endings(f"player,rating,mode\na,1,{given}\nb,1,{given}\n",
                                          f'[modes.other]\n[modes."{in_rules}"]'),
                             [("match", 0, ["a", "b"])])
