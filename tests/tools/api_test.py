"""The JSON API's routes. http_test.py has its limits and its keys."""

import json

from api_support import ApiTest, ticket_of
from cluster_test import ClusterTest
from server_support import RULES_WITHOUT_TICKS, take_bodies, wait_until

ANN, BO = "0b0c6f1e-5a52-4c43-9d0e-6d1f6f0a7a01", "7e3d2b9c-1c1f-4f0b-8a55-2f4b8e9d3c02"
TRACE = "00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01"


def ids_in(match):
    return sorted(p["id"] for team in match["teams"] for t in team["tickets"] for p in t["players"])


class Tickets(ApiTest):
    def test_a_ticket_waits_and_is_matched(self):
        self.serve_api()
        created = self.request("POST", "/v1/tickets", ticket_of(ANN))
        self.assertEqual((created.status, created.body["status"]), (201, "waiting"))
        self.queue(BO)
        ticket = self.call("GET", created.headers["Location"] + "?wait_seconds=59")
        self.assertEqual((ticket["status"], ids_in(ticket["match"])), ("matched", [ANN, BO]))
        self.assertEqual(self.refusal("DELETE", f"/v1/tickets/{ticket['id']}"), (409, 6211))

    def test_a_poll_waits_for_a_change_or_its_time(self):
        self.serve_api("tick_seconds = 0.02\n[modes.1v1]\nmax_wait_seconds = 1.5")
        id = self.queue(ANN)
        self.assertIn(self.call("GET", f"/v1/tickets/{id}?wait_seconds=0.05")["status"],
                      ("waiting", "timed_out"))
        ended = self.ticket(id, after="waiting")
        self.assertEqual((ended["status"], ended["code"]), ("timed_out", 6001))
        self.assertIn("nobody else", ended["reason"])

    def test_a_cancelled_ticket_is_known_until_its_event_goes(self):
        self.serve_api(event_seconds=2)
        path = f"/v1/tickets/{self.queue(ANN)}"
        for method in "DELETE", "DELETE", "GET":
            self.assertEqual(self.call(method, path)["status"], "cancelled")
        wait_until(lambda: self.refusal("GET", path) == (404, 6313), "it to be forgotten")
        for unknown in "0", "99", "nope", "1" * 30:
            self.assertEqual(self.refusal("DELETE", f"/v1/tickets/{unknown}"), (404, 6313))

    def test_keys_tickets_and_streams_outlast_a_snapshot_and_a_kill(self):
        self.serve_stored(log_mib=0.001)
        events = self.stream()
        next(events)
        first = self.call("POST", "/v1/tickets", ticket_of(ANN), Idempotency_Key="first")["id"]
        self.assertEqual(self.refusal("POST", "/v1/tickets", ticket_of(ANN)), (409, 6003))
        self.queue(BO)
        match = self.ticket(first, after="waiting")["match"]
        far = iter(range(10_000, 10**6, 150))
        wait_until(lambda: self.queue(f"p{(n := next(far))}", rating=n) and any(
            each["name"] == "muster_snapshots_total" and each["value"] >= 2
            for each in self.call("GET", "/v1/status")["metrics"]), "two snapshots")
        self.server.kill()
        self.serve_stored()
        again = self.request("POST", "/v1/tickets", ticket_of(ANN), Idempotency_Key="first")
        self.assertEqual((again.status, again.body["id"], again.body["match"]), (201, first, match))
        resumed = self.stream(Last_Event_ID=events.last_id)
        self.assertTrue(next(resumed)["is_resumed"])
        self.assertEqual(ids_in(next(resumed)), [ANN, BO])

    def test_a_trace_context_reaches_the_match_in_both_protocols(self):
        self.serve_api()
        client = self.subscriber()
        first = self.call("POST", "/v1/tickets", ticket_of(ANN), traceparent=TRACE)["id"]
        self.assertNotIn("traceparent", self.call("POST", "/v1/tickets", ticket_of(BO),
                                                  traceparent="00-bad"))
        self.assertEqual(self.ticket(first, after="waiting")["traceparent"], TRACE)
        [match] = take_bodies(client, 1)
        self.assertCountEqual([team.tickets[0].traceparent for team in match.teams], [TRACE, ""])
        bad = ticket_of("cy", traceparent=TRACE.upper())
        self.assertEqual(self.refusal("POST", "/v1/tickets", bad), (400, 6305))

    def test_bad_input_is_named_with_its_place(self):
        self.serve_api()
        player = dict(id="a")
        for body, words in [
            (b'{"mode": }', "at byte 10"),
            (b'{"mode": "\xff"}', "at byte 11"),
            (b'{"mode": "a", "mode": "b"}', "mode: stands twice"),
            (b"[" * 10_000, "nested over 16"),
            (b"[]", "must be an object"),
            (dict(mode="1v1"), "players: is missing"),
            (dict(mode="1v1", players=[player], region="eu"), "region: is not one of the fields"),
            (dict(players=[player, dict(id="b", elo=1)]), "players[1].elo: is not one of"),
            (dict(players=[dict(rating=1)]), "players[0].id: is missing"),
            (dict(players=[dict(id=7)]), "players[0].id: must be a string"),
            (dict(players=[dict(id="é" * 65)]), "players[0].id: a player's id must have 1 to 128"),
            (dict(players=[dict(id="a", rating="1")]), "players[0].rating: must be a number"),
            (dict(players=[dict(id="a", streak=2**31)]), "from -2147483648 to 2147483647"),
            (dict(players=[player], waited_ms=-1), "waited_ms: must be a whole number from 0"),
            (dict(players=[player], attributes=dict(a=1)), "attributes.a: must be a string"),
            (dict(players=[player], mode="9v9"), "no such mode"),
        ]:
            with self.subTest(words):
                response = self.request("POST", "/v1/tickets", body)
                self.assertEqual(response.status, 400)
                self.assertIn(words, response.body["message"])
        for query, place in ("wait=1", "wait"), ("wait_seconds=x", "wait_seconds"), ("id=2", "id"):
            self.assertEqual(self.request("GET", f"/v1/tickets/1?{query}").body["place"], place)
        teams = [dict(players=[player])]
        for route, body, place in [
            ("POST parties/actions", dict(action="kick", player=player), "other"),
            ("POST parties/actions", dict(action="rematch", player=player, mode="a"), "mode"),
            ("POST matches/1/end", dict(result=dict(kind="win")), "result.winner"),
            ("POST matches/1/end", dict(result=dict(kind="draw", winner=1)), "result.winner"),
            ("PUT matches/1/result", dict(mode="1v1", teams=teams), "teams[0].players[0].rating"),
            ("PATCH players/a/ticket", dict(pings=[dict(datacenter="a")]), "pings[0].microseconds"),
        ]:
            method, path = route.split()
            self.assertEqual(self.request(method, "/v1/" + path, body).body["place"], place)
        self.assertEqual(self.refusal("GET", "/v1/nothing"), (404, 6304))
        self.assertEqual(self.request("PUT", "/v1/tickets").headers["Allow"], "POST, GET")
        self.assertEqual(self.call("GET", "/v1/status")["queued"], 0)


