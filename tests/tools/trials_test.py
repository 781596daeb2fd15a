"""check, generate, compare and the figures of a report."""

import csv
import json
import statistics
from collections import Counter

from command import EXAMPLE_RULES, CommandTest, data_of

PAIRS = "player,rating,time\na,1000,0\nb,1200,0\nc,3000,0\nd,3010,1\n"
DUEL = "[modes.duel]\nwindow_growth_per_second = 10\nmax_wait_seconds = 30\n"


class TrialsTest(CommandTest):
    def succeed(self, *arguments):
        result = self.muster(*arguments)
        self.assertEqual(result.returncode, 0, result.stderr)
        return result.stdout

    def assert_refused(self, words, *arguments):
        result = self.muster(*arguments)
        self.assertEqual((result.returncode, result.stdout), (2, ""), arguments)
        self.assertIn(words, result.stderr)


class Check(TrialsTest):
    def test_it_outlines_valid_rules(self):
        self.assertEqual(
            self.succeed("check", self.write("r.toml", DUEL)),
            "r.toml is valid\n"
            "  duel: teams 2 x 1; window 100 + 10 a second; times out after 30 s\n",
        )

    def test_it_names_the_line_and_suggests_a_key(self):
        self.assert_refused(
            'r.toml:4: unknown key "base_widnow" for a mode: did you mean "base_window"?',
            "check", self.write("r.toml", DUEL + "base_widnow = 5"),
        )

    def test_it_warns_of_what_is_valid_but_useless(self):
        rules = self.write("r.toml", DUEL + "base_ping = 50\nbot_fill_seconds = 31")
        result = self.muster("check", rules)
        self.assertEqual(result.returncode, 0)
        self.assertRegex(result.stderr, "no datacenters.*\n.*before bot_fill_seconds")

    def test_each_example_seats_nearly_all_of_its_traffic(self):
        self.assertEqual(len(EXAMPLE_RULES), 4)
        for rules in EXAMPLE_RULES:
            with self.subTest(rules.name):
                self.succeed("generate", "--config", rules, "--rate", "20", "--tickets", "600",
                             "--parties", "8,2,1", "--output", "t.csv")
                result = self.muster("simulate", "t.csv", "--config", rules, "--report", "-")
                self.assertNotIn("muster:", result.stderr)
                [mode] = data_of(result.stdout)["runs"][0]["modes"]
                self.assertGreater(mode["matched"], 540)


