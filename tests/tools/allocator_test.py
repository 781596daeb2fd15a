"""`--allocator backend`."""

import sys
import time

from api_support import LOBBY_RULES, ApiTest, ticket_of
from server_support import ROOT, metrics, wait_until

sys.path.insert(0, str(ROOT / "tools" / "examples"))

from check_token import player_of  # noqa: E402

KEY = "a-game-server-key-for-tests"
SERVER = dict(address="10.0.0.1", port=7777)
WIN = dict(result=dict(kind="win", winner=0))
HASTY = LOBBY_RULES.replace("ready_check = false", "ready_check = false, join_seconds = 0.3")


class AllocatorTest(ApiTest):
    def start(self, rules=LOBBY_RULES, **flags):
        self.serve_api(rules, allocator="backend", variables=dict(MUSTER_GAME_SERVER_KEY=KEY),
                       **flags)
        self.events = self.stream()

    def match(self):
        """Its path, once it asks for a server."""
        self.first = self.queue("ann")
        self.queue("bo")
        return f"/v1/matches/{self.events.until('server_requested')['match']}"

    def report(self, match, player, action):
        self.call("POST", match + "/reports", dict(player=player, action=action))


class Games(AllocatorTest):
    def test_from_a_ready_check_to_a_rated_result(self):
        self.start('datacenters = ["eu"]\n' + LOBBY_RULES
                   + 'base_ping = 50\nlobby = { build = "b7" }')
        for party in ("ann", "bo"), ("cy", "di"):
            ticket = ticket_of(*party, mode="2v2", payload="ours")
            for player in ticket["players"]:
                player["pings"] = [dict(datacenter="eu", microseconds=9000)]
            id = self.call("POST", "/v1/tickets", ticket)["id"]
        check = self.events.until("ready_check")
        match = f"/v1/matches/{check['match']}"
        self.assertEqual(self.ticket(id)["status"], "ready_check")
        self.assertEqual(self.refusal("POST", match + "/server", SERVER), (409, 6102))
        for player in check["players"]:
            self.call("POST", match + "/answers", dict(action="accept", player=player))

        request = self.events.until("server_requested")
        self.assertEqual([request[each] for each in ("mode", "build", "datacenter", "teams")],
                         ["2v2", "b7", "eu", 2])
        self.assertCountEqual([(seat["player"], seat["ticket_payload"])
                               for seat in request["roster"]],
                              [(player, "ours") for player in check["players"]])
        self.assertEqual(self.refusal("POST", match + "/server", dict(port=1)), (400, 6305))
        for _ in range(2):
            self.call("POST", match + "/server", SERVER)
        self.assertEqual(self.refusal("POST", match + "/server", SERVER | dict(port=1)),
                         (409, 6102))

        assignment = self.ticket(id)["assignment"]
        self.assertEqual(assignment | SERVER, assignment)
        tokens = [each["token"] for each in assignment["tokens"]]
        self.assertEqual([player_of(each, KEY, check["match"]) for each in tokens], ["cy", "di"])
        self.assertIsNone(player_of(tokens[0], KEY + "x", check["match"]))
        self.assertIsNone(player_of(tokens[0], KEY, "1"))
        self.assertEqual(len(self.call("GET", "/v1/matches")["matches"][0]["seats"]), 4)

        self.call("POST", match + "/end", WIN)
        updates = self.events.until("ratings_changed")["updates"]
        self.assertEqual(sorted(each["after"] for each in updates), [1468, 1468, 1532, 1532])
        self.assertEqual(self.ticket(id)["status"], "released")

    def test_without_reports_of_joins_nobody_is_missed(self):
        self.start(HASTY + "[instances]\nheartbeat_seconds = 0.2")
        match = self.match()
        self.call("POST", match + "/server", SERVER)
        time.sleep(0.8)
        self.assertEqual(self.locate("ann")["place"], "playing")
        late = dict(action="leave", player="ann")
        self.assertEqual(self.refusal("POST", "/v1/matches/1/answers", late), (404, 6101))
        self.report(match, "bo", "left")
        self.call("POST", match + "/end", WIN)
        self.assertEqual([self.locate(each)["place"] for each in ("ann", "bo")],
                         ["idle", "cooldown"])

    def test_with_them_one_who_never_comes_is(self):
        self.start(HASTY)
        match = self.match()
        self.call("POST", match + "/server", SERVER)
        self.report(match, "ann", "joined")
        penalty = self.events.until("penalised")
        self.assertEqual((penalty["player"], penalty["offence"]), ("bo", "left_match"))
        self.assertEqual(self.locate("ann")["place"], "playing")

    def test_a_newcomer_drops_into_a_running_game(self):
        self.start(LOBBY_RULES + """[modes.coop]
            team_count = 1
            team_size = 3
            min_players = 1
            short_handed_after_seconds = 0
            lobby = { drop_in = true, ready_check = false }""")
        self.queue("ann", mode="coop")
        self.call("POST", f"/v1/matches/{self.events.until('server_requested')['match']}/server",
                  SERVER)
        late = self.ticket(self.queue("bo", mode="coop"), after="waiting")
        self.assertEqual(late["assignment"]["address"], SERVER["address"])