class EverythingElse(ApiTest):
    def test_batches_lists_updates_and_questions(self):
        self.serve_api(RULES_WITHOUT_TICKS)
        batch = dict(tickets=[ticket_of(f"p{n}", key=f"k{n}") for n in (1, 2, 3, 1)])
        ids = [each["id"] for each in self.call("POST", "/v1/batch/tickets", batch)["outcomes"]]
        self.assertEqual(ids, ["1", "2", "3", "1"])
        page = self.call("GET", "/v1/tickets?most=2")
        [last] = self.call("GET", f"/v1/tickets?after={page['next']}")["tickets"]
        self.assertEqual(last["players"][0]["id"], "p3")
        self.call("PATCH", "/v1/players/p1/ticket", dict(ticket_attributes=dict(region="süd")))
        self.assertEqual(self.call("GET", "/v1/players/p1/explanation")["candidates"], 2)
        self.assertEqual(self.call("GET", "/v1/estimate?mode=1v1&rating=1500")["samples"], 0)
        cancels = dict(cancels=[dict(player="p2"), dict(player="p9")])
        outcomes = self.call("POST", "/v1/batch/cancels", cancels)["outcomes"]
        self.assertEqual([each["code"] for each in outcomes], [0, 6211])
        self.assertEqual((self.locate("p1")["ticket"], self.locate("p2")["place"]), ("1", "idle"))

    def test_games_of_ones_own(self):
        self.serve_api()
        teams = [dict(parties=[ticket_of(ANN)]), dict(open_seats=1)]
        self.call("PUT", "/v1/matches/500/offer", dict(teams=teams))
        self.assertEqual(self.ticket(self.queue(BO), after="waiting")["match"]["id"], "500")
        teams = [dict(players=[dict(id=each, rating=1500)]) for each in (ANN, BO)]
        self.call("PUT", "/v1/matches/500/result",
                  dict(mode="1v1", teams=teams, result=dict(kind="win", winner=1)))
        profile = self.call("GET", f"/v1/players/{BO}/profile")
        self.assertEqual((profile["standings"][0]["rating"], profile["recent_opponents"]),
                         (1532, [ANN]))
        self.call("PUT", "/v1/players/cy/profile", dict(profile=profile))
        self.call("DELETE", f"/v1/players/{BO}/profile")
        self.assertEqual(self.call("GET", "/v1/players/cy/profile"), profile)
        self.assertEqual(self.call("GET", f"/v1/players/{BO}/profile")["standings"], [])

    def test_administration(self):
        self.serve_api()
        self.assertEqual(self.call("PUT", "/v1/rules", dict(toml="[modes.duel]"))["id"], "2")
        self.call("POST", "/v1/players/ann/penalties")
        refused = self.request("POST", "/v1/tickets", ticket_of("ann", mode="duel"))
        self.assertEqual((refused.status, refused.body["code"]), (409, 6006))
        self.assertIn(int(refused.headers["Retry-After"]), range(1, 61))
        self.call("PUT", "/v1/players/ann/cooldown", dict(cooldown_ms=0))
        self.call("PUT", "/v1/penalties", dict(is_enabled=False))
        id = self.queue("ann", mode="duel")
        self.call("PUT", "/v1/availability", dict(mode="duel", status="closed"))
        self.assertEqual(self.ticket(id, after="waiting")["status"], "withdrawn")

    def test_a_party_is_watched(self):
        self.serve_api()

        def act(action, player, **fields):
            return self.call("POST", "/v1/parties/actions",
                             dict(action=action, player=dict(id=player), **fields))

        party = act("create", ANN, mode="2v2")["id"]
        members = self.stream(f"/v1/watch?list=party&id={party}")
        self.assertEqual(next(members)["entries"][0]["item"]["player"], ANN)
        act("invite", ANN, other=BO)
        act("accept", BO, party=party)
        self.assertEqual(next(members)["entries"][0]["item"]["player"], BO)
        self.assertEqual(self.call("GET", "/v1/parties")["parties"][0]["leader"], ANN)


