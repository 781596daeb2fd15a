"""The seeded simulation of tests/simulation."""

import os
import subprocess
import unittest

PROGRAM = os.path.join(os.environ["MUSTER_BUILD"], "muster-simulation")
# With sanitizers a seed takes far longer, but the assertions are on.
SEEDS = 8 if os.environ.get("MUSTER_SANITIZE") else 200


def simulate(*seeds):
    return subprocess.run([PROGRAM, *map(str, seeds)], capture_output=True, text=True, timeout=590)


class Simulation(unittest.TestCase):
    def test_the_books_hold_whatever_goes_wrong(self):
        result = simulate(1, SEEDS)
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)
        tally = dict(line.split() for line in result.stdout.splitlines())
        self.assertEqual(tally.pop("failures"), "0")
        # Or they would hold for lack of anything happening.
        for name, count in tally.items():
            self.assertGreaterEqual(int(count), SEEDS // 10, name)

    def test_a_seed_replays_exactly(self):
        story = simulate(7).stdout
        self.assertIn("fault: ", story)
        self.assertEqual(simulate(7).stdout, story)
        self.assertNotEqual(simulate(8).stdout, story)
