"""What the dashboard says, and to whom. pages_test.py looks at the page itself."""

import base64
import http.client
import json
import ssl

from server_support import PATIENCE, ServerTest, solo, take_bodies, wait_until

KEY = "backend-key-for-the-tests"
PATHS = "/", "/dashboard/overview", "/dashboard/explain?player=1"


class DashboardTest(ServerTest):
    def ask(self, path, method="GET", tls=None, **headers):
        where = "127.0.0.1", int(self.server.http.rpartition(":")[2])
        connection = (http.client.HTTPSConnection(*where, timeout=PATIENCE, context=tls) if tls
                      else http.client.HTTPConnection(*where, timeout=PATIENCE))
        self.addCleanup(connection.close)
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        connection.request(method, path, headers=headers)
        return connection.getresponse()

    def statuses(self, **headers):
        return {self.ask(path, **headers).status for path in PATHS}

    def overview_when(self, condition):
        def fetch():
            overview = json.load(self.ask("/dashboard/overview"))
            return condition(overview) and overview

        return wait_until(fetch, "the overview")


class Figures(DashboardTest):
    def test_the_queue_by_mode_and_rating(self):
        self.serve(http="127.0.0.1:0")
        self.connect().enqueue_batch([solo(1, -20), solo(2, 149), solo(3, 100, "2v2"),
                                      solo(4, 120, "2v2")])
        overview = self.overview_when(lambda overview: overview["tickets"] == 4)
        self.assertEqual(overview["ratings"], [-50, 0, 50, 100])
        self.assertEqual({mode["name"]: mode["by_rating"] for mode in overview["modes"]},
                         {"1v1": [1, 0, 0, 1], "2v2": [0, 0, 0, 2]})

    def test_a_far_rating_does_not_flatten_the_chart(self):
        self.serve(http="127.0.0.1:0")
        self.connect().enqueue_batch([solo(1, 1000), solo(2, 1200), solo(3, 99999)])
        overview = self.overview_when(lambda overview: overview["tickets"] == 3)
        self.assertEqual(overview["ratings"], [1000, 1050, 1100, 1150, 1200, "higher"])
        self.assertEqual(overview["modes"][0]["by_rating"], [1, 0, 0, 0, 1, 1])

    def test_waits_matches_and_ticks(self):
        self.serve(http="127.0.0.1:0")
        client = self.subscriber()
        client.enqueue_batch([solo(n, waited_ms=1_000_000 if n < 8 else 3_000_000)
                              for n in range(10)])
        take_bodies(client, 5)
        overview = self.overview_when(lambda overview: any(
            reading["matches_per_second"] > 0 for reading in overview["readings"]))
        duel, duos = overview["modes"]
        self.assertAlmostEqual(duel["p50"], 1000, delta=45)
        self.assertAlmostEqual(duel["p90"], 3000, delta=130)
        self.assertIsNone(duos["p50"])
        self.assertEqual(overview["readings"][-1]["p99"], duel["p99"])
        self.assertGreaterEqual(overview["tick_ms"], 0)

    def test_a_player_is_explained_by_id_or_name(self):
        self.serve(http="127.0.0.1:0")
        self.muster("enqueue", "--server", self.server.address, "--player", "zoë", "--mode", "1v1")
        first = json.load(self.ask("/dashboard/explain?player=zo%C3%AB"))["lines"][0]
        self.assertRegex(first, "^zoë has waited .* nobody else")
        self.assertEqual(json.load(self.ask("/dashboard/explain?player=7"))["lines"][0],
                         "7 is not queued")
        self.assertEqual(self.ask("/dashboard/explain?player=%FF").status, 200)
        self.assertEqual(self.ask("/dashboard/explain").status, 400)


class Access(DashboardTest):
    def test_off_loopback_it_needs_a_key(self):
        keys = dict(MUSTER_BACKEND_KEY=KEY, MUSTER_GAME_SERVER_KEY="game-" + KEY)
        self.serve(http="0.0.0.0:0", variables=keys)
        basic = "Basic " + base64.b64encode(f"anyone:{KEY}".encode()).decode()
        self.assertEqual(self.statuses(), {401})
        self.assertIn("Basic", self.ask("/").headers["WWW-Authenticate"])
        self.assertEqual(self.statuses(Authorization=f"Bearer game-{KEY}"), {401})
        self.assertEqual(self.statuses(Authorization=f"Bearer {KEY}"), {200})
        self.assertEqual(self.statuses(Authorization=basic), {200})
        self.assertEqual(self.ask("/metrics").status, 200)

    def test_without_keys_it_is_only_for_this_machine(self):
        self.serve(http="0.0.0.0:0")
        self.assertEqual(self.statuses(Authorization="Bearer x"), {403})
        self.serve(http="127.0.0.1:0")
        self.assertEqual(self.statuses(Host="localhost:9600"), {200})
        self.assertEqual(self.statuses(Host="another.example"), {403})
        self.assertEqual(self.statuses(X_Forwarded_For="192.0.2.1"), {403})
        self.assertGreaterEqual(min(self.statuses(method="POST")), 400)

    def test_with_keys_it_needs_one_on_loopback_too(self):
        self.serve(http="127.0.0.1:0", variables=dict(MUSTER_ADMIN_KEY=KEY))
        self.assertEqual(self.statuses(), {401})
        self.assertEqual(self.statuses(Authorization=f"Bearer {KEY}"), {200})

    def test_a_range_is_ignored(self):
        self.serve(http="127.0.0.1:0")
        reply = self.ask("/dashboard/explain?player=1", Range="bytes=5-99999")
        self.assertEqual(json.load(reply)["lines"][0], "1 is not queued")

    def test_tls(self):
        certificate = self.certify("muster")
        self.serve(http="127.0.0.1:0", http_tls=True, tls_cert=certificate, tls_key="muster.key")
        tls = ssl.create_default_context(cafile=certificate)
        self.assertEqual(self.statuses(tls=tls), {200})
