"""`muster import flexmatch`."""

import json
import os
import re
import unittest
from pathlib import Path

from command import CommandTest
from flexmatch_judge import load
from flexmatch_traffic import Traffic

RULE_SETS = Path(__file__).with_name("flexmatch")
SLOW = unittest.skipIf(os.environ["MUSTER_SANITIZE"], "it takes minutes under a sanitizer")
POWERS = range(20, 61)


def neighbours(draw, player):
    return [f"p{player + draw.choice([-5, -4, -3, 3, 4])}" for _ in range(2)]


CHOICES = dict(
    arena=dict(power=[None, *POWERS], stages=[["dock", "roof"], ["dock"], ["roof", "pit"], None],
               **{"class": [None, ["healer"], ["sniper"], ["sniper", "brawler"]]}),
    heist=dict(side=[None, "thief", "guard"], power=POWERS, mask=list("abcdef")),
    league=dict(power=POWERS, cup=["gold", "tin"], shunned=[None, neighbours],
                hero=[["elf"], ["orc"]], welcome=[["elf"], ["elf", "orc"], ["orc", "elf"]]),
)


def rule_set(*rules, **more):
    return dict(
        playerAttributes=[dict(name="power", type="number"), dict(name="mask", type="string")],
        teams=[dict(name="all", minPlayers=1, maxPlayers=1, quantity=2)], rules=rules) | more


CLOSE = dict(name="Close", type="batchDistance", batchAttribute="power", maxDistance=5)


class ImportTest(CommandTest):
    def convert(self, content):
        content = json.dumps(content, indent=1) if isinstance(content, dict) else content
        return self.muster("import", "flexmatch", self.write("set.json", content))

    def rules_of(self, content):
        result = self.convert(content)
        self.assertEqual(result.returncode, 0, result.stderr)
        return result.stdout

    def matches(self, traffic, rules):
        return [event for event in self.events(traffic.as_csv(), rules) if event["type"] == "match"]


class Matches(ImportTest):
    @SLOW
    def test_none_breaks_its_rule_set_and_most_players_get_one(self):
        for name, choices in CHOICES.items():
            text = (RULE_SETS / f"{name}.json").read_text()
            for rate in 0.5, 20:
                with self.subTest(rule_set=name, rate=rate):
                    traffic = Traffic(choices, rate=rate)
                    matches = self.matches(traffic, self.rules_of(text))
                    self.assertEqual([traffic.broken(load(text), match) for match in matches],
                                     [[]] * len(matches))
                    seated = sum(len(team) for match in matches for team in match["teams"])
                    self.assertGreater(seated, 0.4 * len(traffic.players))

    @SLOW
    def test_the_judge_notices_each_rule_that_is_left_out(self):
        for name, choices in CHOICES.items():
            document = load((RULE_SETS / f"{name}.json").read_text())
            traffic = Traffic(choices, tickets=150, rate=2)
            statements = " ".join(rule.get("statement", "") for rule in document["rules"])
            for rule in document["rules"]:
                if rule["type"].endswith("Sort") or rule["name"] in statements:
                    continue
                gone = re.findall(r"\w+", rule.get("statement", "")) + [rule["name"]]
                lax = document | dict(
                    rules=[other for other in document["rules"] if other["name"] not in gone],
                    expansions=[each for each in document["expansions"]
                                if f"[{rule['name']}]" not in each["target"]])
                with self.subTest(rule_set=name, rule=rule["name"]):
                    broken = {fault for match in self.matches(traffic, self.rules_of(lax))
                              for fault in traffic.broken(document, match)}
                    self.assertEqual(broken, {rule["name"]})

    def test_a_match_is_made_as_soon_as_a_step_allows_it_whatever_the_ratings(self):
        steps = [dict(waitTimeSeconds=10, value=20), dict(waitTimeSeconds=400, value=30)]
        expansions = [dict(target="rules[Close].maxDistance", steps=steps)]
        tickets = "player,rating,time,power\na,0,0,0\nb,9000,3,20\nc,0,0,100\nd,0,0,130\n"
        for age, first in ("newest", 13), ("oldest", 10):
            rules = self.rules_of(rule_set(CLOSE, expansions=expansions,
                                           algorithm=dict(expansionAgeSelection=age)))
            self.assertEqual(self.endings(tickets, rules),
                             [("match", first, ["a", "b"]), ("match", 400, ["c", "d"])])

    def test_a_player_without_a_value_or_a_default_is_rejected(self):
        (event,) = self.events("player,rating,power\na,1,\n", self.rules_of(rule_set(CLOSE)))
        self.assertEqual((event["type"], event["reason"]),
                         ("rejected", "every player needs a number in power"))

    def test_one_key_of_a_map_is_a_column(self):
        taste = dict(name="taste", type="string_number_map", default=dict(dock=9))
        rule = dict(name="Keen", type="comparison", operation=">", referenceValue=5,
                    measurements="teams[*].players.attributes[taste][dock]")
        rules = self.rules_of(rule_set(rule, playerAttributes=[taste]))
        self.assertEqual(self.endings("player,rating,taste.dock\na,1,5\nb,1,\nc,1,6\n", rules)[0],
                         ("match", 0, ["b", "c"]))

    def test_an_attribute_may_be_called_faction_or_mode_and_one_called_party_gets_a_notice(self):
        def one_of_each(name):
            rule = dict(name="Same", type="batchDistance", batchAttribute=name)
            return rule_set(rule, playerAttributes=[dict(name=name, type="string")])

        for name in "faction", "mode":
            tickets = f"player,rating,{name}\na,1,elf\nb,1,orc\nc,1,elf\n"
            endings = self.endings(tickets, self.rules_of(one_of_each(name)))
            self.assertEqual(endings[0], ("match", 0, ["a", "c"]))
        self.assertIn('rename the attribute "party"', self.convert(one_of_each("party")).stderr)