class Generate(TrialsTest):
    def rows(self, rules, *flags):
        text = self.succeed("generate", "--config", self.write("r.toml", rules), *flags)
        return list(csv.DictReader(text.splitlines()))

    def test_it_follows_the_rate_the_ratings_and_the_party_mix(self):
        rows = self.rows("[modes.a]\nteam_size = 3", "--rate", "50", "--seconds", "100",
                         "--ratings", "normal:2000,100", "--parties", "3,0,1,9",
                         "--cancelling", "0.2")
        tickets = {}
        for row in rows:
            tickets.setdefault(row["party"] or "solo " + row["player"], []).append(row)
        leaders = [ticket[0] for ticket in tickets.values()]
        sizes = Counter(map(len, tickets.values()))
        ratings = [float(row["rating"]) for row in leaders]
        self.assertAlmostEqual(len(tickets), 5000, delta=250)
        self.assertAlmostEqual(float(rows[-1]["time"]), 99.9, delta=0.1)
        self.assertEqual(set(sizes), {1, 3})
        self.assertAlmostEqual(sizes[1] / len(tickets), 0.75, delta=0.03)
        self.assertAlmostEqual(statistics.mean(ratings), 2000, delta=6)
        self.assertAlmostEqual(statistics.stdev(ratings), 100, delta=5)
        self.assertAlmostEqual(sum(row["cancel"] != "" for row in leaders), 1000, delta=120)

    def test_it_mixes_modes_roles_and_attributes(self):
        rules = ('[defaults]\nsame = ["region"]\nteam_size = 2\nroles = { tank = 1, dps = 1 }\n'
                 "[modes.a]\n[modes.b]\n[modes.c]")
        rows = self.rows(rules, "--rate", "9", "--tickets", "4000", "--parties", "1",
                         "--mode", "a:3,c", "--roles", "tank:1,dps:9", "--ratings", "uniform:5,9",
                         "--attribute", "region=eu:1,us:1")
        self.assertEqual(len(rows), 4000)
        self.assertEqual({row["rating"] for row in rows}, set("56789"))
        for column, value, share in ("mode", "a", 0.75), ("mode", "b", 0), ("roles", "t", 0.1), (
                "region", "us", 0.5):
            count = sum(row[column].startswith(value) for row in rows)
            self.assertAlmostEqual(count / 4000, share, delta=0.03)

    def test_a_seed_gives_one_file(self):
        files = [self.succeed("generate", "--rate", "1", "--tickets", "50", "--seed", seed)
                 for seed in "112"]
        self.assertEqual(files[0], files[1])
        self.assertNotEqual(files[0], files[2])

    def test_bad_recipes(self):
        self.assert_refused("--seconds", "generate", "--rate", "1")
        self.assert_refused("over 10000000", "generate", "--rate", "1e6", "--seconds", "11")
        for words, *flags in (
            ("normal:1500,300", "--ratings", "uniform:9,5"),
            ("solos, duos", "--parties", "0,0"),
            ("fits a team", "--parties", "0,1", "--mode", "1v1"),
            ('no mode "9v9"', "--mode", "9v9"),
            ('no role "tank"', "--roles", "tank:1"),
            ('attribute "clan"', "--attribute", "clan=a"),
        ):
            self.assert_refused(words, "generate", "--rate", "1", "--tickets", "5", *flags)


class Compare(TrialsTest):
    def setUp(self):
        super().setUp()
        self.write("t.csv", PAIRS)
        self.write("a.toml", DUEL)
        self.write("b.toml", DUEL + "max_window = 150")

    def test_the_table_has_both_runs_and_their_difference(self):
        title, _, *rows = self.succeed("compare", "t.csv", "a.toml", "b.toml").splitlines()
        self.assertEqual(title, "duel: 4 tickets")
        self.assertEqual([" ".join(row.split()) for row in rows], [
            "a.toml 4 0 0 0 0 5.25 10.00 105.0 200.0 105.0 200.0",
            "b.toml 2 2 2 0 0 0.50 1.00 10.0 10.0 10.0 10.0",
            "change -2 +2 +2 +0 +0 -4.75 -9.00 -95.0 -190.0 -95.0 -190.0",
        ])

    def test_a_sweep_tries_each_value(self):
        for sweep, waits in (
            ("base_window=100:200:50", {"100": 10, "150": 5, "200": 1}),
            ("modes.duel.window_growth_per_second=5,50", {"5": 20, "50": 2}),
            ("tick_seconds=1,4", {"1": 10, "4": 12}),
            ("window_rule=mutual,oldest", {"mutual": 12, "oldest": 10}),
        ):
            if sweep.startswith("window_rule"):
                self.write("t.csv", PAIRS.replace("1200,0", "1200,2"))
            output = self.succeed("compare", "t.csv", "a.toml", "--sweep", sweep, "--json")
            runs = json.loads(output)["runs"]
            self.assertEqual({run["name"]: run["modes"][0]["wait"]["max"] for run in runs}, waits)

    def test_each_rules_file_reads_the_columns_that_it_names(self):
        self.write("t.csv", "player,rating,region,clan\na,0,eu,x\nb,0,us,x\n")
        self.write("b.toml", DUEL + 'same = ["region"]')
        result = self.muster("compare", "t.csv", "a.toml", "b.toml", "--json")
        runs = json.loads(result.stdout)["runs"]
        self.assertEqual([run["modes"][0]["matched"] for run in runs], [2, 0])
        self.assertEqual(result.stderr, 'muster: t.csv: no rule uses the column "clan"\n')

    def test_tickets_without_a_mode_get_the_same_one_in_every_run(self):
        self.write("b.toml", "[modes.other]\n" + DUEL)
        runs = json.loads(self.succeed("compare", "t.csv", "a.toml", "b.toml", "--json"))["runs"]
        self.assertEqual(runs[0]["modes"], runs[1]["modes"])

    def test_bad_usage(self):
        for words, *arguments in (
            ("2 to 32 rules files", "a.toml"),
            ('did you mean "base_window"', "--sweep", "base_windw=1,2"),
            ("base_window=-1: ", "--sweep", "base_window=1,-1"),
            ('no mode "x"', "--sweep", "modes.x.base_window=1,2"),
            ("2 to 32 numbers", "--sweep", "base_window=0:1e9:1"),
            ("would overwrite", "a.toml", "b.toml", "--report", "./b.toml"),
        ):
            self.assert_refused(words, "compare", "t.csv", *arguments)


