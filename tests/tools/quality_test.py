"""What `simulate` and `compare` show of the quality of matches."""

import json

from command import CommandTest, data_of

RULES = """[modes.duo]
team_size = 2
roles = { tank = 1, damage = 1 }
base_window = 500
base_ping = 100
"""
TICKETS = """player,party,rating,roles,ping.eu,ping.us
ann,a,1600,tank,20,90
bo,a,1600,damage,30,90
cy,,1400,tank,60,20
di,,1500,damage,40,40
"""


class Figures(CommandTest):
    def test_a_match_has_its_odds_and_the_summary_its_quality(self):
        result = self.simulate(TICKETS, RULES)
        match = json.loads(result.stdout)
        stronger = match["teams"].index(["ann", "bo"])
        self.assertEqual((match["odds"][stronger], match["odds"][1 - stronger]), (0.703, 0.297))
        self.assertRegex(result.stderr, r"role gap +200.00")
        self.assertRegex(result.stderr, r"ping over best +13.33 +0.00 +40.00")
        self.assertIn("1 matches had a party against only solos", result.stderr)

    def test_compare_and_the_report_have_them_too(self):
        files = self.write("t.csv", TICKETS), self.write("a.toml", RULES), self.write(
            "b.toml", RULES + "base_ping_over_best = 5")
        table = self.muster("compare", *files, "--report", "r.html").stdout
        self.assertRegex(table, r"role gap +ping over best +party v solos\n.* 200.0 +13.3 +1\n")
        [first], [second] = (run["modes"] for run in data_of(
            (self.folder / "r.html").read_text())["runs"])
        self.assertEqual((first["ping_over_best"]["max"], first["role_gap"]["max"]), (40, 200))
        self.assertEqual((first["parties_against_solos"], second["matches"]), (1, 0))

    def test_a_longer_target_gives_a_longer_wait_and_a_tighter_match(self):
        rules = self.write("p.toml", '[modes.duel]\nstrategy = "patient"\ntarget_wait_seconds = 5')
        self.muster("generate", "--config", rules, "--rate", "2", "--tickets", "3000",
                    "--output", "t.csv")
        runs = json.loads(self.muster(
            "compare", "t.csv", rules, "--sweep", "target_wait_seconds=4,12", "--json").stdout)
        short, long = (run["modes"][0] for run in runs["runs"])
        self.assertAlmostEqual(short["wait"]["mean"], 4, delta=0.3)
        self.assertAlmostEqual(long["wait"]["mean"], 12, delta=1)
        self.assertLess(long["spread"]["mean"], short["spread"]["mean"] / 2)

    def test_check_warns_of_a_target_without_patience(self):
        result = self.muster("check", self.write("r.toml", "[modes.a]\ntarget_wait_seconds = 5"))
        self.assertIn("target_wait_seconds does nothing", result.stderr)
        tickets = self.write("t.csv", "player,rating,time\na,1500,0\n")
        result = self.muster("compare", tickets, "--sweep", "target_wait_seconds=5,20")
        self.assertIn("target_wait_seconds does nothing", result.stderr)

    def test_check_warns_of_keys_that_work_against_patience(self):
        rules = '[modes.a]\nstrategy = "patient"\ntarget_wait_seconds = 15\n'
        for key, words in [("bot_fill_seconds = 10", "take any match before"),
                           ("priority_after_seconds = 9", "priority_after_seconds does nothing")]:
            self.assertIn(words, self.muster("check", self.write("r.toml", rules + key)).stderr)
