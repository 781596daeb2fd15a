"""`muster load` under rules that plain tickets do not suit."""

import json
import re

from command import EXAMPLE_RULES
from manual import blocks
from server_support import ServerTest, metrics, wait_until


def quick(rules):
    return "tick_seconds = 0.02\n" + re.sub(r"(?m)^tick_seconds.*", "", rules)


class Load(ServerTest):
    def load(self, rules, *flags):
        self.serve(quick(rules))
        result = self.muster("load", *flags, "--json", "--server", self.server.address)
        self.assertEqual(result.returncode, 0, result.stderr)
        return json.loads(result.stdout), result.stderr

    def test_the_example_rules_and_the_recipes(self):
        recipes = [block.code for block in blocks("toml", "recipes.md")]
        for rules in [path.read_text() for path in EXAMPLE_RULES] + recipes:
            with self.subTest(rules=rules[:60]):
                self.serve(quick(rules))
                self.background("load", "--tickets", "600", "--batch", "77",
                                "--server", self.server.address)
                client = self.connect()
                wait_until(lambda: metrics(client)['tickets_ended_total{ending="matched"}'] > 400,
                           "most to be matched")

    def test_values_that_a_bound_asks_for(self):
        figures, _ = self.load("""[modes.elite.bounds]
            skilled = { each = "skill", at_least = 1000 }""", "--tickets", "100")
        self.assertEqual(figures["matched"], 100)

    def test_players_get_roles_and_pings(self):
        rules = next(path for path in EXAMPLE_RULES if path.stem == "roles").read_text()
        figures, _ = self.load(rules, "--players", "10", "--seconds", "2")
        self.assertGreaterEqual(figures["matched"], 10)

    def test_it_says_why_nothing_matches(self):
        _, notices = self.load("[modes.duel]\nmax_wait_seconds = 0.1", "--tickets", "1")
        self.assertIn("can meet real players", notices)
        self.command("drain", "duel")
        result = self.muster("load", "--tickets", "10", "--server", self.server.address)
        self.assertRegex(result.stderr, "timed out.*paused")