class Report(TrialsTest):
    TICKETS = ("player,rating,time,party,roles\n"
               "a,1000,0,x,tank\nb,1000,0,x,dps\nc,1040,2,,tank\nd,1060,6,,dps\n"
               "e,2000,0,,dps\nf,2000,0,,dps\ng,2000,0,,dps\nh,2000,0,,dps\n")
    RULES = "[modes.m]\nteam_size = 2\nroles = { tank = 1, dps = 1 }\nmax_wait_seconds = 9"

    def test_its_figures_are_those_of_the_run(self):
        page = self.succeed("simulate", self.write("t.csv", self.TICKETS), "--report", "-",
                            "--config", self.write("r.toml", self.RULES))
        charts = data_of(page)["runs"][0]["modes"][0]["charts"]

        def groups(kind):
            return [(group["key"], group["wait"] and group["wait"]["mean"],
                     group["spread"] and group["spread"]["mean"], group["timed_out"])
                    for group in charts[kind]]

        self.assertEqual(groups("by_rating"), [(1025, 5, 60, 0), (1075, 0, 60, 0),
                                               (2025, None, None, 4)])
        self.assertEqual(groups("by_party_size"), [(1, 2, 60, 4), (2, 6, 60, 0)])
        self.assertEqual(groups("by_role"), [("tank", 5, 60, 0), ("dps", 3, 60, 4)])
        self.assertEqual(set(charts["gap_percentiles"]), {50})
        self.assertEqual(charts["depth"], [[0, 5], [2, 6], [6, 4], [9, 0]])
        self.assertEqual(charts["timeouts"], {"needs tank": 4})

    def test_it_and_the_summary_say_what_befell_the_unmatched(self):
        tickets = self.write("t.csv", "player,rating,time,mode\na,0,0,\nb,0,500,\nc,0,0,9v9\n")
        result = self.muster("simulate", tickets, "--report", "-")
        self.assertIn("1 timed out after the last arrival", result.stderr)
        self.assertIn('1 rejected, such as for: the rules have no mode "9v9"', result.stderr)
        duel, unknown = data_of(result.stdout)["runs"][0]["modes"]
        self.assertEqual((duel["timed_out"], duel["timed_out_at_the_end"]), (2, 1))
        self.assertEqual([each["code"] for each in unknown["rejections"]], [6004])

    def test_it_changes_no_event(self):
        rows = "".join(f"p{number},{number % 7},dps\n" for number in range(200))
        flags = [self.write("t.csv", "player,rating,roles\n" + rows), "--events", "-",
                 "--config", self.write("r.toml", self.RULES)]
        self.assertEqual(self.succeed("simulate", *flags, "--report", "r.html"),
                         self.succeed("simulate", *flags))

    def test_it_overwrites_no_other_file(self):
        tickets = self.write("t.csv", PAIRS)
        self.assert_refused("would overwrite", "simulate", tickets, "--report", tickets)
        self.assert_refused("would overwrite", "simulate", tickets,
                            "--report", "x", "--events", "x")