class Events(ApiTest):
    def end_tickets(self, count):
        players = [f"p{n}" for n in range(count)]
        self.call("POST", "/v1/batch/tickets", dict(tickets=list(map(ticket_of, players))))
        self.call("POST", "/v1/batch/cancels", dict(cancels=[dict(player=p) for p in players]))

    def ack(self, event):
        self.call("POST", "/v1/events/ack", dict(subscription="gw", sequences=[event["sequence"]]))

    def test_what_a_member_has_not_acknowledged_goes_to_another(self):
        self.serve_api(RULES_WITHOUT_TICKS)
        path = "/v1/events?subscription=gw&is_shared=true&window=2&types=ticket_ended"
        first = self.stream(path)
        self.assertEqual(next(first), dict(type="subscribed", is_resumed=False))
        self.end_tickets(3)
        self.ack(next(first))
        self.assertEqual([next(first)["sequence"] for _ in range(2)], [2, 3])
        second = self.stream(path)
        self.assertTrue(next(second)["is_resumed"])
        first.close()
        self.assertEqual([next(second)["sequence"] for _ in range(2)], [2, 3])
        self.ack(dict(sequence=3))
        second.close()
        self.assertEqual(self.stream(path).until("ticket_ended")["sequence"], 2)

    def test_a_reader_who_is_far_behind_gets_everything_in_order(self):
        self.serve_api(RULES_WITHOUT_TICKS)
        streams = [self.send("GET", "/v1/events" + query)
                   for query in ("", "?subscription=gw&window=100000")]
        for _ in range(3):
            self.end_tickets(4000)
        for stream in streams:
            events = (json.loads(line[6:]) for line in stream if b'"sequence"' in line)
            self.assertEqual([next(events)["sequence"] for _ in range(12_000)],
                             list(range(1, 12_001)))

    def test_a_member_who_never_acknowledges_is_cut_off(self):
        self.serve_api(RULES_WITHOUT_TICKS, stall_seconds=1)
        stream = self.stream("/v1/events?subscription=gw")
        self.end_tickets(1)
        self.assertEqual(stream.until("error")["code"], 6306)
        self.assertEqual(list(stream), [])

    def test_a_stopping_server_says_so(self):
        self.serve_stored(drain_seconds=10)
        stream = self.stream()
        next(stream)
        self.server.stop()
        self.assertEqual(next(stream)["code"], 6307)


class Standby(ApiTest, ClusterTest):
    def test_it_points_to_the_owner_and_takes_over_its_tickets(self):
        self.start_nats(1)
        owner = self.node(api="127.0.0.1:0")
        owner.wait_for_log(event="owner")
        id = self.queue(ANN)
        self.queue(BO)
        match = self.ticket(id, after="waiting")["match"]
        standby = self.node(api="127.0.0.1:0")
        wait_until(lambda: self.refusal("GET", "/v1/status") != (503, 6311), "its log to be read")
        response = self.request("GET", f"/v1/tickets/{id}?wait_seconds=1")
        self.assertEqual((response.status, response.body["code"]), (307, 6312))
        self.assertEqual(response.headers["Location"],
                         f"http://{owner.api}/v1/tickets/{id}?wait_seconds=1")
        self.assertEqual(self.send("GET", "/readyz").status, 503)
        owner.kill()
        standby.wait_for_log(event="owner")
        self.assertEqual(self.ticket(id)["match"], match)
