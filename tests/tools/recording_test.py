"""`muster serve --record`."""

import csv
import json

from server_support import RULES, ServerTest, loner, solo, take_bodies, wait_until

from muster_client import Attribute, Ping, Player, Ticket, Wish
from muster_client.groups import Answer, AnswerAction, ReadyCheck

GAME = """
tick_seconds = 0.02
datacenters = ["eu", "us"]
[modes."2v2, \\"hard\\""]
team_size = 2
same = ["region"]
roles = { tank = 1, dps = 1 }
base_ping = 50
team_mix = "class"
streak_shift = 1
"""


class Recording(ServerTest):
    def rows(self):
        with open(self.folder / "live.csv", newline="") as file:
            return list(csv.DictReader(file))

    def replay(self):
        result = self.muster("simulate", "live.csv", "--config", "rules.toml", "--events", "-")
        self.assertEqual(result.returncode, 0, result.stderr)
        return [json.loads(line) for line in result.stdout.splitlines()]

    def test_a_recording_replays_as_it_happened(self):
        server = self.serve(GAME, record="live.csv", record_attribute="platform")
        client = self.subscriber()
        wish = Wish('2v2, "hard"', [Attribute("region", "a,\nb"), Attribute("platform", "=1+1")])

        def player(id, role, **fields):
            return Player(id, 1500.25 + id, roles=[role], pings=[Ping("us", 12_500)], **fields)

        mage = [Attribute("class", "mage")]
        client.enqueue(Ticket(wish, [player(1, "tank", blocked=[9], attributes=mage),
                                     player(2, "dps", streak=-2)], waited_ms=2000))
        client.enqueue(Ticket(wish, [player(9, "tank")]))
        client.cancel(9)
        client.enqueue_batch([Ticket(wish, [player(3, "tank")]), Ticket(wish, [player(4, "dps")])])
        take_bodies(client, 2)
        server.stop()

        rows = {row["player"]: row for row in self.rows()}
        fields = "rating", "roles", "ping.us", "ping.eu", "block", "class", "streak", "platform"
        self.assertEqual([[rows[id][field] for field in fields] for id in "12"], [
            ["1501.25", "tank", "12.5", "", "9", "mage", "", "'=1+1"],
            ["1502.25", "dps", "12.5", "", "", "", "-2", "'=1+1"],
        ])
        self.assertEqual((self.folder / "live.csv").stat().st_mode & 0o777, 0o600)
        cancelled, match = self.replay()
        self.assertEqual((cancelled["type"], cancelled["players"]), ("cancelled", ["9"]))
        self.assertEqual(sorted(map(sorted, match["teams"])), [["1", "2"], ["3", "4"]])
        self.assertEqual(match["datacenter"], "us")
        self.assertGreaterEqual(match["time"], 2)

    def test_a_restart_adds_to_it_after_its_last_whole_row(self):
        for player in 1, 2:
            server = self.serve(record="live.csv")
            self.connect().enqueue(loner(player))
            server.stop()
            with open(self.folder / "live.csv", "a") as file:
                file.write("half a r" if player == 1 else "")
        self.assertEqual([event["players"] for event in self.replay()], [["1"], ["2"]])

    def test_a_ticket_that_goes_back_to_the_queue_is_recorded_once(self):
        server = self.serve(controller="127.0.0.1:0", record="live.csv")
        client = self.subscriber(kinds=[ReadyCheck.KIND])
        client.enqueue_batch([solo(1), solo(2)])
        [check] = take_bodies(client, 1)
        client.call(Answer(AnswerAction.DECLINE, 2, check.match))
        client.enqueue(solo(3))
        take_bodies(client, 1)
        server.stop()
        self.assertEqual(sorted(row["player"] for row in self.rows()), ["1", "2", "3"])

    def test_a_value_that_looks_like_a_formula_replays_as_it_was(self):
        rules = RULES.replace("[modes.1v1]", '[modes.1v1]\ndimensions = [{ shared_item = "maps" }]')
        server = self.serve(rules, record="live.csv")
        self.connect().enqueue_batch([Ticket(Wish("1v1", [Attribute("maps", maps)]), [Player(id)])
                                      for id, maps in enumerate(["@a|b", "c|@a"])])
        server.stop()
        self.assertEqual([event["type"] for event in self.replay()], ["match"])

    def test_new_columns_wait_for_a_restart_and_get_a_new_file(self):
        rules = RULES + 'same = ["region"]'
        server = self.serve(record="live.csv")
        self.connect().enqueue(loner(1))
        self.write("rules.toml", rules)
        server.reload()
        server.wait_for_log(event="record_incomplete")
        server.stop()
        rotated = self.serve(rules, record="live.csv").wait_for_log(event="record_rotated")
        self.assertIn("\n1,10200,", (self.folder / rotated["kept_as"]).read_text())
        self.server.stop()
        self.assertTrue((self.folder / "live.csv").read_text().count(",region,"))

    def test_an_attribute_cannot_have_the_name_of_another_column(self):
        result = self.muster("serve", "--listen", "127.0.0.1:0", "--record", "live.csv",
                             "--record-attribute", "No Fill")
        self.assertEqual(result.returncode, 2)
        self.assertIn("another column", result.stderr)

    def test_another_file_is_left_alone(self):
        result = self.muster("serve", "--listen", "127.0.0.1:0",
                             "--record", self.write("rules.toml", RULES))
        self.assertEqual(result.returncode, 2)
        self.assertIn("is not a recording", result.stderr)
        self.assertEqual((self.folder / "rules.toml").read_text(), RULES)

    def test_a_full_disk_is_logged_and_the_server_goes_on(self):
        server = self.serve(record="/dev/full")
        wait_until(lambda: server.logs(event="record_failed"), "the failure")
        client = self.subscriber()
        client.enqueue_batch([solo(1), solo(2)])
        self.assertEqual(len(take_bodies(client, 1)), 1)