class Output(ImportTest):
    def test_it_passes_check_and_keeps_descriptions_as_comments(self):
        rules = self.rules_of((RULE_SETS / "arena.json").read_text())
        self.assertIn('# EvenCrews: No crew is far from the "middle" of the match. See https',
                      rules)
        self.assertIn("max_team_size_difference = 0\n", rules)
        self.assertEqual(self.muster("check", self.write("arena.toml", rules)).returncode, 0)

    def test_what_only_orders_the_search_is_a_preference_or_a_notice(self):
        result = self.convert((RULE_SETS / "heist.json").read_text())
        self.assertIn("[modes.heist.preferences.Strongest]", result.stdout)
        for said in result.stdout, result.stderr:
            self.assertIn('rule "Taste" is left out', said)
            self.assertIn("strategy is left out", said)

    def test_names_stay_text(self):
        name = 'a"]\\ = {b}'
        rules = self.rules_of(rule_set(CLOSE | dict(name=name, description="x\nteam_size = 9\x00"),
                                       name=name))
        (match,) = self.events("player,rating,power\na,1,1\nb,1,1\n", rules)
        self.assertEqual(match["mode"], name)

    def test_the_encoding_makes_no_difference(self):
        text = (RULE_SETS / "heist.json").read_text().replace("heist", "coup d'été")
        clean = self.rules_of(text)
        for encoding in "utf-8-sig", "utf-16":
            self.assertEqual(self.rules_of(text.replace("\n", "\r\n").encode(encoding)), clean)


class Refusals(ImportTest):
    def assert_refused(self, content, *words):
        result = self.convert(content)
        self.assertEqual((result.returncode, result.stdout), (2, ""))
        for word in words:
            self.assertIn(word, result.stderr)

    def test_a_rule_that_does_not_carry_over_is_named(self):
        power = "teams[*].players.attributes[power]"
        for cause, rule in {
            "type": dict(type="horoscope"),
            "maxGap": dict(type="latency", maxLatency=50, maxGap=3),
            "one number": dict(type="distance", measurements=power, referenceValue=f"avg({power})",
                               maxDistance=1),
            "function": dict(type="distance", measurements=f"mode({power})", referenceValue=1,
                             maxDistance=1),
            "cannot be read": dict(type="comparison", operation="=", measurements=f"avg({power}"),
            "not defined": dict(type="batchDistance", batchAttribute="luck", maxDistance=1),
            "no team": dict(type="comparison", operation="=", measurements="teams[red].players"),
            "text": dict(type="comparison", operation="<", referenceValue="a",
                         measurements=power.replace("power", "mask")),
            "no earlier rule": dict(type="compound", statement="or(Close, Later)"),
            "xor": dict(type="compound", statement="xor(Close, Close, Close)"),
            "negates": dict(type="compound", statement="not(and(Close, Near))"),
        }.items():
            with self.subTest(cause):
                near = dict(name="Near", type="latency", maxLatency=50)
                self.assert_refused(rule_set(CLOSE, near, rule | dict(name="Odd")), 'rule "Odd"',
                                    cause)

    def test_an_expansion_that_would_tighten_or_has_no_target_is_named(self):
        def expand(target, value):
            return [dict(target=target, steps=[dict(waitTimeSeconds=5, value=value)])]

        self.assert_refused(rule_set(CLOSE, expansions=expand("rules[Close].maxDistance", 4)),
                            "Close", "stricter")
        self.assert_refused(rule_set(CLOSE, expansions=expand("rules[Far].maxDistance", 9)), "Far",
                            "its target")
        self.assert_refused(rule_set(expansions=expand("teams[all].maxPlayers", 2)), "maxPlayers")
        negation = dict(name="Far", type="compound", statement="not(Close)")
        self.assert_refused(rule_set(CLOSE, negation, expansions=expand("rules[Close].maxDistance",
                                                                        9)), "Far", "stricter")

    def test_a_broken_file_gets_its_cause(self):
        self.assert_refused('{\n"teams": [],\n}', "set.json:3: this is not JSON")
        self.assert_refused("", "this is not JSON")
        self.assert_refused("[]", "JSON object")
        self.assert_refused("{}", "no teams")
        self.assert_refused("[" * 100_000, "nested")
        self.assert_refused('{"rules": [{"name": "A", "type": "x", "type": "y"}]}', 'twice in "A"')
