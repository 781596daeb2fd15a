"""`--allocator agones`, against a stand-in."""

import json
import shutil

from agones_stand_in import Agones
from api_support import LOBBY_RULES, ApiTest
from server_support import wait_until

FLEET = {"agones.dev/fleet": "1v1"}
RULES = LOBBY_RULES + "[instances]\nanswer_seconds = 0.3\n"


class AgonesTest(ApiTest):
    def start(self, agones=None, rules=RULES, **flags):
        self.agones = agones or Agones(self)
        self.serve_stored(rules, allocator="agones", agones_url=self.agones.url, **flags)

    def match(self, prefix="", **fields):
        self.queue(prefix + "bo", **fields)
        return self.queue(prefix + "ann", **fields)

    def port_of(self, ticket):
        return wait_until(lambda: self.ticket(ticket).get("assignment"), "a server")["port"]


class Allocation(AgonesTest):
    def test_mutual_tls_under_another_name_and_with_a_new_certificate(self):
        theirs, ours = self.certify("agones", "DNS:agones.test"), self.certify("next")
        self.certify("muster")
        self.start(Agones(self, theirs, ours), agones_ca=theirs, agones_cert="muster.pem",
                   agones_key="muster.key", agones_server_name="agones.test")
        self.agones.add(2, FLEET)
        ticket = self.match()
        self.server.wait_for_log(event="allocation_failed")
        self.assertEqual(self.agones.requests, [])
        for kind in "pem", "key":
            shutil.copy(self.folder / f"next.{kind}", self.folder / f"muster.{kind}")
        self.assertEqual(self.port_of(ticket), 7000)
        roster = json.loads(self.agones.allocated()[0]["annotations"]["muster/roster"])
        self.assertEqual(roster["match"], self.ticket(ticket)["match"]["id"])
        self.assertCountEqual([seat["player"] for seat in roster["roster"]], ["ann", "bo"])

    def test_a_server_with_another_name_is_not_asked(self):
        theirs, ours = self.certify("agones", "DNS:agones.test"), self.certify("muster")
        self.start(Agones(self, theirs, ours), agones_ca=theirs, agones_cert=ours,
                   agones_key="muster.key")
        self.match()
        self.assertIn("name", self.server.wait_for_log(event="allocation_failed")["reason"])
        self.assertEqual(self.agones.requests, [])

    def test_matches_are_mapped_to_endpoints_and_labels(self):
        other = Agones(self)
        other.add(1, dict(game="1v1-b2"), namespace="beta")
        fleets = f"""[[fleets]]
            build = "b2"
            url = "{other.url}/"
            namespace = "beta"
            port = "metrics"
            labels = {{ game = "{{mode}}-{{build}}" }}
            [[fleets]]
            labels = {{ build = "{{build}}" }}"""
        self.start(rules=RULES.replace("[modes.1v1]", '[modes.1v1]\nsame = ["build"]'),
                   agones_fleets=self.write("fleets.toml", fleets))
        self.agones.add(1, dict(build="b1"))
        self.match("odd ", attributes=dict(build="no label"))
        self.assertIn("cannot be", self.server.wait_for_log(event="allocation_failed")["reason"])
        self.assertEqual([self.port_of(self.match(build, attributes=dict(build=build)))
                          for build in ("b1", "b2")], [7000, 9000])

    def test_a_mode_that_cannot_be_a_label_is_warned_of(self):
        self.start(rules='[modes."Ranked duel"]')
        self.assertIn('Ranked duel', self.server.wait_for_log(event="rules_doubtful")["reason"])

    def test_settings_that_cannot_work_are_refused(self):
        url = "--agones-url", "https://127.0.0.1:1"
        for flags, words in [
            ((), "goes with --agones-url"),
            (("--agones-url", "127.0.0.1:1"), "must be like https://"),
            ((*url, "--agones-cert", "none.pem", "--agones-key", "none.key"), "none.pem"),
            ((*url, "--agones-fleets", self.write("a.toml", "[[fleets]]\nlable = 'a'")),
             'a.toml:2: "lable" is not one of the keys'),
            (("--agones-fleets", self.write("b.toml", "[[fleets]]")), "b.toml:1: this fleet"),
        ]:
            result = self.muster("serve", "--listen", "127.0.0.1:0", "--allocator", "agones",
                                 *flags)
            self.assertEqual(result.returncode, 2)
            self.assertIn(words, result.stderr)


class Failures(AgonesTest):
    def test_refusals_lost_replies_and_silence_cost_one_server(self):
        self.start(agones_seconds=0.5)
        self.agones.add(10, FLEET)
        for count, script in enumerate([[409, 409, 429, 500], ["lost", "lost"], ["late"]], 1):
            self.agones.script = script
            self.assertEqual(self.port_of(self.match(str(count))), 6999 + count)
            self.assertEqual(len(self.agones.allocated()), count)
        self.assertEqual(self.server.logs(event="match_aborted"), [])

    def test_late_replies_hold_nothing_up_and_a_restart_finds_their_servers(self):
        self.start(agones_seconds=600)
        self.agones.add(40, FLEET)
        self.agones.script = ["late"] * 20
        tickets = [self.match(str(number), rating=1000 * number) for number in range(20)]
        wait_until(lambda: len(self.agones.requests) == 20, "all to be asked at once")
        self.assertEqual(self.ticket(tickets[0])["status"], "matched")
        self.server.kill()
        self.start(self.agones)
        self.assertEqual(len(set(map(self.port_of, tickets))), 20)
        self.assertEqual(len(self.agones.allocated()), 20)

    def test_an_empty_fleet_pauses_the_mode_until_it_has_a_server(self):
        self.start()
        ticket = self.match()
        self.server.wait_for_log(event="outage_began", mode="1v1")
        self.assertLessEqual(len(self.agones.requests), 16)
        self.agones.add(2, FLEET)
        self.assertEqual(self.port_of(ticket), 7000)
        self.assertEqual(len(self.agones.allocated()), 1)
