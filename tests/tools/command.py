"""Runs the real muster command in a scratch folder."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

MUSTER = os.environ["MUSTER"]
ROOT = Path(__file__).resolve().parents[2]
EXAMPLE_RULES = sorted((ROOT / "tools" / "examples" / "rules").glob("*.toml"))


def data_of(page):
    """The figures that a report draws."""
    return json.loads(page.split('id="data">')[1].split("</script>")[0])


class CommandTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def write(self, name, content):
        (self.folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    def muster(self, *arguments):
        return subprocess.run(
            [MUSTER, *arguments], cwd=self.folder, capture_output=True, text=True, timeout=300
        )

    def simulate(self, tickets, rules=None):
        config = ["--config", self.write("rules.toml", rules)] if rules else []
        return self.muster("simulate", self.write("tickets.csv", tickets), "--events", "-", *config)

    def events(self, tickets, rules=None):
        result = self.simulate(tickets, rules)
        self.assertEqual(result.returncode, 0, result.stderr)
        return [json.loads(line) for line in result.stdout.split("\n")[:-1]]

    def endings(self, tickets, rules=None):
        """Each event as (type, time, sorted players)."""
        return [
            (event["type"], event["time"], sorted(event.get("players") or sum(event["teams"], [])))
            for event in self.events(tickets, rules)
        ]