class Failures(AllocatorTest):
    def test_a_request_that_a_dead_gateway_had_acknowledged_comes_again(self):
        self.start(LOBBY_RULES + "[instances]\nanswer_seconds = 0.2")
        path = "/v1/events?subscription=fleet&is_shared=true&types=server_requested"
        dying = self.stream(path)
        self.match()
        held = dying.until("server_requested")
        self.call("POST", "/v1/events/ack",
                  dict(subscription="fleet", sequences=[held["sequence"]]))
        dying.close()
        again = self.stream(path).until("server_requested")
        self.assertEqual((again["match"], again["roster"]), (held["match"], held["roster"]))

    def test_a_repeated_refusal_counts_once_and_a_late_server_is_still_taken(self):
        self.start(LOBBY_RULES + "[instances]\nspawn_attempts = 3")
        self.first = self.queue("ann")
        self.queue("bo")
        for _ in range(2):
            asked = self.events.until("server_requested")
            path = f"/v1/matches/{asked['match']}/server"
            for _ in range(3):
                self.call("POST", path, dict(has_none=True, request=asked["request"]))
        self.call("POST", path, SERVER)
        self.assertEqual(self.ticket(self.first)["status"], "assigned")

    def test_the_id_of_one_who_has_left_is_kept_for_the_result(self):
        self.start(LOBBY_RULES
                   + "[parties]\ninvitation_seconds = 0.1\n[penalties]\nenabled = false",
                   event_seconds=0.5)
        match = self.match()
        self.call("POST", match + "/server", SERVER)
        self.call("POST", match + "/answers", dict(action="leave", player="ann"))
        self.call("POST", "/v1/identities", dict(ids=[f"idle {n}" for n in range(100)]))
        client = self.connect()
        wait_until(lambda: metrics(client)["text_ids"] <= 2, "the idle to be forgotten")
        self.call("POST", match + "/end", WIN)
        self.assertEqual(self.call("GET", "/v1/players/ann/profile")["standings"][0]["games"], 1)

    def test_it_backs_off_pauses_and_comes_back(self):
        self.start()
        self.first = self.queue("ann")
        self.queue("bo")
        for _ in range(3):
            match = self.events.until("server_requested")["match"]
            self.call("POST", f"/v1/matches/{match}/server", dict(has_none=True))
        self.server.wait_for_log(event="outage_began", mode="1v1")
        match = self.events.until("server_requested")["match"]
        self.call("POST", f"/v1/matches/{match}/server", SERVER)
        ticket = self.ticket(self.first)
        self.assertEqual((ticket["status"], ticket["match"]["id"]), ("assigned", match))
        self.assertIn("requeued_as", ticket)
        self.assertEqual(self.call("GET", "/v1/status")["outages"], [])

    def test_a_ticket_that_has_come_back_is_cancelled_by_its_first_id(self):
        self.start(LOBBY_RULES + "[instances]\nspawn_attempts = 1", event_seconds=0.5)
        match = self.match()
        self.call("PUT", "/v1/availability", dict(mode="1v1", status="paused"))
        self.call("POST", match + "/server", dict(has_none=True))
        wait_until(lambda: self.ticket(self.first)["status"] == "waiting", "it to come back")
        time.sleep(1)
        self.assertEqual(self.call("DELETE", f"/v1/tickets/{self.first}")["status"], "cancelled")
        self.assertEqual(self.locate("ann")["place"], "idle")
